//! The values of the symbolic interpreter: trees of graph nodes, and pointers.

use std::rc::Rc;

use crate::shader::pruning::graph::NodeId;

#[derive(Clone, Debug)]
pub(super) enum Value {
    Scalar(NodeId),
    /// The components of a vector, the columns of a matrix, or the elements of an array or a struct.
    Composite(Rc<Vec<Value>>),
    /// The index of a variable in the interpreter's memory, and the indices of a part of it.
    Pointer(usize, Vec<usize>),
    /// The type and the first word of a part of a uniform.
    UniformPointer(naga::TypeInner, u32),
}

impl FromIterator<Value> for Value {
    fn from_iter<Parts: IntoIterator<Item = Value>>(parts: Parts) -> Self {
        Self::Composite(Rc::new(parts.into_iter().collect()))
    }
}

impl Value {
    pub fn from_components(components: impl IntoIterator<Item = NodeId>) -> Self {
        components.into_iter().map(Self::Scalar).collect()
    }

    pub fn get_scalar(&self) -> Option<NodeId> {
        if let Self::Scalar(id) = self { Some(*id) } else { None }
    }

    /// Empty unless this is a composite.
    pub fn get_parts(&self) -> &[Value] {
        if let Self::Composite(parts) = self { parts } else { &[] }
    }

    pub fn get_part_mut(&mut self, index: usize) -> Option<&mut Value> {
        if let Self::Composite(parts) = self { Rc::make_mut(parts).get_mut(index) } else { None }
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self.get_parts(), [Self::Composite(_), ..])
    }

    /// Lists the scalars in memory order. A pointer has none.
    pub fn list_components(&self) -> Vec<NodeId> {
        match self {
            Self::Scalar(id) => vec![*id],
            _ => self.get_parts().iter().flat_map(Self::list_components).collect(),
        }
    }

    /// Applies `operation` to the corresponding scalars of `operands`. A scalar operand is used for every component.
    pub fn map_components(operands: &[&Value], operation: &mut impl FnMut(&[NodeId]) -> NodeId) -> Option<Self> {
        let part_count = operands.iter().map(|operand| operand.get_parts().len()).max()?;
        if part_count == 0 {
            let scalars: Option<Vec<_>> = operands.iter().map(|operand| operand.get_scalar()).collect();
            return Some(Self::Scalar(operation(&scalars?)));
        }
        let map_part = |index| {
            let parts: Vec<_> =
                operands.iter().map(|&operand| operand.get_parts().get(index).unwrap_or(operand)).collect();
            Self::map_components(&parts, operation)
        };
        (0..part_count).map(map_part).collect()
    }

    /// Whether both are known to be the same value without comparing their parts.
    pub fn is_identical_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(left), Self::Scalar(right)) => left == right,
            (Self::Composite(left), Self::Composite(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }
}
