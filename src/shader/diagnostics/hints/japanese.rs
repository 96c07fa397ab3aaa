//! Translates naga's English errors into a Japanese message and hint, and keeps the original message as a note.

use crate::{i18n::Language, shader::TextDiagnostic};

/// Does nothing unless the UI language is Japanese. `original` is the message before any rule reworded it.
pub(super) fn translate_error(mut error: TextDiagnostic, original: &str) -> TextDiagnostic {
    // Quoted user identifiers may be in any script.
    let is_english = original.split(['`', '"', '\'']).step_by(2).all(str::is_ascii);
    if Language::get_current() == Language::English || !is_english {
        return error;
    }
    if error.message == original {
        error.notes.insert(0, std::mem::replace(&mut error.message, translate_message(original)));
    }
    if let Some(note) = error.notes.first_mut() {
        note.insert_str(0, "コンパイラーの原文: ");
    }
    error.hint.get_or_insert_with(|| {
        "示された場所とその直前を見直してください。わからないときは、最後の変更を元に戻して少しずつ書き直してみましょう。".into()
    });
    error
}

fn translate_message(message: &str) -> String {
    if let Some((expected, found)) = message.strip_prefix("expected ").and_then(|rest| rest.split_once(", found ")) {
        return translate_unexpected_token(expected, found);
    }
    let name = message.split('`').nth(1).unwrap_or_default();
    let contains_any = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    match () {
        _ if contains_any(&["no definition in scope"]) => format!("`{name}` という名前は見つかりません"),
        _ if contains_any(&["is a reserved keyword"]) => format!("`{name}` は WGSL の予約語です"),
        _ if contains_any(&["redefinition of"]) => format!("`{name}` が 2 回定義されています"),
        _ if contains_any(&["is recursive", "is cyclic"]) => format!("`{name}` の定義が自分自身を使っています"),
        _ if contains_any(&["invalid field accessor"]) => format!("`{name}` という成分やメンバーはありません"),
        _ if contains_any(&["type passed as argument"]) => format!("`{name}` の引数の型が合いません"),
        _ if contains_any(&["too many arguments"]) => "引数が多すぎます".into(),
        _ if contains_any(&["wrong number of arguments"]) => "引数の数が合いません".into(),
        _ if contains_any(&["needs a template argument"]) => format!("`{name}` には中身の型の指定が必要です"),
        _ if contains_any(&["invalid numeric literal"]) => "数の書き方が正しくありません".into(),
        _ if contains_any(&["left-hand side"]) => "これには代入できません".into(),
        _ if contains_any(&["cannot be called"]) => "これは関数ではないので、呼び出せません".into(),
        _ if contains_any(&["const context"]) => "この値はシェーダーの実行前には決まりません".into(),
        _ if contains_any(&["increment/decrement"]) => "`++` と `--` は整数の変数にしか使えません".into(),
        _ if contains_any(&["must be a pointer"]) => "この演算子はポインターにしか使えません".into(),
        _ if contains_any(&["does not return any value"]) => "この関数は値を返しません".into(),
        _ if contains_any(&["is used outside of a `loop`"]) => format!("`{name}` がループの外にあります"),
        _ if contains_any(&["missing a `default`"]) => "`switch` に `default` がありません".into(),
        _ if contains_any(&["Constructor expects"]) => "成分の数が合いません".into(),
        _ if contains_any(&[
            "overflowed",
            " by zero",
            "is infinite",
            "is NaN",
            "representable",
            "cannot represent",
        ]) =>
        {
            "この型では表せない数になります".into()
        }
        _ if contains_any(&["cannot cast", "cannot convert"]) => "この型には変換できません".into(),
        _ if contains_any(&["type"]) => "型が合いません".into(),
        _ => "WGSL として正しくありません".into(),
    }
}

/// Translates `expected ..., found "..."`.
fn translate_unexpected_token(expected: &str, found: &str) -> String {
    let is_token = expected.starts_with('`') && expected.matches('`').count() == 2 && expected.ends_with('`');
    let expected = match expected {
        _ if is_token => format!(" {expected} "),
        "expression" => "値".into(),
        "identifier" => "名前".into(),
        "statement" => "文".into(),
        "function name" => "関数の名前".into(),
        _ => return "WGSL の文法に合っていません".into(),
    };
    match found.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')) {
        Some("") => format!("ここには{expected}が必要ですが、ファイルが終わっています"),
        // naga escapes unusual characters, and an escape sequence would not help the reader.
        Some(found) if !found.contains(['`', '\\']) => format!("ここには{expected}が必要ですが、`{found}` があります"),
        _ => format!("ここには{expected}が必要です"),
    }
}
