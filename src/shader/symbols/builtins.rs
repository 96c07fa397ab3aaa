//! Documentation of the names that have no source: WGSL and GLSL built-ins, and marchpad's annotations.
//! Each line of `builtins.txt` is `kind | name | signature | English description | Japanese description`.

use std::{collections::HashMap, sync::LazyLock};

use super::symbol::{Symbol, SymbolKind, SymbolOrigin};
use crate::i18n::Language;

static ENGLISH: LazyLock<Vec<Symbol>> = LazyLock::new(|| load_wgsl_symbols(Language::English));
static JAPANESE: LazyLock<Vec<Symbol>> = LazyLock::new(|| load_wgsl_symbols(Language::Japanese));

static ENGLISH_GLSL: LazyLock<Vec<Symbol>> = LazyLock::new(|| load_glsl_symbols(Language::English));
static JAPANESE_GLSL: LazyLock<Vec<Symbol>> = LazyLock::new(|| load_glsl_symbols(Language::Japanese));

/// The functions that are the same in WGSL and GLSL. `glsl.txt` has the other GLSL names.
const SHARED_FUNCTION_NAMES: &str = include_str!("shared.txt");

fn load_wgsl_symbols(language: Language) -> Vec<Symbol> {
    include_str!("builtins.txt").lines().filter_map(|line| parse_symbol(line, language)).collect()
}

fn load_glsl_symbols(language: Language) -> Vec<Symbol> {
    let shared = load_wgsl_symbols(language)
        .into_iter()
        .filter(|symbol| SHARED_FUNCTION_NAMES.split_whitespace().any(|name| name == symbol.name));
    let shared = shared.map(|symbol| {
        let names =
            symbol.list_parameter_spans().into_iter().filter_map(|span| symbol.signature[span].split(':').next());
        Symbol { signature: format!("{}({})", symbol.name, names.collect::<Vec<_>>().join(", ")), ..symbol }
    });
    include_str!("glsl.txt").lines().filter_map(|line| parse_symbol(line, language)).chain(shared).collect()
}

pub(in crate::shader) fn get_glsl_symbols() -> &'static [Symbol] {
    Language::get_current().select_translation(&ENGLISH_GLSL, &JAPANESE_GLSL)
}

pub(in crate::shader) fn find_glsl_symbol(name: &str) -> Option<&'static Symbol> {
    get_glsl_symbols().iter().find(|symbol| symbol.name == name)
}

/// The order is the same in English and Japanese.
fn get_wgsl_symbols() -> &'static [Symbol] {
    Language::get_current().select_translation(&ENGLISH, &JAPANESE)
}

fn parse_symbol(line: &str, language: Language) -> Option<Symbol> {
    let [kind, name, signature, english, japanese] = line.splitn(5, " | ").collect::<Vec<_>>().try_into().ok()?;
    let kind = match kind {
        "function" => SymbolKind::Function,
        "type" => SymbolKind::Type,
        "keyword" => SymbolKind::Keyword,
        "variable" => SymbolKind::Variable,
        "member" => SymbolKind::Member,
        "attribute" => SymbolKind::Attribute,
        "annotation" => SymbolKind::Annotation,
        _ => return None,
    };
    let doc = language.select_translation(english, japanese);
    Some(Symbol {
        name: name.into(),
        kind,
        signature: signature.into(),
        doc: doc.into(),
        origin: SymbolOrigin::Builtin,
    })
}

pub(in crate::shader) fn list_by_kind(kind: SymbolKind) -> impl Iterator<Item = &'static Symbol> {
    get_wgsl_symbols().iter().filter(move |symbol| symbol.kind == kind)
}

/// The kinds of name that are used without a preceding `.` or `@`.
const IDENTIFIER_KINDS: [SymbolKind; 3] = [SymbolKind::Type, SymbolKind::Keyword, SymbolKind::Function];

pub(in crate::shader) fn list_identifiers() -> impl Iterator<Item = &'static Symbol> {
    IDENTIFIER_KINDS.into_iter().flat_map(list_by_kind)
}

pub(in crate::shader) fn find_identifier(name: &str) -> Option<&'static Symbol> {
    static INDICES: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
        let identifiers = ENGLISH.iter().zip(0..).filter(|(symbol, _)| IDENTIFIER_KINDS.contains(&symbol.kind));
        identifiers.map(|(symbol, index)| (&*symbol.name, index)).collect()
    });
    INDICES.get(name).map(|&index| &get_wgsl_symbols()[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_line_is_parsed() {
        assert_eq!(ENGLISH.len(), include_str!("builtins.txt").lines().filter(|line| !line.is_empty()).count());
        let glsl_lines = include_str!("glsl.txt").lines().filter(|line| !line.is_empty()).count();
        assert_eq!(ENGLISH_GLSL.len(), glsl_lines + SHARED_FUNCTION_NAMES.split_whitespace().count());
        assert!(JAPANESE.iter().chain(&*JAPANESE_GLSL).all(|symbol| symbol.doc.ends_with('。')));
    }

    #[test]
    fn naga_resolves_every_function_and_type() {
        for symbol in list_by_kind(SymbolKind::Function).chain(list_by_kind(SymbolKind::Type)) {
            let error = naga::front::wgsl::parse_str(&format!("fn f() {{ _ = {}(); }}", symbol.name)).err();
            let message = error.map(|error| error.message().to_owned()).unwrap_or_default();
            assert!(!message.contains("no definition in scope"), "{}: {message}", symbol.name);
            assert!(symbol.signature.contains(&symbol.name), "{}", symbol.name);
        }
    }
}
