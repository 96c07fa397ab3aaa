//! Executes `scene` symbolically on naga's IR, which yields its [`Graph`].
//!
//! Branches and loops that depend only on constants and sliders are followed, and other branches become selections. A
//! function that can't be executed this way, as with a loop that ends by the point, remains an opaque call.

mod builtins;
mod expression;
mod value;

use std::collections::HashMap;

use naga::{
    BinaryOperator, Block, Constant, Expression, Function, GlobalVariable, Handle, Module, ScalarKind, Span, Statement,
    SwitchValue, TypeInner, common::wgsl::TypeContext,
};
use value::Value;

use super::{
    arithmetic::Operation,
    graph::{CallSite, Graph, NodeId, Signature, Variability},
};
use crate::shader::source::linked::RENAME_SUFFIX;

/// Bounds the time and the memory of the analysis.
const MAX_STEPS: usize = 1_000_000;
const MAX_NODES: usize = 400_000;
const MAX_LOOP_ITERATIONS: usize = 8192;

/// The values of the uniforms, as 32-bit words: `frame`, and then the lifted values.
#[derive(Clone, Copy)]
pub struct UniformWords<'a> {
    /// The words of `frame`, then those of [`crate::shader::Program::encode_uniform_values`] for baked literals.
    pub words: &'a [u32],
    /// The index of the first lifted value.
    pub values_start: usize,
}

/// The result of executing `scene`.
pub(super) struct SceneTrace {
    pub graph: Graph,
    pub result: NodeId,
    /// The nodes that depend on a slider and decided a branch or an index. The graph is valid while they keep their
    /// values.
    pub assumptions: Vec<NodeId>,
}

/// `integral_count` is the number of lifted values that change with time. `is_user_code` tells the user's spans from
/// the library's.
pub(super) fn trace_scene(
    module: &Module,
    uniforms: UniformWords,
    integral_count: usize,
    is_user_code: &dyn Fn(Span) -> bool,
) -> Option<SceneTrace> {
    let mut interpreter = Interpreter {
        module,
        uniforms,
        integral_count,
        is_user_code,
        graph: Graph::default(),
        memory: Vec::new(),
        global_variables: HashMap::new(),
        constants: HashMap::new(),
        assumptions: Vec::new(),
        step_count: 0,
    };
    let point = Value::from_components((0..3).map(|axis| interpreter.graph.add_coordinate(axis)));
    for (handle, global) in module.global_variables.iter() {
        // Outside the engine, only the member `zero` of `marchpad_pass` is read.
        if global.space == naga::AddressSpace::Private || global.name.as_deref() == Some("marchpad_pass") {
            let value = match global.init {
                Some(init) => interpreter.evaluate_global_expression(init, false),
                None => interpreter.create_zero_value(&module.types[global.ty].inner),
            };
            interpreter.global_variables.insert(handle, interpreter.memory.len());
            interpreter.memory.push(value?);
        }
    }
    let find_function = |name| module.functions.fetch_if(|function| function.name.as_deref() == Some(name));
    interpreter.run_function(find_function("marchpad_load")?, Vec::new())?;
    let result = interpreter.run_function(find_function("scene")?, vec![point])??.get_scalar()?;
    Some(SceneTrace { graph: interpreter.graph, result, assumptions: interpreter.assumptions })
}

/// Its methods return `None` for code that can't be executed symbolically.
struct Interpreter<'a> {
    module: &'a Module,
    uniforms: UniformWords<'a>,
    integral_count: usize,
    is_user_code: &'a dyn Fn(Span) -> bool,
    graph: Graph,
    /// The private variables, and then the local variables of each active call.
    memory: Vec<Value>,
    global_variables: HashMap<Handle<GlobalVariable>, usize>,
    constants: HashMap<Handle<Constant>, Value>,
    assumptions: Vec<NodeId>,
    step_count: usize,
}

/// The state of one call.
struct Frame<'a> {
    function: &'a Function,
    is_user_code: bool,
    arguments: Vec<Value>,
    /// The index of its first local variable in the memory.
    memory_start: usize,
    /// Indexed by expression handle.
    values: Vec<Option<Value>>,
    /// The conjunction of the unresolved conditions of the enclosing branches.
    path_condition: Option<NodeId>,
    /// The path condition and the value of each `return` that has been executed, in order.
    returns: Vec<(Option<NodeId>, Option<Value>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ControlFlow {
    Next,
    Break,
    Continue,
    Return,
}

impl<'a> Interpreter<'a> {
    /// The inner `None` is the result of a function that returns nothing.
    fn run_function(&mut self, handle: Handle<Function>, arguments: Vec<Value>) -> Option<Option<Value>> {
        let function = &self.module.functions[handle];
        let mut frame = Frame {
            function,
            is_user_code: (self.is_user_code)(self.module.functions.get_span(handle)),
            arguments,
            memory_start: self.memory.len(),
            values: vec![None; function.expressions.len()],
            path_condition: None,
            returns: Vec::new(),
        };
        let flow = self.declare_local_variables(&mut frame).and_then(|()| self.run_block(&mut frame, &function.body));
        self.memory.truncate(frame.memory_start);
        flow?;
        let has_pointer_argument = frame.arguments.iter().any(|argument| matches!(argument, Value::Pointer(..)));
        if has_pointer_argument && frame.returns.iter().any(|(condition, _)| condition.is_some()) {
            return None;
        }
        let mut result = frame.returns.pop().and_then(|(_, value)| value);
        for (condition, value) in frame.returns.into_iter().rev() {
            if let (Some(condition), Some(value), Some(later_value)) = (condition, value, &result) {
                result = Some(self.merge_values(later_value, &value, condition)?);
            }
        }
        Some(result)
    }

    fn declare_local_variables(&mut self, frame: &mut Frame<'a>) -> Option<()> {
        for (_, local) in frame.function.local_variables.iter() {
            let value = match local.init {
                Some(init) => self.get_value(frame, init),
                None => self.create_zero_value(&self.module.types[local.ty].inner),
            };
            self.memory.push(value?);
        }
        Some(())
    }

    fn run_block(&mut self, frame: &mut Frame<'a>, block: &Block) -> Option<ControlFlow> {
        for (statement, &span) in block.span_iter() {
            self.step_count += 1;
            if self.step_count > MAX_STEPS || self.graph.nodes.len() > MAX_NODES {
                return None;
            }
            let flow = self.run_statement(frame, statement, span)?;
            if flow != ControlFlow::Next {
                return Some(flow);
            }
        }
        Some(ControlFlow::Next)
    }

    fn run_statement(&mut self, frame: &mut Frame<'a>, statement: &Statement, span: Span) -> Option<ControlFlow> {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    frame.values[handle.index()] = Some(self.evaluate_expression(frame, handle)?);
                }
            }
            Statement::Block(ref block) => return self.run_block(frame, block),
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.get_value(frame, condition)?.get_scalar()?;
                return match self.assume_value(condition) {
                    Some(value) => self.run_block(frame, if value != 0.0 { accept } else { reject }),
                    None => self.run_both_branches(frame, condition, accept, reject),
                };
            }
            Statement::Switch { selector, ref cases } => {
                let selector = self.get_value(frame, selector)?.get_scalar()?;
                let selector = self.assume_value(selector)?;
                let find_case = |value| cases.iter().position(|case| case.value == value);
                let first_case = find_case(SwitchValue::I32(selector as i32))
                    .or(find_case(SwitchValue::U32(selector as u32)))
                    .or(find_case(SwitchValue::Default))?;
                let case = cases[first_case..].iter().find(|case| !case.fall_through)?;
                let flow = self.run_block(frame, &case.body)?;
                return Some(if flow == ControlFlow::Break { ControlFlow::Next } else { flow });
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                return self.run_loop(frame, body, continuing, break_if);
            }
            Statement::Break => return Some(ControlFlow::Break),
            Statement::Continue => return Some(ControlFlow::Continue),
            Statement::Return { value } => {
                let value = match value {
                    Some(value) => Some(self.get_value(frame, value)?),
                    None => None,
                };
                frame.returns.push((frame.path_condition, value));
                return Some(ControlFlow::Return);
            }
            Statement::Store { pointer, value } => {
                let Value::Pointer(variable, path) = self.get_value(frame, pointer)? else { return None };
                let value = self.get_value(frame, value)?;
                *path.into_iter().try_fold(&mut self.memory[variable], Value::get_part_mut)? = value;
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|&argument| self.get_value(frame, argument));
                let arguments = arguments.collect::<Option<_>>()?;
                let value = match frame.is_user_code {
                    true => self.run_user_call(function, arguments, span)?,
                    false => self.run_function(function, arguments)?,
                };
                if let Some(result) = result {
                    frame.values[result.index()] = value;
                }
            }
            _ => return None,
        }
        Some(ControlFlow::Next)
    }

    fn run_loop(
        &mut self,
        frame: &mut Frame<'a>,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
    ) -> Option<ControlFlow> {
        for _ in 0..MAX_LOOP_ITERATIONS {
            match self.run_block(frame, body)? {
                ControlFlow::Break => return Some(ControlFlow::Next),
                ControlFlow::Return => return Some(ControlFlow::Return),
                ControlFlow::Next | ControlFlow::Continue => self.run_block(frame, continuing)?,
            };
            if let Some(condition) = break_if {
                let condition = self.get_value(frame, condition)?.get_scalar()?;
                if self.assume_value(condition)? != 0.0 {
                    return Some(ControlFlow::Next);
                }
            }
        }
        None
    }

    fn run_both_branches(
        &mut self,
        frame: &mut Frame<'a>,
        condition: NodeId,
        accept: &Block,
        reject: &Block,
    ) -> Option<ControlFlow> {
        let (outer_condition, initial_memory) = (frame.path_condition, self.memory.clone());
        let negation = self.graph.add_operation(Operation::Not, ScalarKind::Bool, vec![condition]);
        let mut run_branch = |interpreter: &mut Self, block, condition| {
            let conjoin = |outer| interpreter.graph.add_binary(BinaryOperator::And, outer, condition);
            frame.path_condition = Some(outer_condition.map_or(condition, conjoin));
            let flow = interpreter.run_block(frame, block);
            frame.path_condition = outer_condition;
            flow
        };
        let accept_flow = run_branch(self, accept, condition)?;
        let accept_memory = std::mem::replace(&mut self.memory, initial_memory);
        match (accept_flow, run_branch(self, reject, negation)?) {
            (ControlFlow::Return, reject_flow) => Some(reject_flow),
            (_, ControlFlow::Return) => {
                self.memory = accept_memory;
                Some(accept_flow)
            }
            (_, reject_flow) if reject_flow == accept_flow => {
                for (index, accepted) in accept_memory.iter().enumerate() {
                    self.memory[index] = self.merge_values(&self.memory[index].clone(), accepted, condition)?;
                }
                Some(accept_flow)
            }
            _ => None,
        }
    }

    fn merge_values(&mut self, rejected: &Value, accepted: &Value, condition: NodeId) -> Option<Value> {
        if rejected.is_identical_to(accepted) {
            return Some(accepted.clone());
        }
        Value::map_components(&[rejected, accepted], &mut |ids| self.graph.add_selection(ids[0], ids[1], condition))
    }

    /// Returns the value of `id`, unless that can change without an edit or a slider.
    fn assume_value(&mut self, id: NodeId) -> Option<f64> {
        match self.graph[id].variability {
            Variability::Constant => {}
            Variability::Slider => self.assumptions.push(id),
            Variability::Frame | Variability::Varying => return None,
        }
        Some(self.graph[id].value)
    }

    /// Runs a call that the user's code makes, and wraps each varying component of its result in a call node.
    fn run_user_call(&mut self, handle: Handle<Function>, arguments: Vec<Value>, span: Span) -> Option<Option<Value>> {
        let function = &self.module.functions[handle];
        let operands: Vec<_> = arguments.iter().flat_map(Value::list_components).collect();
        let (body_start, first_site) = (self.graph.nodes.len(), self.graph.call_sites.len());
        let assumption_count = self.assumptions.len();
        let signature = self.describe_signature(function);
        let (result, results) = match self.run_function(handle, arguments) {
            Some(None) => return Some(None),
            Some(Some(result)) => (result.clone(), result.list_components()),
            None => {
                signature.as_ref()?;
                self.graph.nodes.truncate(body_start);
                self.graph.call_sites.truncate(first_site);
                self.assumptions.truncate(assumption_count);
                self.constants.clear();
                (self.create_zero_value(&self.module.types[function.result.as_ref()?.ty].inner)?, Vec::new())
            }
        };
        let (site, is_opaque) = (self.graph.call_sites.len() as u32, results.is_empty());
        self.graph.call_sites.push(CallSite {
            function_name: function.name.as_deref()?.trim_end_matches(RENAME_SUFFIX).to_owned(),
            is_library: !(self.is_user_code)(self.module.functions.get_span(handle)),
            signature,
            body: body_start..self.graph.nodes.len(),
            results,
            span,
        });
        let mut component_count = 0;
        let wrapped_result = Value::map_components(&[&result], &mut |ids| {
            let (node, component) = (&self.graph[ids[0]], component_count);
            component_count += 1;
            if is_opaque || (node.is_varying() && ids[0] >= body_start) {
                self.graph.add_varying(Operation::Call { site, component }, node.kind, operands.clone())
            } else {
                ids[0]
            }
        });
        Some(Some(wrapped_result?))
    }

    fn describe_signature(&self, function: &Function) -> Option<Signature> {
        let describe_parameter = |argument: &naga::FunctionArgument| {
            let inner = &self.module.types[argument.ty].inner;
            let component_count = match *inner {
                TypeInner::Scalar(_) => 1,
                TypeInner::Vector { size, .. } => size as usize,
                TypeInner::Matrix { columns, rows, .. } => columns as usize * rows as usize,
                _ => return None,
            };
            let mut name = String::new();
            self.module.to_ctx().write_type_inner(inner, &mut name).ok()?;
            Some((name, component_count))
        };
        let (size, _) = self.module.types[function.result.as_ref()?.ty].inner.vector_size_and_scalar()?;
        let parameters = function.arguments.iter().map(describe_parameter).collect::<Option<_>>()?;
        Some(Signature { parameters, returns_vector: size.is_some() })
    }
}
