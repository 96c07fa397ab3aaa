//! Hints for invalid characters: Unicode confusables, quotes, and a leading zero in a number.

use super::{ErrorContext, Hint};
use crate::shader::source::{
    confusables::{self, to_ascii_equivalent},
    syntax::TokenKind,
};

pub(super) fn diagnose_leading_zero(context: &ErrorContext) -> Option<Hint> {
    let number = context.get_token_text().parse::<u32>().ok().filter(|_| {
        context.message_contains("invalid numeric")
            && context.get_token_text().len() > 1
            && context.get_token_text().starts_with('0')
    })?;
    Some(
        Hint::new(tr!(
            "A whole number can't start with 0. Write `{number}`.",
            "整数の先頭に 0 は付けられません。`{number}` と書いてください。"
        ))
        .with_replacement(context.syntax.get_token_span(context.token), &number.to_string()),
    )
}

pub(super) fn diagnose_invalid_character(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    // Letters such as `ー` may be part of a Japanese name, so a word matches only if all its non-ASCII characters are
    // confusables.
    let has_invalid_character = |&token: &usize| {
        syntax.has_kind(token, TokenKind::Unknown)
            || !syntax.get_text(token).is_ascii()
                && syntax.get_text(token).chars().all(|c| c.is_ascii() || to_ascii_equivalent(c).is_some())
    };
    let candidates = [context.token, context.token.wrapping_sub(1)].into_iter().filter(has_invalid_character);
    let (token, character) = candidates
        .filter_map(|token| {
            Some((token, syntax.get_text(token).chars().find(|c| !c.is_ascii() || "\"'`".contains(*c))?))
        })
        .next()?;
    let code_point = u32::from(character);
    let Some(replacement) = to_ascii_equivalent(character) else {
        let text = match character {
            '“' | '”' | '‘' | '’' => tr!(
                "`{character}` is a curly quote, as web pages and word processors write. WGSL has no quotes or text: remove it, or start a comment with `//`.",
                "`{character}` は、ウェブページやワープロで使われる引用符です。WGSL には引用符も文字列もないので、削除するか、`//` でコメントにしてください。"
            ),
            '"' | '\'' => tr_static!(
                "WGSL has no quotes or text. For a note, start a comment with `//`.",
                "WGSL には引用符も文字列もありません。メモは `//` の後に書いてください。"
            )
            .into(),
            '`' => tr_static!(
                "Backticks mark code on a web page, and are no part of it. Remove them.",
                "バッククォートはウェブページでコードを示す記号で、コードの一部ではありません。削除してください。"
            )
            .into(),
            '²' | '³' => tr!(
                "WGSL has no `{character}`. Multiply instead, as in `x * x`.",
                "WGSL に `{character}` はありません。`x * x` のように掛け算で書いてください。"
            ),
            _ => tr!(
                "WGSL has no use for `{character}` (U+{code_point:04X}) outside a comment. Remove it.",
                "WGSL では、コメントの外で `{character}` (U+{code_point:04X}) は使えません。削除してください。"
            ),
        };
        return Some(Hint::new(text).with_span(syntax.get_token_span(token)));
    };
    let edits = (0..syntax.tokens.len()).filter(has_invalid_character).filter_map(|token| {
        let original = syntax.get_text(token);
        let replacement: String = original.chars().map(|c| to_ascii_equivalent(c).unwrap_or(c.into())).collect();
        (replacement != original).then(|| (syntax.get_token_span(token), replacement))
    });
    Some(
        Hint::new(confusables::format_hint(character, &replacement))
            .with_span(syntax.get_token_span(token))
            .with_fix(tr_static!("Replace the look-alike characters", "紛らわしい文字を置き換える"), edits),
    )
}
