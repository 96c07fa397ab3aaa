//! Source files, their tokens, items and scopes, and the diagnostics that refer to them. These modules accept any text,
//! however malformed.

pub(super) mod confusables;
pub(super) mod diagnostic;
pub(super) mod files;
pub(super) mod joined;
pub(super) mod linked;
pub(super) mod member_counts;
pub(super) mod operators;
pub(super) mod scope;
pub(super) mod statements;
pub mod syntax;
pub(super) mod text;
