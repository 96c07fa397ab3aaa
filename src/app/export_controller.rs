//! Exports from the window. One runs at a time, on its own thread and device, so that the viewport keeps rendering.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use super::{
    command::{Command, CommandResult},
    event::Event,
    export_kind::{ExportKind, ImageExportSettings},
    notification::{Notice, NotificationQueue},
    open_shader::OpenShader,
    render_controller::RenderController,
    worker::EventSender,
};
use crate::{
    export::{self, ExportOutput, ExportPlan, ExportProgress},
    gpu::{self, OffscreenRenderer, RenderJob},
    storage::DataDirectory,
};

/// How long quitting waits for a canceled export to stop its encoder and remove its temporary files.
const EXPORT_QUIT_TIMEOUT: Duration = Duration::from_millis(500);

pub(super) struct ExportController {
    /// `Some` while an export runs.
    progress: Option<Arc<ExportProgress>>,
    /// Exports that were requested while no adapter was attached.
    deferred_commands: Vec<Command>,
    data_directory: DataDirectory,
    event_sender: EventSender,
}

impl ExportController {
    pub fn new(data_directory: &DataDirectory, event_sender: EventSender) -> Self {
        let data_directory = data_directory.clone();
        Self { progress: None, deferred_commands: Vec::new(), data_directory, event_sender }
    }

    pub fn get_progress(&self) -> Option<&ExportProgress> {
        self.progress.as_deref()
    }

    pub fn take_deferred_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.deferred_commands)
    }

    /// If `path` is `None`, exports into the data directory under an unused name.
    pub fn start_export(
        &mut self,
        kind: ExportKind,
        path: Option<PathBuf>,
        shader: &OpenShader,
        rendering: &RenderController,
        notifications: &mut NotificationQueue,
    ) -> CommandResult {
        if self.progress.is_some() {
            return Err(tr_static!("another export is still running", "別の書き出しがまだ終わっていません").into());
        }
        let Some(workers) = rendering.get_workers() else {
            self.deferred_commands.push(Command::Export(kind, path));
            return Ok(());
        };
        let Some(program) = rendering.get_enabled_program(shader).cloned() else {
            return Err(tr_static!(
                "not exported: fix the shader's error first",
                "書き出していません。先にシェーダーのエラーを直してください"
            )
            .into());
        };
        let options = rendering.get_inspector().get_render_options();
        let render_mode = rendering.get_viewport().get_render_mode();
        let (inputs, name) = (rendering.get_playback().get_inputs(shader), shader.get_file_name());
        let shader = shader.get_path().to_owned();
        let is_user_path = path.is_some();
        let default_directory = self.data_directory.get_root().join("exports");
        let path = path.unwrap_or_else(|| default_directory.join(kind.suggest_file_name(&shader)));
        let (progress, event_sender) = (self.progress.insert(Arc::default()).clone(), &self.event_sender);
        notifications.remove_matching(Notice::is_error);

        let platform = self.data_directory.get_platform().clone();
        let (gpu, write_guard) = (workers.gpu.clone(), event_sender.begin_write(EXPORT_QUIT_TIMEOUT));
        event_sender.spawn_task("exporter", async move |event_sender| {
            let file_system = platform.get_file_system();
            let path = kind.resolve_output_path(file_system, path, is_user_path);
            let sources = export::list_source_files(file_system, &program, &shader);
            let result = match kind {
                ExportKind::Standalone => {
                    export::export_standalone_wgsl(file_system, &program, &inputs, &sources, &path)
                }
                ExportKind::Image(ImageExportSettings {
                    format,
                    size,
                    sample_count,
                    time,
                    animation,
                    embeds_preset,
                }) => {
                    let still_plan = ExportPlan::for_still_image(
                        RenderJob { options, ..RenderJob::new(program, inputs, size) },
                        &path,
                    );
                    let embedded_shader_name = embeds_preset.then_some(name);
                    let plan = ExportPlan {
                        start_time: time,
                        animation,
                        sample_count,
                        render_mode,
                        format,
                        embedded_shader_name,
                        source_paths: sources,
                        ..still_plan
                    };
                    gpu::retry_on_device_loss(
                        &mut OffscreenRenderer::new(&gpu),
                        OffscreenRenderer::new,
                        async |renderer| export::run_export(platform.clone(), &plan, renderer, &progress).await,
                    )
                    .await
                }
            };
            drop(write_guard);
            event_sender.send_event(Event::Exported(create_export_notice(result, &path)));
        });
        Ok(())
    }

    pub fn handle_export_finished(&mut self) {
        self.progress = None;
    }

    pub fn cancel_export(&self) {
        self.get_progress().map(ExportProgress::cancel);
    }

    /// Cancels the export and removes its temporary files now, because the process is about to end.
    pub fn abort_export(&self) {
        if let Some(progress) = self.get_progress() {
            progress.cancel_and_clean_up(self.data_directory.get_file_system());
        }
    }
}

fn create_export_notice(result: Result<ExportOutput, export::ExportError>, path: &Path) -> Notice {
    match result {
        Ok(ExportOutput { notes, .. }) => {
            let message = tr!("Exported {}", "{} に書き出しました", path.display());
            Notice::new_info([vec![message], notes].concat().join("\n"))
        }
        Err(export::ExportError::Cancelled) => Notice::new_info(tr_static!(
            "The export was cancelled. Nothing was written.",
            "書き出しを中止しました。何も書き出していません。"
        )),
        Err(error) => Notice::new_error(tr!("not exported: {error}", "書き出せませんでした: {error}")),
    }
}
