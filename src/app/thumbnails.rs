//! Thumbnails of presets, versions and gallery shaders, rendered on demand.

use std::{collections::HashSet, num::NonZeroUsize, sync::Arc};

use glam::UVec2;
use lru::LruCache;

use super::{
    build_worker::OffscreenWorker,
    command::ThumbnailKey,
    event::{Event, PresetListItem},
};
use crate::{
    gpu::{OffscreenRenderer, Pixels, RenderJob, RenderMode},
    platform::FileSystem,
    shader::{self, FrameInputs},
    storage::{History, OpenedFile, Preset, Version, builtin},
};

pub(super) const THUMBNAIL_SIZE: UVec2 = UVec2::new(256, 144);
const CACHE_CAPACITY: NonZeroUsize = NonZeroUsize::new(200).unwrap();

pub struct ThumbnailCache {
    entries: LruCache<ThumbnailKey, Option<Arc<Pixels>>>,
    pending: HashSet<ThumbnailKey>,
}

impl Default for ThumbnailCache {
    fn default() -> Self {
        Self { entries: LruCache::new(CACHE_CAPACITY), pending: HashSet::new() }
    }
}

impl ThumbnailCache {
    /// `None` if the thumbnail has not been rendered yet, and `Some(None)` if rendering failed.
    pub fn get(&self, key: &ThumbnailKey) -> Option<Option<&Arc<Pixels>>> {
        self.entries.peek(key).map(Option::as_ref)
    }

    pub(super) fn store_result(&mut self, key: ThumbnailKey, pixels: Option<Pixels>) {
        self.pending.remove(&key);
        self.entries.put(key, pixels.map(Arc::new));
    }

    pub(super) fn clear_pending(&mut self) {
        self.pending.clear();
    }

    /// Ignored while the worker is busy, so that scrolling through a long list queues nothing. The UI repeats the
    /// request.
    pub(super) fn request_thumbnail(
        &mut self,
        key: ThumbnailKey,
        presets: &[PresetListItem],
        store: &History,
        worker: &OffscreenWorker,
    ) {
        if self.get(&key).is_some() || self.pending.contains(&key) || !worker.is_idle() {
            return;
        }
        let item = presets.iter().find(|item| item.thumbnail_key == key);
        let preset = item.and_then(|item| item.entry.preset.clone().ok());
        let store = store.clone();
        self.pending.insert(key.clone());
        worker.submit_latest(async move |renderer| {
            let pixels = match &key {
                ThumbnailKey::Preset(_) => {
                    async { render_preset_thumbnail(store.get_file_system(), renderer, preset.as_ref()?).await }.await
                }
                ThumbnailKey::Version(version) => load_version_thumbnail(renderer, &store, version).await,
                ThumbnailKey::Builtin(name) => render_builtin_thumbnail(renderer, name).await,
            };
            Event::Thumbnail(key.clone(), pixels)
        });
    }
}

async fn render_preset_thumbnail(
    file_system: &dyn FileSystem,
    renderer: &mut OffscreenRenderer,
    preset: &Preset,
) -> Option<Pixels> {
    let text =
        preset.get_saved_source().or_else(|| Some(OpenedFile::from_preset(file_system, preset.clone()).ok()?.text))?;
    let mut program = shader::compile(&text).ok()?;
    // An image that the preset does not embed renders as gray.
    drop(preset.images.load_into(&mut program));
    let (inputs, _) = preset.resolve_inputs(&program);
    render_thumbnail(renderer, program, inputs).await
}

/// The gallery shows these at full size, so they are anti-aliased.
async fn render_builtin_thumbnail(renderer: &mut OffscreenRenderer, name: &str) -> Option<Pixels> {
    let job =
        RenderJob::new(shader::compile(&builtin::find_shader(name)?).ok()?, FrameInputs::default(), THUMBNAIL_SIZE);
    renderer.render_supersampled(&job, RenderMode::Direct, 3).await.ok()
}

/// A version that was replaced within moments has no stored thumbnail.
async fn load_version_thumbnail(
    renderer: &mut OffscreenRenderer,
    store: &History,
    version: &Version,
) -> Option<Pixels> {
    match store.read_thumbnail(version) {
        Some(image) => {
            Some(Pixels { size: UVec2::new(image.width, image.height), rgba: image.rgba.as_chunks().0.to_vec() })
        }
        None => {
            render_thumbnail(renderer, shader::compile(&store.read_text(version).ok()?).ok()?, FrameInputs::default())
                .await
        }
    }
}

async fn render_thumbnail(
    renderer: &mut OffscreenRenderer,
    program: shader::Program,
    mut inputs: FrameInputs,
) -> Option<Pixels> {
    if program.has_feedback() {
        // Limits the time, because a feedback shader renders every frame up to it.
        inputs.seek_to(&program, 2.0);
    }
    let mut job = RenderJob::new(program, inputs, THUMBNAIL_SIZE);
    job.options.allows_pruning = true;
    renderer.render_image(&job, RenderMode::Direct).await.ok().map(|(pixels, _)| pixels)
}
