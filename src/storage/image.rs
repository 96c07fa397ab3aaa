//! The image files of a shader: path resolution, caching, change detection and copying.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use image::ImageFormat;
use jiff::Timestamp;

use super::{
    FileError, FileErrorKind,
    bitmap::{BitmapLoader, create_decoder},
    disk,
};
use crate::{
    platform::FileSystem,
    shader::{Bitmap, Diagnostic, Program},
};

/// Size limit of an image file.
const MAX_FILE_BYTES: usize = 16 << 20;

/// The encoded image files of a shader, keyed by the path written in its source.
#[derive(Clone, Default, PartialEq)]
pub struct EmbeddedImages(pub BTreeMap<String, Arc<[u8]>>);

impl std::fmt::Debug for EmbeddedImages {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.0.iter().map(|(name, bytes)| (name, disk::compute_fingerprint(bytes)))).finish()
    }
}

impl EmbeddedImages {
    pub fn from_program(program: &Program) -> Self {
        let images = program.get_images().iter();
        Self(
            images
                .filter_map(|image| Some((image.path.clone(), image.bitmap.as_ref()?.encoded_bytes.clone())))
                .collect(),
        )
    }

    /// Decodes these images into `program`.
    pub fn load_into(&self, program: &mut Program) -> Result<(), Vec<Diagnostic>> {
        let (mut loader, mut bitmaps) = (BitmapLoader::default(), BTreeMap::new());
        program.load_images(|name| {
            let create_missing_error = || tr!("{name}: there is no such image", "{name}: その画像はありません");
            let file = self.0.get(name).ok_or_else(create_missing_error)?;
            let bitmap = bitmaps.entry(name.to_owned()).or_insert_with(|| loader.load_bitmap(file.clone()));
            bitmap.clone().map_err(|kind| FileError::new(name, kind).to_string())
        })
    }

    /// Copies the missing images into the directory of `shader`, calls `save_shader`, and returns a note for each copy.
    /// Saves nothing if a different file has an image's name, or if a copy fails.
    pub fn copy_with_shader<E: From<FileError>>(
        &self,
        file_system: &dyn FileSystem,
        shader: &Path,
        save_shader: impl FnOnce() -> Result<(), E>,
    ) -> Result<Vec<String>, E> {
        let (directory, mut missing_images) = (get_shader_directory(file_system, shader), Vec::new());
        for (name, file) in &self.0 {
            let path = directory.join(name);
            if !file_system.has_entry(&path) {
                missing_images.push((name, file, path));
            } else if read_image_file(file_system, &path).as_ref() != Ok(file) {
                let message = tr_static!(
                    "a different file already has the name of the shader's image; choose another directory",
                    "シェーダーの画像と同じ名前の、別のファイルがすでにあります。別のフォルダーを選んでください"
                );
                return Err(FileError::new(path, FileErrorKind::Other(message.into())).into());
            }
        }
        // Copy the images first: once the shader is replaced, a failure can't be rolled back.
        let mut copied_paths = Vec::new();
        let copy_result = missing_images.iter().try_for_each(|(_, file, path)| {
            disk::create_new(file_system, path, file).map(|()| copied_paths.push(path))
        });
        if let Err(error) = copy_result.map_err(E::from).and_then(|()| save_shader()) {
            for path in copied_paths {
                _ = file_system.remove_file(path);
            }
            return Err(error);
        }
        let notes = missing_images
            .iter()
            .map(|(name, ..)| tr!("{name} was copied beside it.", "{name} を同じフォルダーにコピーしました。"));
        Ok(notes.collect())
    }

    /// Whether every image has a file of its name in the directory of `shader`.
    pub(super) fn all_exist_beside(&self, file_system: &dyn FileSystem, shader: &Path) -> bool {
        self.0.keys().all(|name| file_system.is_file(&get_shader_directory(file_system, shader).join(name)))
    }
}

/// A file's size and modification time, or `None` if it is missing.
type FileStamp = Option<(u64, Option<Timestamp>)>;

fn read_file_stamp(file_system: &dyn FileSystem, path: &Path) -> FileStamp {
    file_system.read_metadata(path).ok().map(|metadata| (metadata.byte_count, metadata.modified_at))
}

/// The decoded images of the last loaded program, so that an edit does not decode them again.
#[derive(Default)]
pub struct ImageCache(BTreeMap<PathBuf, (FileStamp, Result<Arc<Bitmap>, String>)>);

impl ImageCache {
    /// Loads the images of `program` from the directory of `shader`.
    pub fn load_into(
        &mut self,
        file_system: &dyn FileSystem,
        program: &mut Program,
        shader: &Path,
    ) -> Result<(), Vec<Diagnostic>> {
        let (mut previous_entries, mut loader) = (std::mem::take(&mut self.0), BitmapLoader::default());
        program.load_images(|name| {
            let entry = self.0.entry(get_shader_directory(file_system, shader).join(name)).or_insert_with_key(|path| {
                let stamp = read_file_stamp(file_system, path);
                let bitmap = match previous_entries.remove(path).filter(|(cached_stamp, _)| *cached_stamp == stamp) {
                    Some((_, cached_bitmap)) => cached_bitmap.inspect(|bitmap| loader.count_reused(bitmap)),
                    None => read_image_file(file_system, path)
                        .and_then(|file| loader.load_bitmap(file))
                        .map_err(|kind| FileError::new(name, kind).to_string()),
                };
                (stamp, bitmap)
            });
            entry.1.clone()
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Evicts the files that were modified, created or deleted since they were loaded. Returns whether there were any.
    pub fn evict_changed_files(&mut self, file_system: &dyn FileSystem) -> bool {
        self.0.extract_if(.., |path, (cached_stamp, _)| *cached_stamp != read_file_stamp(file_system, path)).count() > 0
    }
}

/// The paths of the images of `program`, whose source file is `shader`.
pub fn list_image_paths(file_system: &dyn FileSystem, program: &Program, shader: &Path) -> Vec<PathBuf> {
    program.get_images().iter().map(|image| get_shader_directory(file_system, shader).join(&image.path)).collect()
}

fn get_shader_directory(file_system: &dyn FileSystem, shader: &Path) -> PathBuf {
    file_system.resolve_path(shader).parent().map(PathBuf::from).unwrap_or_default()
}

/// Checks the extension, case-insensitively.
pub fn is_image(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok()
}

/// Returns the path of `image` relative to the directory of `shader`, after copying it there if it is elsewhere.
pub fn import_image(file_system: &dyn FileSystem, image: &Path, shader: &Path) -> Result<String, FileError> {
    let bytes =
        read_image_file(file_system, image).and_then(|bytes| create_decoder(&bytes).map(drop).map(|()| bytes.clone()));
    let (bytes, directory) =
        (bytes.map_err(|kind| FileError::new(image, kind))?, get_shader_directory(file_system, shader));
    let mut path = file_system.resolve_path(image);
    if !path.starts_with(&directory) {
        let (stem, extension) = (
            disk::sanitize_file_name(&disk::get_file_stem(image)),
            image.extension().unwrap_or_default().to_string_lossy(),
        );
        path = disk::get_numbered_path(&directory, &stem, 1, &extension);
        if read_image_file(file_system, &path).ok().as_ref() != Some(&bytes) {
            path = disk::create_numbered(file_system, &directory, &stem, &extension, &bytes)?;
        }
    }
    let parts = path.strip_prefix(&directory).unwrap_or(&path).iter().map(|part| part.to_string_lossy());
    Ok(parts.collect::<Vec<_>>().join("/"))
}

pub(super) fn read_image_file(file_system: &dyn FileSystem, path: &Path) -> Result<Arc<[u8]>, FileErrorKind> {
    disk::read_bounded(file_system, path, MAX_FILE_BYTES).map(Arc::from).map_err(|error| error.kind)
}
