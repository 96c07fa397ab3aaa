//! Runs the GPU work of a check, on a new device if the last was lost, and within a timeout if one is set.

use std::{sync::Arc, time::Duration};

use crate::{
    gpu::{self, BuildMonitor, Gpu, OffscreenRenderer, RenderError},
    platform::Runtime,
    shader::Diagnostic,
};

pub(super) enum RunError {
    Shader(Diagnostic),
    /// The device was lost twice, or could not be opened.
    DeviceLost(Diagnostic),
    Timeout(Diagnostic),
}

impl RunError {
    pub fn into_diagnostic(self) -> Diagnostic {
        let (Self::Shader(diagnostic) | Self::DeviceLost(diagnostic) | Self::Timeout(diagnostic)) = self;
        diagnostic
    }
}

impl From<RenderError> for RunError {
    fn from(error: RenderError) -> Self {
        match error {
            RenderError::Shader(diagnostic) => Self::Shader(*diagnostic),
            error @ RenderError::DeviceLost(_) => Self::DeviceLost(error.into_diagnostic()),
        }
    }
}

pub(super) struct CheckRunner {
    renderer: OffscreenRenderer,
    /// The timeout, and the runtime that measures it.
    pub timeout: Option<(Duration, Arc<dyn Runtime>)>,
}

impl CheckRunner {
    pub fn new(gpu: &Gpu) -> Self {
        Self { renderer: OffscreenRenderer::new(gpu), timeout: None }
    }

    /// Runs `task` in the calling task, however long it takes.
    pub async fn run_task<T>(
        &mut self,
        task: impl AsyncFnMut(&mut OffscreenRenderer) -> Result<T, RenderError>,
    ) -> Result<T, RunError> {
        Ok(gpu::retry_on_device_loss(&mut self.renderer, OffscreenRenderer::new, task).await?)
    }

    /// With a timeout, spawns `task`. When the timeout expires, the task is abandoned with its device.
    pub async fn run_with_timeout<T: Send + 'static>(
        &mut self,
        task: impl AsyncFnMut(&mut OffscreenRenderer) -> Result<T, RenderError> + Send + 'static,
    ) -> Result<T, RunError> {
        let Some((timeout, runtime)) = self.timeout.clone() else { return self.run_task(task).await };
        let replacement_renderer = OffscreenRenderer::new(self.renderer.get_gpu());
        let mut renderer = std::mem::replace(&mut self.renderer, replacement_renderer);
        let monitor = BuildMonitor::new(runtime.clone());
        let task_monitor = monitor.clone();
        let check = runtime.spawn("lesson-check", async move || {
            let retried_task = gpu::retry_on_device_loss(&mut renderer, OffscreenRenderer::new, task);
            (task_monitor.observe_builds(retried_task).await, renderer)
        });
        let Some((result, renderer)) = runtime.run_with_timeout(timeout, check.join()).await else {
            monitor.abandon_build();
            return Err(RunError::Timeout(describe_timeout(timeout)));
        };
        self.renderer = renderer;
        Ok(result?)
    }
}

fn describe_timeout(timeout: Duration) -> Diagnostic {
    let seconds = timeout.as_secs_f64();
    Diagnostic::new_error(tr!(
        "timed out: compiling and checking this answer takes more than {seconds} s",
        "タイムアウトしました。この解答のコンパイルと判定に {seconds} 秒以上かかります"
    ))
    .with_hint(tr_static!(
        "Make the code shorter, or allow more time with `--timeout`.",
        "コードを短くするか、`--timeout` で制限時間を延ばしてください。"
    ))
}
