//! Generates random scenes: nested functions, every kind of blend, repetition, and steep and animated parts.

use fastrand::Rng;

const DECLARATIONS: &str = "
const softness = 0.15; // @slider 0..1
const shift = vec3f(0.1, 0.0, -0.2); // @slider -1..1
const count = 3; // @slider 1..6
const is_hollow = true; // @toggle

fn melt(a: f32, b: f32, k: f32) -> f32 {
    let h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0);
    return mix(b, a, h) - k * h * (1.0 - h);
}

fn melt_cubic(a: f32, b: f32, k: f32) -> f32 {
    let h = max(k - abs(a - b), 0.0) / k;
    return min(a, b) - h * h * h * k * (1.0 / 6.0);
}

fn nearer(a: vec2f, b: vec2f) -> vec2f {
    if a.x < b.x { return a; }
    return b;
}

fn slab(p: vec3f, half_size: vec3f) -> f32 {
    let q = abs(p) - half_size;
    return length(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0);
}

// Its loop ends by the point, so nothing is known of its value.
fn folded(p: vec3f, radius: f32) -> f32 {
    var q = p;
    for (var i = 0; i < 3 && q.x < radius; i++) { q = abs(q) - 0.2 * radius; }
    return length(q) - radius;
}

fn turn(point: ptr<function, vec3f>, angle: f32) {
    let rotated = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)) * (*point).xz;
    *point = vec3f(rotated.x, (*point).y, rotated.y);
}
";

pub struct SceneGenerator {
    rng: Rng,
    functions: Vec<String>,
}

impl SceneGenerator {
    pub fn generate_scene(seed: u64) -> String {
        let mut generator = Self { rng: Rng::with_seed(seed), functions: Vec::new() };
        let root = generator.generate_function(2, 1.5);
        let point = if seed.is_multiple_of(2) { "p".into() } else { generator.generate_point(0.2) };
        format!(
            "{DECLARATIONS}{}\nfn scene(p: vec3f) -> f32 {{ return min({root}({point}), p.y + 1.8); }}\n",
            generator.functions.concat()
        )
    }

    fn generate_number(&mut self, low: f32, high: f32) -> String {
        format!("{:.3}", low + (high - low) * self.rng.f32())
    }

    fn generate_vector(&mut self, low: f32, high: f32) -> String {
        format!("vec3f({})", [(); 3].map(|()| self.generate_number(low, high)).join(", "))
    }

    fn generate_point(&mut self, spread: f32) -> String {
        let point = format!("(p - {})", self.generate_vector(-spread, spread));
        let angle = self.generate_number(-3.0, 3.0);
        match self.rng.u32(..24) {
            0 | 1 => format!("rotate_y({point}, {angle})"),
            2 => format!("rotate_x(rotate_z({point}, {angle}) - shift, 0.4)"),
            3 => format!("rotate_z({point}, {angle} * frame.time)"),
            4 => format!("({point} + vec3f(0.0, 0.4 * sin(frame.time + {angle}), 0.0))"),
            5 => format!("(vec3f(abs({point}.x), {point}.yz) - shift)"),
            6 => format!("repeat_limited3({point}, vec3f(0.6), vec3i(count, 1, 2))"),
            7 => format!("repeat3({point}, vec3f(0.0, 0.0, 2.5))"),
            8 => format!("twist({point}, {angle})"),
            9 => format!("({point} * 2.5)"),
            10 => format!("({point} - 0.3 * fract(sin({angle} * 12.9898) * 43758.5))"),
            _ => point,
        }
    }

    fn generate_shape(&mut self, spread: f32) -> String {
        let (point, size) = (self.generate_point(spread), self.generate_number(0.1, 0.3));
        let (sizes, end) = (self.generate_vector(0.08, 0.3), self.generate_vector(-0.4, 0.4));
        match self.rng.u32(..20) {
            0..3 => format!("box({point}, {sizes})"),
            3 | 4 => format!("torus({point}, {size}, 0.05)"),
            5 | 6 => format!("capsule({point}, vec3f(0.0), {end}, 0.07)"),
            7 | 8 => format!("slab({point}, {sizes})"),
            9 | 10 => format!("(length({point}) - {size})"),
            11 => format!("ellipsoid({point}, {sizes})"),
            12 => format!("cone({point}, {size}, 0.05, 0.2)"),
            13 => format!("prism({point}, {size}, 0.2, 5)"),
            14 => format!("folded({point}, {size})"),
            15 => format!("(sphere({point}, {size}) + 0.05 * noise3(6.0 * p))"),
            _ => format!("sphere({point}, {size})"),
        }
    }

    fn generate_statement(&mut self, operand: &str) -> String {
        let width = self.generate_number(0.02, 0.3);
        match self.rng.u32(..20) {
            0 | 1 => format!("d = smin_poly(d, {operand}, {width});"),
            2 => format!("d = smooth_unite({operand}, d, softness);"),
            3 | 4 => format!("d = melt(d, {operand}, {width});"),
            5 => format!("d = melt_cubic({operand}, d, {width});"),
            6 => format!("d = smin_exp(d, {operand}, 30.0);"),
            7 => format!("d = max(d, -{operand});"),
            8 => format!("d = smooth_subtract(d, {operand}, {width});"),
            9 => format!("d = smooth_intersect(d, {operand} - 1.5, {width});"),
            10 => format!("d = nearer(vec2f(d, 1.0), vec2f({operand}, 2.0)).x;"),
            11 => format!("{{ let other = {operand}; if other < d {{ d = other; }} }}"),
            12 => format!("if is_hollow {{ d = subtract(d, {operand}); }} else {{ d = unite(d, {operand}); }}"),
            13 => format!(
                "for (var i = 0; i < count; i++) {{ var q = p; turn(&q, f32(i)); {{ let p = q; d = min(d, {operand}); }} }}"
            ),
            _ => format!("d = min(d, {operand});"),
        }
    }

    /// Adds a function whose calls nest `depth` deep, and returns its name.
    fn generate_function(&mut self, depth: u32, spread: f32) -> String {
        let mut body =
            format!("var d = {};\n", if self.rng.u32(..4) == 0 { "1e9".into() } else { self.generate_shape(spread) });
        for index in 0..if depth == 2 { 15 } else { self.rng.u32(2..6) } {
            let operand = if depth > 0 && index < 9 && (index + depth).is_multiple_of(3) {
                let (function, point) = (self.generate_function(depth - 1, 0.5 * spread), self.generate_point(spread));
                if self.rng.bool() {
                    format!("{function}({point})")
                } else {
                    format!("({function}({point} / 0.8) * 0.8)")
                }
            } else {
                self.generate_shape(spread)
            };
            // The first statement leaves no trace of a constant initial value.
            body += &if index == 0 {
                format!("d = smin_poly(d, {operand}, 0.1);")
            } else {
                self.generate_statement(&operand)
            };
            body += "\n";
        }
        let results =
            ["d", "d", "d - 0.02", "shell(d, 0.05)", "d + 0.02 * sin(9.0 * p.x)", "select(d, 0.9 * d, p.z > 0.2)"];
        let (result, name) = (results[self.rng.usize(..results.len())], format!("part{}", self.functions.len()));
        self.functions.push(format!("\nfn {name}(p: vec3f) -> f32 {{\n{body}return {result};\n}}\n"));
        name
    }
}
