//! Finds the functions and statements that can reach a call to one target function.

use naga::{Block, Function, Handle, Module, Statement};

use super::visit_statements;

/// The functions that call `target`, directly or through others.
pub(super) struct CallGraph {
    pub target: Handle<Function>,
    /// Indexed by function handle. Also true for `target` itself.
    is_caller: Vec<bool>,
}

impl CallGraph {
    pub fn new(module: &Module, target: Handle<Function>) -> Self {
        let mut graph = Self { target, is_caller: vec![false; module.functions.len()] };
        // naga orders callees before their callers.
        for (handle, function) in module.functions.iter() {
            graph.is_caller[handle.index()] = handle == target || graph.reaches_target(&function.body);
        }
        graph
    }

    /// Whether `statement` is itself a direct or indirect call to the target.
    pub fn calls_target(&self, statement: &Statement) -> bool {
        matches!(statement, Statement::Call { function, .. } if self.is_caller[function.index()])
    }

    /// Whether any statement of `block`, at any depth, calls the target directly or indirectly.
    pub fn reaches_target(&self, block: &Block) -> bool {
        let mut is_found = false;
        visit_statements(block, &mut |statement| is_found |= self.calls_target(statement));
        is_found
    }
}
