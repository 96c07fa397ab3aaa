//! X-ray on GLSL raymarchers: which function it instruments, and that doing so does not change the image.

use crate::{program::compute_match_fraction, shader::compile_valid, test_directory::TestDirectory};

const SPHERE_SDF: &str = "float map(vec3 p) { return length(p) - 1.0; }";

/// Returns a shader with a camera at z = -5 and a loop that steps by `distance`, an expression of `p`.
fn create_marcher(declarations: &str, distance: &str) -> String {
    format!(
        "{declarations}
        void mainImage(out vec4 colour, in vec2 frag) {{
            vec3 way = normalize(vec3((2.0 * frag - iResolution.xy) / iResolution.y, 2.0)), p = vec3(0, 0, -5);
            for (int i = 0; i < 40; i++) {{
                float scene_ = {distance};
                if (scene_ < 0.001 || scene_ > 50.0) break;
                p += scene_ * way;
            }}
            colour = vec4(0.5 + 0.5 * p, 1.0);
        }}"
    )
}

fn find_scene_name(text: &str) -> Option<String> {
    let program = compile_valid(text);
    program.get_scene_dimension().map(|_| program.get_scene_name().into())
}

#[test]
fn the_function_that_the_marcher_calls_is_found() {
    let rename_sdf = |name| SPHERE_SDF.replace("map", name);
    for name in ["scene", "map", "GetDist", "sdScene", "sceneSDF", "DE", "map_the_world"] {
        assert_eq!(find_scene_name(&create_marcher(&rename_sdf(name), &format!("{name}(p)"))).as_deref(), Some(name));
    }
    let renderer = "vec3 scene(vec3 p) { for (int i = 0; i < 9; i++) p.z += map(p); return p; }";
    for (declarations, distance, name) in [
        (rename_sdf("DE") + "float sdf(in vec3 p) { return DE(2.0 * p) / 2.0; }", "sdf(p)", "sdf"),
        (rename_sdf("scene") + "float map(vec3 p) { return scene(p); }", "map(p)", "scene"),
        (rename_sdf("scene") + SPHERE_SDF, "map(p)", "map"),
        (SPHERE_SDF.to_owned() + renderer, "scene(p).x", "map"),
        ("float map(float x) { return x; }".to_owned() + SPHERE_SDF, "map(map(p))", "map"),
        ("float map(vec3);float first(vec3 scene) { return map(scene); }".to_owned() + SPHERE_SDF, "first(p)", "first"),
        (SPHERE_SDF.to_owned() + "float all_of(vec3 p) { return min(map(p - 3.0), p.y); }", "all_of(p)", "all_of"),
        (SPHERE_SDF.to_owned() + "float dim(vec3 p) { return map(p + 0.1); }", "map(p) + 0.0 * dim(p)", "map"),
        ("const float scene = 1.0; // @slider 0..2\n".to_owned() + SPHERE_SDF, "scene * map(p)", "map"),
        ("vec2 map(const highp vec3 p) { return vec2(length(p) - 1.0, 7.0); }".into(), "map(p).x", "map"),
    ] {
        assert_eq!(find_scene_name(&create_marcher(&declarations, distance)).as_deref(), Some(name), "{declarations}");
    }
}

#[test]
fn a_function_with_an_unsupported_signature_is_not_instrumented() {
    for (declarations, distance) in [
        ("float map(vec3 p, float r) { return length(p) - r; }", "map(p, 1.0)"),
        ("float map(inout vec3 p) { return length(p) - 1.0; }", "map(p)"),
        ("float scene(vec2 p) { return length(p) - 1.0; }", "scene(p.xz)"),
        ("float map(vec3 p[1]) { return length(p[0]) - 1.0; }", "map(vec3[](p))"),
        ("int scene(vec3 p) { return 1; }", "float(scene(p))"),
        ("vec4 map(vec3 p) { return vec4(1, 0, 0, length(p) - 1.0); }", "map(p).w"),
        ("struct Hit { float d; }; Hit map(vec3 p) { return Hit(length(p) - 1.0); }", "map(p).d"),
        (SPHERE_SDF, "length(p) - 1.0"),
    ] {
        assert_eq!(find_scene_name(&create_marcher(declarations, distance)), None, "{declarations}");
    }
    let directory = TestDirectory::new();
    directory.write_file("a.frag", format!("{SPHERE_SDF} void main() {{ gl_FragColor = vec4(map(vec3(0))); }}"));
    for command in ["probe a.frag --pixel 1,1", "distance a.frag --at 0,0,0", "render a.frag -o a.png --view steps"] {
        directory.run_marchpad(command).assert_exit(1, &["no distance function in this GLSL", "`GetDist`"]);
    }
}

#[test]
fn a_trace_records_the_argument_even_if_the_function_modifies_it() {
    let directory = TestDirectory::new();
    directory.write_file(
        "a.frag",
        create_marcher("vec2 map(vec3 p) { p.z -= 1.0; return vec2(length(p) - 1.0, 7.0); }", "map(p).x"),
    );
    let trace =
        directory.run_marchpad("probe a.frag --size 101x101 --pixel 50,50 --json").assert_exit(0, &[]).parse_json();
    assert_eq!((&trace["ending"], &trace["step_count"]), (&"hit".into(), &2.into()));
    assert_eq!(trace["steps"][0]["position"][2].as_f64(), Some(-5.0));
    assert_eq!(trace["steps"][0]["distance"].as_f64(), Some(5.0));
    assert!(trace["normal"][2].as_f64().unwrap() < -0.99);

    directory.write_file("a.frag", create_marcher(&SPHERE_SDF.replace("1.0", "9.0"), "map(p)"));
    assert!(
        directory.run_marchpad("probe a.frag --pixel 1,1").assert_exit(0, &[]).stdout.contains("`map` is already -4")
    );
    assert!(!directory.run_marchpad("check a.frag").assert_exit(0, &[]).stderr.contains("warning"));
}

#[test]
fn distance_uses_uniforms_sliders_and_globals_set_by_the_entry_point() {
    let declarations = "const float grow = 0.5; // @slider 0..1
        float lift;
        float map(vec3 p) { for (int i = 0; i < 2; i++) p.y -= lift; return length(p) - iTime - grow; }";
    let glsl = create_marcher(declarations, "map(p)").replace("vec3 way", "lift = 1.0; vec3 way");
    let wgsl = "var<private> radius: f32;
        fn scene(p: vec3f) -> f32 { return length(p) - radius; }
        fn pixel(frag: vec2f) -> vec4f { radius = 2.0 + frame.time; return vec4f(scene(frag.xyy)); }";
    let directory = TestDirectory::new();
    for (text, expected) in [(&*glsl, 5.5), (wgsl, 6.0)] {
        directory.write_file("a.frag", text);
        let report =
            directory.run_marchpad("distance a.frag --at 0,10,0 --time 2 --json").assert_exit(0, &[]).parse_json();
        assert_eq!(report[0]["distance"].as_f64(), Some(expected));
    }
}

#[test]
fn instrumentation_preserves_the_image_and_the_views_match_wgsl() {
    let directory = TestDirectory::new();
    directory.write_file("a.frag", create_marcher(SPHERE_SDF, "map(p)"));
    directory.write_file("other.frag", create_marcher(SPHERE_SDF, "map(p)").replace("map", "ball"));
    directory.write_file(
        "a.wgsl",
        crate::xray::create_custom_marcher(crate::xray::SPHERE_SCENE, crate::xray::MARCH_FOR_LOOP),
    );
    assert!(
        directory.render_image("a.frag --size 64x48").rgba == directory.render_image("other.frag --size 64x48").rgba
    );
    for view in ["steps", "normals", "depth", "slice"] {
        let [glsl, wgsl] = ["frag", "wgsl"]
            .map(|extension| directory.render_image(&format!("a.{extension} --size 64x48 --view {view}")));
        assert!(compute_match_fraction(&glsl, &wgsl, 2) > 0.99, "{view}");
    }
}
