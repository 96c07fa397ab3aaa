//! The editable copies of built-in and stored shaders in the data directory, and the original text of each.

use std::path::{Path, PathBuf};

use super::{
    DataDirectory, DraftStore, FileError, FileErrorKind, builtin, create_new, disk,
    image::{self, EmbeddedImages},
    read_text, sanitize_file_name, save_bytes,
};
use crate::{platform::FileSystem, shader::glsl};

impl DataDirectory {
    /// The initial text of `path`, if it is a copy of a built-in or stored shader.
    pub fn read_original(&self, path: &Path) -> Option<String> {
        Some(read_text(self.get_file_system(), &self.get_original_path(path)?).ok()?.text)
    }

    fn get_original_path(&self, copy: &Path) -> Option<PathBuf> {
        let file_system = self.get_file_system();
        Some(
            self.get_originals_directory().join(
                file_system
                    .resolve_path(copy)
                    .strip_prefix(file_system.resolve_path(&self.get_shaders_directory()))
                    .ok()?,
            ),
        )
    }

    fn get_originals_directory(&self) -> PathBuf {
        self.get_root().join("originals")
    }

    /// The most recently modified of the edited copies whose initial text was `text`.
    pub fn find_edited_copy(&self, text: &str) -> Option<PathBuf> {
        let file_system = self.get_file_system();
        let originals = disk::list_directory(file_system, &self.get_originals_directory())
            .flat_map(|path| disk::list_directory(file_system, &path).chain([path]));
        let copies = originals
            .filter(|path| file_system.read_metadata(path).is_ok_and(|file| file.byte_count == text.len() as u64))
            .filter_map(|path| {
                Some(self.get_shaders_directory().join(path.strip_prefix(self.get_originals_directory()).ok()?))
            })
            .filter(|copy| self.read_original(copy).as_deref() == Some(text));
        let edited = copies.filter(|copy| {
            read_text(file_system, copy).is_ok_and(|file| file.text != text || DraftStore::has_unsaved_text(copy, self))
        });
        edited.max_by_key(|copy| file_system.read_modified_time(copy))
    }

    fn save_original(&self, copy: &Path, text: &str) -> Result<(), FileError> {
        match self.get_original_path(copy) {
            Some(path) if self.read_original(copy).as_deref() != Some(text) => {
                save_bytes(self.get_file_system(), &path, text.as_bytes())
            }
            _ => Ok(()),
        }
    }

    /// Creates or reuses the single copy of a built-in shader. Edits are kept; an unedited copy is updated to `text`.
    pub fn copy_builtin(&self, name: &str, text: &str) -> Result<PathBuf, FileError> {
        let file_system = self.get_file_system();
        let path = self.get_builtin_path(name);
        let is_outdated = |copy: &str| copy != text && self.read_original(&path).as_deref() == Some(copy);
        if !create_or_match_file(file_system, &path, text)?
            && read_text(file_system, &path).is_ok_and(|copy| is_outdated(&copy.text))
        {
            save_bytes(file_system, &path, text.as_bytes())?;
        }
        self.save_original(&path, text)?;
        Ok(path)
    }

    /// Returns a file that contains exactly `text`: an existing unedited copy, or else a new one.
    pub fn copy_stored(&self, name: &str, text: &str) -> Result<PathBuf, FileError> {
        let name = sanitize_file_name(name);
        let mut number = if builtin::find_shader(&name.to_lowercase()).is_some() { 2 } else { 1 };
        loop {
            let path =
                disk::get_numbered_path(&self.get_shaders_directory(), &name, number, glsl::get_file_extension(text));
            if !DraftStore::has_unsaved_text(&path, self) && create_or_match_file(self.get_file_system(), &path, text)?
            {
                return self.save_original(&path, text).map(|()| path);
            }
            number += 1;
        }
    }

    /// Like [`Self::copy_stored`], but also writes `images`. The copy gets its own subdirectory, as two presets may use
    /// the same name for different images.
    pub(super) fn copy_with_images(
        &self,
        name: &str,
        text: &str,
        images: &EmbeddedImages,
    ) -> Result<PathBuf, FileError> {
        let file_system = self.get_file_system();
        if images.0.is_empty() {
            return self.copy_stored(name, text);
        }
        let name = sanitize_file_name(name);
        let mut number = 1;
        loop {
            let directory = self.get_shaders_directory().join(format!("{name}-{number}"));
            let path = disk::get_numbered_path(&directory, &name, 1, glsl::get_file_extension(text));
            let is_identical_on_disk = |(name, file): (&String, _)| {
                image::read_image_file(file_system, &directory.join(name)).as_ref() == Ok(file)
            };
            // A new directory ends the search: if writing to it fails, the next one would fail too.
            let has_all_files = if !file_system.has_entry(&directory) {
                images.0.iter().try_for_each(|(name, file)| create_new(file_system, &directory.join(name), file))?;
                create_new(file_system, &path, text.as_bytes()).map(|()| true)?
            } else {
                images.0.iter().all(is_identical_on_disk)
                    && !DraftStore::has_unsaved_text(&path, self)
                    && create_or_match_file(file_system, &path, text)?
            };
            if has_all_files {
                return self.save_original(&path, text).map(|()| path);
            }
            number += 1;
        }
    }
}

/// Creates `path` if it is missing, and returns whether it now contains `text`.
fn create_or_match_file(file_system: &dyn FileSystem, path: &Path, text: &str) -> Result<bool, FileError> {
    match create_new(file_system, path, text.as_bytes()) {
        Err(error) if error.kind == FileErrorKind::AlreadyExists => {
            Ok(read_text(file_system, path).is_ok_and(|file| file.text == text))
        }
        result => result.map(|()| true),
    }
}
