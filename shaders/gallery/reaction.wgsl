// A maze that grows: Gray and Scott's reaction-diffusion.

/// How fast fresh food arrives.
const feed = 0.037; // @slider 0.01..0.07
/// How fast the eater dies. More gives spots, and less gives holes.
const kill = 0.06;  // @slider 0.05..0.068

// Food and eater. A pixel's four numbers are its colour and its
// state at once: blue gives the food away, and alpha is the eater.
fn mixture(frag: vec2f, x: f32, y: f32) -> vec2f {
    let last = previous(frag + vec2f(x, y));
    return vec2f((0.56 - last.b) / 0.4, last.a);
}

fn pixel(frag: vec2f) -> vec4f {
    let here = mixture(frag, 0, 0);
    let top_left = mixture(frag, -1, 0) + mixture(frag, 0, 1);
    let sides = top_left + mixture(frag, 1, 0) + mixture(frag, 0, -1);
    let corners = mixture(frag, -1, -1) + mixture(frag, 1, -1)
        + mixture(frag, -1, 1) + mixture(frag, 1, 1);

    // Each flows to where there is less of it, food twice as fast.
    let flow = vec2f(1.0, 0.5) * (0.2 * sides + 0.05 * corners - here);
    let eaten = here.x * here.y * here.y;
    let food = feed * (1.0 - here.x) - eaten;
    let eater = eaten - (feed + kill) * here.y;
    var next = saturate(here + flow + vec2f(food, eater));

    // Seeds at first. Once the pointer moves, it wipes a patch clean.
    let is_bare = frame.count == 0u || (frame.mouse.x != 0.5
        && distance(frag, frame.mouse * frame.resolution) < 24.0);
    if is_bare { next = vec2f(1.0, 0.0); }
    if frame.count == 0u && voronoi2(frag / 28.0) < 0.25 {
        next = vec2f(0.3, 0.4);
    }

    // Lit from the top left, as if the eater were a height.
    let light = 1.0 + 2.2 * (sides.y - 2.0 * top_left.y);
    let water = vec2f(0.02, 0.3 - 0.25 * next.x);
    let body = smoothstep(0.08, 0.3, next.y);
    let red_green = mix(water, vec2f(0.95, 0.62) * light, body);
    return vec4f(red_green, 0.56 - 0.4 * next.x, next.y);
}
