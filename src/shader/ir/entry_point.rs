//! Converts the user's `@fragment` entry point into a function that the engine's entry point calls.

use naga::{
    Binding, Block, BuiltIn, Expression, Function, Handle, Literal, Module, ShaderStage, Span, Statement, Type,
    TypeInner,
};

use super::{
    LinkedSource, MAIN_ENTRY_POINT, TextDiagnostic, emit_call, emit_expression, find_function, rewrite_statements,
    to_user_span,
};

/// Afterwards, the engine's entry point is the only one in `module`.
pub(super) fn wrap_user_entry_point(module: &mut Module, source: &LinkedSource) -> Result<(), TextDiagnostic> {
    let user_entry_points: Vec<_> =
        module.entry_points.extract_if(.., |entry| entry.name != MAIN_ENTRY_POINT).collect();
    let Some(entry) = user_entry_points.into_iter().find(|entry| entry.stage == ShaderStage::Fragment) else {
        return Ok(());
    };
    // naga stores no span for an entry point.
    let entry_span = source.find_entry_name_span().map(Span::from).unwrap_or_default();

    let to_position = find_function(module, "marchpad_pixel").expect("the linker always links `marchpad_pixel`");
    let adapter = create_adapter(module, entry.function, to_position, entry_span)
        .map_err(|error| error.with_span(to_user_span(entry_span, source)))?;
    let adapter = module.functions.append(adapter, Span::UNDEFINED);

    let main = &mut module.entry_points[0].function;
    rewrite_statements(&mut main.body, &mut |mut statement, span, block| {
        if let Statement::Call { function, result: Some(result), .. } = &mut statement
            && *function == to_position
        {
            *function = adapter;
            main.expressions[*result] = Expression::CallResult(adapter);
        }
        block.push(statement, span);
    });
    Ok(())
}

/// Creates a function with the signature of `to_position` that passes its result to `entry` and returns the color.
fn create_adapter(
    module: &mut Module,
    mut entry: Function,
    to_position: Handle<Function>,
    entry_span: Span,
) -> Result<Function, TextDiagnostic> {
    let template = &module.functions[to_position];
    let mut adapter =
        Function { arguments: template.arguments.clone(), result: template.result.clone(), ..Function::default() };
    let frag = adapter.expressions.append(Expression::FunctionArgument(0), Span::UNDEFINED);
    let position = emit_call(&mut adapter.expressions, &mut adapter.body, to_position, vec![frag]);

    let mut inputs = Vec::new();
    for argument in &mut entry.arguments {
        inputs.push(create_entry_argument(
            module,
            &mut adapter,
            argument.ty,
            argument.binding.take().as_ref(),
            position,
        )?);
    }
    let color_type = adapter.result.as_ref().map(|result| result.ty);
    let is_color = |ty, binding: &Option<Binding>| {
        Some(ty) == color_type && matches!(binding, Some(Binding::Location { location: 0, .. }))
    };
    let member = entry.result.as_mut().and_then(|result| match &module.types[result.ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().position(|member| is_color(member.ty, &member.binding)).map(Some)
        }
        _ => is_color(result.ty, &result.binding.take()).then_some(None),
    });
    let member = member.ok_or_else(|| {
        TextDiagnostic::new_error(tr_static!(
            "the `@fragment` entry must return `@location(0) vec4f`",
            "`@fragment` の関数は `@location(0) vec4f` を返す必要があります"
        ))
    })?;

    let entry = module.functions.append(entry, entry_span);
    let Function { expressions, body, .. } = &mut adapter;
    let mut color = emit_call(expressions, body, entry, inputs);
    if let Some(index) = member {
        color = emit_expression(expressions, body, Expression::AccessIndex { base: color, index: index as u32 });
    }
    body.extend_block(Block::from_vec(vec![Statement::Return { value: Some(color) }]));
    Ok(adapter)
}

fn create_entry_argument(
    module: &Module,
    adapter: &mut Function,
    ty: Handle<Type>,
    binding: Option<&Binding>,
    position: Handle<Expression>,
) -> Result<Handle<Expression>, TextDiagnostic> {
    match (binding, &module.types[ty].inner) {
        (Some(Binding::BuiltIn(BuiltIn::Position { .. })), _) => Ok(position),
        (Some(Binding::BuiltIn(BuiltIn::FrontFacing)), _) => {
            Ok(adapter.expressions.append(Expression::Literal(Literal::Bool(true)), Span::UNDEFINED))
        }
        (None, TypeInner::Struct { members, .. }) => {
            let members =
                members.iter().map(|member| create_entry_argument(module, adapter, member.ty, member.binding.as_ref(), position));
            let components = members.collect::<Result<_, _>>()?;
            Ok(emit_expression(&mut adapter.expressions, &mut adapter.body, Expression::Compose { ty, components }))
        }
        _ => Err(TextDiagnostic::new_error(
            tr_static!("a `@fragment` entry gets only `@builtin(position)` here, as no vertex shader of yours runs", "ここでは自作の頂点シェーダーは動かないため、`@fragment` の関数が受け取れるのは `@builtin(position)` だけです"),
        )
        .with_hint(tr_static!("For coordinates in 0..1, use `position.xy / frame.resolution`.", "0..1 の座標には `position.xy / frame.resolution` を使います。"))),
    }
}
