//! Parses annotations, the comments that start with `@`: sliders, colors, toggles, integrals, images and the loop
//! budget.

use std::ops::Range;

use super::{
    formula::Formula,
    image::{self, BoundResource, ImageInput, Resource},
    literal::Literal,
};
use crate::shader::{
    Control, Integral, Params, Scalar, TextDiagnostic, TextFix, Type, Value, Widget, limits,
    source::{
        syntax::{Item, LINE_BREAKS, Syntax},
        text::format_suggestion,
    },
};

const ANNOTATION_NAMES: [&str; 6] = ["slider", "color", "toggle", "integrate", "image", "loop_budget"];

/// The parsed annotations of a file.
#[derive(Debug)]
pub(in crate::shader) struct Annotations {
    pub controls: Vec<Control>,
    pub integrals: Vec<Integral>,
    pub loop_budget: u32,
    pub diagnostics: Vec<TextDiagnostic>,
}

impl Annotations {
    /// Lists the indices of the items whose values change at run time: the integrals, and then the controls.
    pub fn list_input_items(&self) -> Vec<usize> {
        let integrals = self.integrals.iter().map(|integral| integral.item_index);
        integrals.chain(self.controls.iter().map(|control| control.item_index)).collect()
    }
}

struct Annotation<'a> {
    name: &'a str,
    arguments: &'a str,
    span: Range<usize>,
}

impl Annotation<'_> {
    fn create_error(&self, message: impl Into<String>) -> TextDiagnostic {
        let example = match self.name {
            "slider" => "const size = 1.0; // @slider 0..2",
            "toggle" => "const shadows = true; // @toggle",
            "integrate" => "const travel = 0.0; // @integrate speed wrap 64 * period",
            "image" => "@group(1) @binding(0) var wood: texture_2d<f32>; // @image wood.png",
            "loop_budget" => "// @loop_budget 500000",
            _ => "const tint = vec3f(1.0, 0.6, 0.2); // @color",
        };
        TextDiagnostic::new_error(message).with_span(self.span.clone()).with_hint(format_example_hint(example))
    }
}

pub(in crate::shader) fn parse_annotations(syntax: &Syntax) -> Annotations {
    let mut annotations = Annotations {
        controls: Vec::new(),
        integrals: Vec::new(),
        loop_budget: limits::DEFAULT_LOOP_BUDGET,
        diagnostics: Vec::new(),
    };
    let (integrals, others): (Vec<_>, Vec<_>) =
        find_annotations(syntax).partition(|annotation| annotation.name == "integrate");
    if let Some(annotation) = others
        .iter()
        .chain(&integrals)
        .filter(|annotation| ANNOTATION_NAMES.contains(&annotation.name) || annotation.name == "colour")
        .nth(limits::MAX_ANNOTATIONS)
    {
        annotations
            .diagnostics
            .push(TextDiagnostic::new_error(format_limit_message()).with_span(annotation.span.clone()));
        return annotations;
    }
    for annotation in others {
        let result = match annotation.name {
            "slider" | "color" | "colour" | "toggle" => {
                parse_control(syntax, &annotation).map(|control| annotations.controls.push(control))
            }
            "loop_budget" => parse_loop_budget(&annotation).map(|budget| annotations.loop_budget = budget),
            "image" => Ok(()),
            _ if annotations.diagnostics.len() >= limits::MAX_WARNINGS => Ok(()),
            _ => check_spelling(&annotation).map_or(Ok(()), Err),
        };
        annotations.diagnostics.extend(result.err());
    }
    let mut variables: Params = annotations
        .controls
        .iter()
        .map(|control| (control.name.clone(), control.get_default_value().clone()))
        .collect();
    let integral_names: Vec<_> = integrals
        .iter()
        .filter_map(|annotation| Some(syntax.get_name(find_annotated_constant(syntax, annotation).ok()?.1)))
        .collect();
    variables.extend(integral_names.iter().map(|&name| (name.into(), Value::Number(0.0))));
    for annotation in integrals {
        let result = parse_integral(syntax, &annotation, &variables, &integral_names)
            .map(|integral| annotations.integrals.push(integral));
        annotations.diagnostics.extend(result.err());
    }
    annotations
}

/// Pairs each `@image` with the texture on its line. A texture without an `@image` is an error.
pub(in crate::shader) fn parse_images(
    syntax: &Syntax,
    bindings: &[BoundResource],
) -> Result<Vec<ImageInput>, TextDiagnostic> {
    let textures = bindings.iter().filter(|bound| bound.resource == Resource::Image);
    let mut textures: Vec<_> = textures.filter_map(|bound| Some((bound.binding, bound.span.clone()?))).collect();
    let mut images = Vec::new();
    for annotation in find_annotations(syntax).filter(|annotation| annotation.name == "image") {
        let is_before = |end| syntax.text.get(end..annotation.span.start).is_some_and(|gap: &str| !gap.contains('\n'));
        let index = textures.iter().rposition(|(_, span)| is_before(span.end)).ok_or_else(|| {
            annotation.create_error(tr_static!(
                "`@image` belongs after a `texture_2d<f32>` of group 1, on its line",
                "`@image` は、グループ 1 の `texture_2d<f32>` の後ろに、同じ行で書きます"
            ))
        })?;
        let path = image::parse_image_path(annotation.arguments).map_err(|message| annotation.create_error(message))?;
        if images.len() == limits::MAX_IMAGES {
            let max_count = limits::MAX_IMAGES;
            return Err(annotation.create_error(tr!(
                "the file has more than {max_count} images",
                "画像が {max_count} 個を超えています"
            )));
        }
        images.push(ImageInput {
            path,
            annotation_range: annotation.span,
            binding: textures.remove(index).0,
            bitmap: None,
        });
    }
    let Some((_, span)) = textures.first() else { return Ok(images) };
    let error =
        TextDiagnostic::new_error(tr_static!("this texture has no image", "このテクスチャには画像がありません"));
    Err(error.with_span(span.clone()).with_hint(tr_static!(
        "Name a PNG or JPEG file at the end of its line, as in `// @image wood.png`.",
        "行の最後に `// @image wood.png` のように、PNG か JPEG のファイル名を書いてください。"
    )))
}

/// Returns the text after the `@` of a comment such as `// @slider 0..1`.
pub(in crate::shader) fn get_body(comment: &str) -> Option<&str> {
    comment.strip_prefix("//")?.trim_start().strip_prefix('@')
}

/// Returns the annotation name at the start of `body`, a result of [`get_body`].
pub(in crate::shader) fn get_name(body: &str) -> &str {
    body.split(|c: char| !c.is_alphabetic() && c != '_').next().unwrap_or_default()
}

pub(in crate::shader) fn format_example_hint(example: &str) -> String {
    tr!("Write it like `{example}`.", "`{example}` のように書いてください。")
}

pub(in crate::shader) fn format_limit_message() -> String {
    tr!("the file has more than {} annotations", "アノテーションが {} 個を超えています", limits::MAX_ANNOTATIONS)
}

fn find_annotations(syntax: &Syntax) -> impl Iterator<Item = Annotation<'_>> {
    syntax.comments.iter().filter_map(|comment| {
        let body = get_body(&syntax.text[comment.span.clone()])?;
        let start = comment.span.end - body.len() - "@".len();
        // A second `//` starts an ordinary comment.
        let body = body.split("//").next()?.trim_end();
        let name = get_name(body);
        Some(Annotation { name, arguments: body[name.len()..].trim(), span: start..start + 1 + body.len() })
    })
}

/// Warns about a misspelled annotation name. Other tools' annotations, such as `@author`, are ignored.
fn check_spelling(annotation: &Annotation) -> Option<TextDiagnostic> {
    let name = annotation.name.to_lowercase();
    let suggestion = ANNOTATION_NAMES.iter().find(|candidate| strsim::damerau_levenshtein(candidate, &name) <= 2)?;
    let warning = TextDiagnostic::new_warning(tr!(
        "`@{}` is not an annotation",
        "`@{}` というアノテーションはありません",
        annotation.name
    ));
    let name_span = annotation.span.start..annotation.span.start + 1 + annotation.name.len();
    let fix = TextFix {
        label: tr!("Write `@{suggestion}`", "`@{suggestion}` にする"),
        edits: vec![(name_span, format!("@{suggestion}"))],
    };
    Some(TextDiagnostic {
        fix: Some(fix),
        ..warning.with_span(annotation.span.clone()).with_hint(format_suggestion(&format!("@{suggestion}")))
    })
}

/// Returns the index, item and literal of the top-level `const` that ends on the annotation's line.
fn find_annotated_constant<'a>(
    syntax: &'a Syntax,
    annotation: &Annotation,
) -> Result<(usize, &'a Item, Literal), TextDiagnostic> {
    let next = syntax.tokens.partition_point(|token| token.span.start < annotation.span.start);
    let index = syntax.items.binary_search_by_key(&next, |item| item.tokens.end).ok();
    let is_on_same_line = |item: &Item| {
        !syntax.text[syntax.get_span(item.tokens.clone()).end..annotation.span.start].contains(LINE_BREAKS)
    };
    let (index, item) = index
        .map(|index| (index, &syntax.items[index]))
        .filter(|(_, item)| syntax.get_keyword(item) == "const" && is_on_same_line(item))
        .ok_or_else(|| {
            annotation.create_error(tr!(
                "`@{}` belongs after a `const` outside any function, on its line",
                "`@{}` は、関数の外の `const` と同じ行の、後ろに書きます",
                annotation.name
            ))
        })?;
    let literal = Literal::from_const(syntax, item.keyword).filter(|literal| literal.ty.can_represent(&literal.value));
    let format_message = || {
        tr!(
            "`{}` must be set to plain numbers to have `@{}`",
            "`@{1}` を付けるには、`{0}` の値を式ではなく数そのもので書く必要があります",
            syntax.get_name(item),
            annotation.name
        )
    };
    Ok((index, item, literal.ok_or_else(|| annotation.create_error(format_message()))?))
}

fn parse_control(syntax: &Syntax, annotation: &Annotation) -> Result<Control, TextDiagnostic> {
    let (index, item, literal) = find_annotated_constant(syntax, annotation)?;
    let widget = parse_widget(annotation, literal.ty).map_err(|message| annotation.create_error(message))?;
    Ok(Control {
        name: syntax.get_name(item).into(),
        tooltip: syntax.get_doc_comment(item.tokens.start),
        widget,
        item_index: index,
        literal,
    })
}

fn parse_widget(annotation: &Annotation, ty: Type) -> Result<Widget, String> {
    match (annotation.name, ty.scalar) {
        ("slider", Scalar::Bool) => Err(tr_static!(
            "`@slider` needs a number; use `@toggle` for `true` or `false`",
            "`@slider` は数に付けます。`true` や `false` には `@toggle` を使ってください"
        )
        .into()),
        ("slider", _) => parse_slider(annotation.arguments, ty.scalar),
        (name, _) if !annotation.arguments.is_empty() => Err(tr!(
            "`@{name}` takes nothing after it, but found `{}`",
            "`@{name}` の後には何も書けませんが、`{}` があります",
            annotation.arguments
        )),
        ("toggle", Scalar::Bool) => Ok(Widget::Toggle),
        ("toggle", _) => {
            Err(tr_static!("`@toggle` needs `true` or `false`", "`@toggle` は `true` か `false` に付けます").into())
        }
        (_, Scalar::F32) if ty.len >= 3 => Ok(Widget::Color),
        _ => {
            Err(tr_static!("`@color` needs a `vec3f` or a `vec4f`", "`@color` は `vec3f` か `vec4f` に付けます").into())
        }
    }
}

fn parse_slider(text: &str, scalar: Scalar) -> Result<Widget, String> {
    let (range, logarithmic) = text.strip_suffix("log").map_or((text, false), |range| (range, true));
    // `0...5` is ambiguous: its upper bound could be 5 or .5.
    if range.contains("...") {
        return Err(
            tr_static!("a range has two dots, low..high", "範囲は、下限..上限 のように点 2 つで書きます").into()
        );
    }
    let (low, high) = range
        .rsplit_once("..")
        .ok_or(tr_static!("`@slider` needs a range, low..high", "`@slider` には、下限..上限 の形の範囲が必要です"))?;
    let parse_bound = |text: &str| {
        let text = text.trim();
        let number = text.trim_end_matches(['f', 'i', 'u']).parse().ok().filter(|n| Scalar::F32.can_represent(*n));
        number.ok_or_else(|| {
            tr!(
                "expected a number at each end of the range, found `{text}`",
                "範囲の両端には数が必要ですが、`{text}` があります"
            )
        })
    };
    let (low, high): (f64, f64) = (parse_bound(low)?, parse_bound(high.trim_start_matches('='))?);
    if low >= high {
        Err(tr!(
            "the range must rise, but {low} is not below {high}",
            "範囲は小さいほうから書きますが、{low} は {high} より小さくありません"
        ))
    } else if logarithmic && low <= 0.0 {
        Err(tr_static!("a `log` range must start above zero", "`log` の範囲は、0 より大きい数から始めます").into())
    } else if !scalar.can_represent(low) || !scalar.can_represent(high) {
        let kind = Type { scalar, len: 1 }.get_description();
        Err(tr!(
            "this constant is {kind}, but its range is not; give the constant a decimal point",
            "この定数は{kind}ですが、範囲はそうなっていません。定数に小数点を付けてください"
        ))
    } else {
        Ok(Widget::Slider { range: low..=high, logarithmic })
    }
}

/// `integral_names` lists the `variables` that are integrals, which a formula may not use.
fn parse_integral(
    syntax: &Syntax,
    annotation: &Annotation,
    variables: &Params,
    integral_names: &[&str],
) -> Result<Integral, TextDiagnostic> {
    let (index, item, literal) = find_annotated_constant(syntax, annotation)?;
    if literal.ty != Type::FLOAT {
        return Err(annotation.create_error(tr_static!(
            "`@integrate` needs one number with a decimal point",
            "`@integrate` は、小数点のある数 1 つに付けます"
        )));
    }
    let arguments = Syntax::new(annotation.arguments);
    let end = arguments.tokens.len();
    let wrap = (0..end).find(|&i| arguments.get_text(i) == "wrap");
    let parse_formula = |tokens| {
        let formula = Formula::parse(&arguments, tokens, syntax, variables)
            .map_err(|message| annotation.create_error(message))?;
        match formula.find_variable(integral_names) {
            Some(name) => Err(annotation.create_error(tr!(
                "`{name}` itself changes with time, so it can't be used here",
                "`{name}` 自体が時間とともに変わるため、ここでは使えません"
            ))),
            None => Ok(formula),
        }
    };
    Ok(Integral {
        name: syntax.get_name(item).into(),
        item_index: index,
        initial_value: literal.value.get_components()[0],
        rate: parse_formula(0..wrap.unwrap_or(end))?,
        wrap_period: wrap.map(|wrap| parse_formula(wrap + 1..end)).transpose()?,
    })
}

fn parse_loop_budget(annotation: &Annotation) -> Result<u32, TextDiagnostic> {
    let iteration_count = annotation.arguments.replace(['_', ','], "").parse::<f64>().ok();
    let iteration_count = iteration_count.filter(|iteration_count| {
        iteration_count.fract() == 0.0 && (1.0..=limits::MAX_LOOP_BUDGET.into()).contains(iteration_count)
    });
    let format_message = || {
        tr!(
            "`@loop_budget` needs a whole number from 1 to {}",
            "`@loop_budget` には、1 から {} までの整数が必要です",
            limits::MAX_LOOP_BUDGET
        )
    };
    iteration_count
        .map(|iteration_count| iteration_count as u32)
        .ok_or_else(|| annotation.create_error(format_message()))
}
