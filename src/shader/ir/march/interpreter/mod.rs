//! Executes naga's statements on abstract values, through every call and both sides of every unknown branch.

mod expression;
mod loops;
mod scene;

use naga::{
    AddressSpace, Block, Expression, Function, Handle, Module, Statement,
    valid::{FunctionInfo, ModuleInfo},
};

use self::expression::evaluate_global_expression;
use super::{
    ray::MarchModel,
    state::{Progress, State},
    symbol::{Dependence, Symbol, create_id},
    value::Value,
};
use crate::shader::ir::{CallGraph, find_function};

/// The analysis gives up after this many expressions and copied variables, so that its time is bounded.
const MAX_WORK: usize = 1_000_000;

/// The analysis could not show that the colour is independent of the samples along the ray.
#[derive(Debug)]
pub(super) struct PathDependent;

/// The state that reaches the next statement; `None` if no path does.
pub(super) type Flow = Result<Option<State>, PathDependent>;

/// How the march ends in the pair of runs that is analysed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MarchOutcome {
    Hit,
    Miss,
}

/// The paths that have left the current block early.
#[derive(Default)]
pub(super) struct Exits {
    pub by_break: Option<State>,
    pub by_continue: Option<State>,
    pub by_return: Option<State>,
}

pub(super) struct CallFrame<'a> {
    pub id: u64,
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
    pub arguments: Vec<Value>,
    /// By expression index, for those that have been emitted.
    pub values: Vec<Option<Value>>,
    /// The index in memory of the result. The local variables follow it.
    pub result_address: usize,
    /// What the conditions that led to the call depend on.
    pub caller_dependence: Dependence,
    pub exits: Exits,
    /// How many `break`, `continue` and `return` statements have been executed.
    pub exit_count: usize,
}

pub(super) struct Interpreter<'a> {
    pub module: &'a Module,
    info: &'a ModuleInfo,
    head_start: Option<Handle<Function>>,
    pub scene_callers: CallGraph,
    scene_variables: scene::SceneVariables,
    pub outcome: MarchOutcome,
    pub model: MarchModel,
    pub loop_count: u64,
    work: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module, info: &'a ModuleInfo, scene: Handle<Function>, outcome: MarchOutcome) -> Self {
        let (head_start, scene_callers) = (find_function(module, "head_start"), CallGraph::new(module, scene));
        let scene_variables = scene::SceneVariables::new(module, info, scene);
        Self {
            module,
            info,
            head_start,
            scene_callers,
            scene_variables,
            outcome,
            model: MarchModel::default(),
            loop_count: 0,
            work: 0,
        }
    }

    /// The result of the module's entry point; `None` if every path discards.
    pub fn run_entry_point(&mut self) -> Result<Option<Value>, PathDependent> {
        let module = self.module;
        let memory = module.global_variables.iter().map(|(handle, global)| match (global.space, global.init) {
            (AddressSpace::Private, Some(init)) => evaluate_global_expression(module, init),
            (AddressSpace::Private, None) => Value::create_zero(module, global.ty),
            _ => Symbol::from_operation(("uniform", handle), &[]).into(),
        });
        let state =
            State { memory: memory.collect(), progress: Progress::NotCalled, condition: Symbol::from_bool(true) };
        let (function, info) = (&module.entry_points[0].function, self.info.get_entry_point(0));
        let arguments = (0..function.arguments.len())
            .map(|index| Symbol::from_dependence(create_id(("input", index)), Dependence::None).into());
        let returned = self.call_function(0, function, info, arguments.collect(), Dependence::None, state)?;
        Ok(returned.map(|(_, result)| result))
    }

    fn call_function(
        &mut self,
        id: u64,
        function: &'a Function,
        info: &'a FunctionInfo,
        arguments: Vec<Value>,
        caller_dependence: Dependence,
        mut state: State,
    ) -> Result<Option<(State, Value)>, PathDependent> {
        let result_address = state.memory.len();
        let caller_condition = std::mem::replace(&mut state.condition, Symbol::from_bool(true));
        let mut frame = CallFrame {
            id,
            function,
            info,
            arguments,
            values: vec![None; function.expressions.len()],
            result_address,
            caller_dependence: caller_dependence.max(caller_condition.get_dependence()),
            exits: Exits::default(),
            exit_count: 0,
        };
        state.memory.push(Value::default());
        state.memory.extend(function.local_variables.iter().map(|(_, local)| {
            local.init.map_or_else(|| Value::create_zero(self.module, local.ty), |init| self.get_value(&frame, init))
        }));
        self.add_work(function.expressions.len())?;

        let end = self.execute_block(&mut frame, &function.body, state)?;
        Ok(State::join(frame.exits.by_return, end).map(|mut state| {
            let result = state.memory.split_off(result_address).swap_remove(0);
            (State { condition: caller_condition, ..state }, result)
        }))
    }

    pub fn add_work(&mut self, amount: usize) -> Result<(), PathDependent> {
        self.work += amount;
        if self.work > MAX_WORK { Err(PathDependent) } else { Ok(()) }
    }

    pub fn execute_block(&mut self, frame: &mut CallFrame<'a>, block: &'a Block, mut state: State) -> Flow {
        for statement in block {
            match self.execute_statement(frame, statement, state)? {
                Some(next) => state = next,
                None => return Ok(None),
            }
        }
        Ok(Some(state))
    }

    fn execute_statement(&mut self, frame: &mut CallFrame<'a>, statement: &'a Statement, mut state: State) -> Flow {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.add_work(1)?;
                    frame.values[handle.index()] = Some(self.evaluate_expression(frame, &state, handle)?);
                }
                Ok(Some(state))
            }
            Statement::Store { pointer, value } => {
                let Value::Pointer(variable, path) = self.get_value(frame, pointer) else { return Err(PathDependent) };
                state.memory[variable] = state.memory[variable].replace_part(&path, self.get_value(frame, value));
                Ok(Some(state))
            }
            Statement::Block(ref block) => self.execute_block(frame, block, state),
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.get_value(frame, condition).summarize();
                if let Some(is_accepted) = condition.get_bool() {
                    return self.execute_block(frame, if is_accepted { accept } else { reject }, state);
                }
                self.add_work(state.memory.len())?;
                let exit_count = frame.exit_count;
                let accepted = self.execute_block(frame, accept, state.enter_branch(condition, 0))?;
                let rejected = self.execute_block(frame, reject, state.enter_branch(condition, 1))?;
                let mut merged = match (accepted, rejected) {
                    (Some(accepted), Some(rejected)) => Some(accepted.merge(rejected, condition)),
                    (accepted, rejected) => accepted.or(rejected),
                };
                if let Some(merged) = merged.as_mut().filter(|_| frame.exit_count == exit_count) {
                    merged.condition = state.condition;
                }
                Ok(merged)
            }
            Statement::Switch { selector, ref cases } => {
                let selector = self.get_value(frame, selector).summarize();
                let outer_break = frame.exits.by_break.take();
                let (mut falling_through, mut end) = (None, None);
                for (index, case) in cases.iter().enumerate() {
                    self.add_work(state.memory.len())?;
                    let start = State::join(falling_through.take(), Some(state.enter_branch(selector, index)));
                    let after = self.execute_block(frame, &case.body, start.ok_or(PathDependent)?)?;
                    if case.fall_through { falling_through = after } else { end = State::join(end, after) }
                }
                Ok(State::join(end, std::mem::replace(&mut frame.exits.by_break, outer_break)))
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.execute_loop(frame, loops::Loop { body, continuing, break_if }, state)
            }
            Statement::Break => Ok(frame.record_exit(|exits| &mut exits.by_break, state)),
            Statement::Continue => Ok(frame.record_exit(|exits| &mut exits.by_continue, state)),
            Statement::Return { value } => {
                if let Some(value) = value {
                    state.memory[frame.result_address] = self.get_value(frame, value);
                }
                Ok(frame.record_exit(|exits| &mut exits.by_return, state))
            }
            Statement::Kill => match frame.caller_dependence.max(state.condition.get_dependence()) {
                Dependence::Path => Err(PathDependent),
                Dependence::None | Dependence::Hit => Ok(None),
            },
            Statement::Call { function, ref arguments, result } => {
                self.execute_call(frame, function, arguments, result, state)
            }
            _ => Err(PathDependent),
        }
    }

    fn execute_call(
        &mut self,
        frame: &mut CallFrame<'a>,
        callee: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
        mut state: State,
    ) -> Flow {
        let arguments: Vec<_> = arguments.iter().map(|&argument| self.get_value(frame, argument)).collect();
        let returned = if callee == self.scene_callers.target {
            Some(self.call_scene(&arguments[0], state)?)
        } else if Some(callee) == self.head_start {
            let depth = self.call_head_start(&arguments, &mut state)?;
            Some((state, depth.into()))
        } else {
            let (function, info) = (&self.module.functions[callee], &self.info[callee]);
            self.call_function(create_id(callee), function, info, arguments, frame.caller_dependence, state)?
        };
        let Some((state, value)) = returned else { return Ok(None) };
        if let Some(result) = result {
            frame.values[result.index()] = Some(self.conform_to_type(frame, result, value));
        }
        Ok(Some(state))
    }
}

impl CallFrame<'_> {
    /// Adds `state` to the paths of one kind of exit. No path goes on.
    pub fn record_exit(&mut self, kind: fn(&mut Exits) -> &mut Option<State>, state: State) -> Option<State> {
        self.exit_count += 1;
        let paths = kind(&mut self.exits);
        *paths = State::join(paths.take(), Some(state));
        None
    }
}
