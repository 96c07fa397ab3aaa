fn trace(eye: vec3f, ray: vec3f) -> f32 {
    var depth = 0.0;
    for (var i = 0; i < 96; i++) {
        let gap = scene(eye + depth * ray);
        depth += gap;
        if gap < 0.001 || depth > far { break; }
    }
    return depth;
}
