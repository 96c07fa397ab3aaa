//! Binary operators. naga groups any mix of them as C does, whereas WGSL requires parentheses for most mixes, and
//! Tint limits the depth of an expression.

use std::{
    collections::{HashMap, HashSet},
    ops::{Range, RangeInclusive},
};

use super::{insert_after, insert_before};
use crate::shader::{
    Edit,
    source::syntax::{PRECEDENCE, Syntax, TokenKind},
};

/// Indices into [`PRECEDENCE`].
const SHORT_CIRCUIT_LEVELS: RangeInclusive<usize> = 0..=1;
const COMPARISON_LEVELS: RangeInclusive<usize> = 5..=6;
const SHIFT_LEVEL: usize = 7;
const ADDITIVE_LEVEL: usize = 8;

/// Tint allows a depth of 512. A chain of more terms than this is regrouped, [`GROUP_TERM_COUNT`] terms at a time.
const MAX_TERM_COUNT: usize = 256;
const GROUP_TERM_COUNT: usize = 64;
/// Tint's parser allows 128 nested constructs. Redundant parentheses are removed from this depth on.
const MAX_LEFT_NESTING: usize = 16;

/// The lexemes of several symbols, longest first.
const COMPOUND_SYMBOLS: [&str; 21] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "->", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=",
];

/// Unary expressions with binary operators between them.
#[derive(Default)]
struct Chain {
    /// The token range of each operand. There is one more operand than there are operators.
    operands: Vec<Range<usize>>,
    operators: Vec<Operator>,
}

#[derive(Clone, Copy)]
struct Operator {
    token: usize,
    /// Its index into [`PRECEDENCE`].
    level: usize,
}

/// Adds the parentheses that WGSL requires, and regroups chains that are too long.
pub(super) fn add_parentheses(syntax: &Syntax) -> Vec<Edit> {
    let mut edits = Vec::new();
    for chain in find_chains(syntax) {
        parenthesize_terms(syntax, &chain, 0..chain.operands.len(), &mut edits);
    }
    edits
}

/// Turns `((a + b) + c) + d`, as a GLSL translation writes a sum, into `a + b + c + d` where it nests deeply.
pub(super) fn flatten_left_nesting(syntax: &Syntax) -> Vec<Edit> {
    // The lowest precedence level and the left nesting depth of each chain, keyed by its token range.
    let mut inner_chains: HashMap<Range<usize>, (usize, usize)> = HashMap::new();
    let mut edits = Vec::new();
    for Chain { operands, operators } in find_chains(syntax) {
        let (first, level) = (&operands[0], operators[0].level);
        let inner = inner_chains.get(&(first.start + 1..first.end - 1)).filter(|_| syntax.get_text(first.start) == "(");
        let depth = inner.map_or(0, |(_, depth)| depth + 1);
        if depth > MAX_LEFT_NESTING && is_chainable(level) && inner.is_some_and(|inner| inner.0 == level) {
            edits.extend([first.start, first.end - 1].map(|token| (syntax.get_token_span(token), String::new())));
        }
        let loosest_level = operators.iter().map(|operator| operator.level).fold(level, usize::min);
        inner_chains.insert(first.start..operands[operands.len() - 1].end, (loosest_level, depth));
    }
    edits
}

/// Whether WGSL allows `a op b op c` for the operators of `level`.
fn is_chainable(level: usize) -> bool {
    !COMPARISON_LEVELS.contains(&level) && level != SHIFT_LEVEL
}

/// Whether WGSL allows an operand of an `outer_level` operator to have an `inner_level` one outside parentheses.
fn is_nestable(outer_level: usize, inner_level: usize) -> bool {
    outer_level == ADDITIVE_LEVEL
        || SHORT_CIRCUIT_LEVELS.contains(&outer_level) && inner_level >= *COMPARISON_LEVELS.start()
        || COMPARISON_LEVELS.contains(&outer_level) && inner_level >= SHIFT_LEVEL
}

/// Splits `operands`, a range of indices into `chain`, into terms at its lowest-precedence operators, and returns their
/// level.
fn parenthesize_terms(syntax: &Syntax, chain: &Chain, operands: Range<usize>, edits: &mut Vec<Edit>) -> Option<usize> {
    let wrap_operands = |operands: Range<usize>| {
        let (first, last) = (chain.operands[operands.start].start, chain.operands[operands.end - 1].end - 1);
        [insert_before(syntax, first, "("), insert_after(syntax, last, ")")]
    };
    let operators = operands.start..operands.end - 1;
    let level = operators.clone().map(|index| chain.operators[index].level).min()?;
    let splits = operators.filter(|&index| chain.operators[index].level == level).map(|index| index + 1);
    let bounds: Vec<_> = [operands.start].into_iter().chain(splits).chain([operands.end]).collect();
    let terms: Vec<_> = bounds.windows(2).map(|pair| pair[0]..pair[1]).collect();
    for term in &terms {
        if parenthesize_terms(syntax, chain, term.clone(), edits).is_some_and(|inner| !is_nestable(level, inner)) {
            edits.extend(wrap_operands(term.clone()));
        }
    }
    let get_operator = |term: &Range<usize>| chain.operators[term.start - 1].token;
    if !is_chainable(level) {
        edits.extend(terms[1..terms.len() - 1].iter().flat_map(|term| wrap_operands(operands.start..term.end)));
    } else if terms.len() > MAX_TERM_COUNT
        && terms[1..].iter().all(|term| !matches!(syntax.get_text(get_operator(term)), "/" | "%"))
    {
        // WGSL lets a compiler reassociate these operators too.
        for group in terms.chunks(GROUP_TERM_COUNT).skip(1) {
            edits.extend(wrap_operands(group[0].start..group[group.len() - 1].end));
            if syntax.get_text(get_operator(&group[0])) == "-" {
                let negate_operator = |token| {
                    (syntax.get_token_span(token), if syntax.get_text(token) == "-" { "+" } else { "- " }.into())
                };
                edits.extend(group[1..].iter().map(get_operator).map(negate_operator));
            }
        }
    }
    Some(level)
}

/// Finds every chain that has an operator. A chain nested in brackets precedes the enclosing one.
fn find_chains(syntax: &Syntax) -> Vec<Chain> {
    let template_brackets = find_template_brackets(syntax);
    let (mut chains, mut outer_states) = (Vec::new(), Vec::new());
    // The chain so far, and where its last operand starts.
    let (mut chain, mut operand_start) = (Chain::default(), 0);
    let (mut token, mut follows_value) = (0, false);
    while token < syntax.tokens.len() {
        let is_template = template_brackets.contains(&token);
        let lexeme = if is_template { syntax.get_text(token) } else { read_lexeme(syntax, token) };
        let next = token + if syntax.has_kind(token, TokenKind::Symbol) { lexeme.len() } else { 1 };
        let is_closing = matches!(lexeme, ")" | "]") || is_template && lexeme == ">";
        let level = PRECEDENCE.iter().position(|level| level.contains(&lexeme)).filter(|_| follows_value);
        if !is_closing && (is_template || matches!(lexeme, "(" | "[")) {
            outer_states.push((std::mem::take(&mut chain), std::mem::replace(&mut operand_start, next)));
        } else if let Some(level) = level.filter(|_| !is_closing) {
            chain.operands.push(std::mem::replace(&mut operand_start, next)..token);
            chain.operators.push(Operator { token, level });
        } else if is_closing || !(syntax.ends_value(token) || matches!(lexeme, "." | "-" | "!" | "~" | "*" | "&")) {
            chain.operands.push(operand_start..token);
            let resumed = if is_closing { outer_states.pop() } else { None };
            let finished = std::mem::take(&mut chain);
            chains.extend((!finished.operators.is_empty()).then_some(finished));
            (chain, operand_start) = resumed.unwrap_or((Chain::default(), next));
        }
        (follows_value, token) = (is_closing || syntax.ends_value(token), next);
    }
    chains
}

/// Returns the text of `token`, with the following symbols that belong to the same operator.
fn read_lexeme(syntax: &Syntax, token: usize) -> &str {
    let rest = &syntax.text[syntax.get_token_span(token).start..];
    COMPOUND_SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)).unwrap_or(syntax.get_text(token))
}

/// Finds the `<` and `>` tokens of template lists, by the specification's template list discovery.
fn find_template_brackets(syntax: &Syntax) -> HashSet<usize> {
    let mut brackets = HashSet::new();
    // The token and the bracket depth of each `<` that may start a list.
    let mut candidates: Vec<(usize, usize)> = Vec::new();
    let (mut token, mut depth) = (0, 0usize);
    while token < syntax.tokens.len() {
        if syntax.get_text(token) == ">"
            && let Some((start, _)) = candidates.pop_if(|candidate| candidate.1 == depth)
        {
            brackets.extend([start, token]);
            token += 1;
            continue;
        }
        let lexeme = read_lexeme(syntax, token);
        match lexeme {
            "<" if syntax.is_word(token.wrapping_sub(1)) => candidates.push((token, depth)),
            "(" | "[" => depth += 1,
            ")" | "]" | "&&" | "||" => {
                candidates.truncate(candidates.partition_point(|candidate| candidate.1 < depth));
                depth = depth.saturating_sub(usize::from(matches!(lexeme, ")" | "]")));
            }
            "=" | ";" | ":" | "{" => (candidates, depth) = (Vec::new(), 0),
            _ => {}
        }
        token += if syntax.has_kind(token, TokenKind::Symbol) { lexeme.len() } else { 1 };
    }
    brackets
}
