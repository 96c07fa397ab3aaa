//! WGSL's alias analysis, which naga lacks: a call may not access one variable through two aliases if either writes it.

use std::ops::Range;

use naga::{Block, Expression, Function, Handle, Span, Statement, TypeInner, valid::GlobalUse};

use super::{ParsedText, create_error, insert_after, insert_before};
use crate::shader::{Diagnostic, Edit, source::syntax::Syntax};

/// Passes copies in a call such as `swap(&a[i], &a[j])`, and copies them back, as marchpad does for a pointer to part
/// of a variable. Any other aliasing has no conforming equivalent, and is an error.
pub(super) fn copy_aliased_arguments(parsed: &ParsedText) -> Result<Vec<Edit>, Diagnostic> {
    let mut edits = Vec::new();
    // For each function so far, which parameters it writes through. naga orders callees before their callers.
    let mut written_parameters: Vec<Vec<bool>> = Vec::new();
    for (function, info) in &parsed.functions {
        let mut written_roots = Vec::new();
        for (statement, span) in list_statements(&function.body) {
            let (callee, arguments) = match statement {
                Statement::Call { function, arguments, .. } => (function.index(), arguments),
                Statement::Store { pointer, .. } => {
                    written_roots.push(find_root(function, *pointer));
                    continue;
                }
                _ => continue,
            };
            let is_pointer = |&index: &usize| {
                matches!(info[arguments[index]].ty.inner_with(&parsed.module.types), TypeInner::Pointer { .. })
            };
            let pointers: Vec<_> = (0..arguments.len()).filter(is_pointer).collect();
            let get_root = |index: usize| find_root(function, arguments[index]);
            let is_written = |index: usize| written_parameters[callee][index];
            written_roots.extend(pointers.iter().filter(|&&index| is_written(index)).map(|&index| get_root(index)));

            let is_aliased = |&index: &usize| {
                let global_use = match *get_root(index) {
                    Expression::GlobalVariable(global) => parsed.functions[callee].1[global],
                    _ => GlobalUse::empty(),
                };
                let mut others = pointers.iter().filter(|&&other| other != index && get_root(other) == get_root(index));
                global_use.contains(GlobalUse::WRITE)
                    || global_use.contains(GlobalUse::READ) && is_written(index)
                    || others.any(|&other| is_written(other) || is_written(index))
            };
            let aliased: Vec<_> = pointers.iter().copied().filter(is_aliased).collect();
            if aliased.is_empty() {
                continue;
            }
            let is_local_part = |&index: &usize| {
                let pointer_type = info[arguments[index]].ty.inner_with(&parsed.module.types);
                function.expressions[arguments[index]] != *get_root(index)
                    && pointer_type.pointer_space() == Some(naga::AddressSpace::Function)
            };
            let call = parsed.find_call(span).filter(|_| aliased.iter().all(is_local_part));
            let rewritten = call.and_then(|(name, arguments)| pass_copies(parsed.syntax, name, &arguments, &aliased));
            edits.extend(rewritten.ok_or_else(|| describe_aliasing(function, parsed.functions[callee].0))?);
        }
        let is_written = |index| written_roots.contains(&&Expression::FunctionArgument(index));
        written_parameters.push((0..function.arguments.len() as u32).map(is_written).collect());
    }
    Ok(edits)
}

/// Lists every statement of `block`, at any depth.
fn list_statements(block: &Block) -> Vec<(&Statement, Span)> {
    let (mut statements, mut blocks) = (Vec::new(), vec![block]);
    while let Some(block) = blocks.pop() {
        for (statement, span) in block.span_iter() {
            statements.push((statement, *span));
            match statement {
                Statement::Block(inner) => blocks.push(inner),
                Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                Statement::Switch { cases, .. } => blocks.extend(cases.iter().map(|case| &case.body)),
                _ => {}
            }
        }
    }
    statements
}

/// Returns the variable or parameter that `pointer` points into.
fn find_root(function: &Function, mut pointer: Handle<Expression>) -> &Expression {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[pointer] {
        pointer = base;
    }
    &function.expressions[pointer]
}

/// Hoists the call at token `name` before its statement, and copies its `aliased` arguments in and out. Returns `None`
/// unless the call is the first thing that its statement evaluates.
fn pass_copies(syntax: &Syntax, name: usize, arguments: &[Range<usize>], aliased: &[usize]) -> Option<Vec<Edit>> {
    let start = (0..name).rfind(|&token| matches!(syntax.get_text(token), ";" | "{" | "}"))? + 1;
    let prefix: Vec<_> = (start..name).map(|token| syntax.get_text(token)).collect();
    let has_result = match prefix[..] {
        [] => false,
        ["return" | "if"] | [_, "="] | ["let" | "var", .., "="] => true,
        _ => return None,
    };
    let (mut copies_in, mut copies_out, mut new_arguments) = (String::new(), String::new(), Vec::new());
    for (index, argument) in arguments.iter().enumerate() {
        let (pointer, copy) = (format!("marchpad_pointer_{name}_{index}"), format!("marchpad_copy_{name}_{index}"));
        let code = syntax.get_source_text(argument.clone());
        if aliased.contains(&index) {
            copies_in += &format!("let {pointer} = {code}; var {copy} = *{pointer};\n");
            copies_out += &format!("*{pointer} = {copy};\n");
        }
        new_arguments.push(if aliased.contains(&index) { format!("&{copy}") } else { code.to_owned() });
    }
    let call = format!("{}({})", syntax.get_text(name), new_arguments.join(", "));
    let call_tokens = name..syntax.skip_token_tree(name + 1);
    Some(if has_result {
        let result = format!("marchpad_result_{name}");
        let hoisted = format!("{copies_in}let {result} = {call};\n{copies_out}");
        vec![insert_before(syntax, start, hoisted), (syntax.get_span(call_tokens), result)]
    } else {
        let end = call_tokens.end;
        vec![(syntax.get_span(call_tokens), copies_in + &call), insert_after(syntax, end, format!("\n{copies_out}"))]
    })
}

fn describe_aliasing(caller: &Function, callee: &Function) -> Diagnostic {
    let [caller, callee] = [caller, callee].map(|function| function.name.as_deref().unwrap_or_default());
    create_error(tr!(
        "`{caller}` passes `{callee}` a pointer to a variable that `{callee}` also reaches another way. WGSL forbids that where either writes it. Pass a pointer to a copy.",
        "`{caller}` が `{callee}` に渡すポインターの指す変数に、`{callee}` は別の経路でもアクセスします。どちらかが書き込む場合、WGSL では禁止されています。コピーへのポインターを渡してください。"
    ))
}
