//! Generates the `scene` that runs the instructions of a grid cell on a stack of intermediate results.

use std::fmt::Write;

use super::{
    encoding::InstructionLayout,
    kinds::{PRELUDE_PREFIX, STAGE_PREFIXES, ShapeKinds, get_hoisted_name},
    tree::SceneTree,
    writer::get_type_name,
};

/// The sliders that carry the center of the grid, and the reciprocal of its half size.
pub(super) const GRID_CONTROLS: [&str; 2] = ["marchpad_grid_center", "marchpad_grid_scale"];

/// Writes the declarations that replace the user's `scene`.
pub(super) fn write_evaluator(tree: &SceneTree, kinds: &ShapeKinds, layout: &InstructionLayout) -> String {
    let ([center, scale], position) = (GRID_CONTROLS, kinds.domain.join(", "));
    let mut text = format!(
        "const {center} = vec3f(0.0, 0.0, 0.0); // @slider -1..1\n\
         const {scale} = vec3f(1.0, 1.0, 1.0); // @slider -1..1\n\
         fn scene(marchpad_point: vec3f) -> f32 {{\n"
    );
    let write_read = |text: &mut String, name: &str, position: &str, texel_count: usize| {
        for texel in 0..texel_count {
            _ = writeln!(text, "let {name}{texel} = marchpad_read_instruction({position}, {texel});");
        }
    };
    let write_word = |name: &str, word: usize| format!("{name}{}.{}", word / 4, ["x", "y", "z", "w"][word % 4]);

    write_read(&mut text, "marchpad_prelude", "vec2u()", kinds.prelude.parameters.len().div_ceil(4));
    for index in 0..kinds.prelude.parameters.len() {
        _ = writeln!(text, "let {PRELUDE_PREFIX}{index} = {};", write_word("marchpad_prelude", index));
    }
    for (index, &kind) in kinds.hoisted_kinds.iter().enumerate() {
        _ = writeln!(text, "var {}: {};", get_hoisted_name(index), get_type_name(kind));
    }
    _ = writeln!(text, "{{\n{}}}", kinds.prelude.text);
    (0..tree.stack_depth).for_each(|depth| _ = writeln!(text, "var marchpad_stack{depth}: f32;"));
    _ = writeln!(
        text,
        "var marchpad_address = marchpad_find_instructions(vec3f({position}), {center}, {scale});\nloop {{"
    );

    write_read(&mut text, "marchpad_texel", "marchpad_address", layout.texel_count);
    text += "let marchpad_step = marchpad_decode_header(marchpad_texel0.x);\n";
    let blend_words = [("width", layout.width_word), ("scale", layout.scale_word)];
    for (name, word) in blend_words.into_iter().filter_map(|(name, word)| Some((name, word?))) {
        _ = writeln!(text, "let marchpad_{name} = bitcast<f32>({});", write_word("marchpad_texel", word));
    }
    for name in ["local0", "local1", "local2", "value", "blend"] {
        _ = writeln!(text, "var marchpad_{name}: f32;");
    }
    for (stage_index, selector) in ["transform", "primitive", "modifier"].into_iter().enumerate() {
        for index in 0..kinds.stages[stage_index].parameter_count {
            let word = write_word("marchpad_texel", layout.locate_parameter(stage_index, index));
            _ = writeln!(text, "let {}{index} = {word};", STAGE_PREFIXES[stage_index]);
        }
        write_cases(&mut text, selector, &kinds.stages[stage_index].kinds);
    }
    write_blend(&mut text, tree, layout);
    _ = writeln!(text, "marchpad_address = marchpad_find_next_instruction(marchpad_address, {});", layout.texel_count);
    // naga's GLSL writer panics if a `continuing` block reads the result of a call in the loop's body.
    text + "if marchpad_step.is_last {\nbreak;\n}\n}\nreturn marchpad_stack0;\n}\n"
}

/// Writes a row of `if` statements, since a `switch` is lowered to nested branches, whose depth some drivers limit.
fn write_cases(text: &mut String, selector: &str, cases: &[String]) {
    for (index, case) in cases.iter().enumerate().filter(|(_, case)| !case.is_empty()) {
        let condition =
            if cases.len() == 1 { String::new() } else { format!("if marchpad_step.{selector} == {index} ") };
        _ = writeln!(text, "{condition}{{\n{case}}}");
    }
}

/// Blends the shape's value with the result below its subtrees, and replaces all of these on the stack.
fn write_blend(text: &mut String, tree: &SceneTree, layout: &InstructionLayout) {
    let depth = tree.stack_depth;
    let max_subtree_count = tree.iter_shapes().map(|shape| shape.subtrees.len()).max().unwrap_or(0).max(1);
    let select_by_count = |first_index: usize, counter: &str, max_count: usize| {
        let counts = (1..=max_count).take_while(|count| first_index + count < depth);
        counts.fold(format!("marchpad_stack{first_index}"), |lower, count| {
            format!("select({lower}, marchpad_stack{}, marchpad_step.{counter} == {count})", first_index + count)
        })
    };
    let (divisor, factor) = layout.scale_word.map_or(("", ""), |_| (" / marchpad_scale", " * marchpad_scale"));
    let earlier = select_by_count(0, "subtree_count", max_subtree_count);
    _ = writeln!(text, "let marchpad_operands = vec2f({earlier}, marchpad_value){divisor};");
    let swap = "select(marchpad_operands, marchpad_operands.yx, marchpad_step.is_swapped)";
    let operands = if tree.iter_blends().any(|blend| blend.is_swapped) { swap } else { "marchpad_operands" };
    _ = writeln!(text, "let marchpad_left = {operands}.x;\nlet marchpad_right = {operands}.y;");
    write_cases(text, "blend_operator", &layout.operators);
    for index in 1..depth {
        _ = writeln!(
            text,
            "let marchpad_next{index} = {};",
            select_by_count(index - 1, "pop_count", max_subtree_count + 1)
        );
    }
    (1..depth).for_each(|index| _ = writeln!(text, "marchpad_stack{index} = marchpad_next{index};"));
    _ = writeln!(text, "marchpad_stack0 = select(marchpad_value, marchpad_blend{factor}, marchpad_step.has_blend);");
}
