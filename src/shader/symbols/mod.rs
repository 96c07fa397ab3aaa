//! Names with their signatures and documentation, for the editor and for the hints of GLSL errors.

pub(super) mod builtins;
pub(super) mod symbol;
