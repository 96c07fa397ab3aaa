// Predeclared GLSL items. An item is included only if the shader references it and does not declare it.
// Each item may use only those above it. `genType`, `genIType` and `genUType` expand to one overload per vector size.

// Shadertoy's inputs. `shader/glsl/inputs.rs` initializes them like the uniforms that a shader declares.
uniform vec3 iResolution;
uniform float iTime;
uniform float iGlobalTime;
uniform float iTimeDelta;
uniform float iFrameRate;
uniform int iFrame;
uniform vec4 iMouse;
uniform vec4 iDate;
uniform sampler2D iChannel0;
uniform sampler2D iChannel1;
uniform sampler2D iChannel2;
uniform sampler2D iChannel3;
uniform vec3 iChannelResolution[4];
uniform float iChannelTime[4];
uniform float iSampleRate = 44100.0;

// Built-in variables, with their values for a full-screen triangle.
float gl_FragDepth;
const vec2 gl_PointCoord = vec2(0.0);
struct gl_DepthRangeParameters { float near; float far; float diff; };
const gl_DepthRangeParameters gl_DepthRange = gl_DepthRangeParameters(0.0, 1.0, 1.0);

// The helpers of the texture functions, which `shader/glsl/textures.rs` generates.
// `gradients` holds the derivative of `uv` along x, and then along y.
vec2 marchpad_project_direction(const vec3 direction) {
    return vec2(atan(direction.x, direction.z), atan(direction.y, length(direction.xz)) * 2.0) / 6.2831853 + 0.5;
}

vec2 marchpad_project_gradient(const vec3 direction, const vec3 gradient) {
    vec2 difference = marchpad_project_direction(direction + gradient) - marchpad_project_direction(direction);
    return difference - round(difference);
}

ivec2 marchpad_get_level_size(const int id, const int level) {
    return max(ivec2(marchpad_texture_size(id)) >> level, 1);
}

vec4 marchpad_get_level_gradients(const int id, const float level) {
    vec2 texel_size = exp2(level) / marchpad_texture_size(id).xy;
    return vec4(texel_size.x, 0.0, 0.0, texel_size.y);
}

float marchpad_compute_level(const int id, const vec4 gradients) {
    vec4 size = marchpad_texture_size(id);
    return min(log2(max(max(length(gradients.xy * size.xy), length(gradients.zw * size.xy)), 1.0)), size.w - 1.0);
}

// `offset` is in texels of `level`.
vec4 marchpad_sample_level(const int id, const vec2 uv, const int level, const vec2 offset) {
    vec4 gradients = marchpad_get_level_gradients(id, float(level));
    return marchpad_texture(id, uv + offset / vec2(marchpad_get_level_size(id, level)), gradients.xy, gradients.zw);
}

vec4 marchpad_fetch_texel(const int id, const ivec2 position, const int level) {
    return marchpad_sample_level(id, vec2(0.0), level, vec2(position) + 0.5);
}

vec4 marchpad_sample_linear(const int id, const vec2 uv, const vec4 gradients, const ivec2 offset) {
    float level = marchpad_compute_level(id, gradients);
    vec4 texel = marchpad_sample_level(id, uv, int(level), vec2(offset));
    if (fract(level) == 0.0) return texel;
    return mix(texel, marchpad_sample_level(id, uv, int(level) + 1, vec2(offset)), fract(level));
}

vec4 marchpad_sample_nearest(const int id, const vec2 uv, const vec4 gradients, const ivec2 offset) {
    int level = int(marchpad_compute_level(id, gradients) + 0.5);
    return marchpad_fetch_texel(id, ivec2(floor(uv * vec2(marchpad_get_level_size(id, level)))) + offset, level);
}

vec4 textureGather(sampler2D image, vec2 uv, int component) {
    ivec2 corner = ivec2(floor(uv * marchpad_texture_size(image.id).xy - 0.5));
    return vec4(
        marchpad_fetch_texel(image.id, corner + ivec2(0, 1), 0)[component],
        marchpad_fetch_texel(image.id, corner + ivec2(1, 1), 0)[component],
        marchpad_fetch_texel(image.id, corner + ivec2(1, 0), 0)[component],
        marchpad_fetch_texel(image.id, corner, 0)[component]);
}
vec4 textureGather(sampler2D image, vec2 uv) { return textureGather(image, uv, 0); }

// Built-in functions that WGSL lacks, or that naga does not translate.
bool isnan(float x) { return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u; }
bvec2 isnan(vec2 x) { return greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec2(0x7f800000u)); }
bvec3 isnan(vec3 x) { return greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec3(0x7f800000u)); }
bvec4 isnan(vec4 x) { return greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }

bool isinf(float x) { return (floatBitsToUint(x) & 0x7fffffffu) == 0x7f800000u; }
bvec2 isinf(vec2 x) { return equal(floatBitsToUint(x) & 0x7fffffffu, uvec2(0x7f800000u)); }
bvec3 isinf(vec3 x) { return equal(floatBitsToUint(x) & 0x7fffffffu, uvec3(0x7f800000u)); }
bvec4 isinf(vec4 x) { return equal(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }

genType modf(genType x, out genType whole) { whole = trunc(x); return x - whole; }

genType frexp(genType x, out genIType exponent) {
    genUType bits = floatBitsToUint(x);
    genIType biased_exponent = genIType(bits >> 23u & 0xffu);
    exponent = (biased_exponent - 126) * sign(biased_exponent);
    return uintBitsToFloat(bits & 0x807fffffu | 0x3f000000u) * genType(sign(biased_exponent));
}

genIType bitCount(genUType x) { return bitCount(genIType(x)); }
genIType findLSB(genUType x) { return findLSB(genIType(x)); }
genIType findMSB(genUType x) { return max(findMSB(genIType(x)), genIType(x >> 31u) * 32 - 1); }

genUType uaddCarry(genUType x, genUType y, out genUType carry) { carry = min(x - min(x, ~y), 1u); return x + y; }
genUType usubBorrow(genUType x, genUType y, out genUType borrow) { borrow = min(y - min(x, y), 1u); return x - y; }

void umulExtended(genUType x, genUType y, out genUType high, out genUType low) {
    genUType first = (x >> 16u) * (y & 0xffffu) + ((x & 0xffffu) * (y & 0xffffu) >> 16u);
    genUType second = (x & 0xffffu) * (y >> 16u) + (first & 0xffffu);
    high = (x >> 16u) * (y >> 16u) + (first >> 16u) + (second >> 16u);
    low = x * y;
}

void imulExtended(genIType x, genIType y, out genIType high, out genIType low) {
    genUType unsigned_high, unsigned_low;
    umulExtended(genUType(x), genUType(y), unsigned_high, unsigned_low);
    high = genIType(unsigned_high) - (x >> 31 & y) - (y >> 31 & x);
    low = x * y;
}

// Mesa 22.3 miscompiles these two functions for a constant argument.
float marchpad_unpack_low_half(const uint bits) { return unpackHalf2x16(bits).x; }
vec2 unpackHalf2x16(uint bits) { return vec2(marchpad_unpack_low_half(bits), marchpad_unpack_low_half(bits >> 16u)); }

uint packSnorm4x8(vec4 x) {
    uvec4 bytes = uvec4(ivec4(round(clamp(x, -1.0, 1.0) * 127.0))) & 0xffu;
    return bytes.x | bytes.y << 8u | bytes.z << 16u | bytes.w << 24u;
}

mat2 outerProduct(vec2 c, vec2 r) { return mat2(c * r.x, c * r.y); }
mat2x3 outerProduct(vec3 c, vec2 r) { return mat2x3(c * r.x, c * r.y); }
mat2x4 outerProduct(vec4 c, vec2 r) { return mat2x4(c * r.x, c * r.y); }
mat3x2 outerProduct(vec2 c, vec3 r) { return mat3x2(c * r.x, c * r.y, c * r.z); }
mat3 outerProduct(vec3 c, vec3 r) { return mat3(c * r.x, c * r.y, c * r.z); }
mat3x4 outerProduct(vec4 c, vec3 r) { return mat3x4(c * r.x, c * r.y, c * r.z); }
mat4x2 outerProduct(vec2 c, vec4 r) { return mat4x2(c * r.x, c * r.y, c * r.z, c * r.w); }
mat4x3 outerProduct(vec3 c, vec4 r) { return mat4x3(c * r.x, c * r.y, c * r.z, c * r.w); }
mat4 outerProduct(vec4 c, vec4 r) { return mat4(c * r.x, c * r.y, c * r.z, c * r.w); }
