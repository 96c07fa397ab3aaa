//! Name resolution for WGSL source, which may be malformed. Editor analysis and diagnostic hints both use it. A
//! declaration is identified by the token index of its name.

use std::{collections::HashMap, ops::Range, sync::OnceLock};

use super::syntax::{Item, Syntax};

#[derive(Debug)]
pub(in crate::shader) struct Scope {
    /// For each token, the declaration that it refers to.
    declarations: Vec<Option<usize>>,
    /// In source order.
    locals: Vec<Local>,
    /// The token range of each function.
    functions: Vec<Range<usize>>,
    references: OnceLock<HashMap<usize, Vec<usize>>>,
}

/// A parameter or a local declaration.
#[derive(Debug)]
struct Local {
    name: usize,
    /// The token range in which it is in scope, which excludes its own initializer.
    visible_tokens: Range<usize>,
}

impl Scope {
    pub fn new(syntax: &Syntax) -> Self {
        let find_global_declaration =
            |token| syntax.get_referenced_item(token).and_then(|index| syntax.items[index].name);
        let declarations = (0..syntax.tokens.len()).map(find_global_declaration).collect();
        let mut scope = Self { declarations, locals: Vec::new(), functions: Vec::new(), references: OnceLock::new() };
        for function in syntax.items.iter().filter(|item| syntax.get_keyword(item) == "fn") {
            scope.scan_function(syntax, function);
            scope.functions.push(function.tokens.clone());
        }
        scope
    }

    fn scan_function(&mut self, syntax: &Syntax, function: &Item) {
        let mut visible: HashMap<&str, usize> = HashMap::new();
        // The index of each local in scope, with the declaration that it shadows.
        let mut locals_in_scope: Vec<(usize, Option<usize>)> = Vec::new();
        // The length of `locals_in_scope` before each open block, and before a `for` whose block has not opened yet.
        let (mut block_starts, mut for_header_start) = (Vec::new(), None);
        // The locals from this index on enter scope at the end of their statement, or of the function header.
        let mut first_pending = self.locals.len();
        for i in function.keyword + 2..function.tokens.end {
            let word = syntax.get_text(i);
            if word == "{" {
                block_starts.push(for_header_start.take().unwrap_or(locals_in_scope.len()));
            }
            match word {
                "for" => for_header_start = Some(locals_in_scope.len()),
                // The keywords also end a declaration, so that a missing `;` does not keep its name out of scope.
                ";" | "{" | "let" | "var" | "const" | "return" | "if" => {
                    for (index, local) in (first_pending..).zip(&mut self.locals[first_pending..]) {
                        local.visible_tokens = i + 1..usize::MAX;
                        locals_in_scope.push((index, visible.insert(syntax.get_text(local.name), local.name)));
                    }
                    first_pending = self.locals.len();
                }
                "}" => {
                    first_pending = self.locals.len();
                    for (index, shadowed) in
                        locals_in_scope.drain(block_starts.pop().unwrap_or(0).min(locals_in_scope.len())..).rev()
                    {
                        let local = &mut self.locals[index];
                        local.visible_tokens.end = i + 1;
                        match shadowed {
                            Some(shadowed) => visible.insert(syntax.get_text(local.name), shadowed),
                            None => visible.remove(syntax.get_text(local.name)),
                        };
                    }
                }
                _ if is_declared_name(syntax, i, block_starts.is_empty()) => {
                    self.declarations[i] = Some(i);
                    self.locals.push(Local { name: i, visible_tokens: 0..0 });
                }
                _ if syntax.is_reference(i) => {
                    self.declarations[i] = visible.get(word).copied().or(self.declarations[i]);
                }
                _ => {}
            }
        }
    }

    /// Returns the declaration that `token` refers to, which may be `token` itself.
    pub fn get_declaration(&self, token: usize) -> Option<usize> {
        *self.declarations.get(token)?
    }

    /// Like [`Self::get_declaration`], but only for a parameter or a local.
    pub fn get_local_declaration(&self, token: usize) -> Option<usize> {
        self.get_declaration(token).filter(|name| self.locals.binary_search_by_key(name, |local| local.name).is_ok())
    }

    /// Lists the parameters and locals of the function that contains `token`, in reverse source order, and whether each
    /// is in scope at `token`.
    pub fn list_locals(&self, token: usize) -> impl Iterator<Item = (usize, bool)> {
        let preceding = &self.functions[..self.functions.partition_point(|function| function.start <= token)];
        // A cursor at the end of an unclosed function is one past its last token.
        let function = preceding.last().filter(|function| token <= function.end).cloned().unwrap_or_default();
        let [first, end] =
            [function.start, function.end].map(|boundary| self.locals.partition_point(|local| local.name < boundary));
        self.locals[first..end].iter().rev().map(move |local| (local.name, local.visible_tokens.contains(&token)))
    }

    /// Returns every token that refers to `declaration`, including the declaration itself.
    pub fn get_references(&self, declaration: usize) -> &[usize] {
        let references = self.references.get_or_init(|| {
            let mut references: HashMap<_, Vec<_>> = HashMap::new();
            for (token, declaration) in self.declarations.iter().enumerate() {
                declaration.iter().for_each(|declaration| references.entry(*declaration).or_default().push(token));
            }
            references
        });
        references.get(&declaration).map_or(&[], Vec::as_slice)
    }
}

fn is_declared_name(syntax: &Syntax, token: usize, in_header: bool) -> bool {
    let is_parameter = in_header && syntax.get_text(token + 1) == ":";
    let after_address_space = syntax.get_previous_text(token) == ">" && syntax.get_text(token.wrapping_sub(4)) == "var";
    syntax.is_word(token)
        && (is_parameter || after_address_space || matches!(syntax.get_previous_text(token), "let" | "var" | "const"))
}
