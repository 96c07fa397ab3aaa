//! Symbols: a name with the signature and doc comment of its declaration.

use std::{ops::Range, sync::LazyLock};

use crate::shader::{
    library::{self, LibraryFile},
    source::{
        syntax::{Item, Syntax},
        text::find_leading_comments_start,
    },
};

/// A signature is truncated after this many tokens.
const MAX_SIGNATURE_TOKENS: usize = 120;

/// The kind of entity that a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A built-in or declared function.
    Function,
    /// A built-in type, a struct or an alias.
    Type,
    /// A top-level `const` or `override`, or a GLSL macro.
    Constant,
    /// A `var`, a parameter, or any local.
    Variable,
    /// A struct member or a vector component.
    Member,
    /// A language keyword.
    Keyword,
    /// The name after an `@` in code.
    Attribute,
    /// The name after an `@` in a comment.
    Annotation,
}

/// Where a name is defined.
#[derive(Clone, Copy, Debug)]
pub enum SymbolOrigin {
    /// In the language or in marchpad itself, with no source.
    Builtin,
    /// In this library item, or in a member of it.
    Library(&'static LibraryFile, &'static Item),
    /// At this byte offset of the user's source.
    File(usize),
}

/// A name and its documentation for the editor.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// The name without a leading `@` or `.`.
    pub name: String,
    /// The kind of entity that it refers to.
    pub kind: SymbolKind,
    /// The declaration on one line, without a function's body.
    pub signature: String,
    /// Its `///` comment, or marchpad's description. May be empty.
    pub doc: String,
    /// Where it is defined.
    pub origin: SymbolOrigin,
}

impl Symbol {
    pub(in crate::shader) fn from_item(syntax: &Syntax, item: &Item, origin: SymbolOrigin) -> Option<Self> {
        let (kind, terminator) = match syntax.get_keyword(item) {
            "fn" => (SymbolKind::Function, "{"),
            "struct" | "alias" => (SymbolKind::Type, ";"),
            "var" => (SymbolKind::Variable, ";"),
            _ => (SymbolKind::Constant, ";"),
        };
        let end =
            (item.keyword..item.tokens.end).find(|&i| syntax.get_text(i) == terminator).unwrap_or(item.tokens.end);
        Some(Self {
            name: syntax.get_text(item.name?).to_owned(),
            kind,
            signature: format_single_line(syntax, item.keyword..end),
            doc: syntax.get_doc_comment(item.tokens.start),
            origin,
        })
    }

    /// Creates the symbol of the parameter, local or member that the token `name` declares.
    pub(in crate::shader) fn from_name_token(
        syntax: &Syntax,
        name: usize,
        kind: SymbolKind,
        origin: SymbolOrigin,
    ) -> Self {
        let is_statement = matches!(syntax.get_previous_text(name), "let" | "var" | "const");
        let start = name - usize::from(is_statement);
        let mut depth = 0;
        let end = (name..name + MAX_SIGNATURE_TOKENS).find(|&i| {
            match syntax.get_text(i) {
                "<" | "(" => depth += 1,
                ">" | ")" if depth > 0 => depth -= 1,
                "," | ")" => return depth == 0 && !is_statement,
                ";" | "{" | "}" | "" => return true,
                _ => {}
            }
            false
        });
        let signature = format_single_line(syntax, start..end.unwrap_or(name + 1));
        Self { name: syntax.get_text(name).to_owned(), kind, signature, doc: syntax.get_doc_comment(start), origin }
    }

    /// Returns the library source of this symbol, with the comments above it.
    pub fn get_library_source(&self) -> Option<&'static str> {
        let SymbolOrigin::Library(file, item) = self.origin else { return None };
        let span = file.syntax.get_span(item.tokens.clone());
        Some(&file.syntax.text[find_leading_comments_start(&file.syntax.text, span.start)..span.end])
    }

    /// Whether a copy in the user's file would override this library symbol. A copy of a struct or a variable would be
    /// a distinct item, which the library does not use.
    pub fn can_be_copied(&self) -> bool {
        matches!((self.origin, self.kind), (SymbolOrigin::Library(..), SymbolKind::Function | SymbolKind::Constant))
    }

    /// Returns the name of the parameter at the zero-based `index`.
    pub(in crate::shader) fn get_parameter_name(&self, index: usize) -> Option<&str> {
        let parameter = self.list_parameter_spans().into_iter().nth(index)?;
        self.signature[parameter].split(':').next().map(str::trim)
    }

    /// Lists the byte range of each parameter in `signature`, or of each member for a struct.
    pub fn list_parameter_spans(&self) -> Vec<Range<usize>> {
        let syntax = Syntax::new(&*self.signature);
        let Some(open) = (0..syntax.tokens.len()).find(|&i| matches!(syntax.get_text(i), "(" | "{")) else {
            return Vec::new();
        };
        let mut parameters: Vec<Range<usize>> = Vec::new();
        for tokens in syntax.split_arguments(open) {
            let starts_parameter = !self.signature.contains(':') || tokens.clone().any(|i| syntax.get_text(i) == ":");
            match parameters.last_mut() {
                // The comma was inside a type, as in `array<f32, 4>`.
                Some(last) if !starts_parameter => last.end = syntax.get_span(tokens).end,
                _ => parameters.push(syntax.get_span(tokens)),
            }
        }
        parameters
    }
}

/// Returns the symbol of every public library item.
pub(in crate::shader) fn get_library_symbols() -> &'static [Symbol] {
    static LIBRARY_SYMBOLS: LazyLock<Vec<Symbol>> = LazyLock::new(|| {
        let create_symbol = |(file, item): (&'static LibraryFile, _)| {
            Symbol::from_item(&file.syntax, item, SymbolOrigin::Library(file, item))
        };
        library::list_public_items().filter_map(create_symbol).collect()
    });
    &LIBRARY_SYMBOLS
}

/// Formats `tokens` on one line, without comments.
pub(in crate::shader) fn format_single_line(syntax: &Syntax, tokens: Range<usize>) -> String {
    let mut line = String::new();
    for i in tokens.clone().take(MAX_SIGNATURE_TOKENS) {
        if syntax.get_text(i) == "," && matches!(syntax.get_text(i + 1), ")" | "}") {
            continue;
        }
        let has_space = i > tokens.start && syntax.get_span(i - 1..i).end < syntax.get_token_span(i).start;
        if has_space && syntax.get_previous_text(i) != "(" && syntax.get_text(i) != ")" {
            line.push(' ');
        }
        line.extend(syntax.get_text(i).chars().take(100));
    }
    if tokens.len() > MAX_SIGNATURE_TOKENS {
        line.push_str(" ...");
    }
    line
}
