// The value and the slope of `field`, which `case.rs` writes, at 512 points for each of its expressions.

fn point(i: i32) -> vec3f {
    if i < 125 {
        return vec3f(vec3i(i % 5, i / 5 % 5, i / 25) - 2) / 2.0;
    }
    return vec3f(vec3i(3355, 2749, 2251) * i % 4096 - 2048) / f32(1024 << u32(i % 2));
}

fn marchpad_measure(index: u32) -> vec4f {
    let reach = 1.0 / 256.0;
    var value = 0.0;
    var rise = 0.0;
    var uphill = vec3f(0.0);
    // The point, a step along each axis, and a step uphill.
    for (var tap = marchpad_pass.zero; tap < 5u; tap++) {
        let axis = vec3f(vec3u(tap) == vec3u(1u, 2u, 3u));
        let way = select(axis, uphill / max(length(uphill), 1e-12), tap == 4u);
        let here = field(index / 512u, point(i32(index % 512u)) + reach * way);
        value = select(value, here, tap == 0u);
        rise = here - value;
        uphill += axis * rise;
    }
    return vec4f(value, abs(rise) / reach, 0.0, 0.0);
}
