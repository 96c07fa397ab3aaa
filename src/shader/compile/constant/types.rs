//! The types that a WGSL const-expression can have, and the automatic conversions between them.

use std::{fmt, sync::Arc};

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Bool,
    AbstractInt,
    AbstractFloat,
    I32,
    U32,
    F32,
}

impl Element {
    pub fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F32)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::AbstractInt | Self::I32 | Self::U32)
    }

    pub fn is_abstract(self) -> bool {
        matches!(self, Self::AbstractInt | Self::AbstractFloat)
    }

    /// Returns the default concrete type, which a `let` would infer.
    pub fn concretize(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            concrete => concrete,
        }
    }

    /// Whether WGSL converts it to `target` automatically.
    pub fn converts_to(self, target: Self) -> bool {
        match self {
            Self::AbstractInt => target != Self::Bool,
            Self::AbstractFloat => target.is_float(),
            concrete => concrete == target,
        }
    }

    /// Returns the type to which all of `elements` convert automatically.
    pub fn unify(mut elements: impl Iterator<Item = Self>) -> Option<Self> {
        let first = elements.next()?;
        elements.try_fold(first, |a, b| if a.converts_to(b) { Some(b) } else { b.converts_to(a).then_some(a) })
    }

    /// Returns the WGSL name, or `None` for an abstract type.
    pub fn get_name(self) -> Option<&'static str> {
        match self {
            Self::Bool => Some("bool"),
            Self::I32 => Some("i32"),
            Self::U32 => Some("u32"),
            Self::F32 => Some("f32"),
            Self::AbstractInt | Self::AbstractFloat => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    Scalar(Element),
    Vector(usize, Element),
    /// Columns, then rows.
    Matrix(usize, usize, Element),
    Array(Arc<DataType>, usize),
    Struct(Arc<StructType>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// The name in the linked source. `None` for the result of `modf` or `frexp`, whose type has no name in WGSL.
    pub name: Option<String>,
    pub members: Vec<(String, DataType)>,
    component_count: usize,
}

impl DataType {
    pub fn new_struct(name: Option<String>, members: Vec<(String, Self)>) -> Self {
        let component_count = members.iter().map(|(_, ty)| ty.count_components()).fold(0, usize::saturating_add);
        Self::Struct(Arc::new(StructType { name, members, component_count }))
    }

    /// A scalar for a `size` of 1, and otherwise a vector.
    pub fn new_vector(size: usize, element: Element) -> Self {
        if size == 1 { Self::Scalar(element) } else { Self::Vector(size, element) }
    }

    /// The type of a predeclared name such as `u32`, `vec3f` or `mat2x2f`.
    pub fn from_name(name: &str) -> Option<Self> {
        let parse_element = |suffix| match suffix {
            "f" => Some(Element::F32),
            "i" => Some(Element::I32),
            "u" => Some(Element::U32),
            _ => None,
        };
        if name == "bool" {
            return Some(Self::Scalar(Element::Bool));
        } else if let Some(prefix) = name.strip_suffix("32") {
            return parse_element(prefix).map(Self::Scalar);
        }
        let (generator, suffix) = name.split_at_checked(name.len().checked_sub(1)?)?;
        Self::from_generator(generator, parse_element(suffix)?)
    }

    /// The type `generator<element>`, for a generator such as `vec3` or `mat2x4`.
    pub fn from_generator(generator: &str, element: Element) -> Option<Self> {
        let parse_digit = |digit: &u8| usize::from(digit - b'0');
        match generator.as_bytes() {
            [b'v', b'e', b'c', size @ b'2'..=b'4'] => Some(Self::Vector(parse_digit(size), element)),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] if element.is_float() => {
                Some(Self::Matrix(parse_digit(columns), parse_digit(rows), element))
            }
            _ => None,
        }
    }

    /// The type of every component; `None` if it contains a struct.
    pub fn get_element(&self) -> Option<Element> {
        match self {
            Self::Scalar(element) | Self::Vector(_, element) | Self::Matrix(.., element) => Some(*element),
            Self::Array(base, _) => base.get_element(),
            Self::Struct(_) => None,
        }
    }

    /// Returns the type of the same dimensions with components of type `element`. A struct is unchanged.
    pub fn with_element(&self, element: Element) -> Self {
        match self {
            Self::Scalar(_) => Self::Scalar(element),
            Self::Vector(size, _) => Self::Vector(*size, element),
            Self::Matrix(columns, rows, _) => Self::Matrix(*columns, *rows, element),
            Self::Array(base, length) => Self::Array(base.with_element(element).into(), *length),
            Self::Struct(_) => self.clone(),
        }
    }

    /// The size of a vector, or 1 for a scalar.
    pub fn get_vector_size(&self) -> Option<usize> {
        match self {
            Self::Scalar(_) => Some(1),
            Self::Vector(size, _) => Some(*size),
            _ => None,
        }
    }

    pub fn is_abstract(&self) -> bool {
        self.get_element().is_some_and(Element::is_abstract)
    }

    /// Whether it is an array or a struct.
    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }

    pub fn is_builtin_result(&self) -> bool {
        matches!(self, Self::Struct(definition) if definition.name.is_none())
    }

    /// Whether WGSL converts it to `target` automatically.
    pub fn converts_to(&self, target: &Self) -> bool {
        match (self.get_element(), target.get_element()) {
            (Some(from), Some(to)) => from.converts_to(to) && self.with_element(to) == *target,
            _ => self == target,
        }
    }

    pub fn count_components(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Vector(size, _) => *size,
            Self::Matrix(columns, rows, _) => columns * rows,
            Self::Array(base, length) => base.count_components().saturating_mul(*length),
            Self::Struct(definition) => definition.component_count,
        }
    }

    /// The type of each component, in memory order.
    pub fn list_elements(&self) -> Vec<Element> {
        match (self, self.get_element()) {
            (_, Some(element)) => vec![element; self.count_components()],
            (Self::Array(base, length), None) => base.list_elements().repeat(*length),
            (Self::Struct(definition), None) => {
                definition.members.iter().flat_map(|(_, ty)| ty.list_elements()).collect()
            }
            _ => unreachable!("only arrays and structs contain structs"),
        }
    }

    /// Appends a constructor expression to `output`. `write_scalar` appends each component, in memory order.
    pub fn write_constructor(&self, output: &mut String, write_scalar: &mut impl FnMut(Element, &mut String)) {
        let scalar;
        let arguments: Vec<&Self> = match self {
            Self::Scalar(element) => return write_scalar(*element, output),
            Self::Vector(_, element) | Self::Matrix(.., element) => {
                scalar = Self::Scalar(*element);
                vec![&scalar; self.count_components()]
            }
            Self::Array(base, length) => vec![base; *length],
            Self::Struct(definition) => definition.members.iter().map(|(_, ty)| ty).collect(),
        };
        *output += &format!("{self}(");
        for (index, argument) in arguments.into_iter().enumerate() {
            *output += if index == 0 { "" } else { ", " };
            argument.write_constructor(output, write_scalar);
        }
        output.push(')');
    }
}

/// The WGSL name. An abstract type has no template list, so that its constructor infers it.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = self.get_element().and_then(Element::get_name);
        match self {
            Self::Scalar(_) => return f.write_str(element.unwrap_or_default()),
            Self::Struct(definition) => return f.write_str(definition.name.as_deref().unwrap_or_default()),
            Self::Array(..) if self.is_abstract() => return f.write_str("array"),
            Self::Array(base, length) => return write!(f, "array<{base}, {length}>"),
            Self::Vector(size, _) => write!(f, "vec{size}")?,
            Self::Matrix(columns, rows, _) => write!(f, "mat{columns}x{rows}")?,
        }
        element.map_or(Ok(()), |element| write!(f, "<{element}>"))
    }
}
