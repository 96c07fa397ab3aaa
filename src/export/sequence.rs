//! The names of a PNG sequence's files.

use std::path::{Path, PathBuf};

use crate::platform::FileSystem;

const DEFAULT_DIGIT_COUNT: usize = 4;

/// Each file name is a prefix, a zero-based frame index and a suffix.
pub(super) struct SequencePattern {
    directory: PathBuf,
    prefix: String,
    digit_count: usize,
    suffix: String,
}

impl SequencePattern {
    /// `a.png` gives `a-0000.png`, `a%03d.png` gives `a000.png`, and a directory gives `0000.png` inside it.
    pub fn new(path: &Path) -> Self {
        if super::ExportFormat::from_path(path) != Some(super::ExportFormat::Png) {
            return Self {
                directory: path.into(),
                prefix: String::new(),
                digit_count: DEFAULT_DIGIT_COUNT,
                suffix: ".png".into(),
            };
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let pattern = name.rsplit_once('%').and_then(|(prefix, rest)| {
            let (digits, suffix) = rest.split_once('d')?;
            let digits = if digits.is_empty() { 1 } else { digits.strip_prefix('0')?.parse::<u8>().ok()? };
            Some((prefix.into(), digits.into(), suffix))
        });
        let (prefix, digit_count, suffix) = pattern.unwrap_or_else(|| {
            let (stem, extension) = name.split_at(name.len() - ".png".len());
            (format!("{stem}-"), DEFAULT_DIGIT_COUNT, extension)
        });
        Self { directory: path.with_file_name(""), prefix, digit_count, suffix: suffix.into() }
    }

    pub fn get_frame_path(&self, frame_index: u32) -> PathBuf {
        let Self { directory, prefix, digit_count, suffix } = self;
        directory.join(format!("{prefix}{frame_index:0digit_count$}{suffix}"))
    }

    /// Reports the remaining frames of an earlier, longer sequence. They are not deleted, but a video editor would
    /// import them.
    pub fn describe_stale_frames(&self, file_system: &dyn FileSystem, frame_count: u32) -> Option<String> {
        let last_index =
            (frame_count..).take_while(|&frame_index| file_system.exists(&self.get_frame_path(frame_index))).last()?;
        Some(tr!(
            "{} to {} are left from an earlier, longer sequence.",
            "{} から {} までは、以前のもっと長い連番の残りです。",
            self.get_frame_path(frame_count).display(),
            self.get_frame_path(last_index).display()
        ))
    }
}
