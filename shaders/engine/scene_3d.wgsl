// The interface of `scene_2d.wgsl`, for a 3D `scene`.

const marchpad_is_2d = false;

fn marchpad_evaluate_field(p: vec3f) -> f32 {
    return scene(p);
}

fn marchpad_on_scene_return(p: vec3f, scene_distance: f32) -> f32 {
    return marchpad_record_call(vec4f(p, scene_distance));
}
