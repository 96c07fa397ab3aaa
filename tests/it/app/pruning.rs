//! The window renders a large scene from tables, and waits for no compile of it as written.

use super::{PlaygroundTestExt, attach_and_start};
use crate::{
    build_gate::{BLOCKED_STATEMENT, BuildGate},
    test_directory::TestDirectory,
};

/// A lattice of boxes whose `scene` blocks any build that contains it. Each pixel's red is the distance from the origin,
/// in hundredths.
fn create_shader(extra_statement: &str) -> String {
    let write_box = |index: i32| {
        let [x, y, z] = [index % 5 - 2, index / 5 % 4 - 2, index / 20 - 2];
        format!("d = min(d, box(p - vec3f({x}, {y} + 0.5, {z}), vec3f(gap)));\n")
    };
    let boxes: String = (0..160).map(write_box).collect();
    format!(
        "const gap = 0.2; // @slider 0..1
        fn scene(p: vec3f) -> f32 {{ {BLOCKED_STATEMENT} var d = p.y + 2.0;\n{boxes}{extra_statement} return d; }}
        fn pixel(frag: vec2f) -> vec4f {{ return vec4f(scene(0.0 * frag.xyx) * 100.0 / 255.0, 0.0, 0.0, 1.0); }}"
    )
}

#[test]
fn a_large_scene_follows_a_new_shape_and_a_slider_without_being_compiled_as_written() {
    // The field check compiles the scene as written, on another thread.
    let (directory, gate) = (TestDirectory::in_memory(), BuildGate::for_threads(|name| name == "compiler"));
    let mut playground =
        attach_and_start(&directory, directory.write_file("a.wgsl", create_shader("")), gate.gpu.clone());
    playground.wait_for_red_channel(30);
    playground.get_buffer_mut().replace_all(&create_shader("d = min(d, box(p - vec3f(0.0, 0.0, -0.4), vec3f(gap)));"));
    playground.wait_for_red_channel(20);
    playground.set_param_value("gap", 0.05);
    playground.wait_for_red_channel(35);
    assert_eq!(gate.get_blocked_count(), 0);
}
