//! Rewords the naga messages that expose its internals. The original is kept as a note if no rule adds a hint.

/// Whether `message` contains a naga arena handle, as in `Call to [3]`.
pub(super) fn has_handle(message: &str) -> bool {
    message.split('[').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

pub(super) fn reword_message(message: &str) -> Option<&'static str> {
    if message.starts_with("expected ") {
        return reword_syntax_error(message);
    }
    let contains_any = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    Some(match () {
        _ if contains_any(&["`return` expression None"]) => {
            tr_static!("this function does not always return a value", "この関数は、値を返さずに終わることがあります")
        }
        _ if contains_any(&["`return` expression"]) => tr_static!(
            "the returned value does not have the function's result type",
            "返す値の型が、関数の戻り値の型と違います"
        ),
        _ if contains_any(&["`if` condition", "selection condition"]) => {
            tr_static!("a condition must be `true` or `false`", "条件は `true` か `false` になる式でなければなりません")
        }
        _ if contains_any(&["can't work with", "Incompatible operands", "Cannot apply the binary op"]) => {
            tr_static!("this operator does not work on these types", "この演算子は、これらの型には使えません")
        }
        _ if contains_any(&["doesn't match the type stored"]) => {
            tr_static!("the value does not have the variable's type", "値の型が変数の型と違います")
        }
        _ if contains_any(&["destination for a store"]) => {
            tr_static!("this can't be assigned to", "これには代入できません")
        }
        _ if contains_any(&["doesn't match the type", "has an invalid type"]) => {
            tr_static!("an argument has the wrong type", "引数の型が違います")
        }
        _ if contains_any(&["selection argument types"]) => {
            tr_static!("the two values of `select` have different types", "`select` の 2 つの値の型が違います")
        }
        _ if contains_any(&["Composing expects"]) => {
            tr_static!("this constructor has the wrong number of components", "成分の数が合いません")
        }
        _ if contains_any(&["Composing"]) => tr_static!("a component has the wrong type", "成分の型が違います"),
        _ if contains_any(&["Splatting"]) => {
            tr_static!("a vector can't be made of this", "この値からはベクトルを作れません")
        }
        _ if contains_any(&["Swizzle component"]) => {
            tr_static!("this vector has no such component", "このベクトルにその成分はありません")
        }
        _ if contains_any(&["out of bounds", "Accessing index"]) => {
            tr_static!("there is no such component or element", "その成分や要素はありません")
        }
        _ if contains_any(&["Accessing with index"]) => {
            tr_static!("an index must be an integer", "添字は整数でなければなりません")
        }
        _ if contains_any(&["negative index"]) => tr_static!("an index can't be negative", "添字に負の数は使えません"),
        _ if contains_any(&["Invalid access into", "Invalid sub-access", "Base type"]) => {
            tr_static!("this value has no components or elements", "この値には成分も要素もありません")
        }
        _ if contains_any(&["Invalid vector"]) => {
            tr_static!("this value is not a vector", "この値はベクトルではありません")
        }
        _ if contains_any(&["Invalid scalar"]) => {
            tr_static!("this value is not a single number", "この値は 1 つの数ではありません")
        }
        _ if contains_any(&["Requires "]) => {
            tr_static!("this call has the wrong number of arguments", "引数の数が合いません")
        }
        _ if contains_any(&["Unable to cast", "Cannot cast scalar components"]) => {
            tr_static!("this can't be converted to that type", "この型には変換できません")
        }
        _ if contains_any(&["conflict with other resource"]) => {
            tr_static!(
                "marchpad has nothing to bind to this variable",
                "marchpad には、この変数に割り当てるものがありません"
            )
        }
        _ if contains_any(&["Unexpected runtime-expression"]) => {
            tr_static!("this is not known before the shader runs", "この値はシェーダーの実行前には決まりません")
        }
        _ if contains_any(&["to a concrete type", "Abstract"]) => {
            tr_static!("this value has the wrong type", "この値は型が違います")
        }
        _ if has_handle(message) => tr_static!("this is not valid WGSL", "WGSL として正しくありません"),
        _ => return None,
    })
}

/// Matches only the prefix, because the rest of a syntax error quotes the user's source.
fn reword_syntax_error(message: &str) -> Option<&'static str> {
    Some(match () {
        _ if message.starts_with("expected global item") => {
            tr_static!("this is not a WGSL declaration", "これは WGSL の宣言ではありません")
        }
        _ if message.starts_with("expected assignment or") => {
            tr_static!("this is not a WGSL statement", "これは WGSL の文ではありません")
        }
        _ if message.starts_with("expected for loop") => {
            tr_static!("this is not allowed in the header of a `for`", "これは `for` のかっこの中には書けません")
        }
        _ if message.starts_with("expected operation (`=`)") => {
            tr_static!("expected `=` after the name", "名前の後に `=` が必要です")
        }
        _ if message.starts_with("expected LHS") => {
            tr_static!("expected a variable to assign to", "代入先の変数が必要です")
        }
        _ => return None,
    })
}

pub(super) fn is_type_error(message: &str) -> bool {
    reword_message(message).is_some()
        || ["type", "cast", "convert", "accessor", "Constructor"].iter().any(|word| message.contains(word))
}
