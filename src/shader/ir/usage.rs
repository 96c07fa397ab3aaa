//! Which variables and expressions a piece of code uses, and how it can leave a loop.

use std::collections::{BTreeSet, HashSet};

use naga::{Expression, Function, Handle, Module, Statement};

use super::{list_operands, visit_statements};

/// The index of a variable among those that one function can name: the module's, then the function's arguments, then
/// its local variables.
pub(super) type Slot = usize;

/// The module's variables that a function uses, directly or through calls.
#[derive(Clone, Default)]
pub(super) struct GlobalUses {
    pub accessed: BTreeSet<Slot>,
    pub written: BTreeSet<Slot>,
}

pub(super) struct VariableUsage {
    pub global_count: usize,
    /// Indexed by function handle.
    uses: Vec<GlobalUses>,
}

impl VariableUsage {
    pub fn new(module: &Module) -> Self {
        let mut usage = Self { global_count: module.global_variables.len(), uses: Vec::new() };
        // naga orders callees before their callers.
        for (_, function) in module.functions.iter() {
            let mut written = usage.find_written_slots(function, &function.body);
            written.retain(|&slot| slot < usage.global_count);
            let mut accessed = BTreeSet::new();
            for (_, expression) in function.expressions.iter() {
                if let Expression::GlobalVariable(global) = expression {
                    accessed.insert(global.index());
                }
            }
            visit_statements(&function.body, &mut |statement| {
                if let Statement::Call { function, .. } = *statement {
                    accessed.extend(&usage.get_uses(function).accessed);
                }
            });
            usage.uses.push(GlobalUses { accessed, written });
        }
        usage
    }

    pub fn get_uses(&self, function: Handle<Function>) -> &GlobalUses {
        &self.uses[function.index()]
    }

    /// The variable or argument that `expression` names as a whole.
    pub fn get_slot(&self, function: &Function, expression: Handle<Expression>) -> Option<Slot> {
        match function.expressions[expression] {
            Expression::GlobalVariable(global) => Some(global.index()),
            Expression::FunctionArgument(index) => Some(self.global_count + index as usize),
            Expression::LocalVariable(local) => Some(self.global_count + function.arguments.len() + local.index()),
            _ => None,
        }
    }

    /// The variable that `pointer` points into.
    pub fn find_root_slot(&self, function: &Function, pointer: Handle<Expression>) -> Option<Slot> {
        match function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                self.find_root_slot(function, base)
            }
            _ => self.get_slot(function, pointer),
        }
    }

    /// Every variable that is passed to a call counts as written.
    pub fn find_written_slots(&self, function: &Function, statements: &[Statement]) -> BTreeSet<Slot> {
        let mut slots = BTreeSet::new();
        visit_statements(statements, &mut |statement| match *statement {
            Statement::Store { pointer, .. } => slots.extend(self.find_root_slot(function, pointer)),
            Statement::Call { function: callee, ref arguments, .. } => {
                slots.extend(&self.get_uses(callee).written);
                slots.extend(arguments.iter().filter_map(|&argument| self.find_root_slot(function, argument)));
            }
            _ => {}
        });
        slots
    }
}

/// The expressions that `statements` evaluate.
pub(super) fn find_defined_expressions(statements: &[Statement]) -> HashSet<Handle<Expression>> {
    let mut defined = HashSet::new();
    visit_statements(statements, &mut |statement| match statement {
        Statement::Emit(range) => defined.extend(range.clone()),
        Statement::Call { result, .. } => defined.extend(result),
        _ => {}
    });
    defined
}

/// The expressions that `statements` use, and that earlier statements evaluate.
pub(super) fn find_free_expressions(function: &Function, statements: &[Statement]) -> BTreeSet<Handle<Expression>> {
    let mut used = BTreeSet::new();
    visit_statements(statements, &mut |statement| match *statement {
        Statement::Emit(ref range) => {
            for mut expression in range.clone().map(|handle| function.expressions[handle].clone()) {
                used.extend(list_operands(&mut expression).into_iter().flatten().map(|operand| *operand));
            }
        }
        Statement::If { condition: operand, .. } | Statement::Switch { selector: operand, .. } => {
            used.extend([operand])
        }
        Statement::Loop { break_if: operand, .. } | Statement::Return { value: operand } => used.extend(operand),
        Statement::Store { pointer, value } => used.extend([pointer, value]),
        Statement::Call { ref arguments, .. } => used.extend(arguments),
        _ => {}
    });
    let defined = find_defined_expressions(statements);
    used.retain(|handle| !defined.contains(handle) && !function.expressions[*handle].needs_pre_emit());
    used
}

/// Whether `statements` have a `break` or a `continue` of the loop around them.
pub(super) fn has_loop_jump(statements: &[Statement]) -> bool {
    fn search(statements: &[Statement], is_in_switch: bool) -> bool {
        statements.iter().any(|statement| match statement {
            Statement::Break => !is_in_switch,
            Statement::Continue => true,
            Statement::Block(inner) => search(inner, is_in_switch),
            Statement::If { accept, reject, .. } => search(accept, is_in_switch) || search(reject, is_in_switch),
            Statement::Switch { cases, .. } => cases.iter().any(|case| search(&case.body, true)),
            _ => false,
        })
    }
    search(statements, false)
}

/// Whether any of `statements`, at any depth, satisfies `predicate`.
pub(super) fn has_statement(statements: &[Statement], predicate: impl Fn(&Statement) -> bool) -> bool {
    let mut is_found = false;
    visit_statements(statements, &mut |statement| is_found |= predicate(statement));
    is_found
}
