// Reads the tables of a pruned `scene`. `shader/pruning/` fills them, and generates the `scene` that calls this file.

// For each cell of the nested grids, the position of its first instruction as `x + 65536 * y`.
@group(1) @binding(30) var marchpad_scene_cells: texture_2d<u32>;
// An instruction is one shape, and the blend that joins it to the result before it: a header, and then their numbers.
@group(1) @binding(31) var marchpad_scene_instructions: texture_2d<u32>;

struct MarchpadHeader {
    transform: u32,
    primitive: u32,
    modifier: u32,
    // The number of earlier results that the shape consumes, and that number with the blend's.
    subtree_count: u32,
    pop_count: u32,
    has_blend: bool,
    blend_operator: u32,
    is_swapped: bool,
    is_last: bool,
}

// Each of the 8 grids has 32 cells a side, and is twice as large as the one before. The first spans -1..1 after `scale`.
// A row of the table is a slice of one grid, and the last row stands for all space outside the grids.
fn marchpad_find_instructions(p: vec3f, center: vec3f, scale: vec3f) -> vec2u {
    let position = (p - center) * scale;
    let magnitude = abs(position);
    let exponent = bitcast<u32>(max(max(magnitude.x, magnitude.y), max(magnitude.z, 0.5))) >> 23u;
    let level = min(exponent - 126u, 8u);
    // The scaled position is within -16..16, except outside the grids. Adding 1.5 * 2^23 moves it to the low bits.
    let scaled = floor(position * bitcast<f32>((131u - level) << 23u)) + 12582928.0;
    let cell = bitcast<vec3u>(scaled) & vec3u(31u);
    let address = textureLoad(marchpad_scene_cells, vec2u(cell.x + 32u * cell.y, min(cell.z + 32u * level, 256u)), 0).x;
    return vec2u(address & 0xFFFFu, address >> 16u);
}

fn marchpad_read_instruction(position: vec2u, texel_index: u32) -> vec4u {
    return textureLoad(marchpad_scene_instructions, position + vec2u(texel_index, 0u), 0);
}

// An instruction has `texel_count` texels, and never crosses the end of a row.
fn marchpad_find_next_instruction(position: vec2u, texel_count: u32) -> vec2u {
    let x = position.x + texel_count;
    return select(vec2u(x, position.y), vec2u(0u, position.y + 1u), x > 2047u - texel_count);
}

fn marchpad_decode_header(bits: u32) -> MarchpadHeader {
    let fields = (vec4u(bits) >> vec4u(0u, 7u, 14u, 20u)) & vec4u(127u, 127u, 63u, 31u);
    let subtree_count = (bits >> 25u) & 3u;
    return MarchpadHeader(fields.x, fields.y, fields.z, subtree_count, subtree_count + min(fields.w, 1u),
        fields.w != 0u, fields.w - 1u, (bits & 0x8000000u) != 0u, (bits & 0x10000000u) == 0u);
}
