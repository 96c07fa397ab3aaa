// 球と立方体の格子を飛ぶ、GLSL Sandbox 形式のレイマーチャー
#ifdef GL_ES
precision mediump float;
#endif

#extension GL_OES_standard_derivatives : enable

uniform float time;
uniform vec2 mouse;
uniform vec2 resolution;

/// 大きいほど継ぎ目が鋭くなります
const float smin_k = 5.0;    // @slider 0.5..64 log
const float cube_size = 1.0; // @slider 0..3
const float period = 8.0;    // 繰り返しの間隔

// 点 p から最も近い面までの距離
float scene(vec3 p) {
    vec3 q = mod(p, period) - period / 2.0;
    float ball = length(q) - 1.5;
    float cube = length(max(abs(q) - cube_size, 0.0));
    // 小さいほうを括り出すと、exp が 0 に潰れません
    return min(ball, cube) - log(1.0 + exp(-smin_k * abs(ball - cube))) / smin_k;
}

/* 法線：距離が増える向き */
vec3 normalAt(vec3 p) {
    const vec2 e = vec2(1.0 / 1024.0, 0.0);
    return normalize(vec3(scene(p + e.xyy) - scene(p - e.xyy),
                          scene(p + e.yxy) - scene(p - e.yxy),
                          scene(p + e.yyx) - scene(p - e.yyx)));
}

void main( void ) {
    vec2 uv = (2.0 * gl_FragCoord.xy - resolution) / max(resolution.x, resolution.y);
    vec3 ray = normalize(vec3(uv, 1.0));
    vec3 p = vec3(0.0, 0.0, 5.0 * time - 8.0);

    float gap;
    for (int i = 0; i < 64; i++) {
        gap = scene(p);
        if (gap < 0.001) break; // 当たり
        p += gap * ray;
    }

    vec3 lamp = vec3(mouse - 0.5, -1.0);
    gl_FragColor = vec4(vec3(gap < 0.001 ? dot(normalAt(p), lamp) : 0.0), 1.0);
}
