//! Warns about a division of integer literals that truncates to 0, such as `1 / 2`.

use super::{Hint, MAX_WARNINGS_PER_KIND};
use crate::shader::{TextDiagnostic, source::syntax::Syntax};

pub(super) fn lint_integer_division(syntax: &Syntax) -> impl Iterator<Item = TextDiagnostic> {
    let parse_integer = |token| syntax.get_text(token).parse::<u32>().ok();
    let create_warning = move |slash: usize| {
        let (numerator, denominator) = (parse_integer(slash.checked_sub(1)?)?, parse_integer(slash + 1)?);
        // After these operators, the left operand is more than this literal.
        if !(1..denominator).contains(&numerator) || matches!(syntax.get_previous_text(slash - 1), "*" | "/" | "%") {
            return None;
        }
        let replacement = format!("{numerator}.0 / {denominator}.0");
        let hint = Hint::new(tr!(
            "Whole numbers divide with no fraction. Write `{replacement}`.",
            "整数どうしの割り算では小数部分が切り捨てられます。`{replacement}` と書いてください。"
        ));
        let warning = TextDiagnostic::new_warning(tr!(
            "`{numerator} / {denominator}` is 0",
            "`{numerator} / {denominator}` は 0 になります"
        ));
        Some(hint.with_replacement(syntax.get_span(slash - 1..slash + 2), &replacement).attach_to(warning))
    };
    (0..syntax.tokens.len())
        .filter(|&token| syntax.get_text(token) == "/")
        .filter_map(create_warning)
        .take(MAX_WARNINGS_PER_KIND)
}
