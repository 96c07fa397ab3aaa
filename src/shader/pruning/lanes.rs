//! Eight floats that are computed together with SIMD instructions: one for each octant of a box.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use glam::{BVec4A, Vec4};

pub(super) const LANE_COUNT: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Lanes([Vec4; 2]);

/// One `bool` for each lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mask([BVec4A; 2]);

macro_rules! implement_operators {
    ($type:ident: $($trait:ident::$method:ident),*) => {$(
        impl $trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }
    )*};
}
implement_operators!(Lanes: Add::add, Sub::sub, Mul::mul, Div::div);
implement_operators!(Mask: BitAnd::bitand, BitOr::bitor);

impl Mul<f32> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * Self::splat(factor)
    }
}

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self([-self.0[0], -self.0[1]])
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self([!self.0[0], !self.0[1]])
    }
}

impl Lanes {
    pub const ZERO: Self = Self::splat(0.0);
    pub const ONE: Self = Self::splat(1.0);
    pub const INFINITY: Self = Self::splat(f32::INFINITY);

    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self([Vec4::splat(value); 2])
    }

    #[inline(always)]
    pub fn from_fn(mut get_lane: impl FnMut(usize) -> f32) -> Self {
        Self([0, 4].map(|first| Vec4::from_array([0, 1, 2, 3].map(|offset| get_lane(first + offset)))))
    }

    #[inline(always)]
    pub fn get_lane(self, lane: usize) -> f32 {
        self.0[lane / 4][lane % 4]
    }

    #[inline(always)]
    pub fn map(self, function: impl Fn(f32) -> f32) -> Self {
        Self([self.0[0].map(&function), self.0[1].map(&function)])
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs()])
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.map(f32::sqrt)
    }

    /// Returns `fallback` where either is NaN, on every architecture.
    #[inline(always)]
    pub fn max(self, fallback: Self) -> Self {
        self.is_greater(fallback).select(self, fallback)
    }

    /// Returns `fallback` where either is NaN, on every architecture.
    #[inline(always)]
    pub fn min(self, fallback: Self) -> Self {
        fallback.is_greater(self).select(self, fallback)
    }

    #[inline(always)]
    pub fn is_greater(self, other: Self) -> Mask {
        Mask([self.0[0].cmpgt(other.0[0]), self.0[1].cmpgt(other.0[1])])
    }

    #[inline(always)]
    pub fn is_at_least(self, other: Self) -> Mask {
        Mask([self.0[0].cmpge(other.0[0]), self.0[1].cmpge(other.0[1])])
    }

    #[inline(always)]
    pub fn is_nan(self) -> Mask {
        !self.is_at_least(self)
    }
}

impl Mask {
    pub const ALL: Self = Self([BVec4A::TRUE; 2]);
    pub const NONE: Self = Self([BVec4A::FALSE; 2]);

    #[inline(always)]
    pub fn select(self, if_true: Lanes, if_false: Lanes) -> Lanes {
        Lanes([
            Vec4::select(self.0[0], if_true.0[0], if_false.0[0]),
            Vec4::select(self.0[1], if_true.0[1], if_false.0[1]),
        ])
    }

    /// Lane `i` is bit `i`.
    #[inline(always)]
    pub fn to_bits(self) -> u8 {
        (self.0[0].bitmask() | self.0[1].bitmask() << 4) as u8
    }

    #[inline(always)]
    pub fn is_all(self) -> bool {
        self.to_bits() == u8::MAX
    }
}
