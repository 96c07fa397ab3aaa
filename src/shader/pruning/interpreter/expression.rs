//! Evaluates expressions to graph nodes.

use naga::{
    ArraySize, BinaryOperator, Expression, GlobalVariable, Handle, Literal, RelationalFunction, ScalarKind, Type,
    TypeInner, UnaryOperator,
};

use super::{Frame, Interpreter, builtins, value::Value};
use crate::shader::pruning::{
    arithmetic::{Number, Operation},
    graph::Variability,
};

/// The number of words in `marchpad_values`, which `marchpad_more_values` follows.
const FIRST_VALUE_WORDS: usize = 64;

impl<'a> Interpreter<'a> {
    /// Returns the value of an expression that has been emitted, or that needs no `Emit` statement.
    pub(super) fn get_value(&mut self, frame: &mut Frame<'a>, handle: Handle<Expression>) -> Option<Value> {
        if frame.values[handle.index()].is_none() {
            frame.values[handle.index()] = Some(self.evaluate_expression(frame, handle)?);
        }
        frame.values[handle.index()].clone()
    }

    pub(super) fn evaluate_global_expression(&mut self, handle: Handle<Expression>, is_fixed: bool) -> Option<Value> {
        let expression = &self.module.global_expressions[handle];
        self.evaluate_constructor(expression, is_fixed, &mut |interpreter, operand| {
            interpreter.evaluate_global_expression(operand, is_fixed)
        })
    }

    /// Evaluates the expressions that a module's constants consist of. `is_fixed` is false in the user's code.
    fn evaluate_constructor(
        &mut self,
        expression: &Expression,
        is_fixed: bool,
        get_operand: &mut dyn FnMut(&mut Self, Handle<Expression>) -> Option<Value>,
    ) -> Option<Value> {
        match *expression {
            Expression::Literal(literal) => {
                let (kind, value) = match literal {
                    Literal::F32(value) => (ScalarKind::Float, f64::from(value)),
                    Literal::I32(value) => (ScalarKind::Sint, f64::from(value)),
                    Literal::U32(value) => (ScalarKind::Uint, f64::from(value)),
                    Literal::Bool(value) => (ScalarKind::Bool, f64::from(value)),
                    _ => return None,
                };
                let operation = if is_fixed { Operation::FixedLiteral } else { Operation::Literal };
                Some(Value::Scalar(self.graph.add_source(operation, Number { kind, value }, Variability::Constant)))
            }
            Expression::Constant(handle) => {
                if !self.constants.contains_key(&handle) {
                    let value = self.evaluate_global_expression(self.module.constants[handle].init, is_fixed)?;
                    self.constants.insert(handle, value);
                }
                self.constants.get(&handle).cloned()
            }
            Expression::ZeroValue(ty) => self.create_zero_value(&self.module.types[ty].inner),
            Expression::Splat { size, value } => {
                Some(std::iter::repeat_n(get_operand(self, value)?, size as usize).collect())
            }
            Expression::Compose { ty, ref components } => {
                let parts: Value = components.iter().map(|&part| get_operand(self, part)).collect::<Option<_>>()?;
                let is_vector = matches!(self.module.types[ty].inner, TypeInner::Vector { .. });
                Some(if is_vector { Value::from_components(parts.list_components()) } else { parts })
            }
            _ => None,
        }
    }

    pub(super) fn evaluate_expression(&mut self, frame: &mut Frame<'a>, handle: Handle<Expression>) -> Option<Value> {
        let (function, is_fixed) = (frame.function, !frame.is_user_code);
        match function.expressions[handle] {
            Expression::FunctionArgument(index) => frame.arguments.get(index as usize).cloned(),
            Expression::LocalVariable(local) => Some(Value::Pointer(frame.memory_start + local.index(), Vec::new())),
            Expression::GlobalVariable(global) => self.create_global_pointer(global),
            Expression::Load { pointer } => {
                let pointer = self.get_value(frame, pointer)?;
                self.load_value(&pointer)
            }
            Expression::AccessIndex { base, index } => {
                let base = self.get_value(frame, base)?;
                self.access_part(base, index as usize)
            }
            Expression::Access { base, index } => {
                let (base, index) = (self.get_value(frame, base)?, self.get_value(frame, index)?.get_scalar()?);
                let index = self.assume_value(index).filter(|&index| index >= 0.0)?;
                self.access_part(base, index as usize)
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.get_value(frame, vector)?;
                pattern[..size as usize].iter().map(|&axis| vector.get_parts().get(axis as usize).cloned()).collect()
            }
            Expression::Unary { op, expr } => {
                let operation = if op == UnaryOperator::Negate { Operation::Negate } else { Operation::Not };
                let (operand, graph) = (self.get_value(frame, expr)?, &mut self.graph);
                Value::map_components(&[&operand], &mut |ids| {
                    graph.add_operation(operation, graph[ids[0]].kind, ids.to_vec())
                })
            }
            Expression::Binary { op, left, right } => {
                let (left, right) = (self.get_value(frame, left)?, self.get_value(frame, right)?);
                builtins::apply_operator(&mut self.graph, op, &left, &right)
            }
            Expression::Select { condition, accept, reject } => {
                let [rejected, accepted, condition] = [reject, accept, condition].map(|id| self.get_value(frame, id));
                Value::map_components(&[&rejected?, &accepted?, &condition?], &mut |ids| {
                    let has_varying_alternative = ids[..2].iter().any(|&id| self.graph[id].is_varying());
                    match has_varying_alternative.then(|| self.assume_value(ids[2])).flatten() {
                        Some(condition) => ids[usize::from(condition != 0.0)],
                        None => self.graph.add_selection(ids[0], ids[1], ids[2]),
                    }
                })
            }
            Expression::Relational { fun, argument } => {
                let operator = match fun {
                    RelationalFunction::All => BinaryOperator::And,
                    RelationalFunction::Any => BinaryOperator::InclusiveOr,
                    _ => return None,
                };
                let components = self.get_value(frame, argument)?.list_components().into_iter();
                components.reduce(|left, right| self.graph.add_binary(operator, left, right)).map(Value::Scalar)
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let handles = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let arguments: Vec<_> = handles.map(|handle| self.get_value(frame, handle)).collect::<Option<_>>()?;
                builtins::apply_function(&mut self.graph, fun, &arguments)
            }
            Expression::As { expr, kind, convert } => {
                let operation = if convert.is_some() { Operation::Convert } else { Operation::Bitcast };
                let (operand, graph) = (self.get_value(frame, expr)?, &mut self.graph);
                Value::map_components(&[&operand], &mut |ids| {
                    if graph[ids[0]].kind == kind { ids[0] } else { graph.add_operation(operation, kind, ids.to_vec()) }
                })
            }
            ref constructor => self.evaluate_constructor(constructor, is_fixed, &mut |interpreter, operand| {
                interpreter.get_value(frame, operand)
            }),
        }
    }

    fn create_global_pointer(&self, handle: Handle<GlobalVariable>) -> Option<Value> {
        if let Some(&variable) = self.global_variables.get(&handle) {
            return Some(Value::Pointer(variable, Vec::new()));
        }
        let global = &self.module.global_variables[handle];
        let inner = &self.module.types[global.ty].inner;
        let first_word = match global.name.as_deref()? {
            "frame" => 0,
            "marchpad_values" => self.uniforms.values_start,
            "marchpad_more_values" => self.uniforms.values_start + FIRST_VALUE_WORDS,
            _ => return None,
        };
        Some(Value::UniformPointer(inner.clone(), first_word as u32))
    }

    fn access_part(&self, base: Value, index: usize) -> Option<Value> {
        match base {
            Value::Pointer(variable, mut path) => {
                path.push(index);
                Some(Value::Pointer(variable, path))
            }
            Value::UniformPointer(inner, first_word) => {
                let (part, byte_offset) = self.find_part_layout(&inner, index)?;
                Some(Value::UniformPointer(part, first_word + byte_offset / 4))
            }
            _ => base.get_parts().get(index).cloned(),
        }
    }

    fn load_value(&mut self, pointer: &Value) -> Option<Value> {
        match *pointer {
            Value::Pointer(variable, ref path) => {
                path.iter().try_fold(self.memory.get(variable)?, |value, &index| value.get_parts().get(index)).cloned()
            }
            Value::UniformPointer(TypeInner::Scalar(scalar), index) => {
                let changes_with_time = (index as usize) < self.uniforms.values_start + self.integral_count;
                let word = self.graph.add_source(
                    Operation::UniformWord(index),
                    Number::from_bits(ScalarKind::Uint, *self.uniforms.words.get(index as usize)?),
                    if changes_with_time { Variability::Frame } else { Variability::Slider },
                );
                Some(Value::Scalar(self.graph.add_operation(Operation::Bitcast, scalar.kind, vec![word])))
            }
            Value::UniformPointer(..) => {
                let parts: Vec<_> = (0..).map_while(|index| self.access_part(pointer.clone(), index)).collect();
                parts.iter().map(|part| self.load_value(part)).collect()
            }
            _ => None,
        }
    }

    pub(super) fn create_zero_value(&mut self, inner: &TypeInner) -> Option<Value> {
        if let TypeInner::Scalar(scalar) = inner {
            return Some(Value::Scalar(self.graph.add_fixed_literal(scalar.kind, 0.0)));
        }
        let parts: Vec<_> = (0..).map_while(|index| self.find_part_layout(inner, index)).collect();
        parts.iter().map(|(part, _)| self.create_zero_value(part)).collect()
    }

    /// Returns the type and the byte offset of the part `index` of a value of type `inner`.
    fn find_part_layout(&self, inner: &TypeInner, index: usize) -> Option<(TypeInner, u32)> {
        let get_inner = |ty: Handle<Type>| self.module.types[ty].inner.clone();
        let (part, part_count, stride) = match *inner {
            TypeInner::Vector { size, scalar } => (TypeInner::Scalar(scalar), size as u32, 4),
            TypeInner::Matrix { columns, rows, scalar } => {
                (TypeInner::Vector { size: rows, scalar }, columns as u32, 4 * (rows as u32).next_power_of_two())
            }
            TypeInner::Array { base, size: ArraySize::Constant(size), stride } => (get_inner(base), size.get(), stride),
            TypeInner::Struct { ref members, .. } => {
                return members.get(index).map(|member| (get_inner(member.ty), member.offset));
            }
            _ => return None,
        };
        (index < part_count as usize).then(|| (part, index as u32 * stride))
    }
}
