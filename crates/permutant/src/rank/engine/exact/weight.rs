//! The two kinds of number that the subset table runs on.

use std::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};

use crate::math::log_space;

/// A weight: `f64` is fast, and [`LogWeight`] cannot underflow.
pub trait Weight: Default + Pod + Send + Sync + Add<Output = Self> + Mul<Output = Self> {
    const ZERO: Self;
    const ONE: Self;

    fn from_ln(ln: f64) -> Self;
    fn ln(self) -> f64;
    fn value(self) -> f64;
}

impl Weight for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn from_ln(ln: f64) -> Self {
        ln.exp()
    }

    fn ln(self) -> f64 {
        self.ln()
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self
    }
}

/// A weight held as its logarithm.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct LogWeight(f64);

impl Add for LogWeight {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(log_space::log_add_exp(self.0, other.0))
    }
}

impl Mul for LogWeight {
    type Output = Self;

    #[inline(always)]
    #[expect(clippy::suspicious_arithmetic_impl, reason = "the logarithm of a product is a sum")]
    fn mul(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Weight for LogWeight {
    const ZERO: Self = Self(f64::NEG_INFINITY);
    const ONE: Self = Self(0.0);

    fn from_ln(ln: f64) -> Self {
        Self(ln)
    }

    fn ln(self) -> f64 {
        self.0
    }

    #[inline]
    fn value(self) -> f64 {
        if self.0 > -700.0 { self.0.exp() } else { 0.0 }
    }
}
