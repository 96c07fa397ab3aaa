// From a pixel to a point on the surface. A file replaces `camera`, `march` or `normal` by defining it.

/// A half-line. `direction` has length 1.
struct Ray {
    origin: vec3f,
    direction: vec3f,
}

/// Where a march ended.
struct Hit {
    /// Whether the ray reached a surface.
    found: bool,
    position: vec3f,
    /// The distance along the ray.
    depth: f32,
    /// How many times `scene` was called.
    steps: i32,
}

/// The ray through a pixel. The default orbits the origin from 5 away, a little above it.
fn camera(frag: vec2f) -> Ray {
    let turn = frame.view * mat3x3f(1.0, 0.0, 0.0, 0.0, 0.96, 0.28, 0.0, -0.28, 0.96);
    return Ray(turn * vec3f(0.0, 0.0, -5.0 / frame.zoom), turn * normalize(vec3f(centred(frag), 2.4)));
}

/// A ray for your own `camera`: from `eye`, with `aim` in the middle of the image. A longer `lens` sees less;
/// the default's is 2.4. Dragging orbits `aim`, and scrolling comes closer to it.
fn look_at(frag: vec2f, eye: vec3f, aim: vec3f, lens: f32) -> Ray {
    let ahead = marchpad_unit(aim - eye);
    // When looking straight up or down, the right vector is arbitrary.
    let right = normalize(vec3f(ahead.z, 0.0, -ahead.x) + vec3f(1e-9, 0.0, 0.0));
    let level = mat3x3f(right, vec3f(0.0, 1.0, 0.0), cross(right, vec3f(0.0, 1.0, 0.0)));
    let turn = level * frame.view * transpose(level) * mat3x3f(right, cross(ahead, right), ahead);
    return Ray(aim - turn[2] * distance(eye, aim) / frame.zoom, turn * normalize(vec3f(centred(frag), lens)));
}

/// A pixel's position with the origin in the middle of the image, and the short side -1..1.
fn centred(frag: vec2f) -> vec2f {
    return (2.0 * frag - frame.resolution) / min(frame.resolution.x, frame.resolution.y);
}

/// How far a ray can skip without meeting `scene`. `direction` has length 1.
/// Start your own marcher there to speed it up. It is 0 wherever that is not known.
fn head_start(origin: vec3f, direction: vec3f) -> f32 {
    return 0.0;
}

/// Walks along a ray until it meets `scene`. The default takes up to 256 steps, to a depth of 100.
fn march(ray: Ray) -> Hit {
    var depth = head_start(ray.origin, ray.direction);
    var steps = 0;
    var found = false;
    while !found && steps < 256 && depth < 100.0 {
        let gap = scene(ray.origin + depth * ray.direction);
        found = gap < 0.0001 + 0.0002 * depth;
        depth = max(depth + gap, 0.0);
        steps++;
    }
    return Hit(found, ray.origin + depth * ray.direction, min(depth, 100.0), steps);
}

// The field's slope at the last call to `normal`. Lighting divides by it, so a scaled-down field is not darker.
var<private> marchpad_surface_slope: f32 = 1.0;

/// The unit vector that points out of the surface at `p`.
fn normal(p: vec3f) -> vec3f {
    let reach = 0.001 + 0.00001 * length(p);
    var gradient = vec3f(0.0);
    var sum = 0.0;
    // The corners of a tetrahedron. The driver can't unroll this loop, so it compiles `scene` once.
    for (var i = marchpad_pass.zero; i < 4u; i++) {
        let corner = vec3f((vec3u(i, i >> 1u, ~(i ^ (i >> 1u))) & vec3u(1u))) * 2.0 - 1.0;
        let gap = scene(p + reach * corner);
        gradient += corner * gap;
        sum += gap;
    }
    // In a crease the sum is negative, and the gradient's length underestimates the slope.
    marchpad_surface_slope = select(length(gradient) / (4.0 * reach), 1.0, sum < -0.2 * reach);
    return gradient / max(length(gradient), 1e-20);
}
