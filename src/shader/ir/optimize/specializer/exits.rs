//! Moves the code that runs on leaving a loop behind the loop, as in `if distance < epsilon { shade(); break; }`.
//!
//! Pixels that run in lockstep reach that branch in different iterations, and would run it once for each. Mesa's CPU
//! drivers run it in every iteration.

use naga::{
    BinaryOperator, Block, Expression, Handle, Literal, Scalar, Span, Statement, TypeInner, proc::TypeResolution,
};

use super::{FunctionBuilder, Memory, Unsupported};
use crate::shader::ir::{
    optimize::values::is_operation,
    usage::{find_defined_expressions, find_free_expressions, has_loop_jump, has_statement},
};

/// A branch with no call or loop is cheaper than moving it, up to this many operations.
const MAX_CHEAP_OPERATIONS: usize = 6;

/// The branches that have been taken out of one loop.
pub(super) struct SunkExits<'a> {
    /// The index of the first expression of the output that belongs to the loop.
    first_expression: usize,
    /// Points to the number of the branch that left the loop, from 1, or else to 0.
    selector: Option<Handle<Expression>>,
    branches: Vec<SunkBranch<'a>>,
}

struct SunkBranch<'a> {
    /// Without a final `break`.
    statements: &'a [Statement],
    memory: Memory,
    /// Each source expression of the loop that the branch uses, and a pointer to the variable that carries it out.
    carried: Vec<(Handle<Expression>, Handle<Expression>)>,
}

impl<'a> FunctionBuilder<'a, '_> {
    /// Appends to `block` the loop that `build_loop` returns, and then the branches that were taken out of it.
    pub(super) fn emit_with_sunk_exits(
        &mut self,
        block: &mut Block,
        build_loop: impl FnOnce(&mut Self) -> Result<Statement, Unsupported>,
    ) -> Result<(), Unsupported> {
        let exits = SunkExits { first_expression: self.output.expressions.len(), selector: None, branches: Vec::new() };
        let outer_exits = self.sunk_exits.replace(exits);
        let statement = build_loop(self)?;
        let exits = std::mem::replace(&mut self.sunk_exits, outer_exits).ok_or(Unsupported)?;
        let Some(selector) = exits.selector else {
            block.push(statement, Span::UNDEFINED);
            return Ok(());
        };
        self.emit_selector_store(selector, 0, block);
        block.push(statement, Span::UNDEFINED);
        let memory_after_loop = self.memory.clone();
        for (number, branch) in (1..).zip(exits.branches) {
            let left = self.emit_new(Expression::Load { pointer: selector }, block);
            let right = self.emit_new(Expression::Literal(Literal::U32(number)), block);
            let condition = self.emit_new(Expression::Binary { op: BinaryOperator::Equal, left, right }, block);
            let mut accept = Block::new();
            for (handle, pointer) in branch.carried {
                self.copies[handle.index()] = Some(self.emit_new(Expression::Load { pointer }, &mut accept));
            }
            self.memory = branch.memory;
            self.emit_conditionally(branch.statements, &mut accept)?;
            block.push(Statement::If { condition, accept, reject: Block::new() }, Span::UNDEFINED);
        }
        self.memory = memory_after_loop;
        Ok(())
    }

    /// Returns the copy of one side of an `if`, and whether its end is reachable.
    pub(super) fn emit_branch(&mut self, statements: &'a [Statement]) -> Result<(Block, bool), Unsupported> {
        let mut block = Block::new();
        let Some((statements, loop_values)) = self.find_sinkable_part(statements) else {
            let falls_through = self.emit_conditionally(statements, &mut block)?;
            return Ok((block, falls_through));
        };
        let mut carried = Vec::new();
        for handle in loop_values {
            let (pointer, value) = (self.add_local(&self.info[handle].ty), self.emit_operand(handle, &mut block)?);
            block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
            carried.push((handle, pointer));
        }
        let mut exits = self.sunk_exits.take().ok_or(Unsupported)?;
        exits.branches.push(SunkBranch { statements, memory: self.memory.clone(), carried });
        let selector_type = TypeResolution::Value(TypeInner::Scalar(Scalar::U32));
        let selector = *exits.selector.get_or_insert_with(|| self.add_local(&selector_type));
        self.emit_selector_store(selector, exits.branches.len() as u32, &mut block);
        self.sunk_exits = Some(exits);
        block.push(Statement::Break, Span::UNDEFINED);
        Ok((block, false))
    }

    fn emit_conditionally(&mut self, statements: &'a [Statement], block: &mut Block) -> Result<bool, Unsupported> {
        let was_conditional = std::mem::replace(&mut self.nesting.is_conditional, true);
        let falls_through = self.emit_statements(statements, block)?;
        self.nesting.is_conditional = was_conditional;
        Ok(falls_through)
    }

    /// If `branch` always leaves the loop and is worth moving, returns what to move and the loop's values that it uses.
    fn find_sinkable_part(&self, branch: &'a [Statement]) -> Option<(&'a [Statement], Vec<Handle<Expression>>)> {
        let first_expression = self.sunk_exits.as_ref()?.first_expression;
        let statements = match branch {
            [statements @ .., Statement::Break] => statements,
            [.., Statement::Return { .. }] => branch,
            _ => return None,
        };
        let operations = find_defined_expressions(statements).into_iter();
        let is_expensive = operations.filter(|&handle| is_operation(&self.source.expressions[handle])).count()
            > MAX_CHEAP_OPERATIONS
            || has_statement(statements, |statement| {
                matches!(statement, Statement::Call { .. } | Statement::Loop { .. })
            });
        if !is_expensive || has_loop_jump(statements) {
            return None;
        }
        let is_in_loop = |handle: &Handle<Expression>| {
            self.copies[handle.index()].is_some_and(|copy| copy.index() >= first_expression)
        };
        let loop_values: Vec<_> =
            find_free_expressions(self.source, statements).into_iter().filter(is_in_loop).collect();
        loop_values.iter().all(|&handle| !self.is_pointer(handle)).then_some((statements, loop_values))
    }

    fn emit_selector_store(&mut self, pointer: Handle<Expression>, number: u32, block: &mut Block) {
        let value = self.emit_new(Expression::Literal(Literal::U32(number)), block);
        block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
    }
}
