//! File system events for one file, through notify.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::path::{MAX_SYMLINK_DEPTH, resolve_path};
use crate::platform::{FileWatch, WatchCallback, WatchEvent};

/// Watches the parent directories, because a watch on a file is lost at the first save by rename.
pub(super) struct DirectoryWatch {
    path: PathBuf,
    watched_paths: BTreeSet<PathBuf>,
    _watcher: RecommendedWatcher,
}

impl DirectoryWatch {
    pub fn start(path: &Path, callback: WatchCallback) -> Option<Self> {
        let paths = list_watched_paths(path);
        let directories: BTreeSet<PathBuf> = paths.iter().filter_map(|name| Some(name.parent()?.into())).collect();
        if !directories.iter().all(|directory| directory.is_dir()) {
            return None;
        }
        let (watched_paths, watched_directories) = (paths.clone(), directories.clone());
        let handle_event = move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() || event.paths.iter().any(|path| watched_directories.contains(path)) => {
                callback(WatchEvent::DirectoryChanged)
            }
            Ok(event) if event.paths.iter().any(|path| watched_paths.contains(path)) => {
                callback(WatchEvent::FileChanged)
            }
            Ok(_) => {}
            Err(_) => callback(WatchEvent::DirectoryChanged),
        };
        // Open events are excluded, or each read that an event causes would trigger the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let mut watcher = RecommendedWatcher::new(handle_event, config).ok()?;
        directories.iter().try_for_each(|directory| watcher.watch(directory, RecursiveMode::NonRecursive)).ok()?;
        Some(Self { path: path.into(), watched_paths: paths, _watcher: watcher })
    }
}

impl FileWatch for DirectoryWatch {
    fn is_stale(&self) -> bool {
        list_watched_paths(&self.path) != self.watched_paths
    }
}

/// `path` and each symlink in its chain, with their parent directories resolved.
fn list_watched_paths(path: &Path) -> BTreeSet<PathBuf> {
    let resolve_parent = |path: &Path| Some(resolve_path(path.parent()?).join(path.file_name()?));
    let read_link_target = |link: &PathBuf| resolve_parent(&link.parent()?.join(fs::read_link(link).ok()?));
    // On a case-insensitive file system, events use the same letter case as `resolve_path`.
    std::iter::successors(resolve_parent(path), read_link_target)
        .take(MAX_SYMLINK_DEPTH)
        .chain([resolve_path(path)])
        .collect()
}
