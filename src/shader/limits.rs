//! The documented limits on a shader. `docs/shaders.md` and `docs/glsl.md` list them.

/// Bytes in a shader.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Bracket nesting depth.
pub const MAX_NESTING_DEPTH: usize = 60;
/// Operators in one expression.
pub const MAX_OPERATORS: usize = 2000;
/// `else` branches in one chain.
pub const MAX_ELSE_BRANCHES: usize = 250;
/// Members of a struct, and selectors in a `switch`.
pub const MAX_MEMBERS: usize = 1023;
/// Elements in an array.
pub const MAX_ARRAY_LENGTH: usize = 16_384;
/// Tokens in one constant or type after the items that it references are expanded.
pub const MAX_EXPANDED_ITEM_TOKENS: usize = 1 << 20;
/// Tokens in a file after every use of a constant is expanded.
pub const MAX_EXPANDED_FILE_TOKENS: usize = 1 << 23;
/// Annotations in a file.
pub const MAX_ANNOTATIONS: usize = 512;
/// Warnings that are reported for one file.
pub const MAX_WARNINGS: usize = 200;
/// Images in a file.
pub const MAX_IMAGES: usize = 8;
/// Depth of the call graph.
pub const MAX_CALL_DEPTH: usize = 100;
/// Operations after every call is inlined, as drivers do.
pub const MAX_INLINED_OPERATIONS: u64 = 250_000;
/// Bytes of variables for one pixel.
pub const MAX_VARIABLE_BYTES: u64 = 256 << 10;
/// Loop iterations per pixel in a file without `@loop_budget`.
pub const DEFAULT_LOOP_BUDGET: u32 = 100_000;
/// The maximum value of `@loop_budget`.
pub const MAX_LOOP_BUDGET: u32 = 10_000_000;
/// Tokens in a GLSL shader once its macros are expanded.
pub const MAX_GLSL_TOKENS: usize = 200_000;
/// Bytes copied during the macro expansion of a GLSL shader.
pub const MAX_GLSL_MACRO_BYTES: usize = 2 << 20;
/// Functions in a GLSL shader, plus distinct caller-callee pairs.
pub const MAX_GLSL_CALLS: usize = 2000;
/// Values in one GLSL struct, or in an array of them.
pub const MAX_GLSL_STRUCT_VALUES: u64 = 16 * MAX_ARRAY_LENGTH as u64;
