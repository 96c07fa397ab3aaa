//! Replaces `video` in a browser, which cannot start ffmpeg. Its types have no values, so only `start` can run.

use std::io;

use super::{ExportError, ExportPlan, ExportProgress, FrameAssembler, StagingDirectory};

pub(super) enum VideoEncoder {}

pub(super) enum EncoderInput {}

impl VideoEncoder {
    pub fn start(
        _: &ExportPlan,
        _: &StagingDirectory,
        _: &ExportProgress,
    ) -> Result<(Self, EncoderInput), ExportError> {
        Err(ExportError::Other(tr!(
            "MP4 and WebM need ffmpeg, which a browser cannot run; export a GIF or a PNG sequence, or use the desktop program",
            "MP4 と WebM には ffmpeg が必要ですが、ブラウザーでは実行できません。GIF か連番 PNG で書き出すか、デスクトップ版を使ってください"
        )))
    }

    pub fn finish(self, _: &ExportPlan, _: &StagingDirectory, _: &ExportProgress) -> Result<(), ExportError> {
        match self {}
    }
}

pub(super) async fn write_raw_frames(_: &ExportPlan, _: FrameAssembler, input: EncoderInput) -> io::Result<()> {
    match input {}
}
