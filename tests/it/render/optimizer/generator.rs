//! Random programs whose arithmetic is exact, so that any correct compile gives the same bits.

use fastrand::Rng;

const FUNCTION_COUNT: usize = 3;

struct Generator<'a> {
    rng: &'a mut Rng,
    /// The functions `f0` up to this one can be called.
    callee_count: usize,
    /// The counters and `let` values that are in scope.
    names: Vec<String>,
    name_count: usize,
}

/// Returns WGSL that defines `fn compute(index: u32) -> u32`.
pub fn generate_program(rng: &mut Rng) -> String {
    let mut text = "var<private> shared_value: u32 = 5u;
        fn mix_bits(x: u32, y: u32) -> u32 { var h = x; "
        .to_owned();
    text += &"h = (h ^ (h >> 7u)) * 747796405u + y; ".repeat(8);
    text += "return h; }\n";
    for index in 0..FUNCTION_COUNT {
        let mut generator = Generator { rng, callee_count: index, names: Vec::new(), name_count: 0 };
        let body = generator.generate_block(2, false);
        text += &format!(
            "fn f{index}(argument: u32, output: ptr<function, u32>) -> u32 {{
                var a = argument; var b = *output; var v = vec2u(3u, u32(frame.resolution.y));
                {body} *output ^= b + v.x; return a + v.y; }}\n"
        );
    }
    text + "fn compute(index: u32) -> u32 {
        var output = index * 7u; var sum = f2(index, &output);
        for (var i = 0u; i < index % 3u; i++) { sum += f1(4u, &output) + f0(sum, &output); }
        return mix_bits(sum, output + shared_value); }\n"
}

impl Generator<'_> {
    fn pick(&mut self, options: &[&str]) -> String {
        options[self.rng.usize(..options.len())].into()
    }

    fn create_name(&mut self) -> String {
        self.name_count += 1;
        format!("n{}", self.name_count)
    }

    fn generate_expression(&mut self, depth: u32) -> String {
        match self.rng.usize(..if depth == 0 { 3 } else { 6 }) {
            0 if !self.names.is_empty() => self.names[self.rng.usize(..self.names.len())].clone(),
            0 | 1 => self.pick(&["a", "b", "a", "b", "v.x", "v.y", "shared_value"]),
            2 => self.pick(&["argument", "u32(frame.resolution.x)", "(frame.count + 3u)"]),
            3 => format!("({} * {}u)", self.generate_expression(depth - 1), self.rng.u32(3..9)),
            _ => {
                let (left, right) = (self.generate_expression(depth - 1), self.generate_expression(depth - 1));
                format!("({left} {} {right})", self.pick(&["+", "^", "-"]))
            }
        }
    }

    fn generate_condition(&mut self) -> String {
        format!("({} % {}u == 0u)", self.generate_expression(1), self.rng.u32(2..6))
    }

    fn generate_block(&mut self, depth: u32, is_in_loop: bool) -> String {
        let name_count = self.names.len();
        let block = (0..self.rng.usize(2..5)).map(|_| self.generate_statement(depth, is_in_loop)).collect();
        self.names.truncate(name_count);
        block
    }

    fn generate_statement(&mut self, depth: u32, is_in_loop: bool) -> String {
        let target = self.pick(&["a", "b", "a", "b", "v.x", "v.y", "shared_value"]);
        let (value, condition) = (self.generate_expression(2), self.generate_condition());
        match self.rng.usize(..if depth == 0 { 7 } else { 13 }) {
            0 => format!("{target} = {value};\n"),
            1 => format!("let {} = {value};\n", {
                let name = self.create_name();
                self.names.push_mut(name)
            }),
            2 if self.callee_count > 0 => format!("a += f{}({value}, &b);\n", self.rng.usize(..self.callee_count)),
            3 => {
                let tap = |offset| format!("mix_bits({value} + {offset}u, {target}) * {offset}u");
                format!("b += {};\n", [3, 5, 7].map(tap).join(" + "))
            }
            4 | 5 if is_in_loop => {
                let exit = self.pick(&["break;", "break;", "continue;", "return a ^ b;"]);
                let work = self.pick(&["", &format!("{target} += mix_bits({value}, b);")]);
                format!("if {condition} {{ {work} {exit} }}\n")
            }
            7 => format!(
                "if {condition} {{ {} }} else {{ {} }}\n",
                self.generate_block(depth - 1, is_in_loop),
                self.generate_block(0, is_in_loop)
            ),
            8 => format!(
                "switch {value} % 3u {{ case 0u {{ {} }} default {{ {target} += 1u; }} }}\n",
                self.generate_block(0, is_in_loop)
            ),
            9.. => self.generate_loop(depth - 1),
            _ => format!("{target} += {value};\n"),
        }
    }

    fn generate_loop(&mut self, depth: u32) -> String {
        let (counter, condition) = (self.create_name(), self.generate_condition());
        let limit = self.pick(&["0u", "2u", "3u", "3u", "argument % 4u", "u32(frame.resolution.y)"]);
        self.names.push(counter.clone());
        let body = self.generate_block(depth, true);
        self.names.pop();
        let head = format!("var {counter} = 0u");
        let text = match self.rng.usize(..4) {
            0 => format!("{head}; loop {{ {body} continuing {{ {counter}++; break if {counter} >= {limit}; }} }}"),
            1 => format!("{head}; loop {{ {counter}++; if {counter} > {limit} {{ break; }} {body} }}"),
            2 => format!("{head}; for (; {counter} < {limit} && !{condition}; {counter}++) {{ {body} }}"),
            _ => format!("{head}; for (; {counter} < {limit}; {counter}++) {{ {body} }}"),
        };
        format!("{text} a += {counter};\n")
    }
}
