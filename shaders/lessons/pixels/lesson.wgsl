///en Grid lines for each unit of length.
///ja 長さ 1 あたりの格子線の本数です。
const lines = 4.0; // @slider 1..16
const ring = 1.0;  // @slider 0..2

//en From pixels to coordinates: (0, 0) in the middle,
//en and -1 to 1 along the shorter side.
//ja ピクセルの位置を座標に直します。
//ja 中央が (0, 0)、短いほうの辺が -1 から 1 です。
fn centred(frag: vec2f, size: vec2f) -> vec2f {
    // @gap
    return (2.0 * frag - size) / min(size.x, size.y);
    // @end
}

//en Runs once for every pixel, and returns its colour.
//ja ピクセルごとに 1 回呼ばれ、その色を返します。
fn pixel(frag: vec2f) -> vec4f {
    let size = frame.resolution;
    let p = centred(frag, size);

    //en Red grows with x, and green with y.
    //ja x が大きいほど赤く、y が大きいほど緑になります。
    var colour = vec3f(0.4 + 0.3 * p, 0.55);

    //en The grid, then the axes and the ring.
    //ja 格子、そして座標軸と円を描きます。
    let thin = 2.0 / min(size.x, size.y);
    let grid = abs(p - round(p * lines) / lines);
    colour *= 1.0 - 0.25 * ink(min(grid.x, grid.y), thin);
    let axes = min(abs(p.x), abs(p.y));
    let white = min(axes, abs(length(p) - ring));
    colour = mix(colour, vec3f(1.0), ink(white, thin));
    return vec4f(colour, 1.0);
}

fn ink(gap: f32, width: f32) -> f32 {
    return 1.0 - smoothstep(0.0, 1.5 * width, gap);
}
