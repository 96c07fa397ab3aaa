// Shared by the passes that output floats for readback.

// Returns the bits of `values`, or all ones if a loop exceeded the budget or the driver's limit.
fn marchpad_encode_data(values: vec4f) -> vec4u {
    let exceeded_limit = (marchpad_is_budget_exhausted() & !marchpad_is_discarded) | marchpad_has_hit_driver_limit();
    return select(bitcast<vec4u>(values), vec4u(0xFFFFFFFFu), exceeded_limit);
}

// Returns the list index of a texel. The row length is the width of `DATA_TARGET_SIZE` in `gpu/frame_resources.rs`.
fn marchpad_get_texel_index(position: vec4f) -> u32 {
    return u32(position.x) + 512u * u32(position.y);
}
