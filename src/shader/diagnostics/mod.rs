//! Adds hints and quick fixes to diagnostics, and formats them for a terminal.

pub(super) mod hints;
mod terminal;
