//! The interface between a shader and marchpad: entry points, annotations, controls, images, passes and frame inputs.

pub(super) mod annotation;
pub(super) mod control;
pub(super) mod dimension;
pub(super) mod entry_point;
pub(super) mod formula;
pub(super) mod image;
pub(super) mod inputs;
pub(super) mod literal;
pub(super) mod pass;
pub(super) mod pre_pass_reason;
pub(super) mod value;
