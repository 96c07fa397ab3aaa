//! Refactorings: extracting a slider, renaming a symbol, and copying a library definition.

use std::ops::Range;

use super::{NumberLiteral, Outline, Symbol, SymbolKind, SymbolOrigin, builtins, glsl, outline::Chunk, symbol};
use crate::shader::{
    Edit,
    interface::annotation,
    source::{
        syntax::{Item, Syntax, TokenKind, tokenize},
        text::{create_unique_name, find_leading_comments_start, find_line_start},
    },
};

/// The edits of a refactoring, and the selection afterwards.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// In ascending order, for [`apply_edits`](crate::shader::apply_edits).
    pub edits: Vec<Edit>,
    /// A byte range of the edited text.
    pub selection: Range<usize>,
}

/// Why a refactoring is not possible.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RewriteError {
    /// The cursor is not on a number.
    #[error("{}", tr_static!("Put the cursor on a number first.", "先に、数値にカーソルを置いてください。"))]
    NoNumber,
    /// The number's constant already has an annotation.
    #[error("{}", tr_static!("This constant has a control already.", "この定数には、すでにスライダーなどが付いています。"))]
    HasControl,
    /// The cursor is not on a name that the file declares.
    #[error("{}", tr_static!("Put the cursor on a function, constant or variable of this file first.", "先に、このファイルの関数、定数、変数のどれかにカーソルを置いてください。"))]
    NotUserDefined,
    /// The name is not a library function or constant.
    #[error("{}", tr_static!("Put the cursor on a function or constant of the library first.", "先に、ライブラリの関数か定数にカーソルを置いてください。"))]
    NotInLibrary,
    /// The name is not a valid identifier.
    #[error("{}", tr!("`{0}` can't be a name. Use letters, digits and `_`, and no reserved word.", "`{0}` は名前に使えません。文字、数字、`_` を使い、予約語は避けてください。", .0))]
    InvalidName(String),
    /// The file already uses the name.
    #[error("{}", tr!("`{0}` is in use already.", "`{0}` はすでに使われています。", .0))]
    NameConflict(String),
}

impl Outline {
    /// Extracts the number at `offset` into a top-level constant with a slider, and selects its name.
    pub fn extract_slider(&self, offset: usize) -> Result<Rewrite, RewriteError> {
        let number = self.find_number_at(offset).ok_or(RewriteError::NoNumber)?;
        let chunk = self.get_chunk_at(offset);
        if self.is_glsl() {
            return extract_glsl_slider(chunk, &number, &self.create_unique_name("amount"));
        }
        let (syntax, token) = (chunk.get_syntax(), chunk.find_token_after(number.digits_span.start));
        let item = chunk.get_syntax().find_item_at(token).ok_or(RewriteError::NoNumber)?;
        let (span, _) = number.get_signed_span_and_value();
        let comment = format!(" // @slider {}", format_slider_range(&number));
        if syntax.get_keyword(item) == "const" {
            if chunk.find_annotation_after(item.tokens.end - 1).is_some() {
                return Err(RewriteError::HasControl);
            }
            if syntax
                .find_initializer(item.keyword)
                .is_some_and(|value| chunk.to_absolute_span(&syntax.get_span(value)) == span)
            {
                let end = chunk.get_token_span(item.tokens.end - 1).end;
                let rest = self.get_text()[end..].lines().next().unwrap_or_default().trim();
                let line_break = if rest.is_empty() || rest.starts_with("//") { "" } else { "\n" };
                return Ok(Rewrite {
                    edits: vec![(end..end, comment + line_break)],
                    selection: chunk.get_token_span(item.keyword + 1),
                });
            }
        }
        let name = self.create_unique_name(&self.suggest_slider_name(chunk, token));
        let declaration = format!("const {name} = {};{comment}\n", &self.get_text()[span.clone()]);
        let (insertion_offset, declaration) =
            match self.find_offset_after_last_control(chunk.get_token_span(item.tokens.start).start) {
                Some(insertion_offset) => (insertion_offset, declaration),
                None => (self.find_offset_above_item(chunk, item), declaration + "\n"),
            };
        Ok(extract_declaration(self.get_text(), (insertion_offset, declaration), span, &name))
    }

    /// Returns the span and the symbol of the name at `offset`, if it can be renamed.
    pub fn find_renamable_symbol(&self, offset: usize) -> Result<(Range<usize>, Symbol), RewriteError> {
        let is_renamable =
            |symbol: &Symbol| matches!(symbol.origin, SymbolOrigin::File(_)) && symbol.kind != SymbolKind::Member;
        self.find_symbol_at(offset).filter(|(_, symbol)| is_renamable(symbol)).ok_or(RewriteError::NotUserDefined)
    }

    /// Renames the symbol at `offset` to `new_name` in all its references, including those in annotations.
    pub fn rename_symbol(&self, offset: usize, new_name: &str) -> Result<Rewrite, RewriteError> {
        let (word, Symbol { name, origin: SymbolOrigin::File(origin), .. }) = self.find_renamable_symbol(offset)?
        else {
            return Err(RewriteError::NotUserDefined);
        };
        let declaring_chunk = self.get_chunk_at(origin);
        let declaration = declaring_chunk.find_token_after(origin);
        let item = declaring_chunk.get_syntax().find_item_at(declaration).ok_or(RewriteError::NotUserDefined)?;
        let is_global = self.is_glsl() || item.name == Some(declaration);
        let has_conflict = if is_global {
            self.references_name(new_name)
        } else {
            contains_reference(declaring_chunk.get_syntax(), item.tokens.clone(), new_name)
        };
        if !(if self.is_glsl() { glsl::is_valid_name(new_name) } else { is_valid_name(new_name) }) {
            return Err(RewriteError::InvalidName(new_name.into()));
        } else if has_conflict && new_name != name {
            return Err(RewriteError::NameConflict(new_name.into()));
        }
        let mut spans: Vec<_> = if self.is_glsl() {
            [
                glsl::find_references(declaring_chunk.get_syntax(), declaration),
                find_formula_references(declaring_chunk, &name),
            ]
            .concat()
        } else if is_global {
            let code_references = self.chunks.iter().flat_map(|chunk| find_global_references(chunk, &name));
            code_references.chain(self.chunks.iter().flat_map(|chunk| find_formula_references(chunk, &name))).collect()
        } else {
            declaring_chunk
                .get_scope()
                .get_references(declaration)
                .iter()
                .map(|&token| declaring_chunk.get_token_span(token))
                .collect()
        };
        spans.sort_by_key(|span| span.start);
        let preceding_count = spans.iter().position(|span| *span == word).ok_or(RewriteError::NotUserDefined)?;
        let end = word.start - preceding_count * name.len() + (preceding_count + 1) * new_name.len();
        Ok(Rewrite { edits: spans.into_iter().map(|span| (span, new_name.to_owned())).collect(), selection: end..end })
    }

    /// Copies the library function or constant `symbol` above the item at `offset`, where it overrides the library's.
    pub fn copy_definition(&self, symbol: &Symbol, offset: usize) -> Result<Rewrite, RewriteError> {
        let source =
            symbol.get_library_source().filter(|_| symbol.can_be_copied()).ok_or(RewriteError::NotInLibrary)?;
        if self.chunks.iter().any(|chunk| chunk.get_syntax().find_item_index(&symbol.name).is_some()) {
            return Err(RewriteError::NameConflict(symbol.name.clone()));
        }
        let chunk = self.get_chunk_at(offset);
        let insertion_offset = chunk
            .get_syntax()
            .find_item_at(chunk.find_token_after(offset))
            .map_or(chunk.start, |item| self.find_offset_above_item(chunk, item));
        let source = format!("{}{source}", get_blank_line_prefix(self.get_text(), insertion_offset));
        let copy = Syntax::new(source.as_str());
        let name = copy.items.first().and_then(|item| item.name).map_or(0..0, |name| copy.get_token_span(name));
        Ok(Rewrite {
            edits: vec![(insertion_offset..insertion_offset, format!("{source}\n\n"))],
            selection: insertion_offset + name.start..insertion_offset + name.end,
        })
    }

    fn find_offset_above_item(&self, chunk: &Chunk, item: &Item) -> usize {
        find_leading_comments_start(self.get_text(), chunk.get_token_span(item.tokens.start).start)
    }

    /// Returns the start of the line after the last control constant that precedes the offset `before`.
    fn find_offset_after_last_control(&self, before: usize) -> Option<usize> {
        let mut items =
            self.chunks.iter().flat_map(|chunk| chunk.get_syntax().items.iter().map(move |item| (chunk, item))).rev();
        items.find_map(|(chunk, item)| {
            let last = item.tokens.end - 1;
            let end = Some(chunk.get_token_span(last).end)
                .filter(|&end| end < before && chunk.get_syntax().get_keyword(item) == "const")?;
            chunk.find_annotation_after(last).filter(|annotation| !annotation.starts_with("integrate"))?;
            Some(end + self.get_text()[end..before].find('\n')? + 1)
        })
    }

    /// Derives a name from the parameter that the number at `token` is passed as, or the variable that it initializes.
    fn suggest_slider_name(&self, chunk: &Chunk, token: usize) -> String {
        let syntax = chunk.get_syntax();
        let call = self
            .find_call_at(chunk.get_token_span(token).start)
            .filter(|call| !matches!(call.callee.origin, SymbolOrigin::Builtin));
        let parameter = call.filter(|_| matches!(syntax.get_previous_text(token), "(" | ",")).and_then(|call| {
            Some(format!("{}_{}", call.callee.name, call.callee.get_parameter_name(call.argument_index)?))
        });
        let mut statement = (0..token).rev().take_while(|&i| !matches!(syntax.get_text(i), ";" | "{" | "}"));
        let variable = statement.find(|&i| matches!(syntax.get_previous_text(i), "let" | "var" | "const"));
        let variable = variable.map(|name| format!("{}_amount", syntax.get_text(name)));
        parameter
            .or(variable)
            .map(|name| name.to_lowercase())
            .filter(|name| is_valid_name(name))
            .unwrap_or("amount".into())
    }

    fn create_unique_name(&self, stem: &str) -> String {
        let predeclared_names =
            builtins::list_identifiers().chain(symbol::get_library_symbols()).map(|symbol| symbol.name.as_str());
        let syntaxes = self.chunks.iter().map(Chunk::get_syntax);
        let user_names = syntaxes.flat_map(|syntax| {
            (0..syntax.tokens.len()).filter(|&i| syntax.is_reference(i)).map(|i| syntax.get_text(i))
        });
        create_unique_name(stem, user_names.chain(predeclared_names))
    }

    fn references_name(&self, word: &str) -> bool {
        self.chunks.iter().any(|chunk| contains_reference(chunk.get_syntax(), 0..chunk.get_syntax().tokens.len(), word))
    }
}

/// Adds a slider to the constant that `number` initializes, or extracts `number` into a new slider constant `name`
/// above its function.
fn extract_glsl_slider(chunk: &Chunk, number: &NumberLiteral, name: &str) -> Result<Rewrite, RewriteError> {
    let syntax = chunk.get_syntax();
    let (text, token) = (&*syntax.text, chunk.find_token_after(number.digits_span.start));
    if chunk.find_annotation_after(token).is_some() {
        return Err(RewriteError::HasControl);
    }
    let (span, _) = number.get_signed_span_and_value();
    let comment = format!(" // @slider {}", format_slider_range(number));
    let first = chunk.find_token_after(find_line_start(text, span.start));
    let rest = text[span.end..].split(['\n', '\r']).next().unwrap_or_default();
    let rest = rest.split("//").next().unwrap_or_default().trim_end();
    let leading_token_count = chunk.find_token_after(span.start) - first;
    if matches!(
        (syntax.get_text(first), syntax.get_text(first + 1), leading_token_count, rest),
        ("const", _, 4, ";") | ("#", "define", 3, "")
    ) {
        let end = span.end + rest.len();
        return Ok(Rewrite { edits: vec![(end..end, comment)], selection: chunk.get_token_span(first + 2) });
    }

    let mut outermost = 0;
    while syntax.skip_token_tree(outermost) <= token {
        outermost = syntax.skip_token_tree(outermost);
    }
    // A function's `{` may be on a line of its own.
    let header = syntax
        .get_matching_bracket(outermost.wrapping_sub(1))
        .filter(|_| syntax.get_text(outermost) == "{")
        .unwrap_or(outermost);
    let offset =
        find_leading_comments_start(text, find_line_start(text, chunk.get_token_span(header).start.min(span.start)));
    let ty = match &text[span.clone()] {
        literal if number.is_integer() && literal.ends_with('u') => "uint",
        _ if number.is_integer() => "int",
        _ => "float",
    };
    let declaration = format!("const {ty} {name} = {};{comment}\n\n", &text[span.clone()]);
    Ok(extract_declaration(text, (offset, declaration), span, name))
}

/// Inserts `declaration` at `insertion_offset`, and replaces `span`, which comes later, with `name`.
fn extract_declaration(
    text: &str,
    (insertion_offset, declaration): (usize, String),
    span: Range<usize>,
    name: &str,
) -> Rewrite {
    // A declaration with a blank line after it also gets one before it.
    let declaration = if declaration.ends_with("\n\n") {
        get_blank_line_prefix(text, insertion_offset).to_owned() + &declaration
    } else {
        declaration
    };
    let space = if text[..span.start].ends_with(char::is_alphabetic) { " " } else { "" };
    let start = span.start + declaration.len() + space.len();
    Rewrite {
        edits: vec![(insertion_offset..insertion_offset, declaration), (span, format!("{space}{name}"))],
        selection: start..start + name.len(),
    }
}

/// Returns the newline that is needed for a blank line above an insertion at the line start `insertion_offset`.
fn get_blank_line_prefix(text: &str, insertion_offset: usize) -> &'static str {
    let above = text[..insertion_offset].strip_suffix('\n').and_then(|above| above.rsplit('\n').next());
    if above.is_some_and(|line| !line.trim().is_empty()) { "\n" } else { "" }
}

fn contains_reference(syntax: &Syntax, mut tokens: Range<usize>, word: &str) -> bool {
    tokens.any(|i| syntax.is_reference(i) && syntax.get_text(i) == word)
}

/// Returns the spans in `chunk` that refer to the global `name`, which may be declared in another chunk.
fn find_global_references(chunk: &Chunk, name: &str) -> impl Iterator<Item = Range<usize>> {
    let is_global =
        |&i: &usize| chunk.get_syntax().is_reference(i) && chunk.get_scope().get_local_declaration(i).is_none();
    chunk.get_syntax().find_occurrences(name).filter(is_global).map(|i| chunk.get_token_span(i))
}

fn find_formula_references(chunk: &Chunk, name: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for comment in &chunk.get_syntax().comments {
        let text = &chunk.get_syntax().text[comment.span.clone()];
        let formula = annotation::get_body(text).and_then(|body| body.strip_prefix("integrate")).unwrap_or_default();
        let start = chunk.start + comment.span.end - formula.len();
        let words = tokenize(formula).filter(|word| formula[word.span.clone()] == *name);
        spans.extend(words.map(|word| start + word.span.start..start + word.span.end));
    }
    spans
}

fn is_valid_name(name: &str) -> bool {
    let is_word =
        tokenize(name).next().is_some_and(|token| token.kind == TokenKind::Word && token.span == (0..name.len()));
    let is_reserved = builtins::find_identifier(name).is_some_and(|word| word.kind != SymbolKind::Function);
    is_word && !is_reserved && naga::front::wgsl::parse_str(&format!("const {name} = 0;")).is_ok()
}

/// Formats a range from zero to about twice the value, rounded. It is symmetric for a negative value or a float zero.
fn format_slider_range(number: &NumberLiteral) -> String {
    let (_, value) = number.get_signed_span_and_value();
    let min_bound = if number.is_integer() { 8.0 } else { f64::from(u8::from(value == 0.0)) };
    let bound = (2.0 * value.abs()).max(min_bound);
    // Formatting with one significant digit rounds without floating-point error in the printed result.
    let bound = format!("{bound:.0e}").parse().unwrap_or(bound);
    let bound = if number.is_integer() { bound.min(i32::MAX.into()) } else { bound };
    if value < 0.0 || (value == 0.0 && !number.is_integer()) {
        format!("-{bound}..{bound}")
    } else {
        format!("0..{bound}")
    }
}
