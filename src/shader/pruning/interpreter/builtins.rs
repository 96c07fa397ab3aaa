//! Expands operators and built-in functions on vectors and matrices to scalar operations, as WGSL defines them.

use naga::{
    BinaryOperator::{self, Add, Divide, LessEqual, Multiply, Subtract},
    MathFunction, ScalarKind,
};

use super::value::Value;
use crate::shader::pruning::{
    arithmetic::{self, Number, Operation},
    graph::{Graph, NodeId},
};

pub(super) fn apply_operator(
    graph: &mut Graph,
    operator: BinaryOperator,
    left: &Value,
    right: &Value,
) -> Option<Value> {
    let is_linear_map = operator == Multiply && left.get_scalar().or(right.get_scalar()).is_none();
    match (is_linear_map && left.is_matrix(), is_linear_map && right.is_matrix()) {
        (true, true) => right.get_parts().iter().map(|column| apply_operator(graph, Multiply, left, column)).collect(),
        (true, false) => apply_operator(graph, Multiply, right, &transpose_matrix(left)),
        (false, true) => right.get_parts().iter().map(|column| compute_dot_product(graph, left, column)).collect(),
        (false, false) => Value::map_components(&[left, right], &mut |ids| graph.add_binary(operator, ids[0], ids[1])),
    }
}

pub(super) fn apply_function(graph: &mut Graph, function: MathFunction, arguments: &[Value]) -> Option<Value> {
    use MathFunction as M;
    let first = arguments.first()?;
    match (function, arguments) {
        (M::Dot, [left, right]) => compute_dot_product(graph, left, right),
        (M::Length, [Value::Scalar(_)]) => apply_function(graph, M::Abs, arguments),
        (M::Length, _) => Some(Value::Scalar(graph.add_math(M::Length, first.list_components()))),
        (M::Distance, [left, right]) => {
            let difference = apply_operator(graph, Subtract, left, right)?;
            apply_function(graph, M::Length, &[difference])
        }
        (M::Normalize, _) => {
            let length = apply_function(graph, M::Length, arguments)?;
            apply_operator(graph, Divide, first, &length)
        }
        (M::Cross, [left, right]) => {
            let (left, right) = (left.list_components(), right.list_components());
            Some(Value::from_components([(1, 2), (2, 0), (0, 1)].map(|(i, j)| {
                let [minuend, subtrahend] =
                    [(i, j), (j, i)].map(|(i, j)| graph.add_binary(Multiply, left[i], right[j]));
                graph.add_binary(Subtract, minuend, subtrahend)
            })))
        }
        (M::Reflect, [incident, normal]) => {
            let projection = compute_dot_product(graph, incident, normal)?;
            let doubled = apply_operator(graph, Add, &projection, &projection)?;
            let offset = apply_operator(graph, Multiply, &doubled, normal)?;
            apply_operator(graph, Subtract, incident, &offset)
        }
        (M::Transpose, _) => Some(transpose_matrix(first)),
        _ => {
            let sample = [Number { kind: ScalarKind::Float, value: 0.0 }];
            let is_supported = matches!(function, M::Clamp | M::Saturate | M::Step | M::SmoothStep | M::Fma)
                || arithmetic::evaluate_operation(Operation::Math(function), ScalarKind::Float, &sample).is_some();
            let arguments: Vec<_> = arguments.iter().filter(|_| is_supported).collect();
            Value::map_components(&arguments, &mut |ids| apply_scalar_function(graph, function, ids))
        }
    }
}

fn apply_scalar_function(graph: &mut Graph, function: MathFunction, operands: &[NodeId]) -> NodeId {
    use MathFunction as M;
    match (function, operands) {
        (M::Clamp, &[value, low, high]) => {
            let raised = graph.add_math(M::Max, vec![value, low]);
            graph.add_math(M::Min, vec![raised, high])
        }
        (M::Saturate, &[value]) => {
            let [low, high] = [0.0, 1.0].map(|bound| graph.add_fixed_literal(ScalarKind::Float, bound));
            apply_scalar_function(graph, M::Clamp, &[value, low, high])
        }
        (M::Step, &[edge, value]) => {
            let is_past_edge = graph.add_binary(LessEqual, edge, value);
            graph.add_operation(Operation::Convert, ScalarKind::Float, vec![is_past_edge])
        }
        (M::SmoothStep, &[low, high, value]) => {
            let [offset, width] = [value, high].map(|end| graph.add_binary(Subtract, end, low));
            let ratio = graph.add_binary(Divide, offset, width);
            let fraction = apply_scalar_function(graph, M::Saturate, &[ratio]);
            let [slope, intercept] = [-2.0, 3.0].map(|value| graph.add_fixed_literal(ScalarKind::Float, value));
            let factor = apply_scalar_function(graph, M::Fma, &[slope, fraction, intercept]);
            let square = graph.add_binary(Multiply, fraction, fraction);
            let cubic = graph.add_binary(Multiply, square, factor);
            // The clamp changes no value, but bounds the range of the product.
            apply_scalar_function(graph, M::Saturate, &[cubic])
        }
        (M::Fma, &[left, right, addend]) => {
            let product = graph.add_binary(Multiply, left, right);
            graph.add_binary(Add, product, addend)
        }
        _ => graph.add_math(function, operands.to_vec()),
    }
}

fn compute_dot_product(graph: &mut Graph, left: &Value, right: &Value) -> Option<Value> {
    let products = apply_operator(graph, Multiply, left, right)?.list_components();
    products.into_iter().reduce(|sum, product| graph.add_binary(Add, sum, product)).map(Value::Scalar)
}

fn transpose_matrix(matrix: &Value) -> Value {
    let columns = matrix.get_parts();
    let row_count = columns.first().map_or(0, |column| column.get_parts().len());
    (0..row_count).map(|row| columns.iter().map(|column| column.get_parts()[row].clone()).collect::<Value>()).collect()
}
