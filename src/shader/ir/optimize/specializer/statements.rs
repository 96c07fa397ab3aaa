//! Copies statements other than loops, and drops the branches that are never taken.

use naga::{Block, Expression, Function, Handle, Span, Statement, SwitchCase, TypeInner};

use super::{FunctionBuilder, Memory, Unsupported, Value};

impl<'a> FunctionBuilder<'a, '_> {
    /// Appends the copy of `statements` to `block`. Returns whether their end is reachable.
    pub(super) fn emit_statements(
        &mut self,
        statements: &'a [Statement],
        block: &mut Block,
    ) -> Result<bool, Unsupported> {
        for statement in statements {
            self.shared.add_work(1)?;
            if !self.emit_statement(statement, block)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn emit_statement(&mut self, statement: &'a Statement, block: &mut Block) -> Result<bool, Unsupported> {
        match *statement {
            Statement::Emit(ref range) => range.clone().try_for_each(|handle| self.emit_copy(handle, block))?,
            Statement::Block(ref inner) => return self.emit_statements(inner, block),
            Statement::If { condition, ref accept, ref reject } => {
                return self.emit_if(condition, accept, reject, block);
            }
            Statement::Switch { selector, ref cases } => self.emit_switch(statement, selector, cases, block)?,
            Statement::Loop { .. } => self.emit_loop(statement, block)?,
            Statement::Store { pointer, value } => {
                let copy =
                    Statement::Store { pointer: self.get_copy(pointer)?, value: self.emit_operand(value, block)? };
                block.push(copy, Span::UNDEFINED);
                self.store_value(pointer, self.values[value.index()])?;
            }
            Statement::Call { function, ref arguments, result } => {
                self.emit_call(function, arguments, result, block)?
            }
            Statement::Return { value } => {
                let copy = Statement::Return { value: value.map(|value| self.emit_operand(value, block)).transpose()? };
                block.push(copy, Span::UNDEFINED);
                self.record_return(value.and_then(|value| self.values[value.index()]));
                return Ok(false);
            }
            Statement::Break | Statement::Continue => {
                block.push(statement.clone(), Span::UNDEFINED);
                return Ok(false);
            }
            _ => return Err(Unsupported),
        }
        Ok(true)
    }

    pub(super) fn record_return(&mut self, result: Value) {
        let (known_result, known_memory) = self.returned.get_or_insert_with(|| (result, self.memory.clone()));
        known_result.take_if(|known| Some(*known) != result);
        for (known, value) in known_memory.iter_mut().zip(&self.memory) {
            known.take_if(|known| Some(*known) != *value);
        }
    }

    /// Makes every variable that `statement` can write unknown.
    pub(super) fn forget_written_variables(&mut self, statement: &Statement) {
        for slot in self.shared.usage.find_written_slots(self.source, std::slice::from_ref(statement)) {
            self.memory[slot] = None;
        }
    }

    fn emit_if(
        &mut self,
        condition: Handle<Expression>,
        accept: &'a [Statement],
        reject: &'a [Statement],
        block: &mut Block,
    ) -> Result<bool, Unsupported> {
        let condition_value = self.values[condition.index()];
        if let Some(is_accepted) = self.shared.graph.get_bool(condition_value) {
            return self.emit_statements(if is_accepted { accept } else { reject }, block);
        }
        self.shared.add_work(self.memory.len() / 16)?;
        let condition = self.emit_operand(condition, block)?;
        let memory_before = self.memory.clone();
        let (accept, accept_falls_through) = self.emit_branch(accept)?;
        let accept_memory = std::mem::replace(&mut self.memory, memory_before);
        let (reject, reject_falls_through) = self.emit_branch(reject)?;
        block.push(Statement::If { condition, accept, reject }, Span::UNDEFINED);
        match (accept_falls_through, reject_falls_through) {
            (true, true) => self.merge_memory(condition_value, accept_memory),
            (true, false) => self.memory = accept_memory,
            (false, _) => {}
        }
        Ok(accept_falls_through || reject_falls_through)
    }

    /// Replaces the memory with `accept_memory` where `condition` is true.
    fn merge_memory(&mut self, condition: Value, accept_memory: Memory) {
        for (slot, accept) in accept_memory.into_iter().enumerate() {
            let is_selectable =
                |ty| matches!(self.shared.module.types[ty].inner, TypeInner::Scalar(_) | TypeInner::Vector { .. });
            self.memory[slot] = match (condition, accept, self.memory[slot]) {
                (_, accept, reject) if accept == reject => accept,
                (Some(condition), Some(accept), Some(reject))
                    if self.get_slot_type(slot).is_some_and(is_selectable) =>
                {
                    self.intern(Expression::Select { condition, accept, reject })
                }
                _ => None,
            };
        }
    }

    fn emit_switch(
        &mut self,
        statement: &Statement,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
        block: &mut Block,
    ) -> Result<(), Unsupported> {
        let selector = self.emit_operand(selector, block)?;
        self.forget_written_variables(statement);
        let (memory, sunk_exits) = (self.memory.clone(), self.sunk_exits.take());
        let mut copies = Vec::new();
        for case in cases {
            let mut body = Block::new();
            self.emit_statements(&case.body, &mut body)?;
            copies.push(SwitchCase { value: case.value, body, fall_through: case.fall_through });
            self.memory.clone_from(&memory);
        }
        self.sunk_exits = sunk_exits;
        block.push(Statement::Switch { selector, cases: copies }, Span::UNDEFINED);
        Ok(())
    }

    fn emit_call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
        block: &mut Block,
    ) -> Result<(), Unsupported> {
        let (usage, uses) = (self.shared.usage, self.shared.usage.get_uses(callee));
        let (mut copies, mut inputs, mut passed_slots) = (Vec::new(), Vec::new(), Vec::new());
        for &argument in arguments {
            copies.push(self.emit_operand(argument, block)?);
            if !self.is_pointer(argument) {
                inputs.push(self.values[argument.index()]);
                continue;
            }
            // The callee tracks each of its pointers as a variable of its own, which holds only without aliasing.
            let slot = usage.find_root_slot(self.source, argument).ok_or(Unsupported)?;
            if passed_slots.contains(&slot) || uses.accessed.contains(&slot) {
                return Err(Unsupported);
            }
            passed_slots.push(slot);
            inputs.push(self.load_value(argument));
        }
        let (globals, nesting) = (&self.memory[..usage.global_count], self.get_nesting());
        let (function, outcome) = self.shared.specialize_callee(callee, globals, &inputs, nesting)?;
        self.cost += outcome.cost;
        uses.written.iter().for_each(|&slot| self.memory[slot] = outcome.memory[slot]);
        for (&argument, &output) in arguments.iter().zip(&outcome.memory[usage.global_count..]) {
            if self.is_pointer(argument) {
                self.store_value(argument, output)?;
            }
        }
        let result = result.map(|result| {
            self.values[result.index()] = outcome.result;
            let copy = self.output.expressions.append(Expression::CallResult(function), Span::UNDEFINED);
            *self.copies[result.index()].insert(copy)
        });
        block.push(Statement::Call { function, arguments: copies, result }, Span::UNDEFINED);
        Ok(())
    }
}
