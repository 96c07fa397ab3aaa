//! Translates SPIR-V to WGSL with naga, and rewrites the constructs that WGSL cannot express.

use std::ops::Range;

use naga::{
    BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, Module, Scalar, Span, Statement,
    SwitchCase, SwitchValue, Type, TypeInner,
    valid::{Capabilities, ValidationError, ValidationFlags, Validator},
};

use super::{
    constants,
    identifiers::{ENGINE_PREFIX, USER_PREFIX},
    locals,
    scene::{self, SceneCandidate},
    spirv,
};
use crate::shader::ir::{emit_expression, rewrite_statements};

/// An error from naga's SPIR-V frontend, validator or WGSL backend.
pub(super) struct TranslationError {
    pub message: String,
    /// The GLSL name of the function that caused it, if that is known.
    pub function_name: Option<String>,
}

impl TranslationError {
    fn new(message: String, function_name: Option<&str>) -> Self {
        let function_name =
            function_name.and_then(|name| name.strip_prefix(USER_PREFIX).unwrap_or(name).split('(').next());
        Self { message, function_name: function_name.map(String::from) }
    }
}

/// Returns the WGSL, and the name span of the candidate that became `scene`.
pub(super) fn to_wgsl(
    words: &[u32],
    scene_candidates: &[SceneCandidate],
) -> Result<(String, Option<Range<usize>>), TranslationError> {
    let options = naga::front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let words = spirv::rewrite_instructions(words);
    let mut unread = words.iter().copied();
    let mut module = naga::front::spv::Frontend::new(&mut unread, &options).parse().map_err(|error| {
        let function_name = spirv::find_last_function_name(&words[..words.len() - unread.len()]);
        TranslationError::new(error.to_string(), function_name.as_deref().filter(|_| unread.len() > 0))
    })?;
    module.entry_points.clear();
    let selected = scene::select_candidate(&module, scene_candidates);
    prefix_names(&mut module);
    if let Some((function, _)) = selected {
        scene::convert_to_scene(&mut module, function);
    }
    let int_type = module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::I32) }, Span::UNDEFINED);
    let bool_type = module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::BOOL) }, Span::UNDEFINED);
    for (_, function) in module.functions.iter_mut() {
        locals::replace_placeholders(function);
        split_else_chains(function, bool_type);
        add_missing_returns(function);
        lower_fallthrough(function, int_type);
        name_deep_expressions(function);
    }
    constants::name_unrepresentable_floats(&mut module);
    constants::defer_fallible_operations(&mut module);
    // The WGSL backend needs only type information. Its output is validated later, like any other shader.
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module);
    let info = info.map_err(|error| match error.as_inner() {
        ValidationError::Function { name, source, .. } => TranslationError::new(source.to_string(), Some(name)),
        other => TranslationError::new(other.to_string(), None),
    })?;
    naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())
        .map(|wgsl| (wgsl, selected.map(|(_, candidate)| candidate.span.clone())))
        .map_err(|error| TranslationError::new(error.to_string(), None))
}

fn prefix_names(module: &mut Module) {
    let add_prefix = |name: &Option<String>| {
        // glslang's mangled names list the parameter types after a `(`.
        let name = name.as_deref()?.split('(').next()?;
        Some(match name.strip_prefix("marchpad_") {
            Some(engine_name) => [ENGINE_PREFIX, engine_name].concat(),
            None if name == "main" => [ENGINE_PREFIX, name].concat(),
            None => [USER_PREFIX, name].concat(),
        })
    };
    module.functions.iter_mut().for_each(|(_, function)| function.name = add_prefix(&function.name));
    module.global_variables.iter_mut().for_each(|(_, global)| global.name = add_prefix(&global.name));
    module.constants.iter_mut().for_each(|(_, constant)| constant.name = None);
    let named_types: Vec<_> =
        module.types.iter().filter(|(_, ty)| ty.name.is_some()).map(|(handle, ty)| (handle, ty.clone())).collect();
    for (handle, ty) in named_types {
        let name = add_prefix(&ty.name).map(|name| format!("{name}_type{}", handle.index()));
        module.types.replace(handle, Type { name, ..ty });
    }
}

/// Returns a zero value on each path that lacks a return value, which GLSL allows and WGSL does not.
fn add_missing_returns(function: &mut Function) {
    let Some(result) = &function.result else { return };
    let zero = Some(function.expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED));
    if !matches!(function.body.last(), Some(Statement::Return { .. })) {
        function.body.push(Statement::Return { value: None }, Span::UNDEFINED);
    }
    rewrite_statements(&mut function.body, &mut |statement, span, block| match statement {
        Statement::Return { value: None } => block.push(Statement::Return { value: zero }, span),
        other => block.push(other, span),
    });
}

/// naga's WGSL backend nests each `else if` in the preceding `else`, and compilers and drivers limit the nesting depth.
/// So a long chain is split: its last `else` sets a flag, which guards the remaining branches.
fn split_else_chains(function: &mut Function, bool_type: Handle<Type>) {
    const MAX_CHAIN_LENGTH: usize = 16;
    fn get_else_block(statement: Option<&mut Statement>) -> Option<&mut Block> {
        match statement? {
            Statement::If { reject, .. } if !reject.is_empty() => Some(reject),
            _ => None,
        }
    }
    let Function { expressions, local_variables, body, .. } = function;
    rewrite_statements(body, &mut |mut statement, span, block| {
        let first = get_else_block(Some(&mut statement));
        let last = (1..MAX_CHAIN_LENGTH).fold(first, |outer, _| get_else_block(outer?.last_mut()));
        let Some(last) = last else { return block.push(statement, span) };
        let flag = local_variables
            .append(LocalVariable { name: Some("is_unmatched".into()), ty: bool_type, init: None }, span);
        let pointer = expressions.append(Expression::LocalVariable(flag), span);
        let [clear, set] = [false, true].map(|flag| Statement::Store {
            pointer,
            value: expressions.append(Expression::Literal(Literal::Bool(flag)), span),
        });
        let accept = std::mem::replace(last, Block::from_vec(vec![set]));
        block.push(clear, span);
        block.push(statement, span);
        let condition = emit_expression(expressions, block, Expression::Load { pointer });
        block.push(Statement::If { condition, accept, reject: Block::new() }, span);
    });
}

/// Replaces a `switch` with fallthrough by two: one finds the first case to run, and one runs the cases from there on.
fn lower_fallthrough(function: &mut Function, int_type: Handle<Type>) {
    let Function { expressions, local_variables, body, .. } = function;
    rewrite_statements(body, &mut |statement, span, block| match statement {
        Statement::Switch { selector, mut cases }
            if cases.iter().any(|case| case.fall_through && !case.body.is_empty()) =>
        {
            let first = local_variables.append(LocalVariable { name: None, ty: int_type, init: None }, span);
            let first = expressions.append(Expression::LocalVariable(first), span);
            let mut chain = Block::new();
            let left = emit_expression(expressions, &mut chain, Expression::Load { pointer: first });
            for (case, index) in cases.iter_mut().zip(0..) {
                let right = expressions.append(Expression::Literal(Literal::I32(index)), span);
                let store_index = Block::from_vec(vec![Statement::Store { pointer: first, value: right }]);
                let mut accept = std::mem::replace(&mut case.body, store_index);
                if !std::mem::take(&mut case.fall_through) && !accept.last().is_some_and(Statement::is_terminator) {
                    accept.push(Statement::Break, span);
                }
                let condition = emit_expression(
                    expressions,
                    &mut chain,
                    Expression::Binary { op: BinaryOperator::LessEqual, left, right },
                );
                chain.push(Statement::If { condition, accept, reject: Block::new() }, span);
            }
            block.push(Statement::Switch { selector, cases }, span);
            let cases = vec![SwitchCase { value: SwitchValue::Default, body: chain, fall_through: false }];
            block.push(Statement::Switch { selector, cases }, span);
        }
        other => block.push(other, span),
    });
}

/// Binds deep subexpressions to names: naga's WGSL backend parenthesizes every operation, and its parser limits
/// nesting.
fn name_deep_expressions(function: &mut Function) {
    const MAX_DEPTH: u32 = 16;
    let mut depths: Vec<u32> = Vec::new();
    for (handle, expression) in function.expressions.iter() {
        let get_depth = |operand: Handle<Expression>| depths.get(operand.index()).copied().unwrap_or(0);
        let depth = match *expression {
            Expression::Binary { left, right, .. } => 1 + get_depth(left).max(get_depth(right)),
            Expression::Unary { expr, .. } | Expression::As { expr, .. } => 1 + get_depth(expr),
            Expression::Math { arg, arg1, arg2, .. } => {
                1 + [arg1, arg2].into_iter().flatten().map(get_depth).fold(get_depth(arg), u32::max)
            }
            Expression::Compose { ref components, .. } => components.iter().copied().map(get_depth).max().unwrap_or(0),
            Expression::AccessIndex { base, .. } | Expression::Splat { value: base, .. } => get_depth(base),
            _ => 0,
        };
        if depth >= MAX_DEPTH {
            function.named_expressions.insert(handle, "part".into());
        }
        depths.push(depth % MAX_DEPTH);
    }
}
