//! Rebuilds each function once for each set of values that it is called with, so that it can use what its callers know:
//! the bound of a loop, or that an argument is the same throughout the pixel.

mod exits;
mod expressions;
mod loops;
mod statements;

use std::collections::HashMap;

use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement, Type,
    UniqueArena,
    valid::{FunctionInfo, ModuleInfo},
};

use super::{
    Optimizations, Unsupported,
    values::{Node, Value, ValueGraph},
};
use crate::shader::ir::{
    find_function,
    loop_guard::{COUNT_ITERATION, ITERATION_COUNT},
    usage::{Slot, VariableUsage},
};

/// The optimizer gives up after this many expressions and statements, so that its time and output are bounded.
const MAX_WORK: usize = 1_000_000;

/// The value of each [`Slot`] of a function. An argument's slot holds its value, or what it points to.
type Memory = Vec<Value>;

/// The size of emitted code, with its calls inlined.
#[derive(Clone, Copy, Default)]
struct Cost {
    /// Arithmetic on scalars that the driver cannot fold.
    operation_count: u64,
    /// The most iterations that can start after the loop budget is exhausted.
    unguarded_iterations: u64,
    loop_count: u64,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.operation_count = self.operation_count.saturating_add(other.operation_count);
        self.unguarded_iterations = self.unguarded_iterations.saturating_add(other.unguarded_iterations);
        self.loop_count = self.loop_count.saturating_add(other.loop_count);
    }
}

/// Where code runs, in its own function or through its callers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Nesting {
    is_in_loop: bool,
    /// In a loop that tests the budget, and so relies on its inner loops being counted.
    is_in_guarded_loop: bool,
    /// In a branch, or after an early `return`.
    is_conditional: bool,
}

/// All that a specialization depends on.
#[derive(PartialEq, Eq, Hash)]
struct CallContext {
    callee: Handle<Function>,
    nesting: Nesting,
    /// The values of the module's variables that `callee` accesses, and then of its arguments.
    inputs: Vec<Value>,
}

/// What is known after a function has returned.
#[derive(Clone)]
struct CallOutcome {
    result: Value,
    memory: Memory,
    cost: Cost,
}

/// The state that all functions share.
struct Specializer<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    usage: &'a VariableUsage,
    optimizations: Optimizations,
    count_iteration: Option<Handle<Function>>,
    /// Its value differs at each call, so tracking it would only multiply the specializations.
    iteration_count_slot: Option<Slot>,
    graph: ValueGraph,
    types: UniqueArena<Type>,
    globals: Arena<GlobalVariable>,
    functions: Arena<Function>,
    specializations: HashMap<CallContext, (Handle<Function>, CallOutcome)>,
    /// The variable that the entry point stores each hoisted value in.
    hoisted: std::collections::BTreeMap<Node, Handle<GlobalVariable>>,
    opaque_condition_count: u32,
    work: usize,
}

/// Builds one specialization of `source`.
struct FunctionBuilder<'a, 'b> {
    shared: &'b mut Specializer<'a>,
    source: &'a Function,
    info: &'a FunctionInfo,
    output: Function,
    /// For each expression of `source`, its latest copy in `output`.
    copies: Vec<Option<Handle<Expression>>>,
    /// For each expression of `source`, the value of that copy.
    values: Vec<Value>,
    memory: Memory,
    /// The result and the memory on which all `return` statements so far agree.
    returned: Option<(Value, Memory)>,
    cost: Cost,
    nesting: Nesting,
    /// `None` where a `break` would not leave a loop that is being emitted.
    sunk_exits: Option<exits::SunkExits<'a>>,
}

pub(super) fn specialize_module(
    module: &mut Module,
    info: &ModuleInfo,
    optimizations: Optimizations,
) -> Result<(), Unsupported> {
    let iteration_count = module.global_variables.fetch_if(|global| global.name.as_deref() == Some(ITERATION_COUNT));
    let mut specializer = Specializer {
        module,
        info,
        usage: &VariableUsage::new(module),
        optimizations,
        count_iteration: find_function(module, COUNT_ITERATION),
        iteration_count_slot: iteration_count.map(Handle::index),
        graph: ValueGraph::default(),
        types: module.types.clone(),
        globals: module.global_variables.clone(),
        functions: Arena::new(),
        specializations: HashMap::new(),
        hoisted: Default::default(),
        opaque_condition_count: 0,
        work: 0,
    };
    let entry = specializer.build_entry_point()?;
    let Specializer { types, globals, functions, .. } = specializer;
    (module.types, module.global_variables, module.functions) = (types, globals, functions);
    module.entry_points[0].function = entry;
    Ok(())
}

impl FunctionBuilder<'_, '_> {
    fn get_nesting(&self) -> Nesting {
        Nesting { is_conditional: self.nesting.is_conditional || self.returned.is_some(), ..self.nesting }
    }
}

impl<'a> Specializer<'a> {
    fn add_work(&mut self, amount: usize) -> Result<(), Unsupported> {
        self.work += amount;
        if self.work > MAX_WORK { Err(Unsupported) } else { Ok(()) }
    }

    fn build_entry_point(&mut self) -> Result<Function, Unsupported> {
        let (module, source) = (self.module, &self.module.entry_points[0].function);
        let mut memory = Memory::new();
        for (handle, global) in module.global_variables.iter() {
            let is_tracked = global.space == AddressSpace::Private && Some(handle.index()) != self.iteration_count_slot;
            memory.push(match global.init {
                _ if !is_tracked => None,
                Some(init) => self.graph.intern_constant(module, &module.global_expressions, init),
                None => Some(self.graph.intern_zero(module, global.ty)),
            });
        }
        let arguments = (0..source.arguments.len() as u32).map(Expression::FunctionArgument);
        memory.extend(arguments.map(|argument| Some(self.graph.intern(argument, false))));
        let (mut entry, _) = self.build_function(source, self.info.get_entry_point(0), memory, Nesting::default())?;

        let mut prologue = Block::new();
        let roots: Vec<_> = self.hoisted.keys().copied().collect();
        let values = self.graph.emit_nodes(&roots, &mut entry.expressions, &mut prologue);
        for (&global, value) in self.hoisted.values().zip(values) {
            let pointer = entry.expressions.append(Expression::GlobalVariable(global), Span::UNDEFINED);
            prologue.push(Statement::Store { pointer, value }, Span::UNDEFINED);
        }
        entry.body.splice(..0, prologue);
        Ok(entry)
    }

    /// `globals` and `arguments` are the values at the call.
    fn specialize_callee(
        &mut self,
        callee: Handle<Function>,
        globals: &[Value],
        arguments: &[Value],
        nesting: Nesting,
    ) -> Result<(Handle<Function>, CallOutcome), Unsupported> {
        let accessed = self.usage.get_uses(callee).accessed.iter().map(|&slot| globals[slot]);
        let context = CallContext { callee, nesting, inputs: accessed.chain(arguments.iter().copied()).collect() };
        if let Some(specialization) = self.specializations.get(&context) {
            return Ok(specialization.clone());
        }
        let (source, info) = (&self.module.functions[callee], &self.info[callee]);
        let (function, outcome) = self.build_function(source, info, [globals, arguments].concat(), nesting)?;
        let specialization = (self.functions.append(function, Span::UNDEFINED), outcome);
        self.specializations.insert(context, specialization.clone());
        Ok(specialization)
    }

    /// `memory` holds the module's variables and the arguments.
    fn build_function(
        &mut self,
        source: &'a Function,
        info: &'a FunctionInfo,
        memory: Memory,
        nesting: Nesting,
    ) -> Result<(Function, CallOutcome), Unsupported> {
        self.add_work(source.expressions.len() + memory.len() / 16)?;
        let output = Function {
            name: source.name.clone(),
            arguments: source.arguments.clone(),
            result: source.result.clone(),
            local_variables: source.local_variables.clone(),
            diagnostic_filter_leaf: source.diagnostic_filter_leaf,
            ..Function::default()
        };
        let mut builder = FunctionBuilder {
            shared: self,
            source,
            info,
            output,
            copies: vec![None; source.expressions.len()],
            values: vec![None; source.expressions.len()],
            memory,
            returned: None,
            cost: Cost::default(),
            nesting,
            sunk_exits: None,
        };
        builder.copy_declarations()?;
        let mut body = Block::new();
        if builder.emit_statements(&source.body, &mut body)? {
            builder.record_return(None);
        }
        let FunctionBuilder { output, returned, memory, cost, .. } = builder;
        let (result, memory) = returned.unwrap_or((None, memory));
        Ok((Function { body, ..output }, CallOutcome { result, memory, cost }))
    }
}
