//! Writes parts of a graph as WGSL. Parts of equal structure give equal text, which is what identifies a kind.

use std::{collections::HashMap, fmt::Write};

use naga::{BinaryOperator, MathFunction, ScalarKind, common::wgsl::TryToWgsl};

use super::{
    arithmetic::Operation,
    graph::{CallSite, Graph, NodeId, Variability},
};

/// WGSL statements, and the nodes whose values they read from a table.
#[derive(Clone, Debug, Default)]
pub(super) struct Code {
    pub text: String,
    /// The statements name the bits of parameter `i` by their prefix and `i`.
    pub parameters: Vec<NodeId>,
}

pub(super) struct Writer<'a> {
    pub graph: &'a Graph,
    /// The names of values that the surrounding code provides.
    pub inputs: &'a dyn Fn(NodeId) -> Option<String>,
    /// Whether a call is written as a call instead of being inlined.
    pub keeps_call: &'a dyn Fn(&CallSite) -> bool,
    pub parameter_prefix: &'a str,
    /// Whether the user's constants are written as literals instead of becoming parameters.
    pub inlines_constants: bool,
}

#[derive(Default)]
struct Output {
    code: Code,
    expressions: HashMap<NodeId, String>,
    /// The variable that holds the result of each call site.
    call_results: HashMap<u32, String>,
    variable_count: usize,
}

impl Output {
    fn declare_variable(&mut self, expression: &str) -> String {
        let name = format!("marchpad_v{}", self.variable_count);
        self.variable_count += 1;
        _ = writeln!(self.code.text, "let {name} = {expression};");
        name
    }
}

impl Writer<'_> {
    /// Writes the statements that assign each node of `assignments` to the variable that it is paired with.
    pub fn write_assignments(&self, assignments: impl IntoIterator<Item = (String, NodeId)>) -> Code {
        let mut output = Output::default();
        for (variable, id) in assignments {
            let expression = self.write_node(id, &mut output);
            _ = writeln!(output.code.text, "{variable} = {expression};");
        }
        output.code
    }

    fn write_node(&self, id: NodeId, output: &mut Output) -> String {
        if let Some(expression) = output.expressions.get(&id).cloned().or_else(|| (self.inputs)(id)) {
            return expression;
        }
        let node = &self.graph[id];
        let is_literal = node.variability == Variability::Constant
            && (node.operation == Operation::FixedLiteral || self.inlines_constants)
            && node.value.is_finite();
        let expression = match node.operation {
            _ if is_literal => write_literal(node.kind, node.value),
            // A rotation then needs one parameter for its sine.
            Operation::Negate => format!("(-{})", self.write_node(node.operands[0], output)),
            _ if !node.is_varying() => {
                let bits = format!("{}{}", self.parameter_prefix, output.code.parameters.len());
                output.code.parameters.push(id);
                match node.kind {
                    ScalarKind::Bool => format!("bool({bits})"),
                    kind => format!("bitcast<{}>({bits})", get_type_name(kind)),
                }
            }
            Operation::Coordinate(axis) => format!("marchpad_point.{}", ["x", "y", "z"][usize::from(axis)]),
            Operation::Call { site, component } => self.write_call(id, site, component, output),
            _ => {
                let operands: Vec<_> = node.operands.iter().map(|&operand| self.write_node(operand, output)).collect();
                output.declare_variable(&write_operation(node.operation, node.kind, &operands))
            }
        };
        output.expressions.insert(id, expression.clone());
        expression
    }

    fn write_call(&self, id: NodeId, site_index: u32, component: u32, output: &mut Output) -> String {
        let site = &self.graph.call_sites[site_index as usize];
        let signature = match (&site.signature, self.graph.get_inlined_result(id)) {
            (Some(signature), None) => signature,
            (Some(signature), _) if (self.keeps_call)(site) => signature,
            (_, result) => return self.write_node(result.expect("an opaque call has a signature"), output),
        };
        if !output.call_results.contains_key(&site_index) {
            let mut components = self.graph[id].operands.iter().map(|&operand| self.write_node(operand, output));
            let write_argument = |(type_name, count): &(String, usize)| {
                format!("{type_name}({})", components.by_ref().take(*count).collect::<Vec<_>>().join(", "))
            };
            let arguments: Vec<_> = signature.parameters.iter().map(write_argument).collect();
            let result = output.declare_variable(&format!("{}({})", site.function_name, arguments.join(", ")));
            output.call_results.insert(site_index, result);
        }
        let suffix = if signature.returns_vector { [".x", ".y", ".z", ".w"][component as usize] } else { "" };
        format!("{}{suffix}", output.call_results[&site_index])
    }
}

pub(super) fn get_type_name(kind: ScalarKind) -> &'static str {
    match kind {
        ScalarKind::Bool => "bool",
        ScalarKind::Sint => "i32",
        ScalarKind::Uint => "u32",
        _ => "f32",
    }
}

fn write_literal(kind: ScalarKind, value: f64) -> String {
    match kind {
        ScalarKind::Bool => (value != 0.0).to_string(),
        ScalarKind::Float => format!("f32({:e})", value as f32),
        _ => format!("{}({value})", get_type_name(kind)),
    }
}

fn write_operation(operation: Operation, kind: ScalarKind, operands: &[String]) -> String {
    let arguments = operands.join(", ");
    match operation {
        Operation::Not if kind == ScalarKind::Bool => format!("!{arguments}"),
        Operation::Not => format!("~{arguments}"),
        Operation::Binary(operator) => operands.join(get_operator_symbol(operator)),
        Operation::Math(MathFunction::Length) => format!("length(vec{}f({arguments}))", operands.len()),
        Operation::Math(function) => format!("{}({arguments})", function.try_to_wgsl().unwrap_or_default()),
        Operation::Select => format!("select({arguments})"),
        Operation::Bitcast => format!("bitcast<{}>({arguments})", get_type_name(kind)),
        _ => format!("{}({arguments})", get_type_name(kind)),
    }
}

fn get_operator_symbol(operator: BinaryOperator) -> &'static str {
    use BinaryOperator as B;
    match operator {
        B::Add => " + ",
        B::Subtract => " - ",
        B::Multiply => " * ",
        B::Divide => " / ",
        B::Modulo => " % ",
        B::Equal => " == ",
        B::NotEqual => " != ",
        B::Less => " < ",
        B::LessEqual => " <= ",
        B::Greater => " > ",
        B::GreaterEqual => " >= ",
        B::And | B::LogicalAnd => " & ",
        B::InclusiveOr | B::LogicalOr => " | ",
        B::ExclusiveOr => " ^ ",
        B::ShiftLeft => " << ",
        B::ShiftRight => " >> ",
    }
}
