// Lets X-ray treat a 2D `scene` as a 3D one.

const marchpad_is_2d = true;

fn marchpad_evaluate_field(p: vec3f) -> f32 {
    return scene(p.xy);
}

fn marchpad_on_scene_return(p: vec2f, scene_distance: f32) -> f32 {
    return marchpad_record_call(vec4f(p, 0.0, scene_distance));
}
