// Appended to a lesson's source and its check. `lesson/check.rs` adds `marchpad_call`, which calls the check.
//
// The results are in parts of 1,024 samples: the check's values, the same with every argument perturbed up and then
// down, and then the values of each argument.

fn marchpad_measure(index: u32) -> vec4f {
    return marchpad_call(index % 1024u, index / 1024u);
}

// Returns four pseudorandom numbers in low..high. The first samples lie on a coarse grid, so that messages can quote
// round numbers.
fn marchpad_generate_argument(sample: u32, part: u32, argument: u32, low: f32, high: f32) -> vec4f {
    var bits = (vec4u(0u, 1u, 2u, 3u) + 4u * argument + 64u * sample + 1u) * 2654435769u;
    bits = (bits ^ (bits >> vec4u(15u))) * 2246822519u;
    bits = (bits ^ (bits >> vec4u(13u))) * 3266489917u;
    let divisions = select(select(1000u, 20u, sample < 256u), 4u, sample < 96u);
    let fraction = vec4f((bits >> vec4u(12u)) % (divisions + 1u)) / f32(divisions);
    // The components differ, so that the perturbation also crosses a diagonal discontinuity.
    let perturbation = vec4f(2.0e-5, 1.3e-5, 0.7e-5, 1.7e-5) * (f32(part == 1u) - f32(part == 2u)) / f32(argument + 1u);
    return low + (high - low) * (fraction + perturbation);
}
