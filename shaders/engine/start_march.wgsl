// `shader/ir/head_start.rs` calls this before the march loop of a shader that does not call `head_start` itself.

// Returns the depth at which to start a march that the shader starts at `near`.
fn marchpad_start_march(origin: vec3f, direction: vec3f, near: f32) -> f32 {
    let start = max(head_start(origin, direction), near);
    // The pre-pass knows nothing of the space behind the origin.
    return select(near, start, near >= 0.0);
}
