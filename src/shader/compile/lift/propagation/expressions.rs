//! Computes the [`Fact`] of each expression of the IR, and records the hazards among them.

use naga::{
    BinaryOperator, Expression, Function, Handle, Literal, MathFunction, ScalarKind, UnaryOperator,
    common::wgsl::TryToWgsl,
};

use super::{Fact, Frame, Propagator};
use crate::shader::compile::{
    constant::{Constant, DataType, Element, NodeId, Number, Operation, Usage, find_builtin},
    lift::{
        find_site,
        hazards::{Condition, Fold, FoldId, Hazard, Precision},
    },
};

pub fn convert_scalar(scalar: naga::Scalar) -> Option<Element> {
    match scalar {
        naga::Scalar::BOOL => Some(Element::Bool),
        naga::Scalar::I32 => Some(Element::I32),
        naga::Scalar::U32 => Some(Element::U32),
        naga::Scalar::F32 => Some(Element::F32),
        _ => None,
    }
}

impl Propagator<'_> {
    /// Returns the facts of the expressions that naga has evaluated. All others count as run-time values until visited.
    pub(super) fn find_static_facts(&mut self, function: &Function) -> Vec<Fact> {
        let mut facts: Vec<Fact> = Vec::with_capacity(function.expressions.len());
        for (handle, expression) in function.expressions.iter() {
            let operands = match expression {
                Expression::Literal(_)
                | Expression::Constant(_)
                | Expression::ZeroValue(_)
                | Expression::Override(_) => &[][..],
                Expression::Compose { components, .. } => components,
                Expression::Splat { value, .. } => std::slice::from_ref(value),
                _ => {
                    facts.push(Fact::default());
                    continue;
                }
            };
            let operands: Vec<_> = operands.iter().map(|operand| facts[operand.index()]).collect();
            let site = find_site(function.expressions.get_span(handle), self.source, self.constants);
            facts.push(match (site, expression) {
                (Some(site), _) => self.describe_site(site),
                (_, Expression::Literal(literal)) => self.describe_literal(*literal),
                _ if operands.is_empty() => self.opaque_constant,
                _ => self.describe_constructor(expression, &operands),
            });
        }
        facts
    }

    pub(super) fn describe_global_constant(&mut self, handle: Handle<Expression>) -> Fact {
        match self.module.global_expressions[handle] {
            Expression::Literal(literal) => self.describe_literal(literal),
            _ => self.opaque_constant,
        }
    }

    fn describe_site(&mut self, site: usize) -> Fact {
        let node = self.site_nodes[site];
        if self.has_integral[node] {
            return Fact::default();
        }
        self.describe_node(node, (self.constants.sites[site].usage == Usage::Runtime).then_some(site))
    }

    fn describe_literal(&mut self, literal: Literal) -> Fact {
        let (element, number) = match literal {
            Literal::F32(float) => (Element::F32, Number::Float(float.into())),
            Literal::I32(integer) => (Element::I32, Number::Integer(integer.into())),
            Literal::U32(integer) => (Element::U32, Number::Integer(integer.into())),
            _ => return self.opaque_constant,
        };
        let node = self.constants.graph.add_literal(Constant::new_scalar(element, number));
        self.describe_node(node, None)
    }

    fn describe_node(&mut self, node: NodeId, site: Option<usize>) -> Fact {
        let graph = &self.constants.graph;
        let value = &graph.get_nodes()[node].value;
        let is_float = value.ty.get_element().is_none_or(Element::is_float);
        // This runs once for each component of an aggregate, so checking all its signs would take quadratic time.
        let is_non_negative =
            !graph.is_dynamic(node) && !value.ty.is_aggregate() && value.components.iter().all(|n| n.to_f64() >= 0.0);
        self.hazards.folds.push(Fold {
            site,
            node: Some(node),
            is_float,
            is_liftable: site.is_some(),
            ..Fold::default()
        });
        Fact { fold: Some(self.hazards.folds.len() - 1), is_non_negative, ..Fact::default() }
    }

    /// Returns the fact of an unknown function of `operands`.
    pub(super) fn merge_facts(&mut self, operands: &[Fact]) -> Fact {
        self.combine_facts(operands, Precision::Exact, || None)
    }

    /// Returns the fact of an operation that preserves NaN and non-negativity. It is constant if all `operands` are.
    fn combine_facts(
        &mut self,
        operands: &[Fact],
        precision: Precision,
        get_operation: impl FnOnce() -> Option<Operation>,
    ) -> Fact {
        let fold = operands.iter().all(|operand| operand.fold.is_some()).then(|| {
            let ids: Vec<_> = operands.iter().filter_map(|operand| operand.fold).collect();
            let folds = ids.iter().map(|&id| &self.hazards.folds[id]);
            let is_float = folds.clone().any(|fold| fold.is_float);
            let own_precision = if is_float { precision } else { Precision::Exact };
            let fold = Fold {
                is_float,
                precision: folds.clone().map(|fold| fold.precision).fold(own_precision, Ord::max),
                is_liftable: folds.clone().any(|fold| fold.is_liftable),
                operation: get_operation(),
                operands: ids,
                ..Fold::default()
            };
            self.hazards.folds.push(fold);
            self.hazards.folds.len() - 1
        });
        Fact {
            fold,
            may_be_nan: operands.iter().any(|operand| operand.may_be_nan),
            is_non_negative: operands.iter().all(|operand| operand.is_non_negative),
            target: None,
        }
    }

    fn describe_constructor(&mut self, expression: &Expression, operands: &[Fact]) -> Fact {
        let size = match *expression {
            Expression::Splat { size, .. } => Some(size),
            Expression::Compose { ty, .. } => {
                self.module.types[ty].inner.vector_size_and_scalar().and_then(|(size, _)| size)
            }
            _ => None,
        };
        self.combine_facts(operands, Precision::Exact, || Some(Operation::Infer(format!("vec{}", size? as u8))))
    }

    pub(super) fn visit_expression(&mut self, handle: Handle<Expression>, frame: &mut Frame) {
        let get_fact = |operand: Handle<Expression>| frame.facts[operand.index()];
        let expression = &frame.function.expressions[handle];
        let create_swizzle = |indices: &[usize]| {
            Some(Operation::Member(indices.iter().map(|&index| "xyzw".get(index..=index)).collect::<Option<_>>()?))
        };
        let fact = match *expression {
            Expression::Compose { .. } | Expression::Splat { .. } if self.is_static(handle, frame) => return,
            Expression::Compose { ref components, .. } => {
                self.describe_constructor(expression, &components.iter().copied().map(get_fact).collect::<Vec<_>>())
            }
            Expression::Splat { value, .. } => self.describe_constructor(expression, &[get_fact(value)]),
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. }
                if get_fact(base).target.is_some() =>
            {
                Fact { target: get_fact(base).target.map(|(variable, _)| (variable, false)), ..Fact::default() }
            }
            Expression::Access { base, index } => {
                self.combine_facts(&[get_fact(base), get_fact(index)], Precision::Exact, || Some(Operation::Index))
            }
            Expression::AccessIndex { base, index } => {
                self.combine_facts(&[get_fact(base)], Precision::Exact, || create_swizzle(&[index as usize]))
            }
            Expression::Swizzle { size, vector, pattern } => {
                let indices = pattern.map(|component| component as usize);
                self.combine_facts(&[get_fact(vector)], Precision::Exact, || create_swizzle(&indices[..size as usize]))
            }
            Expression::Load { pointer } => match get_fact(pointer).target {
                Some((variable, true)) => self.memory[variable],
                Some((variable, false)) => self.merge_facts(&[self.memory[variable]]),
                None => Fact::default(),
            },
            Expression::Unary { op, expr } => {
                let get_operation = || (op == UnaryOperator::Negate).then_some(Operation::Unary("-"));
                Fact {
                    is_non_negative: false,
                    ..self.combine_facts(&[get_fact(expr)], Precision::Exact, get_operation)
                }
            }
            Expression::Binary { op, left, right } => self.visit_binary(op, get_fact(left), get_fact(right)),
            Expression::Select { condition, accept, reject } => {
                self.choose_fact(get_fact(condition), &[get_fact(accept), get_fact(reject)])
            }
            Expression::Relational { argument, .. } => self.merge_facts(&[get_fact(argument)]),
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments: Vec<_> = [Some(arg), arg1, arg2, arg3].into_iter().flatten().map(get_fact).collect();
                self.visit_math(fun, &arguments)
            }
            Expression::As { expr, kind, convert } => self.visit_cast(get_fact(expr), kind, convert),
            _ => return,
        };
        frame.facts[handle.index()] = fact;
    }

    /// Whether [`Self::find_static_facts`] has given this constructor the fact of a whole site.
    fn is_static(&self, handle: Handle<Expression>, frame: &Frame) -> bool {
        frame.facts[handle.index()].fold.is_some_and(|id| self.hazards.folds[id].site.is_some())
    }

    fn visit_binary(&mut self, op: BinaryOperator, left: Fact, right: Fact) -> Fact {
        use BinaryOperator::*;
        let (operator, precision) = match op {
            Add => ("+", Precision::Rounded),
            Subtract => ("-", Precision::Rounded),
            Multiply => ("*", Precision::Rounded),
            Divide => ("/", Precision::Divided),
            Modulo => ("%", Precision::Divided),
            _ => ("", Precision::Exact),
        };
        let mut result = self.combine_facts(&[left, right], precision, || Some(Operation::Binary(operator)));
        result.is_non_negative &= op != Subtract;
        match op {
            Multiply => self.add_product_hazards(left, right),
            // The infinity is usually multiplied by the same zero later, as in a smooth minimum of radius 0.
            Divide => self.add_value_hazard(right, Condition::Zero),
            Modulo => {
                let quotient = self.combine_facts(&[left, right], precision, || Some(Operation::Binary("/")));
                self.add_rounding_hazard(quotient);
            }
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => {
                self.add_comparison_hazard(result, left, right);
                self.mark_exact(&mut result, false);
            }
            _ => {}
        }
        result
    }

    fn visit_math(&mut self, function: MathFunction, arguments: &[Fact]) -> Fact {
        use MathFunction::*;
        let precision = match function {
            Abs | Min | Max | Clamp | Saturate | Sign | Step | Floor | Ceil | Round | Trunc | Transpose => {
                Precision::Exact
            }
            Fract | Modf | Dot | Cross | Mix | Fma | Radians | Degrees => Precision::Rounded,
            Sqrt | InverseSqrt | Length | Distance | Normalize | SmoothStep => Precision::Divided,
            _ => Precision::Approximate,
        };
        let get_operation = || find_builtin(function.try_to_wgsl()?).map(Operation::Builtin);
        let mut result = self.combine_facts(arguments, precision, get_operation);
        match (function, arguments) {
            (Floor | Ceil | Round | Trunc | Fract | Modf | Sign, &[operand]) => self.add_rounding_hazard(operand),
            (Step, &[edge, operand]) => self.add_comparison_hazard(result, edge, operand),
            (Mix, &[from, to, factor]) if from.may_be_nan || to.may_be_nan => {
                self.add_value_hazard(factor, Condition::ZeroOrOne);
            }
            (Dot | Fma, &[left, right, ..]) => self.add_product_hazards(left, right),
            (Pow, &[base, exponent]) => self.add_power_hazard(result, base, exponent),
            _ => {}
        }
        result.may_be_nan |= match function {
            Sqrt | InverseSqrt | Log | Log2 | Pow => !arguments[0].is_non_negative,
            Asin | Acos | Acosh | Atanh => true,
            _ => false,
        };
        result.is_non_negative = match function {
            Abs | Exp | Exp2 | Length | Distance | Sqrt | InverseSqrt | Fract | Saturate | SmoothStep | Step => true,
            Max => arguments.iter().any(|argument| argument.is_non_negative),
            Clamp => arguments[1].is_non_negative && arguments[2].is_non_negative,
            Pow => arguments[0].is_non_negative,
            Min | Floor | Ceil | Round | Trunc | Dot => result.is_non_negative,
            _ => false,
        };
        result
    }

    /// `convert` is `None` for a `bitcast`.
    fn visit_cast(&mut self, operand: Fact, kind: ScalarKind, convert: Option<u8>) -> Fact {
        let element = convert.and_then(|width| convert_scalar(naga::Scalar { kind, width }));
        let get_operation = || Some(Operation::Construct(DataType::Scalar(element?)));
        let mut result = self.combine_facts(&[operand], Precision::Exact, get_operation);
        result.is_non_negative &= convert.is_some();
        if convert.is_none() {
            self.add_hazard(operand.fold.filter(|&id| self.is_inexact(id)), Condition::Always, true);
        } else if kind != ScalarKind::Float {
            self.add_rounding_hazard(operand);
        }
        self.mark_exact(&mut result, kind == ScalarKind::Float);
        result
    }

    /// Marks the `result` of a conversion or a comparison as exact. Its hazard must have been added already.
    fn mark_exact(&mut self, result: &mut Fact, is_float: bool) {
        result.may_be_nan = false;
        if let Some(fold) = result.fold.map(|id| &mut self.hazards.folds[id]) {
            (fold.precision, fold.is_float) = (Precision::Exact, is_float);
        }
    }

    fn is_inexact(&self, id: FoldId) -> bool {
        self.hazards.folds[id].precision > Precision::Exact
    }

    fn get_liftable_fold(&self, fact: Fact) -> Option<FoldId> {
        fact.fold.filter(|&id| self.hazards.folds[id].is_liftable)
    }

    fn evaluate_fact(&mut self, fact: Fact) -> Option<NodeId> {
        self.hazards.evaluate_fold(fact.fold?, &mut self.constants.graph)
    }

    fn add_hazard(&mut self, fold: Option<FoldId>, condition: Condition, is_rounding: bool) {
        let fold = fold.filter(|&id| self.hazards.folds[id].is_liftable);
        self.hazards.hazards.extend(fold.map(|fold| Hazard { fold, condition, is_rounding }));
    }

    /// Bakes a float `operand` while it has a value for which a driver simplifies the operation.
    fn add_value_hazard(&mut self, operand: Fact, create_condition: fn(NodeId) -> Condition) {
        if self.get_liftable_fold(operand).is_some_and(|id| self.hazards.folds[id].is_float)
            && let Some(node) = self.evaluate_fact(operand)
        {
            self.add_hazard(operand.fold, create_condition(node), false);
        }
    }

    /// A driver folds a product with a constant 0 to 0, even where the other factor is NaN.
    fn add_product_hazards(&mut self, left: Fact, right: Fact) {
        for (factor, _) in [(left, right), (right, left)].into_iter().filter(|(_, other)| other.may_be_nan) {
            self.add_value_hazard(factor, Condition::Zero);
        }
    }

    /// Drivers expand a constant exponent into products and square roots, each for a different set of exponents.
    fn add_power_hazard(&mut self, power: Fact, base: Fact, exponent: Fact) {
        let Some(fold) = self.get_liftable_fold(power).or(self.get_liftable_fold(exponent)) else { return };
        match self.evaluate_fact(exponent) {
            Some(node) => self.add_hazard(Some(fold), Condition::NearMultipleOfHalf(node), false),
            None if base.is_non_negative => {}
            None => self.add_hazard(Some(fold), Condition::Always, false),
        }
    }

    fn add_rounding_hazard(&mut self, operand: Fact) {
        self.add_threshold_hazard(operand, |this| this.evaluate_fact(operand).map(Condition::NearMultipleOfHalf));
    }

    fn add_comparison_hazard(&mut self, result: Fact, left: Fact, right: Fact) {
        self.add_threshold_hazard(result, |this| {
            Some(Condition::NearlyEqual(this.evaluate_fact(left)?, this.evaluate_fact(right)?))
        });
    }

    /// Adds the hazard of a discontinuous operation, which turns the error of an inexact `fact` into a visible
    /// difference.
    fn add_threshold_hazard(&mut self, fact: Fact, get_condition: impl FnOnce(&mut Self) -> Option<Condition>) {
        let Some(id) = self.get_liftable_fold(fact) else { return };
        let condition = match self.hazards.folds[id].precision {
            Precision::Exact => None,
            Precision::Rounded => get_condition(self),
            Precision::Divided => get_condition(self).or(Some(Condition::Always)),
            Precision::Approximate => Some(Condition::Always),
        };
        if let Some(condition) = condition {
            self.add_hazard(Some(id), condition, true);
        }
    }
}
