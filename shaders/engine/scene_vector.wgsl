// Overrides part of `scene_3d.wgsl` for a `scene` that returns a vector: the distance, then a material or a color.

fn marchpad_evaluate_field(p: vec3f) -> f32 {
    return scene(p).x;
}
