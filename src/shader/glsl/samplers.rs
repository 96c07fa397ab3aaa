//! Parses the names of GLSL's sampler types.

use crate::shader::Scalar;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dimension {
    Line,
    Plane,
    Rectangle,
    Volume,
    Array,
    Cube,
}

use Dimension::{Array, Cube, Line, Plane, Rectangle, Volume};

/// The float sampler of each dimension. A name precedes those that are its prefix.
const DIMENSIONS: [(&str, Dimension); 6] = [
    ("sampler1D", Line),
    ("sampler2DRect", Rectangle),
    ("sampler2DArray", Array),
    ("sampler2D", Plane),
    ("sampler3D", Volume),
    ("samplerCube", Cube),
];

impl Dimension {
    /// Returns the dimension that `text` starts with, and the rest of `text`.
    pub fn split_prefix(text: &str) -> Option<(Self, &str)> {
        DIMENSIONS
            .iter()
            .find_map(|&(name, dimension)| Some((dimension, text.strip_prefix(name.strip_prefix("sampler")?)?)))
    }

    /// The number of components in a coordinate, and in a gradient or an offset.
    pub fn count_components(self) -> (usize, usize) {
        match self {
            Line => (1, 1),
            Plane | Rectangle => (2, 2),
            Array => (3, 2),
            Volume | Cube => (3, 3),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct SamplerType {
    pub scalar: Scalar,
    pub dimension: Dimension,
    pub is_shadow: bool,
}

impl SamplerType {
    pub fn parse(word: &str) -> Option<Self> {
        let (prefix, rest) = word.split_once("sampler")?;
        let (dimension, suffix) = Dimension::split_prefix(rest)?;
        let is_shadow = suffix == "Shadow";
        let scalar = match (prefix, suffix, dimension) {
            ("", "", _) => Scalar::F32,
            ("", _, Plane | Array | Cube) if is_shadow => Scalar::F32,
            ("i", "", _) => Scalar::I32,
            ("u", "", _) => Scalar::U32,
            _ => return None,
        };
        Some(Self { scalar, dimension, is_shadow })
    }

    /// Whether an undeclared Shadertoy channel can have this type. All such types are the struct `SAMPLER_TYPE`.
    pub fn is_channel_type(self) -> bool {
        self.scalar == Scalar::F32 && !self.is_shadow && matches!(self.dimension, Line | Plane | Cube | Volume)
    }
}
