//! Holds the newest unwritten draft, and writes it at its deadline. A failed write is retried.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use flume::{Receiver, Sender};

use super::{
    Draft,
    slot::{DraftFile, DraftSlot},
};
use crate::{
    platform::{Instant, Platform, lock_ignoring_poison},
    shader::Value,
    storage::{FileError, JsonFile, WakeCallback},
};

/// Delay before a failed write is retried.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// Tells the task that the pending write changed. The sender is dropped once a write that was due has been attempted.
pub(super) type WriteSignal = Option<Sender<()>>;

struct PendingWrite {
    draft: Draft,
    deadline: Instant,
}

struct DiskState {
    slot: Option<DraftSlot>,
    written_draft: Option<Draft>,
}

pub(super) struct DraftWriter {
    pub platform: Arc<dyn Platform>,
    directory: PathBuf,
    shader_path: String,
    wake: WakeCallback,
    pending: Mutex<Option<PendingWrite>>,
    /// Held for a whole write, so that writes keep their order.
    disk_state: Mutex<DiskState>,
    last_error: Mutex<Option<FileError>>,
}

impl DraftWriter {
    /// With no `slot`, the first write acquires one in `directory`.
    pub fn new(
        platform: Arc<dyn Platform>,
        shader: &Path,
        directory: PathBuf,
        slot: Option<DraftSlot>,
        wake: WakeCallback,
    ) -> Self {
        Self {
            platform,
            directory,
            shader_path: shader.display().to_string(),
            wake,
            pending: Mutex::default(),
            disk_state: Mutex::new(DiskState { slot, written_draft: None }),
            last_error: Mutex::default(),
        }
    }

    /// Replaces the pending draft. Its deadline never moves later, so continuous typing cannot postpone the write.
    pub fn schedule_write(&self, draft: Draft, delay: Duration) {
        let deadline = self.platform.get_runtime().get_time() + delay;
        let mut pending = lock_ignoring_poison(&self.pending);
        let deadline = pending.as_ref().map_or(deadline, |older| older.deadline.min(deadline));
        *pending = Some(PendingWrite { draft, deadline });
    }

    pub fn get_last_error(&self) -> Option<FileError> {
        lock_ignoring_poison(&self.last_error).clone()
    }

    fn get_deadline(&self) -> Option<Instant> {
        lock_ignoring_poison(&self.pending).as_ref().map(|pending| pending.deadline)
    }

    /// Writes each pending draft at its deadline, until `signals` disconnects.
    pub async fn run(&self, signals: Receiver<WriteSignal>) {
        let runtime = self.platform.get_runtime();
        while let Ok(first_signal) = runtime.run_until(self.get_deadline(), signals.recv_async()).await.transpose() {
            let _completion_senders: Vec<_> = first_signal.into_iter().chain(signals.drain()).flatten().collect();
            if self.get_deadline().is_some_and(|deadline| deadline <= runtime.get_time()) {
                self.write_pending();
            }
        }
    }

    /// Writes the pending draft on this thread, whatever its deadline.
    pub fn write_pending(&self) {
        self.write_pending_to(&mut lock_ignoring_poison(&self.disk_state));
    }

    /// Attempts the last write on this thread, and releases the slot.
    pub fn close_slot(&self) {
        let mut disk_state = lock_ignoring_poison(&self.disk_state);
        self.write_pending_to(&mut disk_state);
        *lock_ignoring_poison(&self.pending) = None;
        disk_state.slot = None;
    }

    fn write_pending_to(&self, disk_state: &mut DiskState) {
        let Some(PendingWrite { draft, .. }) = lock_ignoring_poison(&self.pending).take() else { return };
        // The data directory may have been deleted or unmounted since the last write.
        let file_exists =
            disk_state.slot.as_ref().is_some_and(|slot| self.platform.get_file_system().exists(&slot.path));
        let is_on_disk = file_exists && disk_state.written_draft.as_ref() == Some(&draft);
        let error = if is_on_disk { None } else { self.write_draft(&draft, &mut disk_state.slot).err() };
        if error.is_none() {
            disk_state.written_draft = Some(draft);
        } else {
            let deadline = self.platform.get_runtime().get_time() + RETRY_INTERVAL;
            lock_ignoring_poison(&self.pending).get_or_insert(PendingWrite { draft, deadline });
        }
        if std::mem::replace(&mut *lock_ignoring_poison(&self.last_error), error.clone()) != error {
            (self.wake)();
        }
    }

    fn write_draft(&self, draft: &Draft, slot: &mut Option<DraftSlot>) -> Result<(), FileError> {
        let file_system = self.platform.get_file_system();
        if *draft == Draft::default() {
            return slot.as_ref().map_or(Ok(()), |slot| slot.remove_draft(file_system));
        }
        let slot = match slot {
            Some(slot) => slot,
            None => slot.insert(DraftSlot::acquire_first_empty(file_system, &self.directory)?),
        };
        // JSON has no NaN, and one such value would make the text unreadable too.
        let is_finite = |value: &Value| value.get_components().iter().all(|number| number.is_finite());
        let mut draft = draft.clone();
        draft.values.retain(|_, slider| is_finite(&slider.value) && is_finite(&slider.literal));
        let microseconds = self.platform.get_runtime().get_timestamp().as_microsecond();
        DraftFile { version: DraftFile::VERSION, shader: self.shader_path.clone(), microseconds, draft }
            .save_json(file_system, &slot.path)
    }
}
