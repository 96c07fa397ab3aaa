//! Times `compile` and `build` from 50 to 5,000 lines. Each figure is the best of several runs, in milliseconds.

use std::{hint::black_box, time::Instant};

use marchpad::shader::{LiteralMode, Params, Pass, STACK_SIZE, compile, compile_incrementally};

/// Generates about `line_count` lines: one slider per 25 lines, and ten-line functions that `scene` calls.
fn generate_shader(line_count: usize) -> String {
    let (slider_count, function_count) = (line_count / 25, line_count / 12);
    let mut text: String = (0..slider_count).map(|n| format!("const size{n} = 0.5; // @slider 0..2\n")).collect();
    for n in 0..function_count {
        let slider = n % slider_count;
        text += &format!(
            "// Shape {n}.
fn shape{n}(p: vec3f) -> f32 {{
    var q = p - vec3f({n}.5, 0, -1.25);
    for (var i = 0; i < 3; i++) {{
        q = abs(q) * 2 - size{slider};
    }}
    let ring = length(q.xz) - 0.75;
    return min(ring, q.y);
}}

"
        );
    }
    let calls: String = (0..function_count).map(|n| format!("    d = min(d, shape{n}(p));\n")).collect();
    text + &format!("fn scene(p: vec3f) -> f32 {{\n    var d = 100.0;\n{calls}    return d;\n}}\n")
}

fn measure_best_ms<T>(task: impl Fn() -> T) -> f64 {
    let measure_once = |_| {
        let start = Instant::now();
        black_box(task());
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..15).map(measure_once).fold(f64::INFINITY, f64::min)
}

fn print_table() {
    let build_module = |text: &str, literal_mode| {
        compile(text).unwrap().build_module(&Params::new(), literal_mode, Pass::Image).unwrap()
    };
    println!(
        "| lines | naga alone | numbers edit | code edit, baked | code edit, lifted | syntax error | type error |"
    );
    println!("|---|---|---|---|---|---|---|");
    for line_count in [50, 500, 5000] {
        let text = generate_shader(line_count);
        let previous = compile(&text).unwrap();
        let edited = text.replace("100.0", "200.0");
        let [unparsed, mistyped] = ["return d", "return p;"].map(|ending| text.replace("return d;", ending));
        let times = [
            measure_best_ms(|| {
                let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
                validator.validate(&naga::front::wgsl::parse_str(&text).unwrap()).unwrap()
            }),
            measure_best_ms(|| compile_incrementally(&(&edited).into(), &[&previous]).unwrap()),
            measure_best_ms(|| build_module(&text, LiteralMode::Baked)),
            measure_best_ms(|| build_module(&text, LiteralMode::Lifted)),
            measure_best_ms(|| compile(&unparsed).unwrap_err()),
            measure_best_ms(|| compile(&mistyped).unwrap_err()),
        ];
        println!("| {line_count} | {} |", times.map(|time| format!("{time:.2}")).join(" | "));
    }
}

fn main() {
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(print_table).unwrap().join().unwrap();
}
