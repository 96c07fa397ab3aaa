//! The JSON files that marchpad stores: settings, drafts, lesson progress and submissions. Each has a `version`, and a
//! file from a newer release is never overwritten.

use std::path::Path;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{FileError, FileErrorKind, save_bytes, text, trash};
use crate::platform::FileSystem;

#[derive(Deserialize)]
struct VersionHeader {
    version: u64,
}

pub(crate) trait JsonFile: Serialize + DeserializeOwned {
    /// The version that this release writes, and the newest that it reads.
    const VERSION: u32;
    /// The default fits a submission for the longest course.
    const MAX_BYTES: usize = 16 << 20;

    /// Fails with [`FileErrorKind::Malformed`] and the parser's message if the file is corrupt.
    fn read_json(file_system: &dyn FileSystem, path: &Path) -> Result<Self, FileError> {
        let create_error = |kind| FileError::new(path, kind);
        let file =
            text::read_text_with_limit(file_system, path, Self::MAX_BYTES).map_err(|error| match error.kind {
                // A power failure can leave a zero-filled file.
                FileErrorKind::Binary(description) => create_error(FileErrorKind::Malformed(description.into())),
                _ => error,
            })?;
        if serde_json::from_str(&file.text).is_ok_and(|VersionHeader { version }| version > Self::VERSION.into()) {
            return Err(create_error(FileErrorKind::NewerVersion));
        }
        serde_json::from_str(&file.text).map_err(|error| create_error(FileErrorKind::Malformed(error.to_string())))
    }

    fn save_json(&self, file_system: &dyn FileSystem, path: &Path) -> Result<(), FileError> {
        let json = serde_json::to_string_pretty(self).map_err(|error| FileError::map_io(path)(error.into()))?;
        save_bytes(file_system, path, (json + "\n").as_bytes())
    }

    /// Reads the file, applies `change` and saves it. A corrupt file is first copied to the `trash` directory beside it.
    fn update_json(file_system: &dyn FileSystem, path: &Path, change: impl FnOnce(&mut Self)) -> Result<Self, FileError>
    where
        Self: Clone + Default + PartialEq,
    {
        let old = match Self::read_json(file_system, path) {
            Err(FileError { kind: FileErrorKind::NotFound, .. }) => None,
            Err(FileError { kind: FileErrorKind::Malformed(_), .. }) => {
                trash::copy_to_trash(file_system, path.parent().unwrap_or(path), path).map(|_| None)?
            }
            old => Some(old?),
        };
        let mut new = old.clone().unwrap_or_default();
        change(&mut new);
        if old.as_ref() != Some(&new) {
            new.save_json(file_system, path)?;
        }
        Ok(new)
    }
}
