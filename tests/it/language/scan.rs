//! Scans the source for user-facing strings that exist in only one language.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::has_japanese;
use crate::{
    program::get_repository_path,
    test_directory::{list_files_recursively, read_file},
};

/// Calls whose text is for developers.
const DEVELOPER_CALLS: &[&str] = &[
    "expect",
    "unreachable",
    "panic",
    "assert",
    "assert_eq",
    "debug_assert",
    "request_discard",
    "unique",
    "id_salt",
    "cfg",
    "allow",
    "log",
];
/// Calls that search for a string without displaying it.
const SEARCH_CALLS: &[&str] = &[
    "message_contains",
    "message_contains_any",
    "contains_any",
    "contains",
    "starts_with",
    "ends_with",
    "strip_prefix",
    "split_once",
    "matches",
    "has_glyphs",
];
/// Calls that display their argument, so that even a single word needs a translation.
const WIDGET_CALLS: &[&str] = &[
    "label",
    "weak",
    "heading",
    "button",
    "on_hover_text",
    "set_accessible_name",
    "RichText",
    "Label",
    "Button",
    "show_submenu",
];
/// Words that start code, and names that are the same in every language.
const CODE_KEYWORDS: &[&str] = &["fn", "const", "var", "let", "else", "return", "struct", "break", "marchpad"];
const UNTRANSLATED_NAMES: &[&str] = &["Ray", "Hit", "Frame", "Aa"];
/// Files that translate the English messages of dependencies, and run only in Japanese.
const TRANSLATOR_FILES: &[&str] = &["cli/language.rs", "shader/diagnostics/hints/japanese.rs"];
/// Constants for the language menu, and for when no font can show Japanese.
const SINGLE_LANGUAGE_CONSTANTS: &[&str] =
    &["NATIVE_LANGUAGE_NAMES", "ENGLISH_LANGUAGE_NAMES", "MISSING_JAPANESE_FONT_MESSAGE", "NO_JAPANESE_FONT"];

/// Returns `text` with each part in braces or backticks replaced by `_`.
fn strip_code(text: &str) -> String {
    let prose = text.split('`').step_by(2).collect::<Vec<_>>().join("_").replace("\\n", " _ ");
    prose.split(['{', '}']).step_by(2).collect::<Vec<_>>().join("_")
}

fn is_prose(text: &str, call: &str) -> bool {
    let is_command = |line: &&str| line.starts_with("  marchpad ");
    let bare = strip_code(&text.lines().filter(|line| !is_command(line)).collect::<Vec<_>>().join(" "));
    let words: Vec<_> = bare.split_whitespace().map(|word| word.trim_end_matches([',', '.', ':', '…', '?'])).collect();
    let is_word = |word: &str| {
        let is_lower = word.chars().skip(1).all(|c| c.is_ascii_lowercase() || c == '\'');
        word.len() > 1 && word.starts_with(char::is_alphabetic) && is_lower && !UNTRANSLATED_NAMES.contains(&word)
    };
    let is_code =
        words.iter().find(|word| **word != "_").is_some_and(|word| CODE_KEYWORDS.contains(word) && *word != "marchpad");
    let has_phrase =
        words.windows(2).any(|pair| pair.iter().all(|word| is_word(word) && !CODE_KEYWORDS.contains(word)));
    let is_title = words.first().is_some_and(|word| is_word(word) && word.starts_with(char::is_uppercase));
    let is_shown = WIDGET_CALLS.contains(&call) && words.iter().any(|word| is_word(word));
    has_japanese(text) || !is_code && (has_phrase || is_title || is_shown)
}

fn parse_string_literal(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    let source = literal.to_string();
    Some(source.trim_start_matches('r').trim_matches('#').strip_prefix('"')?.strip_suffix('"')?.into())
}

/// Appends the untranslated strings of `stream` to `errors`. `call` is the function or macro whose arguments `stream`
/// holds.
fn scan_tokens(stream: TokenStream, call: &str, errors: &mut Vec<String>) {
    let tokens: Vec<_> = stream.into_iter().collect();
    let get_token_text = |index: usize| match tokens.get(index) {
        Some(TokenTree::Group(_)) | None => String::new(),
        Some(token) => token.to_string(),
    };
    let mut index = 0;
    if let ("tr" | "tr_static", [english, _, japanese, ..]) = (call, &tokens[..]) {
        let is_translated = parse_string_literal(japanese).is_some_and(|text| has_japanese(&text));
        let is_wordless =
            parse_string_literal(japanese).is_some_and(|text| !strip_code(&text).contains(char::is_alphabetic));
        errors.extend((!is_translated && !is_wordless).then(|| format!("no Japanese beside {english}")));
        index = 3;
    }
    let mut is_skipping_item = false;
    for (index, token) in tokens.iter().enumerate().skip(index) {
        let get_previous_text = |distance: usize| get_token_text(index.wrapping_sub(distance));
        match token {
            TokenTree::Group(group) if is_skipping_item => is_skipping_item = group.delimiter() != Delimiter::Brace,
            _ if is_skipping_item => is_skipping_item = get_token_text(index) != ";",
            TokenTree::Ident(name) => {
                is_skipping_item =
                    get_previous_text(1) == "const" && SINGLE_LANGUAGE_CONSTANTS.iter().any(|exempt| name == exempt)
            }
            TokenTree::Group(group) => {
                let group_text = group.stream().to_string();
                let callee = match (group.delimiter(), get_previous_text(1).as_str()) {
                    (Delimiter::Brace, _) => String::new(),
                    (Delimiter::Bracket, _)
                        if get_token_text(index + 2) == "iter" && get_token_text(index + 5) == "any" =>
                    {
                        "contains".into()
                    }
                    (_, "!") if get_previous_text(5) == "log" => "log".into(),
                    (_, "!") if get_previous_text(2) != "format" => get_previous_text(2),
                    (_, "new") => get_previous_text(4),
                    (Delimiter::Bracket, _) | (_, "!") => call.into(),
                    (_, name) => name.into(),
                };
                is_skipping_item = group_text.replace(' ', "") == "cfg(test)";
                if !DEVELOPER_CALLS.contains(&callee.as_str()) && !group_text.starts_with("doc =") {
                    let callee = if matches!(&*callee, "tr" | "tr_static") && get_previous_text(2) != callee {
                        ""
                    } else {
                        &callee
                    };
                    scan_tokens(group.stream(), callee, errors);
                }
            }
            _ => {
                let next = get_token_text(index + 1) + &get_token_text(index + 2);
                let is_pattern = next == "=>" || next.starts_with('|') || get_token_text(index + 1) == "if";
                let is_compared = matches!(&*(get_previous_text(2) + &get_previous_text(1)), "==" | "!=");
                let is_shown = !is_pattern && !is_compared && !SEARCH_CALLS.contains(&call);
                errors.extend(parse_string_literal(token).filter(|text| is_shown && is_prose(text, call)));
            }
        }
    }
}

fn find_untranslated(source: &str) -> Vec<String> {
    let mut errors = Vec::new();
    scan_tokens(source.parse().unwrap(), "", &mut errors);
    errors
}

#[test]
fn no_string_in_the_source_is_untranslated() {
    let mut files = list_files_recursively(&get_repository_path("src"));
    files.retain(|path| {
        path.extension() == Some("rs".as_ref()) && !TRANSLATOR_FILES.iter().any(|exempt| path.ends_with(exempt))
    });
    assert!(files.len() > 100);
    let scan_file = |path: &std::path::PathBuf| -> Vec<_> {
        find_untranslated(&read_file(path)).iter().map(|error| format!("{}: {error}\n", path.display())).collect()
    };
    let errors: String = files.iter().flat_map(scan_file).collect();
    assert!(errors.is_empty(), "these need `tr!` or `tr_static!`:\n{errors}");
}

#[test]
fn the_scan_distinguishes_prose_from_code() {
    for source in [
        r#"Err("the disk is full")"#,
        r#"let title = "Open…";"#,
        r#"ui.weak("paused")"#,
        r#"RichText::new(format!("{count} found"))"#,
        r#"#[error("not saved: {0}")] struct E;"#,
        r#"tr!("Saved {path}", "Saved {path}")"#,
        r#"tr!("Saved {}", "{} に保存しました", "your file")"#,
        r#"ui.label("保存")"#,
        r#"match key { "a" => "no such key" }"#,
        r#"#[cfg(test)] mod tests {} const A: &str = "after the tests";"#,
    ] {
        assert_eq!(find_untranslated(source).len(), 1, "{source}");
    }
    let clean = r#"
        /// A doc comment.
        fn g() { log::info!("only for developers"); }
        fn f() { tr_static!("Save", "保存"); x.expect("it is there"); format!("const {name} = 1;"); m.contains("of naga") }
        #[cfg(test)] mod tests { const A: &str = "only a test"; }"#;
    assert_eq!(find_untranslated(clean), [""; 0]);
}
