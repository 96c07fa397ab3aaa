//! Executes the calls to `scene` and `head_start`.
//!
//! `scene` can use the module's variables, as every GLSL shader's does for its uniforms. The pre-pass evaluates it with
//! the values that one pixel has at `head_start`, so the distance must depend only on values that all pixels share.

use std::rc::Rc;

use naga::{
    AddressSpace, Function, Handle, Module, TypeInner,
    valid::{GlobalUse, ModuleInfo},
};

use super::{Interpreter, PathDependent};
use crate::shader::ir::march::{
    ray::Ray,
    state::{Progress, State},
    symbol::{Dependence, Interval, Role, Symbol, create_id},
    value::Value,
};

/// The private variables that `scene` uses, by their index in memory.
pub(super) struct SceneVariables {
    read_only: Vec<usize>,
    /// Such as the id of the nearest object, or a glow.
    written: Vec<usize>,
}

impl SceneVariables {
    pub fn new(module: &Module, info: &ModuleInfo, scene: Handle<Function>) -> Self {
        let list_variables = |is_written| {
            let globals = module.global_variables.iter().filter(|&(handle, global)| {
                let usage = info[scene][handle];
                global.space == AddressSpace::Private
                    && !usage.is_empty()
                    && usage.contains(GlobalUse::WRITE) == is_written
            });
            globals.map(|(handle, _)| handle.index()).collect()
        };
        Self { read_only: list_variables(false), written: list_variables(true) }
    }

    /// One symbol for the values of the variables that `scene` only reads.
    fn summarize_inputs(&self, state: &State) -> Symbol {
        let values: Vec<_> = self.read_only.iter().map(|&index| state.memory[index].summarize()).collect();
        Symbol::from_operation("scene_inputs", &values)
    }
}

impl Interpreter<'_> {
    pub(super) fn call_scene(&mut self, point: &Value, state: State) -> Result<(State, Value), PathDependent> {
        let inputs = self.scene_variables.summarize_inputs(&state);
        let operands = [point.get_scalars(), vec![inputs]].concat();
        let distance = Symbol::from_operation("scene", &operands);
        let (state, mut components) = if self.scene_variables.written.is_empty() {
            let result = self.module.functions[self.scene_callers.target].result.as_ref().ok_or(PathDependent)?;
            let length = match self.module.types[result.ty].inner {
                TypeInner::Vector { size, .. } => size as usize,
                _ => 1,
            };
            let others = (1..length).map(|index| Symbol::from_operation(index, &[distance]));
            (state, [distance].into_iter().chain(others).collect())
        } else {
            self.execute_scene(point.clone(), state)?
        };
        if let Some(sample) = self.model.sample_scene(point, inputs, distance) {
            components[0] = sample;
        }
        Ok((state, if let [distance] = components[..] { distance.into() } else { components.into_iter().collect() }))
    }

    /// Runs the body of `scene`, and returns the components of its result.
    fn execute_scene(&mut self, point: Value, state: State) -> Result<(State, Vec<Symbol>), PathDependent> {
        let scene = self.scene_callers.target;
        // Its comparisons are not those of the marcher.
        let model = std::mem::take(&mut self.model);
        let (function, info) = (&self.module.functions[scene], &self.info[scene]);
        let returned = self.call_function(create_id(scene), function, info, vec![point], Dependence::Path, state);
        self.model = model;
        returned?.map(|(state, result)| (state, result.get_scalars())).ok_or(PathDependent)
    }

    /// Whether every pixel has the same distance field, whatever earlier calls to `scene` have written.
    fn is_field_uniform(&mut self, state: &State) -> Result<bool, PathDependent> {
        if self.scene_variables.written.is_empty() {
            return Ok(!self.scene_variables.summarize_inputs(state).depends_on_pixel);
        }
        let mut state = state.clone();
        for &index in &self.scene_variables.written {
            state.memory[index] = Symbol::from_dependence(create_id(("written", index)), Dependence::None).into();
        }
        let point = (0..3).map(|axis| Symbol::from_operation(("any_point", axis), &[])).collect();
        Ok(!self.execute_scene(point, state)?.1[0].depends_on_pixel)
    }

    pub(super) fn call_head_start(&mut self, arguments: &[Value], state: &mut State) -> Result<Symbol, PathDependent> {
        match state.progress {
            Progress::NotCalled if self.is_field_uniform(state)? => {
                let scene_inputs = self.scene_variables.summarize_inputs(state);
                let ray = Ray { origin: arguments[0].clone(), direction: arguments[1].clone(), scene_inputs };
                state.progress = Progress::Called(Rc::new(ray));
                let start = Symbol::from_dependence(create_id("start"), Dependence::Path);
                Ok(*self.model.start.insert(start.with_range(Interval::NON_NEGATIVE).with_role(Role::Start)))
            }
            Progress::Called(_) | Progress::Marched => Ok(Symbol::from_constant(0.0)),
            Progress::NotCalled | Progress::Ambiguous => Err(PathDependent),
        }
    }
}
