//! Resolves an identifier to its symbol: a local, a member, or a global of the file, the library or WGSL.

use std::ops::Range;

use super::{Outline, Symbol, SymbolKind, SymbolOrigin, builtins, glsl, outline::Chunk, symbol};
use crate::shader::{
    interface::annotation,
    source::syntax::{TokenKind, tokenize},
};

/// The maximum number of member accesses and initializers that are followed to infer a type.
const MAX_RESOLUTION_DEPTH: usize = 8;

impl Outline {
    /// Returns the span and the symbol of the identifier at or adjacent to `offset`.
    pub fn find_symbol_at(&self, offset: usize) -> Option<(Range<usize>, Symbol)> {
        let chunk = self.get_chunk_at(offset);
        if let Some(comment) = chunk.find_comment_at(offset) {
            let body = annotation::get_body(&self.get_text()[comment.clone()])?;
            let symbol =
                builtins::list_by_kind(SymbolKind::Annotation).find(|symbol| body.starts_with(&symbol.name))?;
            let start = comment.end - body.len();
            let word = start - 1..start + symbol.name.len();
            return (word.start..=word.end).contains(&offset).then(|| (word, symbol.clone()));
        }
        let token = chunk.find_token_at(offset, TokenKind::Word)?;
        Some((chunk.get_token_span(token), self.resolve_with_depth(chunk, token, MAX_RESOLUTION_DEPTH)?))
    }

    pub(super) fn resolve_token(&self, chunk: &Chunk, token: usize) -> Option<Symbol> {
        self.resolve_with_depth(chunk, token, MAX_RESOLUTION_DEPTH)
    }

    /// Lists the struct members of the expression before the `.` at token `dot`.
    pub(super) fn list_members_before_dot(&self, chunk: &Chunk, dot: usize) -> Option<Vec<Symbol>> {
        self.list_expression_members(chunk, dot.checked_sub(1)?, MAX_RESOLUTION_DEPTH)
    }

    /// Resolves `name` at module scope.
    pub(super) fn find_global(&self, name: &str) -> Option<Symbol> {
        let has_name = |symbol: &&Symbol| symbol.name == name;
        let declaring_chunk = self.chunks.iter().find(|chunk| chunk.get_syntax().find_item_index(name).is_some());
        declaring_chunk
            .and_then(|chunk| chunk.get_symbols().iter().find(has_name).map(|symbol| chunk.to_absolute_symbol(symbol)))
            .or_else(|| {
                symbol::get_library_symbols().iter().find(has_name).or(builtins::find_identifier(name)).cloned()
            })
    }

    fn resolve_with_depth(&self, chunk: &Chunk, token: usize, depth: usize) -> Option<Symbol> {
        let syntax = chunk.get_syntax();
        if self.is_glsl() {
            return glsl::resolve_symbol(syntax, token);
        }
        let (name, item) = (syntax.get_text(token), chunk.get_syntax().find_item_at(token)?);
        let create_symbol = |token, kind| {
            Symbol::from_name_token(syntax, token, kind, SymbolOrigin::File(chunk.get_token_span(token).start))
        };
        match (syntax.get_previous_text(token), syntax.get_keyword(item)) {
            _ if !syntax.is_word(token) => None,
            ("@", _) => builtins::list_by_kind(SymbolKind::Attribute).find(|symbol| symbol.name == name).cloned(),
            (".", _) => {
                let members = self.list_expression_members(chunk, token.checked_sub(2)?, depth)?;
                members.into_iter().find(|member| member.name == name)
            }
            (_, "struct") if syntax.get_text(token + 1) == ":" => Some(create_symbol(token, SymbolKind::Member)),
            (_, "fn") => match chunk.get_scope().get_local_declaration(token) {
                Some(local) => Some(create_symbol(local, SymbolKind::Variable)),
                None => self.find_global(name),
            },
            _ => self.find_global(name),
        }
    }

    /// Lists the struct members of the expression that ends at token `last`.
    fn list_expression_members(&self, chunk: &Chunk, last: usize, depth: usize) -> Option<Vec<Symbol>> {
        let (syntax, depth) = (chunk.get_syntax(), depth.checked_sub(1)?);
        if matches!(syntax.get_text(last), ")" | "]") {
            let before = syntax.get_matching_bracket(last)?.checked_sub(1)?;
            let is_group = syntax.get_text(last) == ")" && !syntax.is_word(before);
            return self.list_expression_members(chunk, if is_group { last - 1 } else { before }, depth);
        }
        let symbol = self.resolve_with_depth(chunk, last, depth)?;
        let declaration = symbol.signature.split('=').next()?;
        let declared_type = match symbol.kind {
            SymbolKind::Type => Some(&*symbol.name),
            SymbolKind::Function => declaration.rsplit_once("->").map(|(_, result)| result),
            _ => declaration.split_once(':').map(|(_, declared_type)| declared_type),
        };
        match (declared_type, symbol.origin) {
            // Any struct name in the type matches, which also covers arrays and pointers.
            (Some(declared_type), _) => {
                tokenize(declared_type).find_map(|word| self.list_struct_members(&declared_type[word.span]))
            }
            (None, SymbolOrigin::File(offset)) => {
                let chunk = self.get_chunk_at(offset);
                let initializer = chunk.get_syntax().find_initializer(chunk.find_token_after(offset))?;
                self.list_expression_members(chunk, initializer.last()?, depth)
            }
            (None, _) => None,
        }
    }

    fn list_struct_members(&self, name: &str) -> Option<Vec<Symbol>> {
        let symbol = self.find_global(name).filter(|symbol| symbol.signature.starts_with("struct "))?;
        let (syntax, item, chunk) = match symbol.origin {
            SymbolOrigin::Builtin => return None,
            SymbolOrigin::Library(file, item) => (&file.syntax, item, None),
            SymbolOrigin::File(offset) => {
                let chunk = self.get_chunk_at(offset);
                (chunk.get_syntax(), chunk.get_syntax().find_item_at(chunk.find_token_after(offset))?, Some(chunk))
            }
        };
        let get_origin =
            |name| chunk.map_or(symbol.origin, |chunk| SymbolOrigin::File(chunk.get_token_span(name).start));
        let public_members = syntax.list_members(item).filter(|&name| !syntax.get_text(name).starts_with("marchpad_"));
        Some(
            public_members
                .map(|name| Symbol::from_name_token(syntax, name, SymbolKind::Member, get_origin(name)))
                .collect(),
        )
    }
}
