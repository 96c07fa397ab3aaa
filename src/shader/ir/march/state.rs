//! The abstract state of one control-flow path, and how two paths join.

use std::rc::Rc;

use super::{
    ray::Ray,
    symbol::{Symbol, create_id},
    value::Value,
};

/// How far a pixel has come with its first call to `head_start`, the only one that can return more than 0.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Progress {
    NotCalled,
    /// The next loop that calls `scene` is the march along this ray.
    Called(Rc<Ray>),
    Marched,
    /// It differs between the paths that joined.
    Ambiguous,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct State {
    /// The module's variables, then the result and the local variables of each function on the call stack.
    pub memory: Vec<Value>,
    pub progress: Progress,
    /// The conditions that led to this path since the function's start.
    pub condition: Symbol,
}

impl State {
    /// The state inside a branch on `condition`. `case` tells the branches apart.
    pub fn enter_branch(&self, condition: Symbol, case: usize) -> Self {
        Self { condition: Symbol::from_operation(case, &[self.condition, condition]), ..self.clone() }
    }

    /// `self` or `other`, as `selector` decides.
    pub fn merge(self, other: Self, selector: Symbol) -> Self {
        Self {
            memory: self
                .memory
                .iter()
                .zip(&other.memory)
                .map(|(first, second)| first.merge(second, selector))
                .collect(),
            progress: if self.progress == other.progress { self.progress } else { Progress::Ambiguous },
            condition: Symbol::from_operation("join", &[self.condition, other.condition]),
        }
    }

    /// Joins paths that reach one point by their own conditions.
    pub fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(first), Some(second)) => {
                let selector = Symbol::from_operation("join", &[first.condition, second.condition]);
                Some(first.merge(second, selector))
            }
            (first, second) => first.or(second),
        }
    }

    /// The state at a loop's head that covers `self` and the `next` iteration's. Each variable that differs gets an id
    /// from `loop_id` and its location, so that repeating this converges. `refine` can add what holds for both.
    pub fn widen(&self, next: &Self, loop_id: u64, refine: impl Fn(Symbol, Symbol, Symbol) -> Symbol) -> Self {
        let control = Symbol::from_operands(loop_id, &[self.condition, next.condition]);
        let widen = |before: Symbol, after: Symbol, id| {
            refine(Symbol::from_operands(id, &[before, after, control]), before, after)
        };
        let pairs = self.memory.iter().zip(&next.memory).enumerate();
        Self {
            memory: pairs
                .map(|(index, (before, after))| before.zip_symbols(after, create_id((loop_id, index)), &widen))
                .collect(),
            progress: if self.progress == next.progress { self.progress.clone() } else { Progress::Ambiguous },
            condition: control,
        }
    }
}
