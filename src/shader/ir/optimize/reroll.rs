//! Turns consecutive calls of one large function into a loop, as for the taps of a normal.
//!
//! A driver inlines every call, so this divides its compile time. Mesa's CPU drivers also run a branch that no pixel
//! takes, but only one iteration of each loop in it.

use std::collections::{HashMap, HashSet};

use naga::{
    BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, LocalVariable, Module, Scalar, Span,
    Statement, Type, TypeInner,
};

use super::profile::{Profile, estimate_profiles, estimate_run_count};
use crate::shader::ir::{
    emit_call, emit_expression, find_opaque_zero, list_inner_blocks, list_operands, list_statement_parts,
    operands::rewrite_expressions,
    usage::{Slot, VariableUsage},
};

/// Shifting the arguments takes time that is quadratic in the number of calls.
const MAX_CALL_COUNT: f64 = 12.0;
/// The calls must save this many operations of code.
const MIN_SAVED_OPERATIONS: f64 = 60.0;
/// Calls in a loop share no subexpressions, so they may be only this fraction of the estimated time of a pixel.
const MAX_TIME_FRACTION: f64 = 0.35;

struct Signature {
    /// The type of each argument or of what it points to, and whether it is a pointer.
    arguments: Vec<(Handle<Type>, bool)>,
    result: Option<Handle<Type>>,
}

struct Call {
    /// The value of each argument, or of what it points to.
    inputs: Vec<Handle<Expression>>,
    result: Handle<Expression>,
}

/// A run of statements that is equivalent to `before`, then `calls`, then `after`.
#[derive(Default)]
struct CallGroup {
    before: Vec<Statement>,
    calls: Vec<Call>,
    after: Vec<Statement>,
    written_slots: HashSet<Slot>,
}

struct Reroller<'a> {
    usage: &'a VariableUsage,
    signatures: &'a [Signature],
    profiles: &'a [Profile],
    pixel_time: f64,
    opaque_zero: (Handle<GlobalVariable>, u32),
    counter_type: Handle<Type>,
    function: &'a mut Function,
    /// For each pointer to a variable that only carries one argument into one call, the value that it carries.
    argument_values: HashMap<Handle<Expression>, Handle<Expression>>,
    /// The variable that each result of a rerolled call must be loaded from.
    result_variables: HashMap<Handle<Expression>, Handle<LocalVariable>>,
}

pub(super) fn reroll_calls(module: &mut Module) {
    let Some(opaque_zero) = find_opaque_zero(module) else { return };
    let (usage, (profiles, pixel_time)) = (VariableUsage::new(module), estimate_profiles(module));
    let get_signature = |(_, function): (_, &Function)| Signature {
        arguments: (function.arguments.iter())
            .map(|argument| match module.types[argument.ty].inner {
                TypeInner::Pointer { base, .. } => (base, true),
                _ => (argument.ty, false),
            })
            .collect(),
        result: function.result.as_ref().map(|result| result.ty),
    };
    let signatures: Vec<_> = module.functions.iter().map(get_signature).collect();
    let counter_type = module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, Span::UNDEFINED);
    for (handle, function) in module.functions.iter_mut() {
        // A pointer into the module's variables could alias one that a callee uses.
        let is_private = |argument: &naga::FunctionArgument| {
            module.types[argument.ty].inner.pointer_space() == Some(naga::AddressSpace::Private)
        };
        if function.arguments.iter().any(is_private) {
            continue;
        }
        let argument_values = find_argument_values(function);
        let mut body = std::mem::take(&mut function.body);
        let mut reroller = Reroller {
            usage: &usage,
            signatures: &signatures,
            profiles: &profiles,
            pixel_time,
            opaque_zero,
            counter_type,
            function,
            argument_values,
            result_variables: HashMap::new(),
        };
        reroller.reroll_block(&mut body, profiles[handle.index()].call_count);
        let result_variables = reroller.result_variables;
        function.body = body;
        if !result_variables.is_empty() {
            rewrite_expressions(function, |handle, expression, arena| match result_variables.get(&handle) {
                Some(&local) => {
                    Expression::Load { pointer: arena.append(Expression::LocalVariable(local), Span::UNDEFINED) }
                }
                None => expression,
            });
        }
    }
}

impl Reroller<'_> {
    /// `run_count` estimates how often a pixel runs `block`.
    fn reroll_block(&mut self, block: &mut Block, run_count: f64) {
        let mut statements = Vec::new();
        for (mut statement, _) in std::mem::take(block).span_into_iter() {
            if let Statement::Emit(range) = statement {
                statements.extend(range.map(|handle| Statement::Emit(naga::Range::new_from_bounds(handle, handle))));
                continue;
            }
            let is_loop = matches!(statement, Statement::Loop { .. });
            for inner in list_statement_parts(&mut statement).into_iter().flat_map(|(_, blocks)| blocks) {
                let inner_count = estimate_run_count(inner, is_loop, run_count);
                self.reroll_block(inner, inner_count);
            }
            statements.push(statement);
        }
        let mut index = 0;
        while index < statements.len() {
            let Some((callee, group)) = self.find_group(&statements[index..], run_count) else {
                block.push(statements[index].clone(), Span::UNDEFINED);
                index += 1;
                continue;
            };
            index += group.before.len() + group.calls.len() + group.after.len();
            self.emit_group(callee, group, block);
        }
    }

    /// The longest group that starts with the first of `statements`, if it is worth a loop.
    fn find_group(&self, statements: &[Statement], run_count: f64) -> Option<(Handle<Function>, CallGroup)> {
        let Statement::Call { function: callee, result: Some(_), .. } = statements[0] else { return None };
        let Profile { code_size, time, .. } = self.profiles[callee.index()];
        let max_call_count = (MAX_TIME_FRACTION * self.pixel_time / (run_count * time)).min(MAX_CALL_COUNT) as usize;
        let callee_writes = &self.usage.get_uses(callee).written;
        let mut group = CallGroup::default();
        // What depends on a result, or must stay in order with something that does.
        let (mut late_values, mut late_slots) = (HashSet::new(), HashSet::new());
        let mut lengths_at_last_call = (0, 0);
        for statement in statements {
            let is_late = match *statement {
                Statement::Call { function, ref arguments, result: Some(result) } if function == callee => {
                    let get_input = |(argument, &(_, is_pointer)): (&Handle<Expression>, &(_, bool))| {
                        if is_pointer { self.argument_values.get(argument).copied() } else { Some(*argument) }
                    };
                    let inputs = arguments.iter().zip(&self.signatures[callee.index()].arguments).map(get_input);
                    let Some(inputs) = inputs.collect::<Option<Vec<_>>>() else { break };
                    if inputs.iter().any(|input| late_values.contains(input)) {
                        break;
                    }
                    late_values.insert(result);
                    group.calls.push(Call { inputs, result });
                    lengths_at_last_call = (group.before.len(), group.after.len());
                    if group.calls.len() > max_call_count {
                        return None;
                    }
                    continue;
                }
                Statement::Emit(ref range) => {
                    let (handle, _) = range.first_and_last()?;
                    let mut expression = self.function.expressions[handle].clone();
                    let slot = match expression {
                        Expression::Load { pointer } => Some(self.usage.find_root_slot(self.function, pointer)?),
                        _ => None,
                    };
                    if slot.is_some_and(|slot| callee_writes.contains(&slot)) {
                        break;
                    }
                    let is_late = slot.is_some_and(|slot| late_slots.contains(&slot))
                        || list_operands(&mut expression)?.iter().any(|operand| late_values.contains(*operand));
                    if is_late {
                        late_values.insert(handle);
                        late_slots.extend(slot);
                    }
                    is_late
                }
                Statement::Store { pointer, value } => {
                    let slot = self.usage.find_root_slot(self.function, pointer)?;
                    if slot < self.usage.global_count {
                        break;
                    }
                    group.written_slots.insert(slot);
                    let is_late =
                        late_slots.contains(&slot) || [pointer, value].iter().any(|used| late_values.contains(used));
                    late_slots.extend(is_late.then_some(slot));
                    is_late
                }
                _ => break,
            };
            if is_late { &mut group.after } else { &mut group.before }.push(statement.clone());
        }
        group.before.truncate(lengths_at_last_call.0);
        group.after.truncate(lengths_at_last_call.1);
        let saved_operations = code_size * (group.calls.len() as f64 - 1.0);
        (saved_operations >= MIN_SAVED_OPERATIONS).then_some((callee, group))
    }

    /// Whether two arguments of `group` are certainly equal, so that the callee can still be specialized for them.
    fn are_equal(&self, first: Handle<Expression>, second: Handle<Expression>, group: &CallGroup) -> bool {
        let expressions = &self.function.expressions;
        let is_loaded_in_group = |handle| {
            let emits = |statement: &Statement| matches!(statement, Statement::Emit(range) if range.clone().any(|emitted| emitted == handle));
            group.before.iter().any(emits)
        };
        match (&expressions[first], &expressions[second]) {
            _ if first == second => true,
            (Expression::Literal(Literal::F32(first)), Expression::Literal(Literal::F32(second))) => {
                first.to_bits() == second.to_bits()
            }
            (&Expression::Load { pointer }, &Expression::Load { pointer: other_pointer }) => {
                pointer == other_pointer
                    && is_loaded_in_group(first)
                    && is_loaded_in_group(second)
                    && self
                        .usage
                        .get_slot(self.function, pointer)
                        .is_some_and(|slot| !group.written_slots.contains(&slot))
            }
            (first, second) => first.needs_pre_emit() && first == second,
        }
    }

    /// Each varying argument, and the result, has a variable for each call. The variables shift in each iteration.
    fn emit_group(&mut self, callee: Handle<Function>, group: CallGroup, block: &mut Block) {
        let signature = &self.signatures[callee.index()];
        group.before.iter().for_each(|statement| block.push(statement.clone(), Span::UNDEFINED));
        let (mut body, mut shifts, mut arguments) = (Block::new(), Block::new(), Vec::new());
        for (index, &(ty, is_pointer)) in signature.arguments.iter().enumerate() {
            let inputs: Vec<_> = group.calls.iter().map(|call| call.inputs[index]).collect();
            let mut argument = inputs[0];
            if !inputs.iter().all(|&input| self.are_equal(inputs[0], input, &group)) {
                let queue: Vec<_> = inputs.iter().map(|&input| self.add_variable(ty, input, block)).collect();
                argument = self.emit_new(Expression::Load { pointer: queue[0] }, &mut body);
                self.emit_shift(&queue, &mut shifts);
            }
            arguments.push(if is_pointer { self.add_variable(ty, argument, &mut body) } else { argument });
        }
        let value = emit_call(&mut self.function.expressions, &mut body, callee, arguments);
        let mut results = Vec::new();
        for (call, ty) in group.calls.iter().zip(signature.result.into_iter().cycle()) {
            let local = self.add_local(ty);
            self.result_variables.insert(call.result, local);
            results.push(self.emit_new(Expression::LocalVariable(local), block));
        }
        self.emit_shift(&results, &mut shifts);
        shifts.push(Statement::Store { pointer: results[results.len() - 1], value }, Span::UNDEFINED);
        body.append(&mut shifts);

        // The driver would unroll a loop whose start it knows.
        let base = self.emit_new(Expression::GlobalVariable(self.opaque_zero.0), block);
        let pointer = self.emit_new(Expression::AccessIndex { base, index: self.opaque_zero.1 }, block);
        let start = self.emit_new(Expression::Load { pointer }, block);
        let pointer = self.add_variable(self.counter_type, start, block);
        let mut continuing = Block::new();
        let [one, right] =
            [1, results.len() as u32].map(|number| self.emit_new(Expression::Literal(Literal::U32(number)), block));
        let left = self.emit_new(Expression::Load { pointer }, &mut continuing);
        let left = self.emit_new(Expression::Binary { op: BinaryOperator::Add, left, right: one }, &mut continuing);
        continuing.push(Statement::Store { pointer, value: left }, Span::UNDEFINED);
        let is_done =
            self.emit_new(Expression::Binary { op: BinaryOperator::GreaterEqual, left, right }, &mut continuing);
        block.push(Statement::Loop { body, continuing, break_if: Some(is_done) }, Span::UNDEFINED);

        let loads =
            group.calls.iter().map(|call| Statement::Emit(naga::Range::new_from_bounds(call.result, call.result)));
        loads.chain(group.after).for_each(|statement| block.push(statement, Span::UNDEFINED));
    }

    fn emit_new(&mut self, expression: Expression, block: &mut Block) -> Handle<Expression> {
        emit_expression(&mut self.function.expressions, block, expression)
    }

    fn add_local(&mut self, ty: Handle<Type>) -> Handle<LocalVariable> {
        self.function.local_variables.append(LocalVariable { name: None, ty, init: None }, Span::UNDEFINED)
    }

    /// Stores `value` in a new variable, and returns a pointer to that.
    fn add_variable(&mut self, ty: Handle<Type>, value: Handle<Expression>, block: &mut Block) -> Handle<Expression> {
        let local = self.add_local(ty);
        let pointer = self.emit_new(Expression::LocalVariable(local), block);
        block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        pointer
    }

    /// Copies each variable of `queue` to the one before it.
    fn emit_shift(&mut self, queue: &[Handle<Expression>], block: &mut Block) {
        for &[pointer, next] in queue.array_windows() {
            let value = self.emit_new(Expression::Load { pointer: next }, block);
            block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        }
    }
}

/// Finds the variables that glslang makes for arguments: each is stored once, and then passed to one call of that block.
fn find_argument_values(function: &Function) -> HashMap<Handle<Expression>, Handle<Expression>> {
    let mut use_counts = vec![0; function.local_variables.len()];
    let mut count_use = |handle: Handle<Expression>| {
        if let Expression::LocalVariable(local) = function.expressions[handle] {
            use_counts[local.index()] += 1;
        }
    };
    for (_, expression) in function.expressions.iter() {
        list_operands(&mut expression.clone()).into_iter().flatten().for_each(|operand| count_use(*operand));
    }
    let (mut stored, mut values) = (HashMap::new(), HashMap::new());
    visit_blocks(&function.body, &mut |block| {
        stored.clear();
        for statement in block {
            match *statement {
                Statement::Store { pointer, value } => {
                    count_use(pointer);
                    stored.insert(pointer, value);
                }
                Statement::Call { ref arguments, .. } => {
                    arguments.iter().copied().for_each(&mut count_use);
                    values.extend(arguments.iter().filter_map(|argument| stored.remove_entry(argument)));
                }
                _ => {}
            }
        }
    });
    values.retain(|&pointer, _| matches!(function.expressions[pointer], Expression::LocalVariable(local) if use_counts[local.index()] == 2));
    values
}

fn visit_blocks(block: &[Statement], visit: &mut impl FnMut(&[Statement])) {
    visit(block);
    block.iter().flat_map(list_inner_blocks).for_each(|inner| visit_blocks(inner, visit));
}
