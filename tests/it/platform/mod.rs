//! The file systems behind `Platform`: what both must do, and what each does beyond that.

mod conformance;
mod memory;
mod native;
