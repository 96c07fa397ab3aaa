//! WGSL's behavior analysis, which naga lacks. naga ends each function with a `return` that has no value, and then
//! rejects that statement even if it is unreachable, as after a `loop` that exits only by `return`.

use naga::{Arena, Block, Expression, Handle, Module, Span, Statement, Type};

/// The ways in which execution can leave a statement, other than by `return`.
#[derive(Clone, Copy, Default)]
struct Behavior {
    reaches_next: bool,
    breaks: bool,
    continues: bool,
}

impl Behavior {
    fn unite(self, other: Self) -> Self {
        Self {
            reaches_next: self.reaches_next || other.reaches_next,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }
}

/// Gives a zero value to each implicit `return` that is unreachable. The loop guard's `break` then returns that.
pub(in crate::shader) fn complete_unreachable_returns(module: &mut Module) {
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in module.functions.iter_mut().map(|(_, function)| function).chain(entries) {
        if let Some(result) = &function.result {
            Analyzer { result_type: result.ty, expressions: &mut function.expressions }
                .visit_block(&mut function.body, true);
        }
    }
}

struct Analyzer<'a> {
    result_type: Handle<Type>,
    expressions: &'a mut Arena<Expression>,
}

impl Analyzer<'_> {
    fn visit_block(&mut self, block: &mut Block, is_reachable: bool) -> Behavior {
        let mut behavior = Behavior { reaches_next: is_reachable, ..Behavior::default() };
        for (statement, span) in block.span_iter_mut() {
            let is_implicit = span.is_none_or(|span| !span.is_defined());
            let next = self.visit_statement(statement, behavior.reaches_next, is_implicit);
            behavior = Behavior { reaches_next: next.reaches_next, ..behavior.unite(next) };
        }
        behavior
    }

    fn visit_statement(&mut self, statement: &mut Statement, is_reachable: bool, is_implicit: bool) -> Behavior {
        let continue_if = |reaches_next| Behavior { reaches_next, ..Behavior::default() };
        match statement {
            Statement::Return { value: value @ None } if is_implicit && !is_reachable => {
                *value = Some(self.expressions.append(Expression::ZeroValue(self.result_type), Span::UNDEFINED));
                continue_if(false)
            }
            Statement::Return { .. } => continue_if(false),
            Statement::Continue => Behavior { continues: is_reachable, ..Behavior::default() },
            Statement::Break => Behavior { breaks: is_reachable, ..Behavior::default() },
            Statement::Block(block) => self.visit_block(block, is_reachable),
            Statement::If { accept, reject, .. } => {
                self.visit_block(accept, is_reachable).unite(self.visit_block(reject, is_reachable))
            }
            Statement::Switch { cases, .. } => {
                // An empty fall-through case represents an additional selector of the next case.
                let bodies = cases.iter_mut().filter(|case| !case.fall_through);
                let behaviors = bodies.map(|case| self.visit_block(&mut case.body, is_reachable));
                let behavior = behaviors.fold(Behavior::default(), Behavior::unite);
                Behavior { reaches_next: behavior.reaches_next || behavior.breaks, breaks: false, ..behavior }
            }
            Statement::Loop { body, break_if, .. } => {
                let body = self.visit_block(body, is_reachable);
                continue_if(body.breaks || break_if.is_some() && (body.reaches_next || body.continues))
            }
            _ => continue_if(is_reachable),
        }
    }
}
