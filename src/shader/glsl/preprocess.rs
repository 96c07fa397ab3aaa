//! The GLSL preprocessor. glslang's own has no expansion limits, reads files, and loses token spans.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use super::{
    condition,
    tokens::{self, Token, TokenKind, TokenSliceExt},
};
use crate::shader::{
    TextDiagnostic,
    limits::{MAX_GLSL_MACRO_BYTES, MAX_NESTING_DEPTH},
};

struct Macro<'a> {
    /// The index of each parameter, or `None` for an object-like macro.
    parameters: Option<HashMap<String, usize>>,
    body: Vec<Token<'a>>,
}

/// An `#if` block that is still open.
struct Conditional<'a> {
    start: Token<'a>,
    is_active: bool,
    /// Whether all remaining branches are inactive.
    is_resolved: bool,
}

/// A token, and whether its expansion is disabled because it names a macro and occurred in that macro's own expansion.
type MarkedToken<'a> = (Token<'a>, bool);

enum PendingItem<'a> {
    Token(MarkedToken<'a>),
    MacroEnd(String),
}

#[derive(Default)]
pub(super) struct Preprocessor<'a> {
    macros: HashMap<String, Rc<Macro<'a>>>,
    /// The macros that are being expanded.
    active_macros: HashSet<String>,
    expanded_bytes: usize,
    /// The start offset of each line in an inactive `#if` branch.
    pub skipped_line_offsets: HashSet<usize>,
}

impl<'a> Preprocessor<'a> {
    /// Creates a preprocessor with marchpad's predefined macros.
    pub fn new() -> Result<Self, TextDiagnostic> {
        let mut preprocessor = Self::default();
        preprocessor.process_tokens(
            &tokens::tokenize(include_str!("../../../shaders/engine/glsl/macros.glsl")).collect::<Vec<_>>(),
        )?;
        Ok(preprocessor)
    }

    /// `tokens` must include newlines. Macro definitions persist across calls.
    pub fn process_tokens(&mut self, tokens: &[Token<'a>]) -> Result<Vec<Token<'a>>, TextDiagnostic> {
        let (mut output, mut unexpanded) = (Vec::new(), Vec::new());
        let mut branches: Vec<Conditional> = Vec::new();
        for line in tokens.split(|token| token.kind == TokenKind::Newline) {
            let line: Vec<_> = line.iter().filter(|token| token.kind != TokenKind::Comment).cloned().collect();
            let is_enabled = branches.last().is_none_or(|branch| branch.is_active);
            match (line.get_text(0), line.get_text(1)) {
                ("#", "if" | "ifdef" | "ifndef") => {
                    let is_active = is_enabled && self.evaluate_condition(&line)?;
                    branches.push(Conditional {
                        start: line[1].clone(),
                        is_active,
                        is_resolved: is_active || !is_enabled,
                    });
                }
                ("#", word @ ("elif" | "else" | "endif")) => {
                    let create_unmatched_error = || {
                        line[1].create_error(tr!(
                            "this `#{word}` has no `#if`",
                            "この `#{word}` に対応する `#if` がありません"
                        ))
                    };
                    let mut branch = branches.pop().ok_or_else(create_unmatched_error)?;
                    if word != "endif" {
                        branch.is_active = !branch.is_resolved && (word == "else" || self.evaluate_condition(&line)?);
                        branch.is_resolved |= branch.is_active;
                        branches.push(branch);
                    }
                }
                _ if !is_enabled => self.skipped_line_offsets.extend(tokens::get_start_offset(&line)),
                ("#", _) => {
                    output.extend(self.expand_all(std::mem::take(&mut unexpanded))?);
                    self.process_directive(&line)?;
                }
                _ => unexpanded.extend(line),
            }
        }
        if let Some(branch) = branches.pop() {
            return Err(branch.start.create_error(tr_static!(
                "this `#if` has no `#endif`",
                "この `#if` に対応する `#endif` がありません"
            )));
        }
        output.extend(self.expand_all(unexpanded)?);
        Ok(output)
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name)
    }

    fn process_directive(&mut self, line: &[Token<'a>]) -> Result<(), TextDiagnostic> {
        match line.get_text(1) {
            "define" => self.define_macro(line)?,
            "undef" => drop(self.macros.remove(get_macro_name(line)?)),
            "version" => {
                let body = line.get(2).into_iter().cloned().collect();
                self.macros.insert("__VERSION__".into(), Rc::new(Macro { parameters: None, body }));
                if line.get_text(2) != "100" && line.get_text(3) != "es" {
                    self.macros.remove("GL_ES");
                }
            }
            "" | "extension" | "pragma" | "line" => {}
            "error" => {
                let words: Vec<_> = line[2..].iter().take(40).map(|token| &*token.text).collect();
                return Err(line[1].create_error(format!("#error {}", words.join(" "))));
            }
            "include" => {
                let error =
                    line[1].create_error(tr_static!("`#include` does not work here", "`#include` は使えません"));
                return Err(error.with_hint(tr_static!(
                    "A shader is one file. Paste the other file's text in place of this line.",
                    "シェーダーは 1 つのファイルに書きます。この行の代わりに、そのファイルの中身を貼り付けてください。"
                )));
            }
            word => return Err(line[1].create_error(tr!("GLSL has no `#{word}`", "GLSL に `#{word}` はありません"))),
        }
        Ok(())
    }

    fn define_macro(&mut self, line: &[Token<'a>]) -> Result<(), TextDiagnostic> {
        let name = get_macro_name(line)?;
        let are_adjacent = |left: &Token, right: &Token| {
            left.span.as_ref().zip(right.span.as_ref()).is_some_and(|(left, right)| left.end == right.start)
        };
        let mut definition = Macro { parameters: None, body: line[3..].to_vec() };
        if line.get_text(3) == "(" && are_adjacent(&line[2], &line[3]) {
            let close = line.find_closing_bracket(3).ok_or_else(|| create_unclosed_macro_error(&line[3]))?;
            let names = line[4..close].iter().filter(|token| token.text != ",").map(|token| token.text.to_string());
            definition = Macro { parameters: Some(names.zip(0..).collect()), body: line[close + 1..].to_vec() };
        }
        self.macros.insert(name.into(), definition.into());
        Ok(())
    }

    fn evaluate_condition(&mut self, line: &[Token<'a>]) -> Result<bool, TextDiagnostic> {
        if matches!(line.get_text(1), "ifdef" | "ifndef") {
            return Ok(self.is_defined(get_macro_name(line)?) == (line.get_text(1) == "ifdef"));
        }
        let (mut tokens, mut i) = (Vec::new(), 2);
        while i < line.len() {
            if line.get_text(i) == "defined" {
                let brackets = usize::from(line.get_text(i + 1) == "(");
                let is_defined = self.is_defined(line.get_text(i + 1 + brackets));
                tokens.extend(tokens::synthesize_tokens(if is_defined { "1" } else { "0" }, None));
                i += 1 + 2 * brackets;
            } else {
                tokens.push(line[i].clone());
            }
            i += 1;
        }
        let create_condition_error = || {
            line[1].create_error(tr_static!(
                "this condition must be made of whole numbers",
                "この条件は整数の式で書く必要があります"
            ))
        };
        Ok(condition::evaluate_condition(&self.expand_all(tokens)?).ok_or_else(create_condition_error)? != 0)
    }

    fn expand_all(&mut self, tokens: Vec<Token<'a>>) -> Result<Vec<Token<'a>>, TextDiagnostic> {
        let expanded = self.expand_macros(tokens.into_iter().map(|token| (token, false)).collect(), 0)?;
        Ok(expanded.into_iter().map(|(token, _)| token).collect())
    }

    fn expand_macros(
        &mut self,
        tokens: Vec<MarkedToken<'a>>,
        depth: usize,
    ) -> Result<Vec<MarkedToken<'a>>, TextDiagnostic> {
        let mut pending: Vec<_> = tokens.into_iter().rev().map(PendingItem::Token).collect();
        let mut output = Vec::new();
        while let Some((token, is_disabled)) = self.pop_token(&mut pending) {
            let Some(definition) = self.macros.get(&*token.text).filter(|_| !is_disabled).cloned() else {
                output.push((token, is_disabled));
                continue;
            };
            let mut arguments = Vec::new();
            if let Some(parameters) = &definition.parameters {
                let next = self.pop_token(&mut pending);
                if next.as_ref().is_none_or(|(next, _)| next.text != "(") {
                    pending.extend(next.map(PendingItem::Token));
                    output.push((token, false));
                    continue;
                }
                arguments = self.parse_arguments(&token, parameters.len(), &mut pending)?;
            }
            if depth > MAX_NESTING_DEPTH {
                return Err(token.create_error(tr!(
                    "macros are nested more than {MAX_NESTING_DEPTH} deep",
                    "マクロの入れ子が {MAX_NESTING_DEPTH} 段を超えています"
                )));
            }
            let body = self.substitute_arguments(&token, &definition, &arguments, depth)?;
            self.active_macros.insert(token.text.to_string());
            pending.push(PendingItem::MacroEnd(token.text.into()));
            pending.extend(body.into_iter().rev().map(PendingItem::Token));
        }
        Ok(output)
    }

    fn pop_token(&mut self, pending: &mut Vec<PendingItem<'a>>) -> Option<MarkedToken<'a>> {
        loop {
            match pending.pop()? {
                PendingItem::MacroEnd(name) => drop(self.active_macros.remove(&name)),
                PendingItem::Token((token, is_disabled)) => {
                    let is_disabled = is_disabled || self.active_macros.contains(&*token.text);
                    return Some((token, is_disabled));
                }
            }
        }
    }

    /// Consumes the tokens up to the `)` that ends the macro call.
    fn parse_arguments(
        &mut self,
        call: &Token,
        expected_count: usize,
        pending: &mut Vec<PendingItem<'a>>,
    ) -> Result<Vec<Vec<MarkedToken<'a>>>, TextDiagnostic> {
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let next = self.pop_token(pending).ok_or_else(|| create_unclosed_macro_error(call))?;
            self.count_expanded_bytes(call, &next.0)?;
            match (&*next.0.text, depth) {
                (")", 0) => break,
                (",", 0) => arguments.push(std::mem::take(&mut argument)),
                (text, _) => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    argument.push(next);
                }
            }
        }
        arguments.extend((expected_count > 0 || !argument.is_empty()).then_some(argument));
        if arguments.len() != expected_count {
            let (name, actual_count) = (&call.text, arguments.len());
            return Err(call.create_error(tr!(
                "the macro `{name}` takes {expected_count} arguments, not {actual_count}",
                "マクロ `{name}` の引数は {expected_count} 個ですが、{actual_count} 個渡されています"
            )));
        }
        Ok(arguments)
    }

    /// Tokens of the macro body get the span of `call`, which is the most useful location for an error.
    fn substitute_arguments(
        &mut self,
        call: &Token,
        definition: &Macro<'a>,
        arguments: &[Vec<MarkedToken<'a>>],
        depth: usize,
    ) -> Result<Vec<MarkedToken<'a>>, TextDiagnostic> {
        let mut expanded = vec![None; arguments.len()];
        let (mut body, mut was_empty): (Vec<MarkedToken>, _) = (Vec::new(), true);
        for (i, token) in definition.body.iter().enumerate() {
            self.count_expanded_bytes(call, token)?;
            if token.text == "##" {
                continue;
            }
            let follows_paste = definition.body.get_text(i.wrapping_sub(1)) == "##";
            let mut replacement = match definition.parameters.as_ref().and_then(|names| names.get(&*token.text)) {
                None => vec![(Token { span: call.span.clone(), ..token.clone() }, false)],
                Some(&index) if index >= arguments.len() => Vec::new(),
                Some(&index) if follows_paste || definition.body.get_text(i + 1) == "##" => arguments[index].clone(),
                Some(&index) => match &expanded[index] {
                    Some(cached) => Vec::clone(cached),
                    None => expanded[index].insert(self.expand_macros(arguments[index].clone(), depth + 1)?).clone(),
                },
            };
            if follows_paste
                && !replacement.is_empty()
                && let Some((left, _)) = body.pop_if(|_| !was_empty)
            {
                let joined =
                    tokens::synthesize_tokens(&format!("{}{}", left.text, replacement[0].0.text), call.span.as_ref());
                replacement.splice(..1, joined.into_iter().map(|token| (token, false)));
            }
            was_empty = replacement.is_empty() && (was_empty || !follows_paste);
            replacement.iter().try_for_each(|(token, _)| self.count_expanded_bytes(call, token))?;
            body.extend(replacement);
        }
        Ok(body)
    }

    fn count_expanded_bytes(&mut self, call: &Token, token: &Token) -> Result<(), TextDiagnostic> {
        self.expanded_bytes += token.text.len();
        if self.expanded_bytes <= MAX_GLSL_MACRO_BYTES {
            return Ok(());
        }
        Err(call.create_error(tr_static!(
            "the macros grow too large once they are expanded",
            "マクロを展開すると大きくなりすぎます"
        )))
    }
}

/// Replaces each `__LINE__` in the expanded `tokens` with its line number in `text`, or that of its macro call.
pub(super) fn replace_line_macros(tokens: &mut [Token], text: &str) {
    let line_ends = LazyCell::new(|| text.match_indices('\n').map(|(offset, _)| offset).collect::<Vec<_>>());
    for token in tokens.iter_mut().filter(|token| token.text == "__LINE__") {
        let start = token.span.as_ref().map_or(0, |span| span.start);
        let line = line_ends.partition_point(|&end| end < start) + 1;
        (token.kind, token.text) = (TokenKind::Number, line.to_string().into());
    }
}

/// Returns the macro name in a `#define`, `#undef`, `#ifdef` or `#ifndef` directive.
fn get_macro_name<'a>(line: &'a [Token]) -> Result<&'a str, TextDiagnostic> {
    let word = line.get_text(1);
    let name = line.get(2).filter(|name| name.kind == TokenKind::Word).map(|name| &*name.text);
    name.ok_or_else(|| line[1].create_error(tr!("`#{word}` needs a name after it", "`#{word}` の後には名前が必要です")))
}

fn create_unclosed_macro_error(token: &Token) -> TextDiagnostic {
    token.create_error(tr_static!("this macro's `(` is never closed", "このマクロの `(` が閉じられていません"))
}
