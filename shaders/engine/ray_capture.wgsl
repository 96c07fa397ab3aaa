// Captures a pixel's ray by running the user's code up to its first call to `head_start`.

var<private> marchpad_ray: Ray;
var<private> marchpad_has_ray: bool;

// `shader/ir/head_start.rs` generates the bodies, which copy the variables that `scene` uses.
fn marchpad_save_scene_state() {}
fn marchpad_restore_scene_state() {}

// Follows `marchpad_pixel`, and leaves the pixel's variables as `scene` would see them at the start of the march.
fn marchpad_finish_capture() {
    marchpad_restore_scene_state();
    marchpad_iteration_count = 0u;
}

fn head_start(origin: vec3f, direction: vec3f) -> f32 {
    if !marchpad_has_ray {
        marchpad_ray = Ray(origin, normalize(direction));
        marchpad_save_scene_state();
    }
    marchpad_has_ray = true;
    marchpad_exhaust_budget();
    return 0.0;
}
