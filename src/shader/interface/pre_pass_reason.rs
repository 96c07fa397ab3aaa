//! The reasons for rendering without the pre-pass. The compiler detects some, and the renderer the rest.

/// Why an image is rendered without the pre-pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrePassDisabledReason {
    /// Nothing calls `head_start` on a 3D `scene`.
    NoHeadStart,
    /// `scene` discards, or uses a private variable that the shader writes.
    SideEffects,
    /// The image depends on `Hit.steps`, which the pre-pass would change.
    ReadsStepCount,
    /// The gradient of the distance field exceeds 1.
    LipschitzViolation,
    /// The analysis could not prove that the image depends only on the hit.
    ImageMismatch,
    /// A benchmark measured no speedup.
    NoSpeedup,
    /// The pre-pass pipelines are not compiled yet.
    NotBuilt,
    /// The user disabled it.
    DisabledByUser,
    /// X-ray is active, and shows the steps of the unoptimized march.
    Xray,
    /// The shader reads its previous frame, so a small pixel error would propagate to later frames.
    Feedback,
}

impl PrePassDisabledReason {
    /// Returns a localized clause that follows a colon in a user-facing message.
    pub fn get_description(self) -> &'static str {
        match self {
            Self::NoHeadStart => tr_static!(
                "the shader calls neither `march` nor `head_start`, and none was added automatically",
                "シェーダーが `march` も `head_start` も呼んでおらず、自動でも追加されていません"
            ),
            Self::SideEffects => tr_static!(
                "`scene` uses a variable that the shader changes",
                "`scene` が、シェーダーの書き換える変数を使っています"
            ),
            Self::ReadsStepCount => {
                tr_static!("the image depends on the number of steps", "絵がステップ数によって変わります")
            }
            Self::LipschitzViolation => tr_static!("the field is steeper than 1", "距離場の傾きが 1 を超えています"),
            Self::ImageMismatch => {
                tr_static!("a head start would change the image", "先回りすると絵が変わってしまいます")
            }
            Self::NoSpeedup => tr_static!("it is no faster here", "この環境では速くなりません"),
            Self::NotBuilt => tr_static!("it is not built yet", "まだ準備中です"),
            Self::DisabledByUser => tr_static!("it is turned off", "オフになっています"),
            Self::Feedback => tr_static!("the shader reads its last frame", "シェーダーが前のフレームを読んでいます"),
            Self::Xray => tr_static!("X-ray shows every step", "X線表示ではすべてのステップを見せます"),
        }
    }
}
