//! Validates shader text and loads its images off the UI thread. A request is skipped if a newer one is queued.

use std::{
    num::NonZeroUsize,
    path::PathBuf,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use lru::LruCache;

use super::{
    build_worker::BuildWorker,
    event::{Event, ValidationResult},
    open_shader::OpenShader,
    worker::EventSender,
};
use crate::{
    gpu::BuildGuard,
    platform::{Platform, Runtime, lock_ignoring_poison},
    revision::{Revision, Versioned},
    shader::{self, Diagnostic, Program, SourceSet},
    storage::image::ImageCache,
};

/// The number of recent program structures that are retained, so that returning to one, as by undo, reuses its
/// pipelines.
const PROGRAM_CACHE_CAPACITY: NonZeroUsize = NonZeroUsize::new(32).unwrap();
/// How often a shader's image files are checked for changes.
const IMAGE_POLL_INTERVAL: Duration = Duration::from_millis(200);

type CompileResult = Result<Program, Vec<Diagnostic>>;
type CompileFunction = fn(&SourceSet, &[&Program]) -> CompileResult;

#[derive(Clone)]
struct ValidationRequest {
    shader_id: Revision,
    candidate_revision: Option<Revision>,
    path: PathBuf,
    sources: SourceSet,
}

/// What all runners of the worker share, so that it survives a slow compile. It is not locked during a compile.
struct ValidationState {
    programs_by_structure: LruCache<u64, Versioned<Program>>,
    image_cache: ImageCache,
    /// The last request that a runner has started. The result of an earlier one is discarded.
    started_revision: Revision,
    finished_revision: Revision,
    /// Tells the image watcher that `image_cache` has files.
    images_loaded: flume::Sender<()>,
    platform: Arc<dyn Platform>,
    event_sender: EventSender,
}

struct RequestQueue {
    worker: BuildWorker<()>,
    compile: CompileFunction,
    state: Arc<Mutex<ValidationState>>,
    latest_request: Mutex<Option<(Revision, ValidationRequest)>>,
}

pub(super) struct Validator {
    queue: Arc<RequestQueue>,
}

impl Validator {
    pub fn start(platform: Arc<dyn Platform>, event_sender: EventSender) -> Self {
        Self::start_with_compiler(platform, event_sender, shader::compile_incrementally)
    }

    fn start_with_compiler(platform: Arc<dyn Platform>, event_sender: EventSender, compile: CompileFunction) -> Self {
        let (images_loaded, image_signals) = flume::bounded(1);
        let state = ValidationState {
            programs_by_structure: LruCache::new(PROGRAM_CACHE_CAPACITY),
            image_cache: ImageCache::default(),
            started_revision: Revision::default(),
            finished_revision: Revision::default(),
            images_loaded,
            platform,
            event_sender: event_sender.clone(),
        };
        let runtime = event_sender.runtime.clone();
        let queue = Arc::new(RequestQueue {
            worker: BuildWorker::start("validator", event_sender, || ()),
            compile,
            state: Arc::new(Mutex::new(state)),
            latest_request: Mutex::default(),
        });
        let (weak_queue, watcher_runtime) = (Arc::downgrade(&queue), runtime.clone());
        runtime
            .spawn("image-watcher", async move || watch_images(&*watcher_runtime, &weak_queue, &image_signals).await);
        Self { queue }
    }

    pub fn request_validation(&self, shader: &OpenShader, text: Arc<str>, candidate_revision: Option<Revision>) {
        self.submit_request(ValidationRequest {
            shader_id: shader.get_id(),
            path: shader.get_path().into(),
            sources: SourceSet::new(shader.get_path().to_string_lossy(), text),
            candidate_revision,
        });
    }

    fn submit_request(&self, request: ValidationRequest) {
        let mut latest_request = lock_ignoring_poison(&self.queue.latest_request);
        *latest_request = Some((self.queue.submit_request(request.clone()), request));
    }
}

impl RequestQueue {
    /// The caller holds the lock of `latest_request`, and stores the returned revision in it.
    fn submit_request(&self, request: ValidationRequest) -> Revision {
        let (revision, compile, state) = (Revision::generate(), self.compile, self.state.clone());
        self.worker.submit_latest(async move |()| {
            validate_text(&state, compile, revision, request);
            None
        });
        revision
    }

    /// Repeats the latest request if one of its images has changed. Returns whether there are images to watch.
    fn reload_changed_images(&self) -> bool {
        let state = &mut *lock_ignoring_poison(&self.state);
        let has_images = !state.image_cache.is_empty();
        // An unfinished request has yet to load its images.
        if state.image_cache.evict_changed_files(state.platform.get_file_system())
            && let Some((revision, request)) = &mut *lock_ignoring_poison(&self.latest_request)
            && *revision == state.finished_revision
        {
            // A candidate has been accepted or rejected by now.
            *revision = self.submit_request(ValidationRequest { candidate_revision: None, ..request.clone() });
        }
        has_images
    }
}

/// Compiles the text of `request`, loads its images and sends the result, unless a later request has started meanwhile.
fn validate_text(
    state: &Mutex<ValidationState>,
    compile: CompileFunction,
    revision: Revision,
    request: ValidationRequest,
) {
    let ValidationRequest { shader_id, candidate_revision, path, sources } = request;
    let earlier_programs: Vec<_> = {
        let mut state = lock_ignoring_poison(state);
        state.started_revision = revision;
        state.programs_by_structure.iter().map(|(_, program)| program.clone()).collect()
    };
    let build_guard = BuildGuard::without_device();
    let result = compile(&sources, &earlier_programs.iter().map(|program| &**program).collect::<Vec<_>>());
    drop(build_guard);

    let state = &mut *lock_ignoring_poison(state);
    if state.started_revision != revision {
        return;
    }
    let result = result.and_then(|mut program| {
        state
            .image_cache
            .load_into(state.platform.get_file_system(), &mut program, &path)
            .map(|()| Versioned::new(program))
    });
    if let Ok(program) = &result {
        state.programs_by_structure.put(program.get_structure_hash(), program.clone());
    }
    state.finished_revision = revision;
    if !state.image_cache.is_empty() {
        _ = state.images_loaded.try_send(());
    }
    // Sent under the lock, so that results arrive in the order of their requests.
    state.event_sender.send_event(Event::Validated(ValidationResult {
        shader_id,
        sources,
        candidate_revision,
        result,
    }));
}

/// Polls the image files while there are any. Ends once the validator is dropped.
async fn watch_images(runtime: &dyn Runtime, queue: &Weak<RequestQueue>, images_loaded: &flume::Receiver<()>) {
    let mut poll_at = None;
    loop {
        let next_poll_at = || runtime.get_time() + IMAGE_POLL_INTERVAL;
        match runtime.run_until(poll_at, images_loaded.recv_async()).await {
            Some(Ok(())) => poll_at = Some(next_poll_at()),
            Some(Err(flume::RecvError::Disconnected)) => return,
            None => poll_at = queue.upgrade().is_some_and(|queue| queue.reload_changed_images()).then(next_poll_at),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, mpsc::channel};

    use super::*;
    use crate::platform::NativeRuntime;

    #[test]
    fn a_slow_compile_does_not_block_the_next_validation() {
        static SLOW_COMPILE_STARTED: Barrier = Barrier::new(2);
        static GATE: Mutex<()> = Mutex::new(());
        let (sender, events) = channel();
        let (event_sender, _shutdown_guard) = EventSender::new(Arc::new(NativeRuntime), sender, Arc::new(|| {}));
        let _closed_gate = GATE.lock().unwrap();
        let validator = Validator::start_with_compiler(
            crate::platform::native::NativePlatform::new(),
            event_sender,
            |sources, earlier_programs| {
                if &**sources.get_main_text() == "slow" {
                    SLOW_COMPILE_STARTED.wait();
                    drop(GATE.lock());
                }
                shader::compile_incrementally(sources, earlier_programs)
            },
        );
        let submit_text = |text: &str| {
            validator.submit_request(ValidationRequest {
                shader_id: Revision::default(),
                candidate_revision: None,
                path: "a.wgsl".into(),
                sources: text.into(),
            })
        };
        submit_text("slow");
        SLOW_COMPILE_STARTED.wait();
        let quick_text = "fn scene(p: vec2f) -> f32 { return p.x; }";
        submit_text(quick_text);
        let first_result =
            std::iter::from_fn(|| events.recv_timeout(Duration::from_secs(60)).ok()).find_map(|event| match event {
                Event::Validated(ValidationResult { sources, result, .. }) => Some((sources, result.is_ok())),
                _ => None,
            });
        assert_eq!(first_result, Some((quick_text.into(), true)));
    }
}
