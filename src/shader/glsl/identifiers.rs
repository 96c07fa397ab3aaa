//! Names, prefixes and suffixes of the identifiers that the translation generates, shared by its stages.

/// Prefix for a built-in variable or type that the prelude declares, because glslang reserves `gl_`.
pub(super) const BUILTIN_PREFIX: &str = "marchpad_builtin_";

/// Suffix for an identifier that would conflict with one of glslang's. Removed again in diagnostics.
pub(super) const RENAME_SUFFIX: &str = "_marchpad";

/// The replacement for `gl_FragColor`.
pub(super) const COLOR_OUTPUT: &str = "marchpad_color_outputs[0]";

/// The struct that replaces every sampler type that a Shadertoy channel can have.
pub(super) const SAMPLER_TYPE: &str = "marchpad_sampler";

/// Prefix for user identifiers, which prevents conflicts with the library.
pub(super) const USER_PREFIX: &str = "own_";

/// Prefix for the identifiers that `engine/glsl/` shares with the GLSL stubs.
pub(super) const ENGINE_PREFIX: &str = "glsl_";
