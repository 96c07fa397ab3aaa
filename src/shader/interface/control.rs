//! Annotated constants that change at run time: controls, which the user sets, and integrals, which advance with time.

use std::ops::RangeInclusive;

use super::{formula::Formula, literal::Literal};
use crate::shader::{Params, Type, Value};

/// The UI widget of a control.
#[derive(Clone, Debug, PartialEq)]
pub enum Widget {
    /// One handle for each component. The range bounds the handle, not the value.
    Slider {
        /// The minimum and maximum of the handle.
        range: RangeInclusive<f64>,
        /// Whether the scale is logarithmic.
        logarithmic: bool,
    },
    /// A color picker, for a `vec3f` or a `vec4f`.
    Color,
    /// A check box.
    Toggle,
}

/// A constant marked `@slider`, `@color` or `@toggle`.
#[derive(Clone, Debug)]
pub struct Control {
    /// The constant's name, which is its key in [`Params`].
    pub name: String,
    /// The constant's `///` comment.
    pub tooltip: String,
    /// The widget that the annotation selects.
    pub widget: Widget,
    pub(in crate::shader) item_index: usize,
    pub(in crate::shader) literal: Literal,
}

impl Control {
    /// Returns the type of the constant.
    pub fn get_type(&self) -> Type {
        self.literal.ty
    }

    /// Returns the literal value in the source.
    pub fn get_default_value(&self) -> &Value {
        &self.literal.value
    }

    /// Returns the value in `params`, or the default if that is missing or does not fit the type.
    pub fn get_value<'a>(&'a self, params: &'a Params) -> &'a Value {
        params.get(&self.name).filter(|value| self.get_type().can_represent(value)).unwrap_or(self.get_default_value())
    }
}

/// A constant marked `@integrate`: its literal plus the integral of a rate over time.
#[derive(Clone, Debug)]
pub struct Integral {
    /// The constant's name, which is the key of its accumulated sum in [`Params`].
    pub name: String,
    pub(in crate::shader) item_index: usize,
    pub(in crate::shader) initial_value: f64,
    pub(in crate::shader) rate: Formula,
    pub(in crate::shader) wrap_period: Option<Formula>,
}

impl Integral {
    /// Returns the change per second, or 0 if that is not finite.
    pub(in crate::shader) fn evaluate_rate(&self, params: &Params) -> f64 {
        Some(self.rate.evaluate(params)).filter(|rate| rate.is_finite()).unwrap_or(0.0)
    }

    /// Returns `sum` advanced by `seconds` at the current rate, modulo the wrap period.
    pub fn advance_sum(&self, sum: f64, seconds: f64, params: &Params) -> f64 {
        let sum = sum + self.evaluate_rate(params) * seconds;
        let period = self.wrap_period.as_ref().map(|wrap| wrap.evaluate(params).abs());
        let sum = period.filter(|period| period.is_normal()).map_or(sum, |period| sum.rem_euclid(period));
        if sum.is_finite() { sum } else { 0.0 }
    }

    /// Returns the accumulated sum in `params`, or 0 if it is missing.
    pub fn get_sum(&self, params: &Params) -> f64 {
        params.get(&self.name).and_then(|sum| sum.get_components().first().copied()).unwrap_or(0.0)
    }

    /// Returns the value that the shader reads: the initial value plus the accumulated sum.
    pub(in crate::shader) fn get_value(&self, params: &Params) -> f64 {
        self.initial_value + self.get_sum(params)
    }
}
