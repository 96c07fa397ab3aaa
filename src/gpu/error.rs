//! The errors of building and rendering.

use crate::shader::{Diagnostic, PrePassDisabledReason};

/// The reason that rendering failed.
#[derive(Clone, Debug, PartialEq)]
pub enum RenderError {
    /// The shader caused the error.
    Shader(Box<Diagnostic>),
    /// The device was lost, with the driver's reason. All of its resources are invalid.
    DeviceLost(String),
}

impl From<Diagnostic> for RenderError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Shader(diagnostic.into())
    }
}

impl RenderError {
    pub(super) fn new_unfinished_work() -> Self {
        Self::DeviceLost(tr_static!("the device did not finish its work", "デバイスの処理が終わりませんでした").into())
    }

    /// Converts the error to a diagnostic for the shader that was running.
    pub fn into_diagnostic(self) -> Diagnostic {
        match self {
            Self::Shader(diagnostic) => *diagnostic,
            Self::DeviceLost(reason) => Diagnostic {
                notes: vec![reason],
                ..Diagnostic::new_error(tr_static!(
                    "the graphics device was lost while this shader ran",
                    "このシェーダーの実行中にグラフィックスデバイスが失われました"
                ))
                .with_hint(tr_static!(
                    "Give each pixel less work. The shader runs again once you edit it.",
                    "1 ピクセルあたりの処理を減らしてください。編集すると、もう一度実行します。"
                ))
            },
        }
    }
}

/// Why a frame was not finished.
#[derive(Debug)]
pub enum RenderInterruption {
    Cancelled,
    /// The pre-pass would produce an incorrect image.
    PrePassRejected(PrePassDisabledReason),
    Failed(RenderError),
}

impl From<RenderError> for RenderInterruption {
    fn from(error: RenderError) -> Self {
        Self::Failed(error)
    }
}

impl RenderInterruption {
    /// Returns the error of a frame that has no pre-pass and cannot be cancelled. Panics for any other interruption.
    pub(super) fn into_error(self) -> RenderError {
        match self {
            Self::Failed(error) => error,
            Self::Cancelled | Self::PrePassRejected(_) => {
                unreachable!("a frame without a pre-pass or cancellation can only be interrupted by an error")
            }
        }
    }
}
