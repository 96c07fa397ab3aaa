//! `marchpad` with no subcommand: the window.

use std::path::PathBuf;

use glam::UVec2;

use super::{
    CliResult, arguments,
    input::LoadedShader,
    options::{AccelArgs, SliderArgs},
};
use crate::{
    app::{DEFAULT_FILE, Options, PresetTarget, RenderScale},
    i18n::Language,
    lesson::{Course, LearnerWorkspace},
    platform::native::{NativeFileSystem, NativePlatform},
    storage,
    window::{self, LaunchOptions},
};

#[derive(clap::Args)]
pub(super) struct WindowArgs {
    #[arg(help = tr_static!("A shader, a preset, or the name of a built-in one [default: your copy of the lattice]", "シェーダー、プリセット、または内蔵のものの名前 [既定: 自分用にコピーした lattice]"))]
    file: Option<PathBuf>,
    #[arg(help = tr_static!("Show the image alone, for an audience; errors go to standard error", "観客向けに絵だけを表示します。エラーは標準エラー出力に出ます"))]
    #[arg(long)]
    picture_only: bool,
    #[arg(help = tr_static!("The window's size in pixels", "ウィンドウのサイズ（ピクセル）"))]
    #[arg(long, value_name = "WxH", value_parser = arguments::parse_size)]
    size: Option<UVec2>,
    #[arg(help = tr_static!("Fix the render scale, from 0.03 to 1", "描画倍率を 0.03 から 1 の値に固定します"))]
    #[arg(long, value_name = "auto|N", default_value = "auto")]
    scale: RenderScale,
    #[command(flatten)]
    sliders: SliderArgs,
    #[arg(help = tr_static!("Watch the file by polling, for network and WSL drives", "ファイルをポーリングで監視します（ネットワークドライブや WSL 向け）"))]
    #[arg(long)]
    poll: bool,
    #[command(flatten)]
    accel: AccelArgs,
    #[arg(long, value_name = "DIR", help = super::lesson::get_course_help())]
    course: Option<PathBuf>,
}

impl WindowArgs {
    pub fn run(self) -> CliResult {
        let Self {
            file,
            picture_only,
            size,
            scale,
            sliders: SliderArgs { set },
            poll,
            accel: AccelArgs { no_accel },
            course,
        } = self;
        let course = course.map(|directory| Course::load(&NativeFileSystem, Some(&directory))).transpose()?;
        let file = match (file, &course) {
            (None, Some(course)) => {
                let workspace = LearnerWorkspace::in_data_directory(
                    &storage::DataDirectory::from_platform(NativePlatform::new())?,
                    course,
                );
                workspace.start_lesson(
                    &course.lessons[workspace.read_progress().get_current_index(course)],
                    Language::get_current(),
                )?
            }
            (file, _) => file.unwrap_or_else(|| DEFAULT_FILE.into()),
        };
        if !set.is_empty() {
            // A shader with a compile error still opens; the window shows the error.
            super::run_with_compiler_stack(|| {
                let mut opened = storage::open_shader(&NativeFileSystem, &file)?;
                let path = PresetTarget::select_for_file(
                    &opened,
                    &storage::DataDirectory::from_platform(NativePlatform::new())?,
                    &[],
                )?
                .path;
                (opened.text, opened.origin) =
                    (storage::read_text(&NativeFileSystem, &path)?.text, storage::ShaderOrigin::File(path));
                LoadedShader::compile(&opened).map_or(Ok(()), |mut input| {
                    Ok(input.apply_overrides(&set).map_err(|error| input.format_error(error))?)
                })
            })?;
        }
        let options = Options {
            poll,
            scale,
            no_pre_pass: no_accel,
            no_field_check: picture_only,
            course,
            overrides: set.into_iter().collect(),
        };
        window::run_event_loop(LaunchOptions { file, is_viewport_only: picture_only, size, options })
    }
}
