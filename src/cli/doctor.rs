//! `marchpad doctor`: checks the system requirements for a class, and suggests a fix for each failure.

use std::{
    fs,
    path::Path,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use glam::UVec2;
use pollster::FutureExt;

use super::{CliResult, print_line};
use crate::{
    gpu::{self, Gpu, OffscreenRenderer, RenderJob, RenderMode},
    i18n::Language,
    lesson::{Course, GradeStatus, Grader},
    platform::native::{NativeFileSystem, NativePlatform, find_file_dialog_provider},
    shader::{self, FrameInputs},
    storage::{self, DataDirectory, FileError, FileWatcher},
    ui::theme,
};

/// Approximately the size of a lesson's viewport.
const TEST_RENDER_SIZE: UVec2 = UVec2::new(480, 270);
const SLOW_FRAME_THRESHOLD: Duration = Duration::from_millis(100);
/// Shorter than the watcher's heartbeat interval, which would mask missing events.
const WATCH_TIMEOUT: Duration = Duration::from_millis(1500);
/// Always in English, since Japanese can't be displayed.
const NO_JAPANESE_FONT: [&str; 2] = [
    "no Japanese font is installed",
    "The window will be in English. For Japanese, install a font such as Noto Sans CJK JP \
     (Debian, Ubuntu: sudo apt install fonts-noto-cjk).",
];

enum CheckStatus {
    Passed(String),
    /// Usable for a class. Holds the detail and the suggested fix.
    Warning(String, &'static str),
    Failed(String, &'static str),
}

pub(super) fn run() -> CliResult {
    let mut failure_count = 0;
    let mut report_status = |subject: &str, status| {
        failure_count += usize::from(matches!(status, CheckStatus::Failed(..)));
        let (label, detail, remedy) = match status {
            CheckStatus::Passed(detail) => ("ok  ", detail, ""),
            CheckStatus::Warning(detail, remedy) => (tr_static!("warn", "注意"), detail, remedy),
            CheckStatus::Failed(detail, remedy) => (tr_static!("FAIL", "失敗"), detail, remedy),
        };
        print_line(format!("{label}  {subject}: {detail}\n{remedy}").trim_end().replace('\n', "\n      "))
    };
    let subject = tr_static!("adapter", "アダプター");
    match gpu::select_adapter(wgpu::Backends::all()).block_on() {
        // The error message already contains a platform-specific fix.
        Err(error) => report_status(subject, CheckStatus::Failed(error.to_string(), ""))?,
        Ok((_, adapter)) => {
            let (info, gpu) = (adapter.get_info(), Gpu::new(adapter));
            report_status(subject, check_adapter_kind(&gpu))?;
            let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
            report_status(
                tr_static!("driver", "ドライバー"),
                CheckStatus::Passed(if driver.is_empty() { info.backend.to_string() } else { driver }),
            )?;
            let render_result = measure_frame_time(&gpu);
            report_status(tr_static!("test render", "テスト描画"), check_test_render(&render_result))?;
            if let Ok(frame_time) = render_result {
                report_status(tr_static!("speed", "速さ"), check_frame_time(frame_time))?;
            }
            report_status(tr_static!("lesson checks", "レッスンの判定"), check_lessons(&gpu))?;
        }
    }
    report_status(tr_static!("fonts", "フォント"), check_fonts())?;
    report_status(tr_static!("file dialogs", "ファイル選択ダイアログ"), check_file_dialogs())?;
    let subject = tr_static!("data directory", "データフォルダー");
    match DataDirectory::from_platform(NativePlatform::new())
        .and_then(|data_directory| Ok((check_data_directory(data_directory.get_root())?, data_directory)))
    {
        Ok((watch_status, data_directory)) => {
            report_status(subject, CheckStatus::Passed(data_directory.get_root().display().to_string()))?;
            report_status(tr_static!("file watching", "ファイルの監視"), watch_status)?;
        }
        Err(error) => {
            let remedy = tr_static!(
                "Set MARCHPAD_HOME to a directory that you may write to, such as one on a USB stick.",
                "環境変数 MARCHPAD_HOME に、書き込めるフォルダー（USB メモリーなど）を指定してください。",
            );
            report_status(subject, CheckStatus::Failed(error.to_string(), remedy))?;
        }
    }
    if failure_count == 0 {
        print_line(tr_static!("This machine is ready for a class.", "このマシンは授業に使えます。"))
    } else {
        Err(tr!(
            "This machine is not ready: {failure_count} failed.",
            "このマシンはまだ使えません。{failure_count} 項目が失敗しました。"
        )
        .into())
    }
}

fn get_driver_update_hint() -> &'static str {
    tr_static!(
        "Update the graphics driver. Until then, try another one by setting WGPU_BACKEND to vulkan, dx12 or gl.",
        "グラフィックスドライバーを更新してください。それまでは、環境変数 WGPU_BACKEND に vulkan、dx12、gl のどれかを指定して試せます。",
    )
}

fn check_adapter_kind(gpu: &Gpu) -> CheckStatus {
    let remedy = tr_static!(
        "The CPU renders, which is enough for the lessons. If this machine has a GPU, install its driver.",
        "CPU で描画します。レッスンには十分ですが、GPU があるならドライバーをインストールしてください。",
    );
    if gpu.is_cpu() {
        CheckStatus::Warning(gpu.describe_adapter(), remedy)
    } else {
        CheckStatus::Passed(gpu.describe_adapter())
    }
}

/// Returns the fastest of five renders of the lattice. Fails unless the image has both bright and dark pixels.
fn measure_frame_time(gpu: &Gpu) -> Result<Duration, String> {
    let text = storage::builtin::find_shader("lattice").unwrap_or_default();
    let program = shader::compile(&text).map_err(|mut errors| errors.swap_remove(0).message)?;
    let (job, mut renderer) =
        (RenderJob::new(program, FrameInputs::default(), TEST_RENDER_SIZE), OffscreenRenderer::new(gpu));
    let mut min_frame_time = Duration::MAX;
    for _ in 0..5 {
        let start = Instant::now();
        let (pixels, _) = renderer
            .render_image(&job, RenderMode::Direct)
            .block_on()
            .map_err(|error| error.into_diagnostic().message)?;
        min_frame_time = min_frame_time.min(start.elapsed());
        if !(pixels.rgba.iter().any(|[red, ..]| *red > 160) && pixels.rgba.iter().any(|[red, ..]| *red < 60)) {
            return Err(tr!("the test image has wrong pixels", "絵が正しく描かれませんでした"));
        }
    }
    Ok(min_frame_time)
}

fn check_test_render(render_result: &Result<Duration, String>) -> CheckStatus {
    match render_result {
        Ok(_) => CheckStatus::Passed(tr!("the lattice draws", "lattice を描画できました")),
        Err(message) => CheckStatus::Failed(message.clone(), get_driver_update_hint()),
    }
}

fn check_frame_time(frame_time: Duration) -> CheckStatus {
    let (millis, [width, height]) = (frame_time.as_secs_f64() * 1e3, TEST_RENDER_SIZE.to_array());
    let detail =
        tr!("{millis:.1} ms for a frame of {width}x{height}", "{width}x{height} の 1 フレームに {millis:.1} ms");
    let remedy = tr_static!(
        "Animation will look coarse. Plug the machine in, turn power saving off, and close other programs.",
        "動いている間は絵が粗くなります。電源につなぎ、省電力モードを切って、ほかのアプリを閉じてください。",
    );
    if frame_time > SLOW_FRAME_THRESHOLD { CheckStatus::Warning(detail, remedy) } else { CheckStatus::Passed(detail) }
}

/// Every lesson's solution must pass on this driver, and its starter must not.
fn check_lessons(gpu: &Gpu) -> CheckStatus {
    let course = Course::get_built_in();
    let mut grader = Grader::new(course.clone(), gpu);
    for (index, lesson) in course.lessons.iter().enumerate() {
        for (text, expected_status) in [
            (lesson.get_solution_source(Language::English), GradeStatus::Passed),
            (lesson.get_starter_source(Language::English), GradeStatus::NotStarted),
        ] {
            match grader.grade_answer(index, &text).block_on() {
                Ok(verdict) if verdict.status == expected_status => {}
                Ok(verdict) => {
                    return CheckStatus::Failed(
                        format!("{}: {}", lesson.id, verdict.message),
                        get_driver_update_hint(),
                    );
                }
                Err(error) => return CheckStatus::Failed(error.to_string(), get_driver_update_hint()),
            }
        }
    }
    let count = course.lessons.len();
    CheckStatus::Passed(tr!("all {count} work", "{count} 個すべてが動きます"))
}

fn check_fonts() -> CheckStatus {
    let (context, mut has_japanese) = (egui::Context::default(), false);
    theme::install_theme(&context);
    let mut output = context.run_ui(Default::default(), |ui| has_japanese = theme::has_japanese_font(ui.ctx()));
    output.textures_delta.clear();
    match has_japanese {
        true => CheckStatus::Passed(tr!("English and Japanese can be shown", "英語と日本語を表示できます")),
        false => CheckStatus::Warning(NO_JAPANESE_FONT[0].into(), NO_JAPANESE_FONT[1]),
    }
}

fn check_file_dialogs() -> CheckStatus {
    match find_file_dialog_provider() {
        Some(provider) => CheckStatus::Passed(provider.into()),
        None => CheckStatus::Warning(
            tr!("there is no desktop portal and no zenity", "デスクトップポータルも zenity もありません"),
            tr_static!(
                "Open, Save As, Export and the hand-in directory need one. Install zenity (Debian, Ubuntu: sudo apt install zenity).",
                "ファイルを開く、名前を付けて保存、書き出し、提出先の選択には、どちらかが必要です。zenity をインストールしてください（Debian、Ubuntu: sudo apt install zenity）。",
            ),
        ),
    }
}

/// Writes a file in `directory`, and checks that the watcher detects a change to it.
fn check_data_directory(directory: &Path) -> Result<CheckStatus, FileError> {
    let path = storage::create_numbered(&NativeFileSystem, directory, "doctor", "txt", b"")?;
    let status = check_file_watching(&path);
    fs::remove_file(&path).map_err(FileError::map_io(&path))?;
    status
}

fn check_file_watching(path: &Path) -> Result<CheckStatus, FileError> {
    let (sender, wake_receiver) = mpsc::channel();
    let watcher = FileWatcher::start(NativePlatform::new(), path, false, Arc::new(move || _ = sender.send(())));
    // The watcher reads the file once at startup, so only the second change proves that events arrive.
    for contents in ["first", "second"] {
        storage::save_bytes(&NativeFileSystem, path, contents.as_bytes())?;
        let is_change_detected =
            || watcher.get_latest_snapshot().contents.as_ref().is_ok_and(|file| file.text == contents);
        if !std::iter::from_fn(|| wake_receiver.recv_timeout(WATCH_TIMEOUT).ok()).any(|()| is_change_detected())
            || watcher.is_polling()
        {
            let remedy = tr_static!(
                "Start marchpad with --poll, so that saving in another editor shows at once.",
                "ほかのエディターでの保存がすぐ反映されるよう、--poll を付けて起動してください。",
            );
            return Ok(CheckStatus::Warning(
                tr!("this directory reports no changes", "このフォルダーでは変更が通知されません"),
                remedy,
            ));
        }
    }
    Ok(CheckStatus::Passed(tr!("changes are detected", "変更を検出できます")))
}
