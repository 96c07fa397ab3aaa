//! X-ray through the command line. `scripts/test` runs these again on OpenGL.

mod field_check;
mod probe;
mod views;

pub const SPHERE_SCENE: &str = "fn scene(p: vec3f) -> f32 { return length(p) - 1.0; }\n";

/// Returns `scene` plus a `pixel` with a camera at z = -5. `march_loop` can use `p` and `ray`.
pub fn create_custom_marcher(scene: &str, march_loop: &str) -> String {
    format!(
        "{scene}fn pixel(frag: vec2f) -> vec4f {{
            let ray = normalize(vec3f((2.0 * frag - frame.resolution) / frame.resolution.y, 2.0));
            var p = vec3f(0.0, 0.0, -5.0);
            {march_loop}
            let e = vec2f(0.001, 0.0);
            return vec4f(normalize(vec3f(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p)), 1.0);
        }}"
    )
}

pub const MARCH_FOR_LOOP: &str =
    "for (var i = 0; i < 40; i++) { let d = scene(p); if d < 0.001 || d > 50.0 { break; } p += d * ray; }";
