//! One expression of `p`, sampled at many points on the adapter, and what must hold of its values and slopes.

use std::fmt::Write;

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};

use super::run_measure_pass;

pub const SPHERE_ON_PLANE: &str = "fn scene(p: vec3f) -> f32 { return min(length(p) - 1.0, p.y + 1.0); }";
/// The first points are a grid, which includes the center, the axes and the diagonals. The rest are scattered.
const GRID_POINT_COUNT: usize = 125;
const POINT_COUNT: usize = 512;
const TOLERANCE: f64 = 5e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    /// Equal to the reference, with slope 1 almost everywhere.
    Exact,
    /// As `Exact` on that side of the surface, and as `Bound` on the other.
    ExactOutside,
    ExactInside,
    /// Same sign as the reference, no larger in magnitude, and with slope at most 1.
    Bound,
    /// Equal to a formula, with slope at most 1, which makes it a bound of its own surface.
    Lipschitz,
    /// Equal to a formula, with any slope.
    Equal,
    /// Within 0..1, spread to both sides of 0.5, and with at most this slope.
    Noise(f64),
}

pub struct Case {
    pub code: String,
    pub property: Property,
    reference: Box<dyn Fn(DVec3) -> f64>,
}

pub fn create_case(property: Property, code: impl Into<String>, reference: impl Fn(DVec3) -> f64 + 'static) -> Case {
    Case { code: code.into(), property, reference: Box::new(reference) }
}

/// Creates a case whose `reference` takes `p.xy`.
pub fn create_2d_case(property: Property, code: &str, reference: impl Fn(DVec2) -> f64 + 'static) -> Case {
    create_case(property, code, move |p| reference(p.xy()))
}

#[derive(Debug)]
pub struct Sample {
    pub point: DVec3,
    pub value: f64,
    /// Difference quotient between `point` and a nearby point along the gradient. Unlike a numeric gradient, a crease
    /// cannot inflate it.
    pub slope: f64,
}

/// As `point` in `sample.wgsl`. Each coordinate is exact in f32.
fn get_sample_point(index: usize) -> DVec3 {
    let i = index as i32;
    if index < GRID_POINT_COUNT {
        return (IVec3::new(i % 5, i / 5 % 5, i / 25) - 2).as_dvec3() / 2.0;
    }
    (IVec3::new(3355, 2749, 2251) * i % 4096 - 2048).as_dvec3() / f64::from(1024 << (i % 2))
}

/// Samples each of `expressions` at every point, once for each of `odd_values`, which an expression reads as `odd`.
pub fn sample_expressions(prelude: &str, expressions: &[&str], odd_values: &[&str]) -> Vec<Vec<Sample>> {
    let mut text = format!("{prelude}\n{}\nfn field(which: u32, p: vec3f) -> f32 {{\n", include_str!("sample.wgsl"));
    let value_count = odd_values.len();
    writeln!(
        text,
        "var odds = array({});\nlet odd = odds[which % {value_count}u];\nswitch which / {value_count}u {{",
        odd_values.join(", ")
    )
    .unwrap();
    for (index, code) in expressions.iter().enumerate() {
        writeln!(text, "case {index}u {{ return {code}; }}").unwrap();
    }
    text += "default { return 0.0; } } }";
    let to_sample = |(index, [value, slope, ..]): (usize, &[f32; 4])| Sample {
        point: get_sample_point(index % POINT_COUNT),
        value: f64::from(*value),
        slope: f64::from(*slope),
    };
    let measured = run_measure_pass(&text, expressions.len() * value_count * POINT_COUNT);
    measured.chunks(value_count * POINT_COUNT).map(|chunk| chunk.iter().enumerate().map(to_sample).collect()).collect()
}

#[track_caller]
pub fn assert_cases(cases: &[Case]) {
    let expressions: Vec<_> = cases.iter().map(|case| case.code.as_str()).collect();
    let sampled = sample_expressions(SPHERE_ON_PLANE, &expressions, &["0.0"]);
    let describe_violation =
        |(case, samples): (&Case, Vec<_>)| Some(format!("{}: {}", case.code, case.find_violation(&samples)?));
    let errors: Vec<_> = cases.iter().zip(sampled).filter_map(describe_violation).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}

impl Case {
    pub fn calls_function(&self, name: &str) -> bool {
        let ends_a_word = |before: &str| before.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        self.code.match_indices(&format!("{name}(")).any(|(offset, _)| !ends_a_word(&self.code[..offset]))
    }

    fn find_violation(&self, samples: &[Sample]) -> Option<String> {
        let max_slope = match self.property {
            Property::Equal => f64::INFINITY,
            Property::Noise(max_slope) => max_slope,
            _ => 1.002,
        };
        let mut exact_slopes = Vec::new();
        for (index, sample) in samples.iter().enumerate() {
            let (value, reference) = (sample.value, (self.reference)(sample.point));
            let is_exact = match self.property {
                Property::ExactOutside => reference > 0.0,
                Property::ExactInside => reference < 0.0,
                property => property == Property::Exact,
            };
            let is_valid = match self.property {
                Property::Noise(_) => (0.0..=1.0).contains(&value),
                property if is_exact || matches!(property, Property::Lipschitz | Property::Equal) => {
                    (value - reference).abs() <= TOLERANCE * reference.abs().max(1.0)
                }
                // A bound of nearly 0 would be safe, and useless.
                _ => (0.25 * reference.abs() - 0.01..=reference.abs() + TOLERANCE)
                    .contains(&(value * reference.signum())),
            };
            if !is_valid || sample.slope > max_slope {
                return Some(format!("{sample:?}, where the reference is {reference}"));
            }
            if is_exact && index >= GRID_POINT_COUNT {
                exact_slopes.push(sample.slope);
            }
        }
        let shallow_count = exact_slopes.iter().filter(|&&slope| slope < 0.99).count();
        if shallow_count > 2 + exact_slopes.len() / 25 {
            return Some(format!("the slope is below 1 at {shallow_count} of {} points", exact_slopes.len()));
        }
        let get_percentage =
            |test: fn(f64) -> bool| samples.iter().filter(|sample| test(sample.value)).count() * 100 / POINT_COUNT;
        let is_too_uniform = matches!(self.property, Property::Noise(_))
            && get_percentage(|v| v < 0.45).min(get_percentage(|v| v > 0.55)) < 10;
        is_too_uniform.then(|| "the noise has too little variation".to_owned())
    }
}
