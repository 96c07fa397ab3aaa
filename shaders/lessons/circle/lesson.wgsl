const radius = 0.5; // @slider 0..1

//en The distance from p to the edge of a circle around
//en (0, 0). Negative inside.
//ja 点 p から、原点を中心とする円のふちまでの距離です。
//ja 内側では負になります。
fn circle(p: vec2f, radius: f32) -> f32 {
    // @gap
    return length(p) - radius;
    // @end
}

//en marchpad draws this: blue where it is positive,
//en orange where negative, and a line every 0.1.
//ja この値を marchpad が絵にします。正なら青、負なら
//ja オレンジで、0.1 ごとに線が入ります。
fn scene(p: vec2f) -> f32 {
    return circle(p, radius);
}
