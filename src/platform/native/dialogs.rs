//! The desktop's file dialogs, through rfd.

use std::{
    env, fs,
    path::Path,
    sync::{Arc, OnceLock, Weak},
    time::{Duration, Instant},
};

use rfd::{AsyncFileDialog, FileHandle};
use winit::window::Window;

use crate::platform::{Dialogs, FileDialogFuture, FileDialogMode, FileDialogRequest, FileDialogResult, FileFilter};

/// On Linux, a dialog that ends sooner with no selection never opened.
const MIN_CANCEL_DURATION: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct NativeDialogs {
    /// Weak, because the window must be dropped before the display connection.
    parent: OnceLock<Weak<Window>>,
}

impl NativeDialogs {
    /// Attaches later dialogs to `window`. Only the first call has an effect.
    pub fn set_parent(&self, window: &Arc<Window>) {
        _ = self.parent.set(Arc::downgrade(window));
    }
}

impl Dialogs for NativeDialogs {
    fn show_file_dialog(&self, request: FileDialogRequest) -> FileDialogFuture {
        let FileDialogRequest { mode, title, initial_directory, suggested_name, filter } = request;
        let mut dialog = AsyncFileDialog::new().set_title(title);
        if let Some(window) = self.parent.get().and_then(Weak::upgrade) {
            dialog = dialog.set_parent(&*window);
        }
        if let Some(directory) = initial_directory {
            dialog = dialog.set_directory(&directory);
            // zenity receives only the file name. Without one it opens on *Recent*, where a typed directory is rejected.
            if cfg!(target_os = "linux") && mode == FileDialogMode::SelectDirectory {
                dialog = dialog.set_file_name(format!("{}/", directory.display()));
            }
        }
        if let Some(name) = suggested_name {
            dialog = dialog.set_file_name(name);
        }
        if let Some(filter) = filter {
            dialog = add_filter(dialog, filter, mode);
        }
        match mode {
            FileDialogMode::OpenFile => convert_selection(dialog.pick_file()),
            FileDialogMode::SaveFile => convert_selection(dialog.save_file()),
            FileDialogMode::SelectDirectory => convert_selection(dialog.pick_folder()),
        }
    }
}

/// A dialog that opens a file also gets a filter for all files.
///
/// On macOS, rfd merges all filters into one list of allowed extensions, in which `*` is a literal. Such a dialog gets
/// no filter there, so that every file stays selectable.
fn add_filter(dialog: AsyncFileDialog, filter: FileFilter, mode: FileDialogMode) -> AsyncFileDialog {
    match mode {
        FileDialogMode::OpenFile if cfg!(target_os = "macos") => dialog,
        FileDialogMode::OpenFile => dialog
            .add_filter(filter.name, &filter.extensions)
            .add_filter(tr_static!("All files", "すべてのファイル"), &["*"]),
        _ => dialog.add_filter(filter.name, &filter.extensions),
    }
}

/// rfd returns `None` both for a canceled dialog and for one that failed to open.
fn convert_selection(selection: impl Future<Output = Option<FileHandle>> + Send + 'static) -> FileDialogFuture {
    let start_time = Instant::now();
    Box::pin(async move {
        match selection.await {
            Some(file) => FileDialogResult::Selected(file.into()),
            None if cfg!(target_os = "linux") && start_time.elapsed() < MIN_CANCEL_DURATION => {
                FileDialogResult::Unavailable
            }
            None if find_file_dialog_provider().is_none() => FileDialogResult::Unavailable,
            None => FileDialogResult::Canceled,
        }
    })
}

/// The name of what provides file dialogs, or `None` if none can open. The order is rfd's.
pub fn find_file_dialog_provider() -> Option<&'static str> {
    if cfg!(any(windows, target_os = "macos")) {
        return Some(tr_static!("built in", "OS 標準"));
    }
    let search_path = env::var_os("PATH").unwrap_or_default();
    let has_zenity = env::split_paths(&search_path).any(|directory| directory.join("zenity").is_file());
    has_file_chooser_portal().then_some("xdg-desktop-portal").or(has_zenity.then_some("zenity"))
}

/// Whether there is a D-Bus session, and a portal backend that implements `FileChooser`.
fn has_file_chooser_portal() -> bool {
    let has_session_bus = env::var_os("DBUS_SESSION_BUS_ADDRESS").is_some()
        || env::var_os("XDG_RUNTIME_DIR").is_some_and(|directory| Path::new(&directory).join("bus").exists());
    let data_directories = env::var_os("XDG_DATA_DIRS").filter(|directories| !directories.is_empty());
    let data_directories = data_directories.unwrap_or_else(|| "/usr/local/share:/usr/share".into());
    let mut manifests = env::split_paths(&data_directories)
        .filter_map(|directory| fs::read_dir(directory.join("xdg-desktop-portal/portals")).ok())
        .flatten()
        .filter_map(|entry| fs::read_to_string(entry.ok()?.path()).ok());
    has_session_bus && manifests.any(|manifest| manifest.contains("org.freedesktop.impl.portal.FileChooser"))
}
