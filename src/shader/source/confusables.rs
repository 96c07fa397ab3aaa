//! Unicode characters that resemble WGSL or GLSL syntax. They come from an input method, or are pasted from a web page.

/// Returns the ASCII text that `character` resembles, which is empty for an invisible character.
pub(in crate::shader) fn to_ascii_equivalent(character: char) -> Option<String> {
    let ascii = match character {
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(u32::from(character) - 0xFEE0)?,
        '\u{3000}' | '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{205F}' => ' ',
        '\u{200B}'..='\u{200D}' | '\u{2060}' | '\u{FEFF}' | '\u{AD}' => return Some(String::new()),
        '\u{2010}'..='\u{2015}' | '−' | 'ー' => '-',
        '、' => ',',
        '。' => '.',
        '「' => '[',
        '」' => ']',
        '×' | '·' | '∗' => '*',
        '÷' | '・' => '/',
        '\u{37E}' => ';',
        '→' => return Some("->".into()),
        '≤' => return Some("<=".into()),
        '≥' => return Some(">=".into()),
        '≠' => return Some("!=".into()),
        _ => return None,
    };
    Some(ascii.into())
}

/// Formats the hint to replace `character` with its ASCII `replacement`.
pub(in crate::shader) fn format_hint(character: char, replacement: &str) -> String {
    let code_point = u32::from(character);
    match (character, replacement) {
        ('\u{3000}', _) => tr_static!(
            "This is a full-width space (U+3000). Type an ordinary space, with the input method off.",
            "これは全角スペース (U+3000) です。日本語入力をオフにして、半角スペースを入力してください。"
        )
        .into(),
        (_, " ") => tr!(
            "This is a special space (U+{code_point:04X}), as web pages use. Type an ordinary space.",
            "これはウェブページなどで使われる特殊な空白 (U+{code_point:04X}) です。半角スペースを入力してください。"
        ),
        (_, "") => tr!(
            "There is an invisible character (U+{code_point:04X}) here. Remove it.",
            "ここに見えない文字 (U+{code_point:04X}) があります。削除してください。"
        ),
        ('\u{3001}'..='\u{30FF}' | '\u{FF01}'..='\u{FF5E}', _) => {
            tr!(
                "`{character}` is a full-width character. Type `{replacement}`, with the input method off.",
                "`{character}` は全角文字です。日本語入力をオフにして、半角の `{replacement}` を入力してください。"
            )
        }
        _ => tr!(
            "`{character}` (U+{code_point:04X}) only looks like `{replacement}`. Type `{replacement}`.",
            "`{character}` (U+{code_point:04X}) は、`{replacement}` に似ていますが別の文字です。`{replacement}` を入力してください。"
        ),
    }
}
