//! Abstract values of any type, as trees of [`Symbol`]s.

use std::rc::Rc;

use naga::{ArraySize, Handle, Module, Type, TypeInner};

use super::symbol::{Role, Symbol, create_id};

/// A longer array is tracked as a whole.
const MAX_TRACKED_ELEMENTS: u32 = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// A scalar, or an aggregate whose every number is described by the symbol's range and deviation.
    Leaf(Symbol),
    Composite(Rc<[Value]>),
    /// The index of a variable in memory, and the indices of a part of it.
    Pointer(usize, Rc<[Symbol]>),
}

impl From<Symbol> for Value {
    fn from(symbol: Symbol) -> Self {
        Self::Leaf(symbol)
    }
}

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(components: I) -> Self {
        Self::Composite(components.into_iter().map(Into::into).collect())
    }
}

impl Default for Value {
    fn default() -> Self {
        Symbol::from_constant(0.0).into()
    }
}

impl Value {
    pub fn create_zero(module: &Module, ty: Handle<Type>) -> Self {
        match module.types[ty].inner {
            TypeInner::Vector { size, .. } => (0..size as u32).map(|_| Self::default()).collect(),
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| Self::create_zero(module, member.ty)).collect()
            }
            TypeInner::Array { base, size: ArraySize::Constant(size), .. } if size.get() <= MAX_TRACKED_ELEMENTS => {
                std::iter::repeat_n(Self::create_zero(module, base), size.get() as usize).collect()
            }
            _ => Self::default(),
        }
    }

    /// One symbol that describes every number of the value.
    pub fn summarize(&self) -> Symbol {
        match self {
            Self::Leaf(symbol) => *symbol,
            Self::Composite(components) => {
                let symbols: Vec<_> = components.iter().map(Self::summarize).collect();
                let range = symbols.iter().map(|symbol| symbol.range).reduce(|first, second| first.unite(second));
                let summary = Symbol::from_operation("compose", &symbols);
                range.map_or(summary, |range| summary.with_range(range))
            }
            Self::Pointer(variable, path) => Symbol::from_operation(variable, path),
        }
    }

    /// The components of a vector. A scalar is its own only one.
    pub fn get_scalars(&self) -> Vec<Symbol> {
        match self {
            Self::Composite(components) => components.iter().map(Self::summarize).collect(),
            scalar => vec![scalar.summarize()],
        }
    }

    /// Component `index` of a vector, or the scalar itself, which is broadcast.
    pub fn get_lane(&self, index: usize) -> Symbol {
        match self {
            Self::Composite(components) => components[index].summarize(),
            scalar => scalar.summarize(),
        }
    }

    pub fn get_component(&self, index: usize) -> Self {
        self.get_element(Symbol::from_constant(index as f64))
    }

    pub fn get_element(&self, index: Symbol) -> Self {
        match (self, index.get_constant()) {
            (Self::Pointer(variable, path), _) => {
                Self::Pointer(*variable, path.iter().copied().chain([index]).collect())
            }
            (Self::Composite(components), Some(index)) if (0.0..components.len() as f64).contains(&index) => {
                components[index as usize].clone()
            }
            _ => {
                let whole = self.summarize();
                Symbol::from_operation("index", &[whole, index]).with_range(whole.range).into()
            }
        }
    }

    /// The value with its part at `path` replaced.
    pub fn replace_part(&self, path: &[Symbol], part: Self) -> Self {
        let Some((index, rest)) = path.split_first() else { return part };
        match (self, index.get_constant()) {
            (Self::Composite(components), Some(index)) if (0.0..components.len() as f64).contains(&index) => {
                let mut components = components.to_vec();
                components[index as usize] = components[index as usize].replace_part(rest, part);
                Self::Composite(components.into())
            }
            _ => {
                let (whole, part) = (self.summarize(), part.summarize());
                let operands = [path, &[whole, part]].concat();
                Symbol::from_operation("store", &operands).with_range(whole.range.unite(part.range)).into()
            }
        }
    }

    pub fn map_symbols(&self, transform: &impl Fn(Symbol) -> Symbol) -> Self {
        match self {
            Self::Leaf(symbol) => transform(*symbol).into(),
            Self::Composite(components) => components.iter().map(|value| value.map_symbols(transform)).collect(),
            Self::Pointer(..) => self.clone(),
        }
    }

    /// Combines the symbols in which two values of one type differ. `combine` also gets an id of their location,
    /// derived from `location`.
    pub fn zip_symbols(&self, other: &Self, location: u64, combine: &impl Fn(Symbol, Symbol, u64) -> Symbol) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Composite(components), _) | (_, Self::Composite(components)) => (0..components.len())
                .map(|index| {
                    let location = create_id((location, index));
                    self.get_component(index).zip_symbols(&other.get_component(index), location, combine)
                })
                .collect(),
            _ => combine(self.summarize(), other.summarize(), location).into(),
        }
    }

    /// `self` or `other`, as `selector` decides.
    pub fn merge(&self, other: &Self, selector: Symbol) -> Self {
        self.zip_symbols(other, 0, &|first, second, _| first.merge(second, selector))
    }

    /// The role of a length of this vector.
    pub fn get_norm_role(&self) -> Role {
        let ids: Vec<_> = self.get_scalars().iter().map(|symbol| symbol.id).collect();
        ids.try_into().map_or(Role::None, Role::Norm)
    }
}
