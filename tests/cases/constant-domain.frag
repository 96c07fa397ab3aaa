// Expected (51, 102, 153). GLSL accepts constants that overflow or lie outside a function's domain, and WGSL does not.
const float INFINITY = 1.0 / 0.0;
const float LARGEST = 3.402823466e38;
const vec3 LIMITS[2] = vec3[](vec3(-INFINITY, 0.0 / 0.0, -LARGEST), vec3(1e39, 1e-46, sqrt(-1.0)));

void mainImage(out vec4 colour, in vec2 frag) {
    int n = int(frag.x);
    float x = frag.x;
    bool are_kept = isinf(INFINITY) && INFINITY > LARGEST * step(0.0, x) && !isinf(LARGEST)
        && isinf(LIMITS[iFrame & 1].x) && isnan(LIMITS[min(n, 0)].y) && isinf(uintBitsToFloat(0x7f800000u));

    // GLSL leaves these undefined, so only their compilation is tested.
    float undefined = smoothstep(1.0, 1.0, x) + smoothstep(vec2(0.0, 1.0), vec2(1.0), frag).x + clamp(x, 1.0, 0.0)
        + pow(-2.0, 0.5) + log(0.0) + asin(2.0) + acosh(0.0) + atanh(1.0) + normalize(vec2(0.0)).x + x / 0.0
        + mod(x, 0.0) + ldexp(x, 200) + ldexp(1.0, 200) + fma(LARGEST, LARGEST, 1.0) + inverse(mat2(0.0))[0].x
        + determinant(mat2(LARGEST / 2.0)) + matrixCompMult(mat2(1e30), mat2(1e30))[0].x + unpackHalf2x16(0x7c00u).x;
    n += n / 0 + n % 0 + (ivec2(n) / ivec2(1, 0)).y + (n << 32) + (n >> -1) + (ivec2(n) << 40u).x + clamp(n, 1, 0)
        + bitfieldExtract(n, 30, 10) + bitfieldInsert(n, n, 30, 10) + int(packHalf2x16(vec2(1e9))) + (1 << 31)
        + int(1e20) + (n * 3 ^ n + 1 & n << 2 | n);

    colour = iTime < 0.0 ? vec4(undefined + float(n)) : vec4(0.2, 0.4, 0.6, 1.0) * float(are_kept);
}
