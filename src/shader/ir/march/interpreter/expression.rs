//! Evaluates naga's expressions on abstract values.

use std::cmp::Ordering;

use naga::{
    AddressSpace, BinaryOperator, Expression, Handle, Literal, MathFunction, Module, RelationalFunction, SampleLevel,
    ScalarKind, TypeInner, UnaryOperator,
};

use super::{CallFrame, Interpreter, PathDependent};
use crate::shader::ir::march::{
    arithmetic,
    state::State,
    symbol::{self, Dependence, Interval, Symbol},
    value::Value,
};

/// A literal, a constant or a constructor; `None` for any other expression. `get_operand` evaluates an operand.
fn evaluate_constructor(
    module: &Module,
    expression: &Expression,
    get_operand: &dyn Fn(Handle<Expression>) -> Value,
) -> Option<Value> {
    Some(match *expression {
        Expression::Literal(Literal::F32(value)) => Symbol::from_constant(value.into()).into(),
        Expression::Literal(Literal::I32(value)) => Symbol::from_constant(value.into()).into(),
        Expression::Literal(Literal::U32(value)) => Symbol::from_constant(value.into()).into(),
        Expression::Literal(Literal::Bool(value)) => Symbol::from_bool(value).into(),
        Expression::Constant(constant) => evaluate_global_expression(module, module.constants[constant].init),
        Expression::Override(constant) => evaluate_global_expression(module, module.overrides[constant].init?),
        Expression::ZeroValue(ty) => Value::create_zero(module, ty),
        Expression::Splat { size, value } => std::iter::repeat_n(get_operand(value), size as usize).collect(),
        Expression::Compose { ty, ref components } => {
            let components = components.iter().map(|&component| get_operand(component));
            match module.types[ty].inner {
                TypeInner::Vector { .. } => components.flat_map(|component| component.get_scalars()).collect(),
                _ => components.collect(),
            }
        }
        _ => return None,
    })
}

pub(super) fn evaluate_global_expression(module: &Module, handle: Handle<Expression>) -> Value {
    let get_operand = |operand| evaluate_global_expression(module, operand);
    evaluate_constructor(module, &module.global_expressions[handle], &get_operand)
        .unwrap_or_else(|| Symbol::from_operation(("global_expression", handle), &[]).into())
}

/// Limits a symbol to what its type can hold. An integer that might wrap can be anything.
fn constrain_to_kind(symbol: Symbol, kind: ScalarKind) -> Symbol {
    let is_within = |min: f64, max: f64| symbol.range.min >= min && symbol.range.max <= max;
    match (kind, symbol.get_constant()) {
        (ScalarKind::Bool, _) if !is_within(0.0, 1.0) => symbol.with_range(Interval::UNIT),
        (ScalarKind::Sint, _) if !is_within(i32::MIN.into(), i32::MAX.into()) => forget_range(symbol),
        (ScalarKind::Uint, _) if !is_within(0.0, u32::MAX.into()) => forget_range(symbol),
        (ScalarKind::Float, Some(value)) => Symbol::from_constant(f64::from(value as f32)),
        _ => symbol,
    }
}

fn forget_range(symbol: Symbol) -> Symbol {
    if symbol.range == Interval::ALL { symbol } else { Symbol::from_operation("wrap", &[symbol]) }
}

impl Interpreter<'_> {
    /// The value of an expression that has been emitted, or that needs no emitting.
    pub(super) fn get_value(&self, frame: &CallFrame, handle: Handle<Expression>) -> Value {
        if let Some(value) = &frame.values[handle.index()] {
            return value.clone();
        }
        let value = match frame.function.expressions[handle] {
            Expression::FunctionArgument(index) => frame.arguments[index as usize].clone(),
            Expression::LocalVariable(local) => Value::Pointer(frame.result_address + 1 + local.index(), [].into()),
            Expression::GlobalVariable(global)
                if self.module.global_variables[global].space != AddressSpace::Handle =>
            {
                Value::Pointer(global.index(), [].into())
            }
            ref expression => evaluate_constructor(self.module, expression, &|operand| self.get_value(frame, operand))
                .unwrap_or_else(|| Symbol::from_operation((frame.id, handle), &[]).into()),
        };
        self.conform_to_type(frame, handle, value)
    }

    /// Splits a vector into its components, and limits each number to its type.
    pub(super) fn conform_to_type(&self, frame: &CallFrame, handle: Handle<Expression>, value: Value) -> Value {
        match *self.get_type(frame, handle) {
            TypeInner::Scalar(scalar) => constrain_to_kind(value.summarize(), scalar.kind).into(),
            TypeInner::Vector { size, scalar } => (0..size as usize)
                .map(|index| constrain_to_kind(value.get_component(index).summarize(), scalar.kind))
                .collect(),
            _ => value,
        }
    }

    fn get_type<'a>(&'a self, frame: &'a CallFrame, handle: Handle<Expression>) -> &'a TypeInner {
        frame.info[handle].ty.inner_with(&self.module.types)
    }

    pub(super) fn evaluate_expression(
        &mut self,
        frame: &CallFrame,
        state: &State,
        handle: Handle<Expression>,
    ) -> Result<Value, PathDependent> {
        let get = |operand| self.get_value(frame, operand);
        let ty = self.get_type(frame, handle);
        let kind = ty.scalar_kind();
        let lane_count = if let TypeInner::Vector { size, .. } = *ty { size as usize } else { 1 };
        let is_matrix = |operand| matches!(self.get_type(frame, operand), TypeInner::Matrix { .. });
        let collect_lanes = |lane: &mut dyn FnMut(usize) -> Symbol| match lane_count {
            1 => lane(0).into(),
            _ => (0..lane_count).map(lane).collect::<Value>(),
        };
        let apply_unknown = |operation: u64, operands: &[Option<Handle<Expression>>]| {
            let operands: Vec<_> = operands.iter().flatten().map(|&operand| get(operand).summarize()).collect();
            Value::from(Symbol::from_operation(operation, &operands))
        };
        let own_id = symbol::create_id((frame.id, handle));

        let expression = &frame.function.expressions[handle];
        let value = match *expression {
            Expression::Access { base, index } => get(base).get_element(get(index).summarize()),
            Expression::AccessIndex { base, index } => get(base).get_component(index as usize),
            Expression::Swizzle { vector, pattern, .. } => {
                let vector = get(vector);
                collect_lanes(&mut |lane| vector.get_lane(pattern[lane] as usize))
            }
            Expression::Load { pointer } => match get(pointer) {
                Value::Pointer(variable, path) => {
                    path.iter().fold(state.memory[variable].clone(), |value, &index| value.get_element(index))
                }
                _ => return Err(PathDependent),
            },
            Expression::Unary { op, expr } => get(expr).map_symbols(&|operand| match op {
                UnaryOperator::Negate => arithmetic::negate(operand),
                UnaryOperator::LogicalNot => arithmetic::subtract(Symbol::from_constant(1.0), operand),
                UnaryOperator::BitwiseNot => Symbol::from_operation(op, &[operand]),
            }),
            Expression::Binary { op, left, right } if is_matrix(left) || is_matrix(right) => {
                apply_unknown(op as u64, &[Some(left), Some(right)])
            }
            Expression::Binary { op, left, right } => {
                let (left, right) = (get(left), get(right));
                collect_lanes(&mut |lane| self.apply_binary(op, kind, left.get_lane(lane), right.get_lane(lane)))
            }
            Expression::Select { condition, accept, reject } => {
                let [condition, accept, reject] = [condition, accept, reject].map(get);
                collect_lanes(&mut |lane| match condition.get_lane(lane).get_bool() {
                    Some(is_accepted) => if is_accepted { &accept } else { &reject }.get_lane(lane),
                    None => accept.get_lane(lane).merge(reject.get_lane(lane), condition.get_lane(lane)),
                })
            }
            Expression::Relational {
                fun: function @ (RelationalFunction::All | RelationalFunction::Any),
                argument,
            } => {
                let is_any = function == RelationalFunction::Any;
                let combine = |first, second| arithmetic::apply_extremum(is_any, first, second);
                get(argument).get_scalars().into_iter().reduce(combine).ok_or(PathDependent)?.into()
            }
            Expression::Relational { argument, .. } => apply_unknown(own_id, &[Some(argument)]),
            Expression::Math { fun: function, arg, arg1, arg2, arg3 } => {
                let operands: Vec<_> = [Some(arg), arg1, arg2, arg3].into_iter().flatten().map(get).collect();
                let summaries: Vec<_> = operands.iter().map(Value::summarize).collect();
                let unknown = Symbol::from_operation(function, &summaries);
                match function {
                    MathFunction::Length => {
                        unknown.with_range(Interval::NON_NEGATIVE).with_role(operands[0].get_norm_role()).into()
                    }
                    MathFunction::Normalize => unknown.with_range(Interval::SIGNED_UNIT).into(),
                    MathFunction::Dot => {
                        let pairs = operands[0].get_scalars().into_iter().zip(operands[1].get_scalars());
                        let products = pairs.map(|(first, second)| arithmetic::multiply(first, second));
                        products.fold(Symbol::from_constant(0.0), arithmetic::add).into()
                    }
                    _ => collect_lanes(&mut |lane| {
                        let lanes: Vec<_> = operands.iter().map(|operand| operand.get_lane(lane)).collect();
                        self.apply_math(function, &lanes).unwrap_or_else(|| Symbol::from_operation(lane, &[unknown]))
                    }),
                }
            }
            Expression::As { expr, kind, convert } => {
                let source_kind = self.get_type(frame, expr).scalar_kind();
                let is_exact = convert.is_some()
                    && (source_kind == Some(kind)
                        || (source_kind != Some(ScalarKind::Float) && kind != ScalarKind::Bool));
                let convert = |operand| Symbol::from_operation((kind, convert), &[operand]);
                get(expr).map_symbols(&|operand| if is_exact { operand } else { convert(operand) })
            }
            // A derivative magnifies the hit tolerance, and reads neighbours that may have missed.
            Expression::Derivative { expr, .. } => {
                let operand = get(expr).summarize();
                let is_exact = operand.get_dependence() == Dependence::None;
                let id = Symbol::from_operation(own_id, &[operand]).id;
                Symbol::from_dependence(id, if is_exact { Dependence::None } else { Dependence::Path }).into()
            }
            Expression::ImageSample { image, coordinate, array_index, level, depth_ref, .. } => {
                let [first, second] = match level {
                    SampleLevel::Auto | SampleLevel::Zero => [None; 2],
                    SampleLevel::Exact(level) | SampleLevel::Bias(level) => [Some(level), None],
                    SampleLevel::Gradient { x, y } => [Some(x), Some(y)],
                };
                let operands = [Some(image), Some(coordinate), array_index, depth_ref, first, second];
                apply_unknown(own_id, &operands).summarize().with_range(Interval::UNIT).into()
            }
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                apply_unknown(own_id, &[Some(image), Some(coordinate), array_index, sample, level])
            }
            Expression::ImageQuery { image, query } => {
                let level = if let naga::ImageQuery::Size { level } = query { level } else { None };
                apply_unknown(own_id, &[Some(image), level])
            }
            _ => evaluate_constructor(self.module, expression, &get).ok_or(PathDependent)?,
        };
        Ok(self.conform_to_type(frame, handle, value))
    }

    /// `kind` is that of the result.
    fn apply_binary(
        &mut self,
        operator: BinaryOperator,
        kind: Option<ScalarKind>,
        left: Symbol,
        right: Symbol,
    ) -> Symbol {
        match (operator, kind) {
            (BinaryOperator::Add, _) => self.model.add(left, right),
            (BinaryOperator::Subtract, _) => arithmetic::subtract(left, right),
            (BinaryOperator::Multiply, _) => arithmetic::multiply(left, right),
            (BinaryOperator::Divide, Some(ScalarKind::Float)) => arithmetic::divide(left, right),
            (BinaryOperator::Less, _) => self.model.compare(left, right, Ordering::is_lt),
            (BinaryOperator::LessEqual, _) => self.model.compare(left, right, Ordering::is_le),
            (BinaryOperator::Greater, _) => self.model.compare(left, right, Ordering::is_gt),
            (BinaryOperator::GreaterEqual, _) => self.model.compare(left, right, Ordering::is_ge),
            (BinaryOperator::Equal, _) => self.model.compare(left, right, Ordering::is_eq),
            (BinaryOperator::NotEqual, _) => self.model.compare(left, right, Ordering::is_ne),
            (BinaryOperator::And | BinaryOperator::LogicalAnd, Some(ScalarKind::Bool)) => {
                arithmetic::apply_extremum(false, left, right)
            }
            (BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr, Some(ScalarKind::Bool)) => {
                arithmetic::apply_extremum(true, left, right)
            }
            _ => Symbol::from_operation(operator, &[left, right]),
        }
    }

    /// One lane of a built-in function that works lane by lane, if anything is known of its result.
    fn apply_math(&mut self, function: MathFunction, operands: &[Symbol]) -> Option<Symbol> {
        match function {
            MathFunction::Min => Some(self.model.apply_extremum(false, operands[0], operands[1])),
            MathFunction::Max => Some(self.model.apply_extremum(true, operands[0], operands[1])),
            MathFunction::Clamp => {
                let raised = self.model.apply_extremum(true, operands[0], operands[1]);
                Some(self.model.apply_extremum(false, raised, operands[2]))
            }
            MathFunction::Step => Some(self.model.compare(operands[0], operands[1], Ordering::is_le)),
            _ => arithmetic::apply_math(function, operands),
        }
    }
}
