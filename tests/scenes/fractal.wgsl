// A Menger sponge, four levels deep.
fn scene(p: vec3f) -> f32 {
    let turn = 0.6 + 0.1 * frame.time;
    let q = vec3f(cos(turn) * p.x + sin(turn) * p.z, p.y, cos(turn) * p.z - sin(turn) * p.x);
    var gap = box(q, vec3f(1.35));
    var side = 2.7;
    for (var level = 0; level < 4; level++) {
        let from_axes = abs(q - side * round(q / side));
        let tunnels = max(from_axes, from_axes.yzx);
        gap = max(gap, side / 6.0 - min(tunnels.x, min(tunnels.y, tunnels.z)));
        side /= 3.0;
    }
    return gap;
}
