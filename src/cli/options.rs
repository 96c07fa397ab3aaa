//! The options that several subcommands share.

use std::path::Path;

use super::arguments;
use crate::{
    gpu::RenderMode,
    platform::native::NativeFileSystem,
    shader::Value,
    storage::{self, FileError, FileErrorKind, OpenedFile},
};

#[derive(clap::Args)]
pub(super) struct SliderArgs {
    #[arg(help = tr_static!("Set a slider, as in `smin_k=20` or `tint=1,0.5,0`", "スライダーの値を決めます（例: `smin_k=20`、`tint=1,0.5,0`）"))]
    #[arg(long, value_name = "NAME=VALUE", value_parser = arguments::parse_assignment)]
    pub set: Vec<(String, Value)>,
}

#[derive(clap::Args)]
pub(super) struct SourceArgs {
    #[arg(help = tr_static!("Use the source stored in a preset, not today's shader", "現在のシェーダーではなく、プリセットに保存されたソースを使います"))]
    #[arg(long)]
    as_saved: bool,
}

impl SourceArgs {
    pub fn open_shader(&self, file: &Path) -> Result<OpenedFile, FileError> {
        let opened = storage::open_shader(&NativeFileSystem, file)?;
        if !self.as_saved {
            return Ok(opened);
        }
        let message =
            tr_static!("this is not a preset with a stored source", "これはソースが保存されたプリセットではありません");
        opened.with_saved_source().ok_or_else(|| FileError::new(file, FileErrorKind::Malformed(message.into())))
    }
}

#[derive(clap::Args)]
pub(super) struct AccelArgs {
    #[arg(help = tr_static!("Turn off the pre-pass that gives rays a head start", "レイを先に進めておくプリパスを使いません"))]
    #[arg(long)]
    pub no_accel: bool,
}

impl AccelArgs {
    pub fn get_render_mode(&self) -> RenderMode {
        if self.no_accel { RenderMode::Direct } else { RenderMode::PrePass }
    }
}
