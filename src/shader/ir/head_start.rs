//! Gives a head start to a marcher that does not call `head_start`.
//!
//! This only guesses the ray and the depth from the form `scene(origin + depth * direction)`. The analysis in `march`
//! then checks the result like a call that the user wrote, so a wrong guess costs the head start and nothing else.

use std::collections::HashMap;

use naga::{
    AddressSpace, Arena, BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Module, Scalar, Span,
    Statement, TypeInner, VectorSize, front::Typifier, proc::ResolveContext,
};

use super::{
    CallGraph, emit_call, emit_expression, find_function, list_inner_blocks, list_operands, rewrite_statements,
    usage::{VariableUsage, find_defined_expressions},
    visit_statements,
};

/// The function of `engine/start_march.wgsl`.
pub(in crate::shader) const START_MARCH: &str = "marchpad_start_march";
/// Bounds the copy of the expressions of a ray, which can share operands.
const MAX_COPIED_EXPRESSIONS: usize = 64;

/// A loop that appears to sample `scene` along a ray.
struct MarchLoop {
    function: Handle<Function>,
    /// The loop's call to `scene`, which identifies it.
    sample: Handle<Expression>,
    origin: Handle<Expression>,
    direction: Handle<Expression>,
    depth_pointer: Handle<Expression>,
}

/// Whether the first loop that calls `scene` has the form of a marcher.
pub(in crate::shader) fn has_march_loop(module: &Module) -> bool {
    find_march_loop(module).is_some()
}

/// Calls [`START_MARCH`] before the first loop that calls `scene`. Does nothing unless that function is linked.
pub(super) fn insert_head_start(module: &mut Module) {
    let Some(start_march) = find_function(module, START_MARCH) else { return };
    let Some(march) = find_march_loop(module) else { return };
    let Function { expressions, body, .. } = &mut module.functions[march.function];
    let mut is_inserted = false;
    // The innermost loop is visited first.
    rewrite_statements(body, &mut |statement, span, block| {
        if !is_inserted && let Statement::Loop { body, .. } = &statement {
            let loop_values = find_defined_expressions(body);
            if loop_values.contains(&march.sample) {
                is_inserted = true;
                let mut remaining_count = MAX_COPIED_EXPRESSIONS;
                let mut copy = |handle| {
                    copy_expression(
                        expressions,
                        block,
                        handle,
                        &|used| loop_values.contains(&used),
                        &mut remaining_count,
                    )
                };
                if let [Some(origin), Some(direction), Some(pointer)] =
                    [march.origin, march.direction, march.depth_pointer].map(&mut copy)
                {
                    let near = emit_expression(expressions, block, Expression::Load { pointer });
                    let value = emit_call(expressions, block, start_march, vec![origin, direction, near]);
                    block.push(Statement::Store { pointer, value }, span);
                }
            }
        }
        block.push(statement, span);
    });
}

/// Evaluates `handle` again at the end of `block`, as far as it `is_in_loop`.
fn copy_expression(
    expressions: &mut Arena<Expression>,
    block: &mut Block,
    handle: Handle<Expression>,
    is_in_loop: &impl Fn(Handle<Expression>) -> bool,
    remaining_count: &mut usize,
) -> Option<Handle<Expression>> {
    let mut expression = expressions[handle].clone();
    if !is_in_loop(handle) {
        return Some(handle);
    }
    *remaining_count = remaining_count.checked_sub(1).filter(|_| !matches!(expression, Expression::CallResult(_)))?;
    for operand in list_operands(&mut expression)? {
        *operand = copy_expression(expressions, block, *operand, is_in_loop, remaining_count)?;
    }
    Some(emit_expression(expressions, block, expression))
}

fn find_march_loop(module: &Module) -> Option<MarchLoop> {
    let scene_callers = CallGraph::new(module, find_function(module, "scene")?);
    let mut search = LoopSearch { module, scene_callers, is_visited: vec![false; module.functions.len()] };
    let (function_handle, body) = search.find_first_loop(None, &module.entry_points.first()?.function.body)?;
    let function = &module.functions[function_handle?];

    // The value that each load of the first iteration gets from an earlier store of that iteration.
    let (mut stored, mut forwarded, mut sample) = (HashMap::new(), HashMap::new(), None);
    visit_statements(body, &mut |statement| match *statement {
        _ if sample.is_some() => {}
        Statement::Store { pointer, value } => drop(stored.insert(pointer, value)),
        Statement::Emit(ref range) => {
            forwarded.extend(range.clone().filter_map(|handle| match function.expressions[handle] {
                Expression::Load { pointer } => Some((handle, *stored.get(&pointer)?)),
                _ => None,
            }))
        }
        Statement::Call { function, ref arguments, result } if function == search.scene_callers.target => {
            sample = result.zip(arguments.first().copied());
        }
        _ => {}
    });
    let resolve = |handle| std::iter::successors(Some(handle), |handle| forwarded.get(handle).copied()).last();
    let split = |handle, operator| match function.expressions[resolve(handle)?] {
        Expression::Binary { op, left, right } if op == operator => {
            let (left, right) = (resolve(left)?, resolve(right)?);
            Some([(left, right), (right, left)])
        }
        _ => None,
    };
    let (sample, point) = sample?;
    let (mut types, context) =
        (Typifier::new(), ResolveContext::with_locals(module, &function.local_variables, &function.arguments));
    types.grow(point, &function.expressions, &context).ok()?;
    let has_type = |handle, expected: TypeInner| *types.get(handle, &module.types) == expected;
    let is_vector = |handle| has_type(handle, TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::F32 });
    split(point, BinaryOperator::Add)?.into_iter().find_map(|(origin, offset)| {
        split(offset, BinaryOperator::Multiply)?.into_iter().find_map(|(depth, direction)| {
            let depth = match function.expressions[depth] {
                Expression::Splat { value, .. } => resolve(value)?,
                _ => depth,
            };
            let Expression::Load { pointer: depth_pointer } = function.expressions[depth] else { return None };
            let is_variable = matches!(
                types.get(depth_pointer, &module.types).pointer_space(),
                Some(AddressSpace::Function | AddressSpace::Private)
            );
            (is_variable
                && has_type(depth, TypeInner::Scalar(Scalar::F32))
                && is_vector(origin)
                && is_vector(direction))
            .then_some(MarchLoop { function: function_handle?, sample, origin, direction, depth_pointer })
        })
    })
}

struct LoopSearch<'a> {
    module: &'a Module,
    scene_callers: CallGraph,
    /// By function index.
    is_visited: Vec<bool>,
}

impl<'a> LoopSearch<'a> {
    /// The body of the first loop to run that calls `scene` and has no such loop inside, and its function. `function`
    /// holds `block`, and is `None` for the entry point.
    fn find_first_loop(
        &mut self,
        function: Option<Handle<Function>>,
        block: &'a Block,
    ) -> Option<(Option<Handle<Function>>, &'a Block)> {
        block.iter().find_map(|statement| match *statement {
            Statement::Call { function: callee, .. } if self.scene_callers.calls_target(statement) => {
                let is_visited = std::mem::replace(&mut self.is_visited[callee.index()], true);
                (!is_visited).then(|| self.find_first_loop(Some(callee), &self.module.functions[callee].body))?
            }
            // A loop that samples `scene` itself is the marcher, even if it also shades the hit.
            Statement::Loop { ref body, .. } if self.starts_with_sample(body) == Some(true) => Some((function, body)),
            _ => list_inner_blocks(statement).into_iter().find_map(|inner| self.find_first_loop(function, inner)),
        })
    }

    /// Whether the first statement of `block` that reaches `scene` calls it directly. `None` if none does.
    fn starts_with_sample(&self, block: &Block) -> Option<bool> {
        block.iter().find_map(|statement| match statement {
            Statement::Call { function, .. } if self.scene_callers.calls_target(statement) => {
                Some(*function == self.scene_callers.target)
            }
            Statement::Loop { body, .. } => self.scene_callers.reaches_target(body).then_some(false),
            _ => list_inner_blocks(statement).into_iter().find_map(|inner| self.starts_with_sample(inner)),
        })
    }
}

/// Fills the functions of `engine/ray_capture.wgsl` that save and restore the variables that `scene` uses. Does nothing
/// unless they are linked.
pub(super) fn insert_scene_snapshot(module: &mut Module) {
    let names = ["marchpad_save_scene_state", "marchpad_restore_scene_state", "scene"];
    let [Some(save), Some(restore), Some(scene)] = names.map(|name| find_function(module, name)) else { return };
    let usage = VariableUsage::new(module);
    let is_written =
        |slot| module.functions.iter().any(|(function, _)| usage.get_uses(function).written.contains(&slot));
    let is_scene_state = |(handle, global): &(Handle<GlobalVariable>, &GlobalVariable)| {
        global.space == AddressSpace::Private
            && usage.get_uses(scene).accessed.contains(&handle.index())
            && is_written(handle.index())
    };
    let variables: Vec<_> = module.global_variables.iter().filter(is_scene_state).map(|(handle, _)| handle).collect();
    for variable in variables {
        let copy = GlobalVariable { name: None, init: None, ..module.global_variables[variable].clone() };
        let copy = module.global_variables.append(copy, Span::UNDEFINED);
        for (function, globals) in [(save, [variable, copy]), (restore, [copy, variable])] {
            let (Function { expressions, body, .. }, mut block) = (&mut module.functions[function], Block::new());
            let [source, pointer] =
                globals.map(|global| expressions.append(Expression::GlobalVariable(global), Span::UNDEFINED));
            let value = emit_expression(expressions, &mut block, Expression::Load { pointer: source });
            block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
            body.splice(..0, block);
        }
    }
}
