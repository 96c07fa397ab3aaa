//! Adds hints and quick fixes to naga's errors, and warns about valid code that is probably a mistake.
//!
//! Each category of mistakes has one file of rules. A rule inspects the tokens around the error, and returns a hint
//! only if it recognizes the mistake. Every message is a complete sentence, next to its Japanese translation.

mod assignments;
mod brackets;
mod calls;
mod characters;
mod control_flow;
mod declarations;
mod directives;
mod division;
mod entry_points;
mod expression;
mod functions;
mod glsl_names;
mod hook_locals;
mod japanese;
mod messages;
mod names;
mod operators;
mod positioning;
mod remainder;
mod return_values;
mod shapes;
mod statement_types;
mod tokens;
mod type_mismatches;
mod types;
mod units;
mod unused;

use std::ops::Range;

use self::{shapes::SdfAnalysis, types::TypeInference};
use crate::shader::{Edit, TextDiagnostic, TextFix, source::syntax::Syntax};

/// Maximum number of warnings from one lint.
const MAX_WARNINGS_PER_KIND: usize = 50;

type HintRule = fn(&ErrorContext) -> Option<Hint>;

/// Rules for parse errors. The first rule that returns a hint is used.
const SYNTAX_RULES: &[HintRule] = &[
    characters::diagnose_invalid_character,
    directives::diagnose_preprocessor_directive,
    directives::diagnose_glsl_qualifier,
    brackets::diagnose_unclosed_brace,
    entry_points::diagnose_glsl_main,
    names::diagnose_multiword_name,
    functions::diagnose_glsl_function,
    functions::diagnose_function_keyword,
    functions::diagnose_function_header,
    declarations::diagnose_struct_member,
    control_flow::diagnose_unsupported_statement,
    control_flow::diagnose_for_header,
    control_flow::diagnose_missing_braces,
    declarations::diagnose_glsl_variable,
    declarations::diagnose_malformed_declaration,
    positioning::diagnose_missing_vector_constructor,
    brackets::diagnose_missing_semicolon,
    operators::diagnose_ternary,
    operators::diagnose_increment,
    operators::diagnose_unsupported_operator,
    glsl_names::diagnose_glsl_mod,
    positioning::diagnose_modeling_function,
    names::diagnose_reserved_word,
    names::diagnose_misspelled_keyword,
    brackets::diagnose_unbalanced_bracket,
    brackets::diagnose_code_outside_function,
    brackets::diagnose_missing_separator,
];

/// Rules for name resolution, type and validation errors.
const SEMANTIC_RULES: &[HintRule] = &[
    entry_points::diagnose_missing_entry_point,
    glsl_names::diagnose_glsl_mod,
    glsl_names::diagnose_glsl_name,
    positioning::diagnose_modeling_function,
    hook_locals::diagnose_local_in_hook,
    names::diagnose_unknown_name,
    names::diagnose_shadowed_function,
    functions::diagnose_overload,
    functions::diagnose_recursion,
    names::diagnose_redefinition,
    declarations::diagnose_binding_conflict,
    declarations::diagnose_invalid_declaration,
    characters::diagnose_leading_zero,
    declarations::diagnose_missing_component_type,
    assignments::diagnose_invalid_assignment,
    operators::diagnose_power_operator,
    functions::diagnose_missing_return_type,
    functions::diagnose_missing_return,
    control_flow::diagnose_missing_default,
    control_flow::diagnose_jump_outside_loop,
    calls::diagnose_unused_result,
    operators::diagnose_constant_overflow,
    statement_types::diagnose_first_mismatch,
];

/// A naga error and the source context that the rules inspect.
struct ErrorContext<'a> {
    syntax: &'a Syntax,
    /// naga's original message.
    message: &'a str,
    /// The index of the error's first token, or the token count for an unexpected end of file.
    token: usize,
    statement: Range<usize>,
    types: TypeInference<'a>,
}

impl ErrorContext<'_> {
    fn get_token_text(&self) -> &str {
        self.syntax.get_text(self.token)
    }

    fn message_contains(&self, phrase: &str) -> bool {
        self.message.contains(phrase)
    }

    fn message_contains_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.message_contains(phrase))
    }
}

/// What a rule adds to a diagnostic.
#[derive(Debug)]
struct Hint {
    text: String,
    /// A message that replaces naga's, if naga reported only a consequence of the mistake.
    cause: Option<&'static str>,
    /// A span that replaces naga's.
    span: Option<Range<usize>>,
    fix: Option<TextFix>,
}

impl Hint {
    fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), cause: None, span: None, fix: None }
    }

    fn with_span(self, span: Range<usize>) -> Self {
        Self { span: Some(span), ..self }
    }

    fn with_fix(self, label: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let are_disjoint = !edits.is_empty() && edits.is_sorted_by(|(a, _), (b, _)| a.end <= b.start);
        Self { fix: are_disjoint.then(|| TextFix { label: label.into(), edits }), ..self }
    }

    /// Adds a fix whose label shows `replacement`.
    fn with_rewrite_fix(self, replacement: &str, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.with_fix(tr!("Write `{}`", "`{}` にする", abbreviate_code(replacement)), edits)
    }

    /// Adds a fix whose label says that it inserts `code`.
    fn with_insert_fix(self, code: &str, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.with_fix(tr!("Add `{code}`", "`{code}` を追加"), edits)
    }

    /// Adds a fix that deletes `tokens`.
    fn with_remove_fix(self, syntax: &Syntax, tokens: Range<usize>) -> Self {
        self.with_fix(tr_static!("Remove it", "削除する"), [syntax.delete_tokens(tokens)])
    }

    /// Adds a fix that renames an identifier to `new_name`.
    fn with_rename_fix(self, new_name: &str, edits: Vec<Edit>) -> Self {
        self.with_fix(tr!("Rename it to `{new_name}`", "名前を `{new_name}` に変える"), edits)
    }

    /// Sets `span`, and adds a fix that replaces it with `replacement`.
    fn with_replacement(self, span: Range<usize>, replacement: &str) -> Self {
        self.with_span(span.clone()).with_rewrite_fix(replacement, [(span, replacement.to_owned())])
    }

    fn with_cause(self, cause: &'static str) -> Self {
        Self { cause: Some(cause), ..self }
    }

    fn attach_to(self, diagnostic: TextDiagnostic) -> TextDiagnostic {
        TextDiagnostic { span: self.span.or(diagnostic.span), hint: Some(self.text), fix: self.fix, ..diagnostic }
    }
}

/// Collapses `code` to one line, and truncates it for quoting in a message.
fn abbreviate_code(code: &str) -> String {
    const MAX_CHARACTERS: usize = 120;
    let line = code.split_whitespace().take(MAX_CHARACTERS).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// Adds a hint to `error` if a rule recognizes the mistake, and rewords a message that exposes naga's internals.
pub(in crate::shader) fn add_hint(syntax: &Syntax, error: TextDiagnostic) -> TextDiagnostic {
    let message = &error.message.clone();
    let mut error_token = match &error.span {
        Some(span) if !message.ends_with("found \"\"") => {
            syntax.tokens.partition_point(|token| token.span.end <= span.start)
        }
        _ => syntax.tokens.len(),
    };
    // naga parses these misplaced keywords as variables, and reports the next token.
    if message.starts_with("expected assignment")
        && matches!(syntax.get_previous_text(error_token), "fn" | "struct" | "else")
    {
        error_token -= 1;
    }
    let context = ErrorContext {
        syntax,
        message,
        token: error_token,
        statement: syntax.find_statement(error_token),
        types: TypeInference::new(syntax),
    };
    let starts_with = |starts: &[&str]| starts.iter().any(|start| message.starts_with(start));
    let is_syntax =
        starts_with(&["expected ", "name `"]) && !starts_with(&["expected function name", "expected variable"]);
    let rules = if is_syntax { SYNTAX_RULES } else { SEMANTIC_RULES };
    let hint = rules.iter().find_map(|rule| rule(&context));
    let reworded = hint.as_ref().and_then(|hint| hint.cause).or(messages::reword_message(message));
    let has_hint = hint.is_some();
    let mut error = match hint {
        // naga's notes would only repeat or contradict the hint.
        Some(hint) => hint.attach_to(TextDiagnostic { notes: Vec::new(), ..error }),
        None => error,
    };
    error.notes.retain(|note| !messages::has_handle(note));
    if let Some(reworded) = reworded {
        let original = std::mem::replace(&mut error.message, reworded.into());
        error.notes.splice(..0, (!has_hint).then_some(original));
    }
    japanese::translate_error(error, message)
}

/// Runs the lints for valid code that is probably unintended or not portable.
pub(in crate::shader) fn collect_warnings(syntax: &Syntax) -> impl Iterator<Item = TextDiagnostic> {
    let types = TypeInference::new(syntax);
    let shapes = SdfAnalysis::new(&types);
    let warnings = [
        remainder::lint_negative_remainder(&types),
        units::lint_byte_colors(&types),
        units::lint_degree_angles(&types),
        shapes.lint_sdf_arithmetic(),
        shapes.lint_unused_point().into_iter().collect(),
        unused::lint_unreachable_code(syntax, &shapes),
        unused::lint_misnamed_hooks(&types),
    ];
    warnings
        .into_iter()
        .flatten()
        .chain(operators::lint_mixed_logical_operators(syntax))
        .chain(division::lint_integer_division(syntax))
}
