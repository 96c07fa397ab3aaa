//! The progress and cancellation state that an export shares with other threads.

use std::{
    path::PathBuf,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use crate::platform::{FileSystem, Instant};

#[derive(Debug, Default)]
pub struct ExportProgress {
    /// The bits of an `f64`.
    fraction_bits: AtomicU64,
    is_cancelled: AtomicBool,
    cancellation_event: event_listener::Event,
    /// The time and fraction of the first update. Earlier time includes compilation, so the estimate excludes it.
    first_update: OnceLock<(Instant, f64)>,
    pub(super) staging_directory: OnceLock<PathBuf>,
}

impl ExportProgress {
    /// From 0 to 1.
    pub fn get_fraction(&self) -> f64 {
        f64::from_bits(self.fraction_bits.load(Ordering::Relaxed))
    }

    pub(super) fn set_fraction(&self, fraction: f64) {
        self.fraction_bits.store(fraction.to_bits(), Ordering::Relaxed);
        if fraction > 0.0 {
            self.first_update.get_or_init(|| (Instant::now(), fraction));
        }
    }

    /// Formats the percentage, and the remaining time once it can be estimated.
    pub fn format_status(&self) -> String {
        let fraction = self.get_fraction();
        let percent = (100.0 * fraction) as u32;
        let progress_since_first = self
            .first_update
            .get()
            .map(|(first_time, first_fraction)| (first_time.elapsed(), fraction - first_fraction));
        match progress_since_first
            .filter(|(elapsed, fraction_delta)| *elapsed > Duration::from_secs(1) && *fraction_delta > 0.0)
        {
            Some((elapsed, fraction_delta)) => {
                let remaining_seconds = (elapsed.as_secs_f64() * (1.0 - fraction) / fraction_delta).ceil() as u64;
                let (minutes, seconds) = (remaining_seconds / 60, remaining_seconds % 60);
                tr!("{percent}%, {minutes}:{seconds:02} left", "{percent}%、残り {minutes}:{seconds:02}")
            }
            None => format!("{percent}%"),
        }
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        self.cancellation_event.notify(usize::MAX);
    }

    pub(super) async fn wait_until_cancelled(&self) {
        let listener = self.cancellation_event.listen();
        if !self.is_cancelled() {
            listener.await;
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    /// Cancels, and removes the staged files immediately. For a process that exits while the export is blocked in a
    /// driver.
    pub fn cancel_and_clean_up(&self, file_system: &dyn FileSystem) {
        self.cancel();
        _ = self.staging_directory.get().map(|directory| file_system.remove_directory(directory));
    }
}
