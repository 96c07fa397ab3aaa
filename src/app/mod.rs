//! The application state, the [`Command`]s that change it, and its worker threads. It does not depend on egui or winit,
//! so it can be tested without a window.
//!
//! The modules form layers, without import cycles: `playground` coordinates the state types (`workspace`,
//! `render_controller`, `preset_loader`, `course_session` and others), which use the workers, which use `event`
//! and `command`.

pub mod buffer;
mod build_worker;
mod command;
mod course_notices;
mod course_session;
pub mod document;
mod event;
mod event_queue;
mod export_controller;
mod export_kind;
mod gpu_workers;
mod inspector;
mod latest_task;
mod lesson_target;
mod notification;
mod open_shader;
mod playback;
mod playground;
mod preferences;
mod preset_id;
mod preset_library;
mod preset_load;
mod preset_loader;
mod preset_target;
mod quit_controller;
mod recovery_notices;
mod render_controller;
mod render_scale;
mod render_state;
mod render_thread;
mod screenshot;
mod thumbnails;
mod undo_controller;
mod validator;
mod versions;
mod viewport;
mod viewport_point;
mod worker;
mod workspace;

pub use buffer::Buffer;
pub use command::{Command, ComparisonMode, CourseCommand, Preference, QuitCommand, ThumbnailKey, XrayCommand};
pub use course_session::CourseSession;
pub use event::{ComparisonImages, PresetListItem, RenderResult, TracedRay};
pub use export_kind::{ExportKind, ImageExportSettings};
pub use inspector::Inspector;
pub use lesson_target::LessonTarget;
pub use notification::{Notice, NoticeKind, NotificationQueue, Question};
pub use open_shader::{DiagnosticSet, EditorState, OpenShader};
pub use playground::{DEFAULT_FILE, Options, Playground, StateChanges};
pub use preset_id::{LoadSnapshot, PresetId};
pub use preset_library::PresetLibrary;
pub use preset_target::PresetTarget;
pub use quit_controller::QuitPrompt;
pub use render_scale::RenderScale;
pub use thumbnails::ThumbnailCache;
pub use undo_controller::UndoHighlight;
pub use versions::{VersionComparison, VersionHistory};
pub use viewport::Viewport;
pub use viewport_point::ViewportPoint;
