//! marchpad: a live-coding WGSL playground for raymarching and signed distance fields.
//!
//! The public API is [`main`], which runs the whole program. Other programs use marchpad through its command line,
//! whose `--json` output and exit codes are stable, or use a shader written by `marchpad export`.
//!
//! The modules are `pub` only for the tests and benchmarks, and have no stability guarantee. Each is a layer that may
//! import only those after it: `cli`, `window`, `ui`, `app`, then `lesson` and `export`, then `gpu` and `storage`, then
//! `shader` and `platform`, then `i18n` and `revision`.

// Declared first, so that its macros are in scope in the other modules.
#[macro_use]
#[cfg_attr(doc, doc(hidden))]
pub mod i18n;

#[cfg_attr(doc, doc(hidden))]
pub mod app;
#[cfg(not(target_arch = "wasm32"))]
mod cli;
#[cfg_attr(doc, doc(hidden))]
pub mod export;
#[cfg_attr(doc, doc(hidden))]
pub mod gpu;
#[cfg_attr(doc, doc(hidden))]
pub mod lesson;
#[cfg_attr(doc, doc(hidden))]
pub mod platform;
#[cfg_attr(doc, doc(hidden))]
pub mod revision;
#[cfg_attr(doc, doc(hidden))]
pub mod shader;
#[cfg_attr(doc, doc(hidden))]
pub mod storage;
#[cfg_attr(doc, doc(hidden))]
pub mod ui;
#[cfg(not(target_arch = "wasm32"))]
mod window;

#[cfg(not(target_arch = "wasm32"))]
pub use cli::main;
