// Outputs the results of `marchpad_measure`, which a test or a lesson's check has added to the source.

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    marchpad_load();
    return marchpad_encode_data(marchpad_measure(marchpad_get_texel_index(position)));
}
