//! Emits a loop unrolled, rotated or as written, and without the guard's test if it has a small bound.

use naga::{BinaryOperator, Block, Expression, Handle, Span, Statement, UnaryOperator};

use super::{Cost, FunctionBuilder, Unsupported};
use crate::shader::ir::{
    create_conditional_break, emit_zero_comparison, find_opaque_zero,
    optimize::trip_count::LoopSimulator,
    usage::{find_defined_expressions, find_free_expressions, has_loop_jump, has_statement},
};

const MAX_UNROLLED_ITERATIONS: u32 = 32;
/// The driver's compile time grows with the unrolled size.
const MAX_UNROLLED_OPERATIONS: u64 = 600;
/// A loop up to this size is unrolled too if that saves a third of its operations, which then fold or are hoisted.
const MAX_ATTEMPTED_OPERATIONS: u64 = 3000;
/// In a branch that no pixel takes, Mesa 22 runs one iteration of a loop, but the whole of an unrolled one.
const MAX_CONDITIONAL_UNROLLED_OPERATIONS: u64 = 200;

#[derive(Clone, Copy)]
struct Loop<'a> {
    body: &'a [Statement],
    continuing: &'a [Statement],
    break_if: Option<Handle<Expression>>,
    /// Whether the loop may be skipped, and indexes no array, which a driver can keep in registers only by unrolling.
    prefers_rolled: bool,
}

/// The start of a loop body, as `insert_loop_guards` writes it.
#[derive(Clone, Copy, Default)]
struct Guard<'a> {
    /// False for the loops of the engine and of `reroll`, which all pixels leave together.
    is_present: bool,
    /// The call that counts the iteration, if that is needed.
    count: &'a [Statement],
    /// The result of that call, if the loop must end when it is true.
    is_exhausted: Option<Handle<Expression>>,
}

/// A loop body that starts with a cheap exit test, as that of a `for` or a `while` does.
struct TopTestedBody<'a> {
    /// The statements that compute `condition`.
    head: &'a [Statement],
    condition: Handle<Expression>,
    exits_if_true: bool,
    /// The side of the test that stays in the loop, and the statements after the test.
    rest: [&'a [Statement]; 2],
}

impl<'a> FunctionBuilder<'a, '_> {
    pub(super) fn emit_loop(&mut self, statement: &'a Statement, block: &mut Block) -> Result<(), Unsupported> {
        let Statement::Loop { ref body, ref continuing, break_if } = *statement else { return Err(Unsupported) };
        let (mut guard, body) = self.split_guard(body);
        let is_index =
            |&handle: &Handle<Expression>| matches!(self.source.expressions[handle], Expression::Access { .. });
        let prefers_rolled = self.get_nesting().is_conditional && !find_defined_expressions(body).iter().any(is_index);
        let source = Loop { body, continuing, break_if, prefers_rolled };
        let (outer_cost, entry_memory) = (std::mem::take(&mut self.cost), self.memory.clone());
        let optimizations = self.shared.optimizations;

        let mut unguarded_repetitions = 1;
        if let Some(bound) = self.find_bound(source)? {
            let returned = self.returned.clone();
            self.emit_rolled_loop(statement, guard, source, &mut Block::new())?;
            let iteration_cost = std::mem::take(&mut self.cost);
            (self.memory, self.returned) = (entry_memory.clone(), returned);
            let iteration_count = iteration_cost.unguarded_iterations.saturating_add(1).saturating_mul(bound.into());
            if iteration_count <= optimizations.max_unguarded_iterations.into() {
                (guard.is_exhausted, unguarded_repetitions) = (None, bound.into());
                if !self.nesting.is_in_guarded_loop {
                    // The count would keep the driver from deleting a loop whose results are unused.
                    guard.count = &[];
                }
                // A `for` loop starts once more than its body runs.
                let rolled_operations = iteration_cost.operation_count.saturating_mul(u64::from(bound) - 1);
                let is_short = bound <= MAX_UNROLLED_ITERATIONS + 1 && iteration_cost.loop_count == 0;
                if optimizations.restructures_loops && is_short && rolled_operations <= MAX_ATTEMPTED_OPERATIONS {
                    let unrolled = self.unroll_loop(guard, source, bound)?;
                    let max_operations = match source.prefers_rolled {
                        true => MAX_CONDITIONAL_UNROLLED_OPERATIONS.max(rolled_operations / 4),
                        false => MAX_UNROLLED_OPERATIONS.max(rolled_operations * 2 / 3),
                    };
                    if let Some(mut unrolled) = unrolled.filter(|_| self.cost.operation_count <= max_operations) {
                        block.append(&mut unrolled);
                        self.cost += outer_cost;
                        return Ok(());
                    }
                    (self.memory, self.cost) = (entry_memory, Cost::default());
                }
            }
        }
        self.emit_rolled_loop(statement, guard, source, block)?;
        if guard.is_exhausted.is_none() {
            self.cost.unguarded_iterations =
                self.cost.unguarded_iterations.saturating_add(1).saturating_mul(unguarded_repetitions);
        }
        self.cost += Cost { loop_count: outer_cost.loop_count + 1, ..outer_cost };
        Ok(())
    }

    fn split_guard(&self, body: &'a [Statement]) -> (Guard<'a>, &'a [Statement]) {
        match body {
            [Statement::Call { function, result, .. }, Statement::If { condition, .. }, rest @ ..]
                if Some(*function) == self.shared.count_iteration && *result == Some(*condition) =>
            {
                (Guard { is_present: true, count: &body[..1], is_exhausted: *result }, rest)
            }
            _ => (Guard::default(), body),
        }
    }

    fn find_bound(&mut self, source: Loop<'a>) -> Result<Option<u32>, Unsupported> {
        let shared = &*self.shared;
        let to_literals = |values: &[_]| values.iter().map(|&value| shared.graph.get_literal(value)).collect();
        let mut simulator = LoopSimulator::new(shared.module, shared.usage, self.source, to_literals(&self.values));
        let blocks = (source.body, source.continuing, source.break_if);
        let bound =
            simulator.find_bound(blocks, to_literals(&self.memory), shared.optimizations.max_unguarded_iterations);
        // A simulated step is much cheaper than an emitted one.
        self.shared.add_work((simulator.step_count + self.values.len()) / 16)?;
        Ok(bound)
    }

    /// Returns `None` if the loop has an exit that is not known to be taken or not.
    fn unroll_loop(&mut self, guard: Guard<'a>, source: Loop<'a>, bound: u32) -> Result<Option<Block>, Unsupported> {
        if has_statement(source.body, |statement| matches!(statement, Statement::Return { .. })) {
            return Ok(None);
        }
        let outer_exits = self.sunk_exits.take();
        let (mut unrolled, mut has_ended) = (Block::new(), false);
        for _ in 0..bound {
            let mut iteration = Block::new();
            self.emit_statements(guard.count, &mut iteration)?;
            self.emit_statements(source.body, &mut iteration)?;
            let is_last = matches!(iteration.last(), Some(Statement::Break));
            if is_last || matches!(iteration.last(), Some(Statement::Continue)) {
                iteration.cull(iteration.len() - 1..);
            }
            if has_loop_jump(&iteration) {
                break;
            }
            if !is_last {
                self.emit_statements(source.continuing, &mut iteration)?;
            }
            unrolled.append(&mut iteration);
            let get_bool = |test: Handle<Expression>| self.shared.graph.get_bool(self.values[test.index()]);
            let breaks = if is_last { Some(true) } else { source.break_if.map_or(Some(false), get_bool) };
            has_ended = breaks == Some(true);
            if breaks != Some(false) {
                break;
            }
        }
        self.sunk_exits = outer_exits;
        Ok(has_ended.then_some(unrolled))
    }

    fn emit_rolled_loop(
        &mut self,
        statement: &'a Statement,
        guard: Guard<'a>,
        source: Loop<'a>,
        block: &mut Block,
    ) -> Result<(), Unsupported> {
        let Some(top_tested) = self.split_top_test(source).filter(|_| self.shared.optimizations.restructures_loops)
        else {
            self.forget_written_variables(statement);
            return self.emit_with_sunk_exits(block, |builder| builder.build_loop(guard, source, None));
        };
        // The first iteration needs no guard: it adds a bounded amount of work after the budget is exhausted.
        self.emit_statements(guard.count, block)?;
        self.emit_statements(top_tested.head, block)?;
        let condition_value = self.values[top_tested.condition.index()];
        let is_entered = self.shared.graph.get_bool(condition_value) == Some(!top_tested.exits_if_true);
        let condition = self.emit_exit_condition(&top_tested, block)?;
        self.forget_written_variables(statement);
        let mut reject = Block::new();
        self.emit_with_sunk_exits(&mut reject, |builder| builder.build_loop(guard, source, Some(&top_tested)))?;
        match is_entered {
            true => block.append(&mut reject),
            false => block.push(Statement::If { condition, accept: Block::new(), reject }, Span::UNDEFINED),
        }
        Ok(())
    }

    /// With `top_tested`, the test moves to the end of the loop. A driver that masks pixels instead of branching would
    /// otherwise run the whole body once more after the test has failed.
    fn build_loop(
        &mut self,
        guard: Guard<'a>,
        source: Loop<'a>,
        top_tested: Option<&TopTestedBody<'a>>,
    ) -> Result<Statement, Unsupported> {
        let (head_memory, outer_nesting) = (self.memory.clone(), self.nesting);
        self.nesting.is_in_loop = true;
        self.nesting.is_in_guarded_loop |= guard.is_exhausted.is_some();
        let (mut body, mut continuing) = (Block::new(), Block::new());
        let has_guard_test = top_tested.is_none() && guard.is_exhausted.is_some();
        if self.shared.optimizations.restructures_loops && guard.is_present && !has_guard_test {
            // With no exit at the top of a loop, Mesa 22 has given pixels wrong values after it, such as a step count that
            // is off by one. This exit takes the place of the guard's.
            let condition = self.emit_opaque_false(&mut body)?;
            body.push(create_conditional_break(condition), Span::UNDEFINED);
        }
        if let Some(TopTestedBody { rest: [first, second], .. }) = top_tested {
            _ = self.emit_statements(first, &mut body)? && self.emit_statements(second, &mut body)?;
        } else {
            self.emit_statements(guard.count, &mut body)?;
            if let Some(is_exhausted) = guard.is_exhausted {
                body.push(create_conditional_break(self.get_copy(is_exhausted)?), Span::UNDEFINED);
            }
            self.emit_statements(source.body, &mut body)?;
        }
        if matches!(body.last(), Some(Statement::Continue)) {
            body.cull(body.len() - 1..);
        }

        self.memory.clone_from(&head_memory);
        self.emit_statements(source.continuing, &mut continuing)?;
        let mut break_if = source.break_if.map(|test| self.emit_operand(test, &mut continuing)).transpose()?;
        if let Some(top_tested) = top_tested {
            self.emit_statements(guard.count, &mut continuing)?;
            self.emit_statements(top_tested.head, &mut continuing)?;
            let mut condition = self.emit_exit_condition(top_tested, &mut continuing)?;
            if let Some(is_exhausted) = guard.is_exhausted {
                let (op, right) = (BinaryOperator::LogicalOr, self.get_copy(is_exhausted)?);
                condition = self.emit_new(Expression::Binary { op, left: condition, right }, &mut continuing);
            }
            if source.prefers_rolled {
                // The driver would unroll a loop whose exit it understands.
                let (op, right) = (BinaryOperator::NotEqual, self.emit_opaque_false(&mut continuing)?);
                condition = self.emit_new(Expression::Binary { op, left: condition, right }, &mut continuing);
            }
            break_if = Some(condition);
        }
        (self.memory, self.nesting) = (head_memory, outer_nesting);
        // Mesa can move a continuing block to the top of the loop, and then runs the body once more.
        let falls_through = !matches!(body.last(), Some(Statement::Break | Statement::Return { .. }));
        if self.shared.optimizations.restructures_loops
            && falls_through
            && !has_statement(&body, |statement| matches!(statement, Statement::Continue))
            && let Some(condition) = break_if.take()
        {
            body.append(&mut continuing);
            body.push(create_conditional_break(condition), Span::UNDEFINED);
        }
        Ok(Statement::Loop { body, continuing, break_if })
    }

    /// Each is a different comparison, because the driver knows the result of one in the code that it leads to.
    fn emit_opaque_false(&mut self, block: &mut Block) -> Result<Handle<Expression>, Unsupported> {
        let opaque_zero = find_opaque_zero(self.shared.module).ok_or(Unsupported)?;
        self.shared.opaque_condition_count += 1;
        Ok(emit_zero_comparison(&mut self.output.expressions, block, opaque_zero, self.shared.opaque_condition_count))
    }

    fn emit_exit_condition(
        &mut self,
        body: &TopTestedBody,
        block: &mut Block,
    ) -> Result<Handle<Expression>, Unsupported> {
        let expr = self.emit_operand(body.condition, block)?;
        let negation = Expression::Unary { op: UnaryOperator::LogicalNot, expr };
        Ok(if body.exits_if_true { expr } else { self.emit_new(negation, block) })
    }

    fn split_top_test(&self, source: Loop<'a>) -> Option<TopTestedBody<'a>> {
        let index = source.body.iter().position(|statement| has_loop_jump(std::slice::from_ref(statement)))?;
        let Statement::If { condition, accept, reject } = &source.body[index] else { return None };
        let (exits_if_true, staying_branch) = match (&accept[..], &reject[..]) {
            ([Statement::Break], other) => (true, other),
            (other, [Statement::Break]) => (false, other),
            _ => return None,
        };
        let (head, rest) = (&source.body[..index], [staying_branch, &source.body[index + 1..]]);
        let head_values = find_defined_expressions(head);
        let is_cheap = head_values.len() <= 32
            && !has_statement(head, |statement| {
                matches!(statement, Statement::Call { .. } | Statement::Loop { .. } | Statement::Return { .. })
            });
        let uses_head = |statements| {
            find_free_expressions(self.source, statements).iter().any(|handle| head_values.contains(handle))
        };
        (is_cheap && source.break_if.is_none() && ![rest[0], rest[1], source.continuing].into_iter().any(uses_head))
            .then_some(TopTestedBody { head, condition: *condition, exits_if_true, rest })
    }
}
