//! Finds the annotations in GLSL source and the declarations that they belong to. Their arguments are parsed later,
//! from the translated WGSL, by the WGSL annotation parser.

use std::{collections::HashSet, ops::Range};

use super::{
    condition::parse_integer,
    items::{format_glsl_type, parse_type},
    preprocess::Preprocessor,
    tokens::{self, Token, TokenKind, TokenSliceExt},
};
use crate::shader::{Params, Scalar, TextDiagnostic, Type, Value, apply_edits, interface::annotation, limits};

/// A comment that starts with `@`.
#[derive(Debug)]
pub(super) struct Annotation<'a> {
    /// The comment text, starting at the `@`.
    pub text: &'a str,
    pub span: Range<usize>,
    /// The tokens that precede the comment on its line.
    pub line_tokens: Vec<Token<'a>>,
    /// The preceding `///` lines.
    pub doc: Vec<&'a str>,
}

impl Annotation<'_> {
    pub fn get_name(&self) -> &str {
        annotation::get_name(&self.text[1..])
    }

    pub fn requires_constant(&self) -> bool {
        matches!(self.get_name(), "slider" | "color" | "colour" | "toggle" | "integrate")
    }

    /// Parses the annotated declaration. The preprocessor has no `true`, so a toggle may be 0 or 1.
    fn parse_constant(&self) -> Option<Constant> {
        let constant = Constant::parse(&self.line_tokens)?;
        Some(match (self.get_name(), constant.ty.scalar, constant.value.get_components()) {
            ("toggle", Scalar::I32, &[number @ (0.0 | 1.0)]) => Constant {
                ty: Type { scalar: Scalar::Bool, len: 1 },
                value: Value::Bool(number == 1.0),
                is_numeric_toggle: true,
                ..constant
            },
            _ => constant,
        })
    }

    pub fn create_error(&self, message: impl Into<String>) -> TextDiagnostic {
        TextDiagnostic::new_error(message).with_span(self.span.clone()).with_hint(self.format_hint())
    }

    pub fn format_hint(&self) -> String {
        let example = match self.get_name() {
            "toggle" => "const bool shadows = true; // @toggle",
            "color" | "colour" => "const vec3 tint = vec3(1.0, 0.6, 0.2); // @color",
            "integrate" => "const float travel = 0.0; // @integrate speed",
            "image" => "uniform sampler2D iChannel0; // @image wood.png",
            "loop_budget" => "// @loop_budget 500000",
            _ => "const float size = 1.0; // @slider 0..2",
        };
        annotation::format_example_hint(example)
    }
}

/// `tokens` must be all tokens of `text`, including comments and newlines.
pub(super) fn find_annotations<'a>(text: &'a str, tokens: &[Token<'a>]) -> Vec<Annotation<'a>> {
    let (mut annotations, mut doc) = (Vec::new(), Vec::new());
    let is_crlf_start = |token: &Token| token.span.as_ref().is_some_and(|span| text[span.start..].starts_with("\r\n"));
    for line in tokens.split(|token| token.kind == TokenKind::Newline && !is_crlf_start(token)) {
        let iter_code_tokens =
            || line.iter().filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline));
        let span = line.iter().rfind(|token| token.kind == TokenKind::Comment).and_then(|token| token.span.clone());
        let (comment, end) = span.map_or(("", 0), |span| (&text[span.clone()], span.end));
        if let Some(doc_line) = comment.strip_prefix("///").filter(|_| iter_code_tokens().next().is_none()) {
            doc.push(doc_line);
            continue;
        }
        let doc = std::mem::take(&mut doc);
        if let Some(body) = annotation::get_body(comment) {
            let start = end - body.len() - "@".len();
            let text = &text[start..end];
            annotations.push(Annotation {
                text,
                span: start..start + text.trim_end().len(),
                line_tokens: iter_code_tokens().cloned().collect(),
                doc,
            });
        }
    }
    remove_inactive_duplicates(&mut annotations, tokens);
    annotations
}

/// If several branches of an `#if` annotate the same name, keeps the annotation in the active branch.
fn remove_inactive_duplicates(annotations: &mut Vec<Annotation>, tokens: &[Token]) {
    let get_constant_name = |annotation: &Annotation| {
        annotation.parse_constant().filter(|_| annotation.requires_constant()).map(|constant| constant.name)
    };
    let mut names = HashSet::new();
    if annotations.iter().filter_map(get_constant_name).all(|name| names.insert(name)) {
        return;
    }
    let Ok(mut preprocessor) = Preprocessor::new() else { return };
    // Preprocessor errors are reported later, by the translation.
    _ = preprocessor.process_tokens(tokens);
    let is_active = |annotation: &Annotation| {
        tokens::get_start_offset(&annotation.line_tokens)
            .is_none_or(|start| !preprocessor.skipped_line_offsets.contains(&start))
    };
    let mut seen_names: HashSet<_> =
        annotations.iter().filter(|annotation| is_active(annotation)).filter_map(get_constant_name).collect();
    annotations.retain(|annotation| {
        is_active(annotation) || get_constant_name(annotation).is_none_or(|name| seen_names.insert(name))
    });
}

/// A `const`, `uniform` or `#define` whose value consists of literals.
#[derive(Debug)]
pub(super) struct Constant {
    pub name: String,
    pub ty: Type,
    pub value: Value,
    /// The span of the value. For a uniform with no initializer, the empty span before its `;`.
    pub literal_span: Range<usize>,
    /// Whether the control is a `bool` that the GLSL source writes as 0 or 1.
    pub is_numeric_toggle: bool,
}

impl Constant {
    pub fn parse(line: &[Token]) -> Option<Self> {
        let line: Vec<_> = line.iter().filter(|token| !is_precision(&token.text)).cloned().collect();
        let (declared_type, literal) = match (line.get_text(0), line.get_text(1), line.get_text(3)) {
            ("#", "define", _) => (None, line.get(3..)?),
            ("const" | "uniform", ty, "=") if line.get_text(line.len() - 1) == ";" => {
                (Some(parse_type(ty)?), line.get(4..line.len() - 1)?)
            }
            ("uniform", ty, ";") if line.len() == 4 => {
                let (ty, end) = (parse_type(ty)?, line[3].span.as_ref()?.start);
                return Self::new(line.get_text(2), ty, &[0.0], end..end);
            }
            _ => return None,
        };
        let literal_span = literal.first()?.span.as_ref()?.start..literal.last()?.span.as_ref()?.end;
        let constructor = parse_type(literal.get_text(0)).filter(|_| literal.get_text(1) == "(");
        let arguments = match constructor {
            Some(_) if literal.find_closing_bracket(1) == Some(literal.len() - 1) => &literal[2..literal.len() - 1],
            Some(_) => return None,
            None => literal,
        };
        let numbers: Vec<_> =
            arguments.split_top_level(",").into_iter().map(parse_signed_number).collect::<Option<_>>()?;
        let ty = declared_type.or(constructor).unwrap_or(Type { scalar: numbers[0].1, len: 1 });
        Self::new(line.get_text(2), ty, &numbers.iter().map(|(number, _)| *number).collect::<Vec<_>>(), literal_span)
    }

    fn new(name: &str, ty: Type, numbers: &[f64], literal_span: Range<usize>) -> Option<Self> {
        let components: Vec<_> = numbers.iter().copied().cycle().take(ty.len).collect();
        let value = match ty.scalar {
            Scalar::Bool => Value::Bool(components[0] != 0.0),
            _ => Value::from_components(&components),
        };
        let is_valid = (numbers.len() == 1 || numbers.len() == ty.len) && ty.can_represent(&value);
        is_valid.then(|| Self { name: name.into(), ty, value, literal_span, is_numeric_toggle: false })
    }

    /// Returns the value in `params` if the type can represent it, and otherwise the literal's value.
    pub fn get_value<'a>(&'a self, params: &'a Params) -> &'a Value {
        params.get(&self.name).filter(|value| self.ty.can_represent(value)).unwrap_or(&self.value)
    }

    /// Formats the components of `value` as comma-separated literals that are valid in both GLSL and WGSL.
    pub fn format_components(&self, value: &Value) -> String {
        let suffix = if self.ty.scalar == Scalar::U32 { "u" } else { "" };
        let format_number = |&number: &f64| self.ty.scalar.format_literal(number) + suffix;
        value.get_components().iter().map(format_number).collect::<Vec<_>>().join(", ")
    }

    pub fn format_value(&self, value: &Value) -> String {
        if self.is_numeric_toggle {
            return u8::from(*value == Value::Bool(true)).to_string();
        }
        let numbers = self.format_components(value);
        if self.ty.len == 1 { numbers } else { format!("{}({numbers})", format_glsl_type(self.ty)) }
    }

    /// Returns the text that replaces `literal_span` to initialize the constant with `expression`.
    pub fn format_initializer(&self, expression: &str) -> String {
        format!("{}{expression}", if self.literal_span.is_empty() { " = " } else { "" })
    }
}

pub(super) fn is_precision(word: &str) -> bool {
    matches!(word, "lowp" | "mediump" | "highp")
}

fn parse_signed_number(tokens: &[Token]) -> Option<(f64, Scalar)> {
    let (sign, token) = match tokens {
        [minus, token] if minus.text == "-" => (-1.0, token),
        [token] => (1.0, token),
        _ => return None,
    };
    let text = &*token.text;
    let (number, scalar) = match (text.parse::<bool>(), parse_integer(text)) {
        (Ok(flag), _) => (f64::from(flag), Scalar::Bool),
        _ if token.kind != TokenKind::Number => return None,
        (_, Some(integer)) => (integer as f64, if text.ends_with(['u', 'U']) { Scalar::U32 } else { Scalar::I32 }),
        (_, None) => (text.trim_end_matches(['f', 'F']).parse().ok()?, Scalar::F32),
    };
    Some((sign * number, scalar))
}

/// Parses the declaration of each annotation that requires a constant.
pub(super) fn parse_annotated_constants<'a>(
    annotations: &'a [Annotation<'a>],
) -> Result<Vec<(&'a Annotation<'a>, Constant)>, TextDiagnostic> {
    let mut constants: Vec<(&Annotation, Constant)> = Vec::new();
    for annotation in annotations.iter().filter(|annotation| annotation.requires_constant()) {
        let word = annotation.get_name();
        let constant = annotation.parse_constant().ok_or_else(|| {
            annotation.create_error(tr!(
                "`@{word}` belongs after one `const`, `uniform` or `#define` of plain numbers, on its line",
                "`@{word}` は、値を数値で書いた `const`・`uniform`・`#define` 1 つの後ろに、同じ行で書きます"
            ))
        })?;
        let name = &constant.name;
        if constants.iter().any(|(_, other)| other.name == *name) {
            return Err(annotation.create_error(tr!(
                "there is already a control named `{name}`",
                "`{name}` という名前のコントロールはすでにあります"
            )));
        } else if constants.len() == limits::MAX_ANNOTATIONS {
            return Err(annotation.create_error(annotation::format_limit_message()));
        }
        constants.push((annotation, constant));
    }
    Ok(constants)
}

/// Returns `text` with each control's literal replaced by its value in `params`. `text` need not compile.
pub(in crate::shader) fn write_params_to_source(text: &str, params: &Params) -> String {
    let annotations = find_annotations(text, &tokens::tokenize(text).collect::<Vec<_>>());
    let controls =
        annotations.iter().filter(|annotation| annotation.requires_constant() && annotation.get_name() != "integrate");
    let constants = controls.filter_map(Annotation::parse_constant);
    let changed = constants.filter(|constant| *constant.get_value(params) != constant.value);
    let edits: Vec<_> = changed
        .map(|changed| {
            (changed.literal_span.clone(), changed.format_initializer(&changed.format_value(changed.get_value(params))))
        })
        .collect();
    apply_edits(text, &edits)
}
