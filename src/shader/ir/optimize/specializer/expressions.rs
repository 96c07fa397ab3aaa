//! Copies expressions, tracks their values through variables, and replaces loop invariants with hoisted values.

use naga::{
    AddressSpace, Block, Expression, GlobalVariable, Handle, LocalVariable, MathFunction, Span, Type, TypeInner,
    proc::TypeResolution,
};

use super::{FunctionBuilder, Slot, Unsupported, Value};
use crate::shader::ir::{
    emit_expression, list_operands,
    optimize::{fold::fold_expression, values::is_operation},
};

impl<'a> FunctionBuilder<'a, '_> {
    /// Initializes the local variables, and copies the expressions that need no `Emit`.
    pub(super) fn copy_declarations(&mut self) -> Result<(), Unsupported> {
        let (module, source) = (self.shared.module, self.source);
        for (handle, local) in source.local_variables.iter() {
            self.output.local_variables[handle].init = local.init.map(|init| self.copy_tree(init)).transpose()?;
            self.memory.push(match local.init {
                Some(init) => self.shared.graph.intern_constant(module, &source.expressions, init),
                None => Some(self.shared.graph.intern_zero(module, local.ty)),
            });
        }
        for (handle, expression) in source.expressions.iter().filter(|(_, expression)| expression.needs_pre_emit()) {
            self.copies[handle.index()] = Some(self.output.expressions.append(expression.clone(), Span::UNDEFINED));
            self.values[handle.index()] = match *expression {
                Expression::GlobalVariable(global)
                    if module.global_variables[global].space == AddressSpace::Uniform =>
                {
                    Some(self.shared.graph.intern(expression.clone(), false))
                }
                Expression::FunctionArgument(index) if !self.is_pointer(handle) => {
                    self.memory[self.shared.usage.global_count + index as usize]
                }
                _ => self.shared.graph.intern_constant(module, &source.expressions, handle),
            };
        }
        Ok(())
    }

    fn copy_tree(&mut self, handle: Handle<Expression>) -> Result<Handle<Expression>, Unsupported> {
        let mut expression = self.source.expressions[handle].clone();
        for operand in list_operands(&mut expression).ok_or(Unsupported)? {
            *operand = self.copy_tree(*operand)?;
        }
        Ok(self.output.expressions.append(expression, Span::UNDEFINED))
    }

    pub(super) fn get_type(&self, handle: Handle<Expression>) -> &'a TypeInner {
        self.info[handle].ty.inner_with(&self.shared.module.types)
    }

    pub(super) fn is_pointer(&self, handle: Handle<Expression>) -> bool {
        self.get_type(handle).pointer_space().is_some()
    }

    pub(super) fn insert_type(&mut self, ty: &TypeResolution) -> Handle<Type> {
        match ty {
            TypeResolution::Handle(handle) => *handle,
            TypeResolution::Value(inner) => {
                self.shared.types.insert(Type { name: None, inner: inner.clone() }, Span::UNDEFINED)
            }
        }
    }

    /// The type of a variable, or of what an argument points to.
    pub(super) fn get_slot_type(&self, slot: Slot) -> Option<Handle<Type>> {
        let module = self.shared.module;
        let Some(index) = slot.checked_sub(self.shared.usage.global_count) else {
            return module.global_variables.iter().nth(slot).map(|(_, global)| global.ty);
        };
        match self.source.arguments.get(index).map(|argument| &module.types[argument.ty].inner) {
            Some(&TypeInner::Pointer { base, .. }) => Some(base),
            Some(_) => None,
            None => {
                self.source.local_variables.iter().nth(index - self.source.arguments.len()).map(|(_, local)| local.ty)
            }
        }
    }

    /// Adds a local variable that has no slot, and returns a pointer to it.
    pub(super) fn add_local(&mut self, ty: &TypeResolution) -> Handle<Expression> {
        let local = LocalVariable { name: None, ty: self.insert_type(ty), init: None };
        let local = self.output.local_variables.append(local, Span::UNDEFINED);
        self.output.expressions.append(Expression::LocalVariable(local), Span::UNDEFINED)
    }

    pub(super) fn emit_new(&mut self, expression: Expression, block: &mut Block) -> Handle<Expression> {
        emit_expression(&mut self.output.expressions, block, expression)
    }

    pub(super) fn get_copy(&self, handle: Handle<Expression>) -> Result<Handle<Expression>, Unsupported> {
        self.copies[handle.index()].ok_or(Unsupported)
    }

    /// Returns the copy of `handle`, or a load of its hoisted value.
    pub(super) fn emit_operand(
        &mut self,
        handle: Handle<Expression>,
        block: &mut Block,
    ) -> Result<Handle<Expression>, Unsupported> {
        let is_numeric =
            matches!(self.get_type(handle), TypeInner::Scalar(_) | TypeInner::Vector { .. } | TypeInner::Matrix { .. });
        let may_hoist = is_numeric && self.nesting.is_in_loop && self.shared.optimizations.restructures_loops;
        let Some(node) =
            self.values[handle.index()].filter(|&node| may_hoist && self.shared.graph.is_worth_hoisting(node))
        else {
            return self.get_copy(handle);
        };
        let ty = self.insert_type(&self.info[handle].ty);
        let global = *self.shared.hoisted.entry(node).or_insert_with(|| {
            let (space, memory_decorations) = (AddressSpace::Private, Default::default());
            let global = GlobalVariable { name: None, space, binding: None, ty, init: None, memory_decorations };
            self.shared.globals.append(global, Span::UNDEFINED)
        });
        let pointer = self.emit_new(Expression::GlobalVariable(global), block);
        Ok(self.emit_new(Expression::Load { pointer }, block))
    }

    pub(super) fn emit_copy(&mut self, handle: Handle<Expression>, block: &mut Block) -> Result<(), Unsupported> {
        self.shared.add_work(1)?;
        let value = self.evaluate_expression(handle);
        let mut expression = self.source.expressions[handle].clone();
        if !value.is_some_and(|node| self.shared.graph.is_constant(node) || self.shared.graph.is_worth_hoisting(node)) {
            self.cost.operation_count += self.count_operations(handle);
        }
        for operand in list_operands(&mut expression).ok_or(Unsupported)? {
            // A known value is hoisted as a whole, where it is used.
            *operand = if value.is_some() { self.get_copy(*operand)? } else { self.emit_operand(*operand, block)? };
        }
        self.copies[handle.index()] = Some(self.emit_new(expression, block));
        self.values[handle.index()] = value;
        Ok(())
    }

    /// Estimates the instructions of an expression on a CPU.
    fn count_operations(&self, handle: Handle<Expression>) -> u64 {
        use MathFunction as F;
        let count_scalars = |handle| u64::from(self.get_type(handle).size(self.shared.module.to_ctx()).div_ceil(4));
        match self.source.expressions[handle] {
            Expression::Math { fun: F::Sin | F::Cos | F::Tan | F::Asin | F::Acos | F::Atan | F::Atan2, .. }
            | Expression::Math { fun: F::Exp | F::Exp2 | F::Log | F::Log2 | F::Pow | F::Tanh, .. } => {
                20 * count_scalars(handle)
            }
            Expression::Math { arg, .. } => 2 * count_scalars(arg),
            Expression::Binary { left, right, .. } => count_scalars(left).max(count_scalars(right)),
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } => 200,
            ref other => u64::from(is_operation(other)) * count_scalars(handle),
        }
    }

    pub(super) fn intern(&mut self, expression: Expression) -> Value {
        Some(self.shared.graph.intern(expression, self.nesting.is_in_loop))
    }

    fn evaluate_expression(&mut self, handle: Handle<Expression>) -> Value {
        let mut expression = self.source.expressions[handle].clone();
        match expression {
            // Only a pointer into a uniform has a value of its own.
            Expression::Load { pointer } if self.values[pointer.index()].is_none() => return self.load_value(pointer),
            Expression::Load { .. }
            | Expression::AccessIndex { .. }
            | Expression::Compose { .. }
            | Expression::Splat { .. }
            | Expression::Swizzle { .. } => {}
            _ if is_operation(&expression) => {}
            _ => return None,
        }
        let get_literal = |operand: Handle<Expression>| self.shared.graph.get_literal(self.values[operand.index()]);
        // One operand can decide a logical operation.
        if let Some(literal) = fold_expression(&expression, get_literal) {
            return self.intern(Expression::Literal(literal));
        }
        for operand in list_operands(&mut expression)? {
            *operand = self.values[operand.index()]?;
        }
        self.intern(expression)
    }

    /// The value that `pointer` points to.
    pub(super) fn load_value(&mut self, pointer: Handle<Expression>) -> Value {
        match self.source.expressions[pointer] {
            Expression::AccessIndex { base, index } => {
                let base = self.load_value(base)?;
                self.intern(Expression::AccessIndex { base, index })
            }
            _ => self.memory[self.shared.usage.get_slot(self.source, pointer)?],
        }
    }

    pub(super) fn store_value(&mut self, pointer: Handle<Expression>, value: Value) -> Result<(), Unsupported> {
        let usage = self.shared.usage;
        let slot = usage.find_root_slot(self.source, pointer).ok_or(Unsupported)?;
        self.memory[slot] = match self.source.expressions[pointer] {
            _ if Some(slot) == self.shared.iteration_count_slot => None,
            Expression::AccessIndex { base, index } if usage.get_slot(self.source, base).is_some() => {
                self.replace_component(slot, index, value)
            }
            Expression::Access { .. } | Expression::AccessIndex { .. } => None,
            _ => value,
        };
        Ok(())
    }

    /// The value of the variable `slot` with its component `replaced_index` set to `component`.
    fn replace_component(&mut self, slot: Slot, replaced_index: u32, component: Value) -> Value {
        let (base, ty) = (self.memory[slot]?, self.get_slot_type(slot).filter(|_| component.is_some())?);
        let count = match self.shared.module.types[ty].inner {
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => size as u32,
            _ => return None,
        };
        let components = (0..count).map(|index| match index == replaced_index {
            true => component,
            false => self.intern(Expression::AccessIndex { base, index }),
        });
        let components = components.collect::<Option<_>>()?;
        self.intern(Expression::Compose { ty, components })
    }
}
