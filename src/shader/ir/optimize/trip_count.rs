//! Bounds the iterations of a loop by running it on the scalars whose values are known. Both sides of an unknown branch
//! run, and a call, a `switch` or an inner loop makes all that it can write unknown.

use naga::{Expression, Function, Handle, Literal, Module, Statement};

use super::fold::fold_expression;
use crate::shader::ir::usage::{VariableUsage, find_defined_expressions, has_loop_jump};

/// The known scalars, by slot. An argument's slot holds its value, or what it points to.
type Memory = Vec<Option<Literal>>;

pub(super) struct LoopSimulator<'a> {
    module: &'a Module,
    usage: &'a VariableUsage,
    function: &'a Function,
    /// By expression index.
    values: Vec<Option<Literal>>,
    /// The paths that have reached a `continue` in this iteration.
    continued: Option<Memory>,
    /// The number of statements and expressions that have run.
    pub step_count: usize,
}

impl<'a> LoopSimulator<'a> {
    /// `values` are those of the function's expressions before the loop.
    pub fn new(
        module: &'a Module,
        usage: &'a VariableUsage,
        function: &'a Function,
        values: Vec<Option<Literal>>,
    ) -> Self {
        Self { module, usage, function, values, continued: None, step_count: 0 }
    }

    /// The most times that `body` can start, unless that may exceed `limit`.
    pub fn find_bound(
        &mut self,
        (body, continuing, break_if): (&[Statement], &[Statement], Option<Handle<Expression>>),
        mut memory: Memory,
        limit: u32,
    ) -> Option<u32> {
        for count in 1..=limit {
            let end = self.run_block(body, memory.clone());
            let next = join_paths(end, self.continued.take()).and_then(|next| self.run_block(continuing, next));
            let is_last = break_if.is_some_and(|test| self.get_value(test) == Some(Literal::Bool(true)));
            match next.filter(|_| !is_last) {
                None => return Some(count),
                Some(next) if next == memory => return None,
                Some(next) => memory = next,
            }
        }
        None
    }

    fn get_value(&self, handle: Handle<Expression>) -> Option<Literal> {
        match self.function.expressions[handle] {
            Expression::Literal(literal) => Some(literal),
            Expression::Constant(constant) => {
                fold_expression(&self.module.global_expressions[self.module.constants[constant].init], |_| None)
            }
            _ => self.values[handle.index()],
        }
    }

    /// Returns the memory of the paths that reach the end of `statements`.
    fn run_block(&mut self, statements: &[Statement], mut memory: Memory) -> Option<Memory> {
        let (usage, function) = (self.usage, self.function);
        for statement in statements {
            self.step_count += 1;
            match *statement {
                Statement::Emit(ref range) => {
                    for handle in range.clone() {
                        self.step_count += 1;
                        self.values[handle.index()] = match function.expressions[handle] {
                            Expression::Load { pointer } => {
                                usage.get_slot(function, pointer).and_then(|slot| memory[slot])
                            }
                            ref other => fold_expression(other, |operand| self.get_value(operand)),
                        };
                    }
                }
                Statement::Store { pointer, value } if let Some(slot) = usage.get_slot(function, pointer) => {
                    memory[slot] = self.get_value(value);
                }
                Statement::Block(ref inner) => memory = self.run_block(inner, memory)?,
                Statement::If { condition, ref accept, ref reject } => {
                    memory = match self.get_value(condition) {
                        Some(Literal::Bool(true)) => self.run_block(accept, memory),
                        Some(Literal::Bool(false)) => self.run_block(reject, memory),
                        _ => join_paths(self.run_block(accept, memory.clone()), self.run_block(reject, memory)),
                    }?;
                }
                Statement::Break | Statement::Return { .. } => return None,
                Statement::Continue => {
                    self.continued = join_paths(self.continued.take(), Some(memory));
                    return None;
                }
                _ => {
                    let statement = std::slice::from_ref(statement);
                    usage.find_written_slots(function, statement).into_iter().for_each(|slot| memory[slot] = None);
                    for handle in find_defined_expressions(statement) {
                        self.step_count += 1;
                        self.values[handle.index()] = None;
                    }
                    if has_loop_jump(statement) {
                        self.continued = join_paths(self.continued.take(), Some(memory.clone()));
                    }
                }
            }
        }
        Some(memory)
    }
}

fn join_paths(first: Option<Memory>, second: Option<Memory>) -> Option<Memory> {
    match (first, second) {
        (Some(first), Some(second)) => {
            Some(first.into_iter().zip(second).map(|(first, second)| first.filter(|_| first == second)).collect())
        }
        (first, second) => first.or(second),
    }
}
