//! The user's part of an exported file: the original source with the slider values written in, and each integral
//! computed from `frame.time`.

use std::collections::BTreeSet;

use crate::shader::{
    FrameInputs, Integral, Program, apply_edits,
    compile::{
        lift::{INITIAL_VALUE_SUFFIX, Lifter},
        link::create_linked_source,
    },
    interface::{entry_point, formula::Formula},
    source::{
        linked::LinkedSource,
        syntax::{Item, Syntax},
    },
};

/// Returns the user's source, and the function that sets its integrals, which is empty if there are none.
pub(super) fn write_user_code(
    program: &Program,
    inputs: &FrameInputs,
    retained_items: &BTreeSet<usize>,
) -> (String, String) {
    let syntax = &program.syntax;
    let (mut lifter, mut source) = (Lifter::new(syntax), create_linked_source(syntax));
    for control in program.get_controls() {
        let edits = control.literal.create_edits(syntax, control.get_value(&inputs.params));
        edits.into_iter().for_each(|(tokens, text)| lifter.replace_tokens(tokens, text));
    }
    for integral in program.get_integrals() {
        let tokens = syntax.find_initializer(syntax.items[integral.item_index].keyword).unwrap_or_default();
        lifter.lift_tokens(tokens, format_integral_expression(integral, inputs, syntax, &source));
    }
    lifter.write_items(retained_items, &mut source);

    // The lifter drops the text between items, so each rewritten item is spliced into its original span.
    let lifted = Syntax::new(source.text);
    let get_item_text = |item: &Item| &lifted.text[lifted.get_span(item.tokens.clone())];
    let (mut rewritten, mut edits) = (lifted.items.iter(), Vec::new());
    for (index, item) in syntax.items.iter().enumerate() {
        let mut span = syntax.get_span(item.tokens.clone());
        let mut text = String::new();
        match retained_items.contains(&index).then(|| rewritten.next()).flatten() {
            Some(lifted_item) if lifted.get_name(lifted_item).ends_with(INITIAL_VALUE_SUFFIX) => {
                text = format!("{}\n{}", get_item_text(lifted_item), rewritten.next().map_or("", get_item_text));
            }
            Some(lifted_item) => text += get_item_text(lifted_item),
            None => {
                // Remove the item with its comments, except `@loop_budget`, which applies to the whole file.
                span = index.checked_sub(1).map_or(0, |previous_index| find_item_line_end(syntax, previous_index))
                    ..find_item_line_end(syntax, index);
                let budget_annotations =
                    syntax.text[span.clone()].lines().filter(|line| line.starts_with("// @loop_budget"));
                text.extend(budget_annotations.map(|line| format!("\n{line}\n")));
            }
        }
        edits.push((span, text));
    }
    for integral in program.get_integrals() {
        let span = syntax.get_span(syntax.items[integral.item_index].tokens.clone()).end
            ..find_item_line_end(syntax, integral.item_index);
        let comment = tr_static!("`marchpad_load` sets this.", "`marchpad_load` が値を入れます。");
        edits.push((span, format!(" // {comment}")));
    }
    edits.sort_by_key(|(span, _)| span.start);

    let load_function = rewritten.next().filter(|_| !program.get_integrals().is_empty()).map(|load_function| {
        let comment = tr_static!("Sets the values that depend on time.", "時刻とともに変わる値を設定します。");
        let body = get_item_text(load_function).replace("\n;", ";");
        let indent_line = |line: &str| if line.ends_with(';') { format!("    {line}\n") } else { format!("{line}\n") };
        format!("/// {comment}\n{}\n", body.lines().map(indent_line).collect::<String>())
    });
    (apply_edits(&syntax.text, &edits), load_function.unwrap_or_default())
}

/// Returns the end offset of item `index`, including the comments on its last line.
fn find_item_line_end(syntax: &Syntax, index: usize) -> usize {
    let tokens = syntax.items[index].tokens.clone();
    let (mut end, next) = (syntax.get_span(tokens.clone()).end, syntax.get_span(tokens.end..tokens.end + 1).start);
    let following_comments = &syntax.comments[syntax.comments.partition_point(|comment| comment.span.start < end)..];
    for comment in following_comments.iter().take_while(|comment| comment.span.start < next) {
        if syntax.text[end..comment.span.start].contains('\n') {
            break;
        }
        end = comment.span.end;
    }
    end
}

/// Formats a WGSL expression for the value that `integral` has after [`FrameInputs::seek_to`] with `frame.time`.
fn format_integral_expression(
    integral: &Integral,
    inputs: &FrameInputs,
    syntax: &Syntax,
    source: &LinkedSource,
) -> String {
    let format_sum = |number: f64, rest: String| if number == 0.0 { rest } else { format!("{number:?} + {rest}") };
    let sum_at_time_zero = integral.advance_sum(integral.get_sum(&inputs.params), -inputs.time, &inputs.params);
    let sum = format_sum(sum_at_time_zero, format!("{} * frame.time", format_formula(&integral.rate, syntax, source)));
    let wrapped = integral
        .wrap_period
        .as_ref()
        .map(|period| format!("marchpad_wrap({sum}, {})", format_formula(period, syntax, source)));
    format_sum(integral.initial_value, wrapped.unwrap_or(sum))
}

fn format_formula(formula: &Formula, syntax: &Syntax, source: &LinkedSource) -> String {
    match formula {
        Formula::Number(number) => format!("{number:?}"),
        Formula::Slider(name, literal) => match syntax.find_item_index(name).and_then(|index| syntax.items[index].name)
        {
            Some(token) => format!("f32({})", source.get_linked_name(token)),
            None => format!("{literal:?}"),
        },
        Formula::Binary(left, operator, right) => {
            format!("({} {operator} {})", format_formula(left, syntax, source), format_formula(right, syntax, source))
        }
    }
}

/// Inserts the call that sets the integrals at the start of the fragment entry point.
pub(super) fn insert_load_call(text: &str) -> String {
    let syntax = Syntax::new(text);
    let body = entry_point::find_fragment_entry(&syntax).and_then(|index| syntax.find_body_start(&syntax.items[index]));
    apply_edits(text, body.map(|open| (syntax.get_token_span(open), "{\n    marchpad_load();".into())).as_slice())
}
