//! File storage: reading, watching, atomic saving, presets, drafts and history. Independent of the GPU and the UI. Only
//! the window needs a [`DataDirectory`].

mod bitmap;
pub mod builtin;
mod data_directory;
mod diff;
mod disk;
mod draft;
mod editable_copy;
mod error;
mod history;
pub(crate) mod image;
mod json;
mod merge;
mod open;
pub mod png;
mod preset;
pub mod preset_list;
pub mod recovery;
mod settings;
mod text;
pub(crate) mod toml;
mod trash;
mod unknown_key;
mod watch;

pub use data_directory::DataDirectory;
pub(crate) use diff::compute_anchored_edits;
pub use diff::{DiffLine, LineKind, diff_lines};
pub(crate) use disk::{check_replaceable, list_directory, read_up_to};
pub use disk::{create_new, create_numbered, is_preset, sanitize_file_name, save_bytes, save_preserving_links};
pub use draft::{Draft, DraftStore, SliderOverride, SliderOverrides, UnsavedText};
pub use error::{FileError, FileErrorKind};
pub use history::{History, Version, VersionKind};
pub(crate) use json::JsonFile;
pub use merge::{MergeResult, merge_three_way};
pub use open::{OpenedFile, ShaderOrigin, open_shader};
pub use preset::{Preset, ShaderReference};
pub use settings::Settings;
pub use text::{TextFile, TextFormat, normalize_line_endings, read_text};
pub use trash::TrashedFile;
pub use watch::{FileSnapshot, FileWatcher, WakeCallback};
