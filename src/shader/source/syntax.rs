//! Splits WGSL into tokens and top-level items. It accepts malformed source, and validates nothing.

use std::{collections::HashMap, ops::Range, sync::Arc};

use logos::Logos;

/// Binary operators in ascending order of precedence, as naga and GLSL group them.
pub(in crate::shader) const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// The characters that end a line, and with it a `//` comment.
pub(in crate::shader) const LINE_BREAKS: [char; 7] = ['\n', '\x0B', '\x0C', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// The lexical class of a token. Keywords are words, and every symbol is one character.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\x0B\x0C\r\u{85}\u{200E}\u{200F}\u{2028}\u{2029}]+")]
pub enum TokenKind {
    /// A name or a keyword.
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    /// A literal with its suffix, but not its sign.
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?[fhiu]?")]
    #[regex(r"0[xX][0-9a-fA-F]*\.?[0-9a-fA-F]*([pP][+-]?[0-9]+)?[fhiu]?")]
    Number,
    /// A line or block comment, including its delimiters.
    #[regex(r"//[^\n\x0B\x0C\r\u{85}\u{2028}\u{2029}]*", allow_greedy = true)]
    #[token("/*", lex_block_comment)]
    Comment,
    /// A bracket, a separator, or one character of an operator.
    #[regex(r"[-+*/%&|^~!<>=.,:;@(){}\[\]]")]
    Symbol,
    /// A character that is invalid in WGSL.
    Unknown,
}

/// An unclosed comment extends to the end of the source.
fn lex_block_comment(lexer: &mut logos::Lexer<TokenKind>) {
    lexer.bump(find_comment_end(lexer.remainder()).unwrap_or(lexer.remainder().len()));
}

/// Returns the offset after the closing `*/` in `body`, the text that follows a `/*`. Block comments nest.
fn find_comment_end(body: &str) -> Option<usize> {
    let bytes = body.as_bytes();
    let (mut depth, mut offset) = (1, 0);
    while depth > 0 && offset < bytes.len() {
        let depth_change = match bytes[offset..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        depth += depth_change;
        offset += if depth_change == 0 { 1 } else { 2 };
    }
    (depth == 0).then_some(offset)
}

/// A token and its position in the source.
#[derive(Clone, Debug)]
pub struct Token {
    /// The lexical class.
    pub kind: TokenKind,
    /// The byte range, which is never empty.
    pub span: Range<usize>,
}

/// Returns every token of `text`, including comments. Skips a leading byte order mark.
pub fn tokenize(text: &str) -> impl Iterator<Item = Token> {
    let tokens = TokenKind::lexer(text).spanned().skip(usize::from(text.starts_with('\u{FEFF}')));
    tokens.map(|(kind, span)| Token { kind: kind.unwrap_or(TokenKind::Unknown), span })
}

/// A top-level declaration or directive. Positions are indices into [`Syntax::tokens`].
#[derive(Clone, Debug)]
pub struct Item {
    /// From its first attribute to its last `;` or `}`.
    pub tokens: Range<usize>,
    /// `fn`, `const`, `struct` and so on.
    pub keyword: usize,
    /// `None` for a directive, or if the name is missing.
    pub name: Option<usize>,
}

/// A source text with its tokens and items.
#[derive(Debug)]
pub struct Syntax {
    /// The complete, unmodified source.
    pub text: Arc<str>,
    /// All tokens except comments.
    pub tokens: Vec<Token>,
    /// In source order.
    pub(in crate::shader) comments: Vec<Token>,
    /// In source order. Every token belongs to exactly one item.
    pub items: Vec<Item>,
    /// The offset at which each file starts, in ascending order, if `text` joins the files of a shader.
    pub(super) file_starts: Vec<usize>,
    matching_brackets: Vec<Option<usize>>,
    references: Vec<bool>,
    referenced_items: Vec<Option<usize>>,
    item_indices: HashMap<String, usize>,
}

impl Syntax {
    /// Parses `text` as WGSL, in linear time.
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        Self::from_tokens(text.clone(), tokenize(&text))
    }

    /// Parses `text` from `tokens`, which must include its comments.
    pub(in crate::shader) fn from_tokens(text: Arc<str>, tokens: impl Iterator<Item = Token>) -> Self {
        let (comments, tokens) = tokens.partition(|token| token.kind == TokenKind::Comment);
        let mut syntax = Self {
            text,
            tokens,
            comments,
            items: Vec::new(),
            file_starts: Vec::new(),
            matching_brackets: Vec::new(),
            references: Vec::new(),
            referenced_items: Vec::new(),
            item_indices: HashMap::new(),
        };
        syntax.matching_brackets = syntax.match_brackets();
        syntax.items = syntax.find_items();
        syntax.references = syntax.find_references();
        let indexed_items = syntax.items.iter().enumerate().rev();
        syntax.item_indices =
            indexed_items.filter_map(|(index, item)| Some((syntax.get_text(item.name?).to_owned(), index))).collect();
        let resolve_item =
            |token| syntax.is_reference(token).then(|| syntax.find_item_index(syntax.get_text(token)))?;
        syntax.referenced_items = (0..syntax.tokens.len()).map(resolve_item).collect();
        syntax
    }

    /// Returns the text of `token`, or `""` if it is out of range, so `get_text(i.wrapping_sub(1))` is safe.
    pub fn get_text(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &self.text[token.span.clone()])
    }

    /// Returns the text of the token before `token`, or `""` if there is none.
    pub(in crate::shader) fn get_previous_text(&self, token: usize) -> &str {
        self.get_text(token.wrapping_sub(1))
    }

    pub(in crate::shader) fn has_kind(&self, token: usize, kind: TokenKind) -> bool {
        self.tokens.get(token).is_some_and(|token| token.kind == kind)
    }

    /// Returns the byte range that covers `tokens`. An empty or invalid range maps to the end of the source.
    pub fn get_span(&self, tokens: Range<usize>) -> Range<usize> {
        match self.tokens.get(tokens) {
            Some(tokens @ [first, ..]) => first.span.start..tokens[tokens.len() - 1].span.end,
            _ => self.text.len()..self.text.len(),
        }
    }

    /// Returns the index of the bracket that pairs with the one at `token`.
    pub fn get_matching_bracket(&self, token: usize) -> Option<usize> {
        *self.matching_brackets.get(token)?
    }

    /// Whether `token` is an identifier that is resolved by scope, unlike a member or attribute name.
    pub fn is_reference(&self, token: usize) -> bool {
        self.references.get(token) == Some(&true)
    }

    /// Returns the index of the first item named `name`.
    pub fn find_item_index(&self, name: &str) -> Option<usize> {
        self.item_indices.get(name).copied()
    }

    /// Returns the index of the item that `token` names. Shadowing by locals is not taken into account.
    pub fn get_referenced_item(&self, token: usize) -> Option<usize> {
        *self.referenced_items.get(token)?
    }

    /// Unbinds all references to item `index`, so that its name resolves as if the item did not exist.
    pub(in crate::shader) fn unbind_references(&mut self, index: usize) {
        let name = self.items[index].name;
        let references = self
            .referenced_items
            .iter_mut()
            .enumerate()
            .filter(|(token, target)| **target == Some(index) && Some(*token) != name);
        references.for_each(|(_, target)| *target = None);
    }

    /// Returns the byte offset of an unterminated block comment.
    pub(in crate::shader) fn find_unclosed_comment(&self) -> Option<usize> {
        let comment = self.comments.last()?;
        let body = self.text[comment.span.clone()].strip_prefix("/*")?;
        find_comment_end(body).is_none().then_some(comment.span.start)
    }

    /// Whether the text ends inside a block comment, a bracket or an item.
    pub(super) fn is_truncated(&self) -> bool {
        let is_unclosed = |i| matches!(self.get_text(i), "(" | "[" | "{") && self.get_matching_bracket(i).is_none();
        self.find_unclosed_comment().is_some()
            || !matches!(self.get_previous_text(self.tokens.len()), "" | ";" | "}")
            || (0..self.tokens.len()).any(is_unclosed)
    }

    /// Returns the offset at which the file that contains `offset` starts.
    pub(in crate::shader) fn find_file_start(&self, offset: usize) -> usize {
        self.file_starts.iter().copied().rfind(|&start| start <= offset).unwrap_or(0)
    }

    /// Returns the keyword that declares `item`, such as `fn`.
    pub fn get_keyword(&self, item: &Item) -> &str {
        self.get_text(item.keyword)
    }

    /// Returns `""` for an unnamed item.
    pub fn get_name(&self, item: &Item) -> &str {
        item.name.map_or("", |name| self.get_text(name))
    }

    /// Whether `item` has the attribute `name`, such as `fragment`.
    pub(in crate::shader) fn has_attribute(&self, item: &Item, name: &str) -> bool {
        (item.tokens.start..item.keyword).any(|i| self.get_previous_text(i) == "@" && self.get_text(i) == name)
    }

    /// Returns the tokens between `=` and `;` in the declaration at token `keyword`.
    pub(in crate::shader) fn find_initializer(&self, keyword: usize) -> Option<Range<usize>> {
        let end = (keyword + 1..).find(|&i| matches!(self.get_text(i), ";" | "" | "const" | "let" | "var"))?;
        let equals = (keyword..end).find(|&i| self.get_text(i) == "=")?;
        Some(equals + 1..end)
    }

    /// Returns the comma-separated token ranges inside the brackets that open at token `open`.
    pub fn split_arguments(&self, open: usize) -> Vec<Range<usize>> {
        let close = self.get_matching_bracket(open).unwrap_or(open);
        let (mut arguments, mut start, mut index) = (Vec::new(), open + 1, open + 1);
        while index < close {
            if self.get_text(index) == "," {
                arguments.push(start..index);
                start = index + 1;
            }
            index = self.skip_token_tree(index);
        }
        arguments.extend((start < close).then_some(start..close));
        arguments
    }

    /// Returns the source that `tokens` cover, including the comments between them.
    pub(in crate::shader) fn get_source_text(&self, tokens: Range<usize>) -> &str {
        &self.text[self.get_span(tokens)]
    }

    /// Returns the byte range of `token`.
    pub(in crate::shader) fn get_token_span(&self, token: usize) -> Range<usize> {
        self.get_span(token..token.saturating_add(1))
    }

    pub(in crate::shader) fn is_word(&self, token: usize) -> bool {
        self.has_kind(token, TokenKind::Word)
    }

    /// Returns the item that contains `token`, or the last item if `token` is past the end.
    pub(in crate::shader) fn find_item_at(&self, token: usize) -> Option<&Item> {
        self.items[..self.items.partition_point(|item| item.tokens.start <= token)].last()
    }

    /// Returns the function that contains `token`.
    pub(in crate::shader) fn find_function_at(&self, token: usize) -> Option<&Item> {
        self.find_item_at(token).filter(|item| self.get_keyword(item) == "fn")
    }

    /// Returns the index of the first `{` of `item`.
    pub(in crate::shader) fn find_body_start(&self, item: &Item) -> Option<usize> {
        item.tokens.clone().find(|&i| self.get_text(i) == "{")
    }

    /// Lists the name token of each parameter. Its type starts two tokens later.
    pub(in crate::shader) fn list_parameters(&self, function: &Item) -> impl Iterator<Item = usize> {
        let open = function.keyword + 2;
        (open..self.get_matching_bracket(open).unwrap_or(open)).filter(|&i| self.get_text(i + 1) == ":")
    }

    /// Returns the index after `token`, or after its closing bracket if it is an opening bracket.
    pub(in crate::shader) fn skip_token_tree(&self, token: usize) -> usize {
        self.get_matching_bracket(token).unwrap_or(token).max(token) + 1
    }

    /// Iterates over `tokens`, skipping the contents of brackets.
    pub(in crate::shader) fn iter_top_level(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tokens.start), |&i| Some(self.skip_token_tree(i)))
            .take_while(move |&i| i < tokens.end)
    }

    /// Lists every token whose text is `word`.
    pub(in crate::shader) fn find_occurrences(&self, word: &str) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(move |&i| self.get_text(i) == word)
    }

    /// Lists the name token of each member of the struct `item`. Its type starts two tokens later.
    pub(in crate::shader) fn list_members(&self, item: &Item) -> impl Iterator<Item = usize> {
        item.tokens.clone().filter(|&i| self.is_word(i) && self.get_text(i + 1) == ":")
    }

    pub(in crate::shader) fn iter_token_texts(&self) -> impl Iterator<Item = &str> {
        (0..self.tokens.len()).map(|i| self.get_text(i))
    }

    /// Whether an operand ends at `token`, so that a `-` after it is binary.
    pub(in crate::shader) fn ends_value(&self, token: usize) -> bool {
        match self.get_text(token) {
            "return" | "if" | "else" | "while" | "switch" | "case" | "const_assert" => false,
            word => matches!(word, ")" | "]") || self.is_word(token) || self.has_kind(token, TokenKind::Number),
        }
    }

    /// Returns the `///` lines directly above `token`, without their slashes and joined by spaces.
    pub fn get_doc_comment(&self, token: usize) -> String {
        let mut end = self.get_token_span(token).start;
        let preceding_count = self.comments.partition_point(|comment| comment.span.end <= end);
        let mut lines = Vec::new();
        for comment in self.comments[..preceding_count].iter().rev() {
            let gap = &self.text[comment.span.end..end];
            match self.text[comment.span.clone()].strip_prefix("///") {
                Some(line) if gap.trim().is_empty() && gap.matches('\n').count() == 1 => lines.push(line.trim()),
                _ => break,
            }
            end = comment.span.start;
        }
        lines.reverse();
        lines.join(" ")
    }

    fn match_brackets(&self) -> Vec<Option<usize>> {
        let mut matching_brackets = vec![None; self.tokens.len()];
        let mut open_brackets = Vec::new();
        for i in (0..self.tokens.len()).filter(|&i| self.has_kind(i, TokenKind::Symbol)) {
            let expected = match self.get_text(i) {
                "(" | "[" | "{" => {
                    open_brackets.push(i);
                    continue;
                }
                ")" => "(",
                "]" => "[",
                "}" => "{",
                _ => continue,
            };
            if let Some(start) = open_brackets.pop_if(|start| self.get_text(*start) == expected) {
                matching_brackets[start] = Some(i);
                matching_brackets[i] = Some(start);
            }
        }
        matching_brackets
    }

    fn find_items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        let mut start = 0;
        while start < self.tokens.len() {
            let mut keyword = start;
            while self.get_text(keyword) == "@" {
                keyword += 2;
                if self.get_text(keyword) == "(" {
                    keyword = self.get_matching_bracket(keyword).unwrap_or(keyword) + 1;
                }
            }
            let end = self.find_item_end(keyword).min(self.tokens.len());
            let name = match self.get_text(keyword) {
                "var" if self.get_text(keyword + 1) == "<" => {
                    (keyword..end).find(|&i| self.get_text(i) == ">").map(|i| i + 1)
                }
                "fn" | "const" | "var" | "struct" | "alias" | "override" => Some(keyword + 1),
                _ => None,
            };
            let name = name.filter(|&name| name < end && self.has_kind(name, TokenKind::Word));
            items.push(Item { tokens: start..end, keyword, name });
            start = end;
        }
        items
    }

    /// Functions don't nest, so `fn` starts an item even after an unclosed bracket.
    fn find_item_end(&self, keyword: usize) -> usize {
        let mut depth = 0;
        for i in keyword..self.tokens.len() {
            match self.get_text(i) {
                "fn" if i > keyword => return i,
                "{" => depth += 1,
                "}" if depth > 1 => depth -= 1,
                "}" => return i + 1,
                ";" if depth == 0 => return i + 1,
                _ => {}
            }
        }
        self.tokens.len()
    }

    fn find_references(&self) -> Vec<bool> {
        let mut references = vec![false; self.tokens.len()];
        for item in &self.items {
            let keyword = self.get_keyword(item);
            if matches!(keyword, "enable" | "requires" | "diagnostic") {
                continue;
            }
            for i in item.tokens.clone().filter(|&i| self.has_kind(i, TokenKind::Word)) {
                let is_context_dependent = matches!(
                    (self.get_text(i.wrapping_sub(2)), self.get_previous_text(i)),
                    (_, "." | "@") | ("builtin" | "interpolate", "(") | ("var" | "ptr", "<")
                );
                let is_member = keyword == "struct" && self.get_text(i + 1) == ":";
                references[i] = !is_context_dependent && !is_member;
            }
        }
        references
    }
}
