//! Tracks the latest contents of one file. A file system event only triggers a read: changes are detected by comparing
//! contents, never modification time or size.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use flume::{Receiver, Sender};

use super::{FileError, TextFile, read_text};
use crate::platform::{FileWatch, Instant, Platform, WatchEvent, lock_ignoring_poison};

/// Interval between reads when file system events are unavailable.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// Interval between reads when events are available. Some changes, such as moving an ancestor directory, send no event.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);

/// Called from any thread when a background task's state has changed.
pub type WakeCallback = Arc<dyn Fn() + Send + Sync>;

/// The file's contents, and when they last changed.
#[derive(Debug)]
pub struct FileSnapshot {
    pub contents: Result<TextFile, FileError>,
    pub changed_at: Instant,
}

/// In ascending order of priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum WatchSignal {
    Event(WatchEvent),
    Stop,
}

struct SharedState {
    platform: Arc<dyn Platform>,
    path: PathBuf,
    wake: WakeCallback,
    /// Held from a read until its result is stored, so that an old read never replaces a newer one.
    read_lock: Mutex<()>,
    latest_snapshot: Mutex<Arc<FileSnapshot>>,
    is_polling: AtomicBool,
}

fn read_snapshot(platform: &dyn Platform, path: &Path) -> Arc<FileSnapshot> {
    let contents = read_text(platform.get_file_system(), path);
    Arc::new(FileSnapshot { contents, changed_at: platform.get_runtime().get_time() })
}

impl SharedState {
    /// Reads the file. If its contents changed, calls `wake` and returns true.
    fn refresh_snapshot(&self) -> bool {
        let read_guard = lock_ignoring_poison(&self.read_lock);
        let snapshot = read_snapshot(&*self.platform, &self.path);
        let mut latest = lock_ignoring_poison(&self.latest_snapshot);
        if latest.contents == snapshot.contents {
            return false;
        }
        *latest = snapshot;
        drop((latest, read_guard));
        (self.wake)();
        true
    }
}

pub struct FileWatcher {
    shared: Arc<SharedState>,
    signal_sender: Sender<WatchSignal>,
}

impl FileWatcher {
    /// Reads the file once, then watches it in a task. `path` must be absolute.
    pub fn start(platform: Arc<dyn Platform>, path: &Path, force_polling: bool, wake: WakeCallback) -> Self {
        let shared = Arc::new(SharedState {
            latest_snapshot: Mutex::new(read_snapshot(&*platform, path)),
            platform,
            path: path.into(),
            wake,
            read_lock: Mutex::new(()),
            is_polling: force_polling.into(),
        });
        let (signal_sender, signals) = flume::unbounded();
        let task = WatcherTask {
            shared: shared.clone(),
            signal_sender: (!force_polling).then(|| signal_sender.clone()),
            active_watch: None,
        };
        shared.platform.get_runtime().spawn("file-watcher", async move || task.run(signals).await);
        Self { shared, signal_sender }
    }

    /// Returns the same `Arc` until the contents change.
    pub fn get_latest_snapshot(&self) -> Arc<FileSnapshot> {
        lock_ignoring_poison(&self.shared.latest_snapshot).clone()
    }

    /// Reads the file now, on this thread.
    pub fn reread_file(&self) -> Arc<FileSnapshot> {
        self.shared.refresh_snapshot();
        self.get_latest_snapshot()
    }

    /// True if polling was requested, or if the file system provides no events for the directory.
    pub fn is_polling(&self) -> bool {
        self.shared.is_polling.load(Ordering::Relaxed)
    }
}

/// The task is not joined: closing a watch takes the kernel many milliseconds.
impl Drop for FileWatcher {
    fn drop(&mut self) {
        _ = self.signal_sender.send(WatchSignal::Stop);
    }
}

struct WatcherTask {
    shared: Arc<SharedState>,
    /// `None` to poll only.
    signal_sender: Option<Sender<WatchSignal>>,
    active_watch: Option<Box<dyn FileWatch>>,
}

impl WatcherTask {
    async fn run(mut self, signals: Receiver<WatchSignal>) {
        let runtime = self.shared.platform.get_runtime().clone();
        let mut may_be_stale = true;
        loop {
            if self.refresh_watch(may_be_stale) {
                self.shared.refresh_snapshot();
            }
            let has_events =
                self.active_watch.is_some() && lock_ignoring_poison(&self.shared.latest_snapshot).contents.is_ok();
            let interval = if has_events { HEARTBEAT_INTERVAL } else { POLL_INTERVAL };
            let first_signal = runtime.run_with_timeout(interval, signals.recv_async()).await;
            let signal =
                first_signal.map(|first| signals.try_iter().fold(first.unwrap_or(WatchSignal::Stop), WatchSignal::max));
            if signal == Some(WatchSignal::Stop) {
                return;
            }
            let has_changed = self.shared.refresh_snapshot();
            may_be_stale =
                signal.map_or(has_changed, |signal| signal == WatchSignal::Event(WatchEvent::DirectoryChanged));
        }
    }

    /// Recreates the watch if `may_be_stale` or a symlink changed. Returns whether it did, in which case the caller must
    /// read the file again, as a save in between sent no event.
    fn refresh_watch(&mut self, may_be_stale: bool) -> bool {
        let Some(signal_sender) = self.signal_sender.clone() else { return false };
        if !may_be_stale && self.active_watch.as_ref().is_some_and(|watch| !watch.is_stale()) {
            return false;
        }
        let send_signal = Box::new(move |event| _ = signal_sender.send(WatchSignal::Event(event)));
        self.active_watch = self.shared.platform.get_file_system().watch_file(&self.shared.path, send_signal);
        self.shared.is_polling.store(self.active_watch.is_none(), Ordering::Relaxed);
        self.active_watch.is_some()
    }
}
