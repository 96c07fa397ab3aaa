// The texel format of the pre-pass: a cone of empty space. Its rays share an origin, which is identified by a hash.

struct MarchpadCone {
    axis: vec3f,
    // The maximum distance from the axis to a ray's unit direction.
    width: f32,
    origin_hash: u32,
    // The depth up to which no ray of the cone hits a surface.
    depth: f32,
    // The number of steps taken to reach `depth`, at most 255.
    step_count: u32,
}

@group(0) @binding(3) var marchpad_cones: texture_2d<u32>;

fn marchpad_hash_origin(origin: vec3f) -> u32 {
    let bits = bitcast<vec3u>(origin);
    return (bits.x * 0x9E3779B1u + bits.y) * 0x85EBCA77u + (bits.y >> 15u) + (bits.x >> 17u) + bits.z;
}

// Each component of the axis, and the width, takes 16 bits. The step count replaces the low 8 bits of the depth.
fn marchpad_pack_cone(cone: MarchpadCone) -> vec4u {
    let quantized = vec4u(round(vec4f(cone.axis * 32767.0 + 32768.0, min(cone.width, 1.0) * 65535.0)));
    return vec4u(quantized.xy | (quantized.zw << vec2u(16u)), cone.origin_hash,
        (bitcast<u32>(cone.depth) & ~0xFFu) | cone.step_count);
}

fn marchpad_unpack_cone(texel: vec4u) -> MarchpadCone {
    let quantized = vec4f(vec4i(vec4u(texel.xy & vec2u(0xFFFFu), texel.xy >> vec2u(16u))));
    let axis = (quantized.xyz - 32768.0) * (1.0 / 32767.0);
    return MarchpadCone(axis, quantized.w * (1.0 / 65535.0), texel.z, bitcast<f32>(texel.w & ~0xFFu), texel.w & 0xFFu);
}

// Returns the cone of the coarser pass. Its depth and step count are 0 unless it contains all rays within `width` of
// the unit vector `direction`.
fn marchpad_find_cone(position: vec2f, origin: vec3f, direction: vec3f, width: f32) -> MarchpadCone {
    let cell = vec2i(position * marchpad_pass.cone_scale);
    var cone = marchpad_unpack_cone(textureLoad(marchpad_cones, cell, 0));
    let off_axis = direction - cone.axis;
    let max_offset = max(cone.width - width, 0.0);
    let is_inside =
        (dot(off_axis, off_axis) < max_offset * max_offset) & (cone.origin_hash == marchpad_hash_origin(origin));
    cone.depth = select(0.0, cone.depth, is_inside);
    cone.step_count = select(0u, cone.step_count, is_inside);
    return cone;
}

fn marchpad_get_step_limit() -> u32 {
    return marchpad_pass.step_rule & 0xFFFFu;
}
