//! Decodes the loop guard's report from the alpha channel (see `engine/color_pass.wgsl`), and creates its diagnostic.

use glam::UVec2;

use super::software::DriverQuirks;
use crate::shader::{Diagnostic, Span, limits};

/// The color target is cleared to this, and no pixel outputs it.
pub(super) const ALPHA_NOT_RENDERED: u8 = 253;
const ALPHA_BUDGET_EXHAUSTED: u8 = 254;
const ALPHA_DRIVER_LIMIT: u8 = 255;

/// The highest loop report among the pixels of a tile.
#[derive(Clone, Copy, Debug)]
pub(super) enum LoopReport {
    /// An exclusive upper bound on the iteration count of every pixel.
    IterationsBelow(u32),
    /// A pixel still has the value that it was cleared to.
    NotRendered,
    LimitExceeded(LoopLimitError, UVec2),
}

impl Default for LoopReport {
    fn default() -> Self {
        Self::IterationsBelow(0)
    }
}

/// Returns a lower bound on the iterations that a texel reports.
pub(super) fn get_min_iteration_count(texel: &[u8; 4]) -> u64 {
    (1 << texel[3].min(30)) / 2
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LoopLimitError {
    BudgetExhausted,
    DriverLimit,
}

impl LoopReport {
    /// Decodes rows of texels. `to_pixel` maps a texel's column and row to its pixel in the image.
    pub fn from_texels<'a>(rows: impl Iterator<Item = &'a [[u8; 4]]>, to_pixel: impl Fn(UVec2) -> UVec2) -> Self {
        let mut max_bit_length = 0;
        for (y, row) in rows.enumerate() {
            let max_alpha = (row.iter().map(|texel| u32::from_le_bytes(*texel)).max().unwrap_or(0) >> 24) as u8;
            if let ALPHA_BUDGET_EXHAUSTED | ALPHA_DRIVER_LIMIT = max_alpha {
                let x = row.iter().position(|texel| texel[3] == max_alpha).unwrap_or(0);
                let error = if max_alpha == ALPHA_DRIVER_LIMIT {
                    LoopLimitError::DriverLimit
                } else {
                    LoopLimitError::BudgetExhausted
                };
                return Self::LimitExceeded(error, to_pixel(UVec2::new(x as u32, y as u32)));
            }
            if max_alpha == ALPHA_NOT_RENDERED {
                return Self::NotRendered;
            }
            max_bit_length = max_bit_length.max(max_alpha);
        }
        Self::IterationsBelow(1 << max_bit_length.min(30))
    }

    /// Returns the first failure, or else the higher bound.
    pub fn combine(self, other: Self) -> Self {
        match (self, other) {
            (Self::IterationsBelow(first), Self::IterationsBelow(second)) => Self::IterationsBelow(first.max(second)),
            (Self::IterationsBelow(_), failure) | (failure, _) => failure,
        }
    }

    /// Returns 0 for a failure.
    pub fn get_iteration_bound(self) -> u32 {
        if let Self::IterationsBelow(bound) = self { bound } else { 0 }
    }
}

impl LoopLimitError {
    /// `span` is the loop with the most iterations in a single entry, and `iteration_count` is that number.
    pub fn to_diagnostic(self, span: Option<Span>, iteration_count: u32, budget: u32) -> Diagnostic {
        let subject =
            if span.is_some() { tr_static!("this loop", "このループ") } else { tr_static!("a loop", "ループ") };
        let (note, fix_hint) = match self {
            Self::BudgetExhausted if budget < limits::MAX_LOOP_BUDGET => (
                tr!(
                    "It had run {iteration_count} iterations when one pixel exhausted its budget of {budget}.",
                    "{iteration_count} 回まわったところで、1 ピクセルの上限 {budget} 回に達しました。"
                ),
                tr!(
                    " If it needs more iterations, add `// @loop_budget {}`.",
                    "もっと回数が必要なら `// @loop_budget {}` を加えてください。",
                    (budget * 10).min(limits::MAX_LOOP_BUDGET)
                ),
            ),
            Self::BudgetExhausted => (
                tr!(
                    "It had run {iteration_count} iterations, and no pixel may run more than {budget}.",
                    "{iteration_count} 回まわりました。1 ピクセルでまわせるのは {budget} 回までです。"
                ),
                String::new(),
            ),
            Self::DriverLimit => (
                tr!(
                    "The driver stopped it after {iteration_count} iterations: without a GPU, a pixel gets 65535 iterations at most.",
                    "{iteration_count} 回でドライバーに打ち切られました。GPU がない場合、1 ピクセルでまわせるのは 65535 回までです。"
                ),
                tr!(" If it does end, give it fewer iterations.", "終わるループなら、回数を減らしてください。"),
            ),
        };
        let is_entered_often = iteration_count < budget.min(DriverQuirks::MAX_LOOP_ITERATIONS) / 8;
        let reentry_note = tr_static!(
            "A pixel enters it many times, as on each call to `scene`, and all those iterations count.",
            "このループには、`scene` の呼び出しごとなど 1 ピクセルで何度も入り、そのすべての回数が数えられます。"
        );
        let diagnostic =
            Diagnostic::new_error(tr!("{subject} does not end in time", "{subject}が時間内に終わりません"))
                .with_span(span);
        Diagnostic {
            notes: [note].into_iter().chain(is_entered_often.then(|| reentry_note.into())).collect(),
            ..diagnostic.with_hint(tr!(
                "Check that each iteration brings it closer to its exit condition.{fix_hint}",
                "1 回まわるごとに終わりに近づくか確かめてください。{fix_hint}"
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_that_the_device_skipped_is_reported() {
        let decode = |alphas: [u8; 2]| {
            let texels = alphas.map(|alpha| [0, 0, 0, alpha]);
            LoopReport::from_texels(texels.chunks(1), |pixel| pixel)
        };
        assert!(matches!(decode([3, 5]), LoopReport::IterationsBelow(32)));
        assert!(matches!(decode([3, 5]).combine(decode([3, ALPHA_NOT_RENDERED])), LoopReport::NotRendered));
    }
}
