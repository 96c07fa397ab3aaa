// @check p -1.4..1.4
//en {share}% of the space matches. One place that differs is {p}.
//ja 空間の {share}% が一致しています。たとえば {p} のあたりが違います。
fn check(p: vec3f) -> f32 {
    // Only the surface counts, so any way to build it passes.
    return clamp(scene(p), -0.08, 0.08);
}

// @starter
return length(p) - pearl;

// @right
let cage = -min(sphere(p, hollow), -box(p, vec3f(1.0)));
return smin_exp(min(cage, sphere(p, pearl)), p.y + 1.1, 8.0);

// @wrong no pearl
//en The cage and the ground are right. The pearl is missing.
//ja かごと地面はできています。あとは真珠です。
return smin_exp(max(box(p, vec3f(1.0)), hollow - length(p)), p.y + 1.1, 8.0);

// @wrong no ground
//en The cage and the pearl are right. The ground is missing: its distance is the height above it.
//ja かごと真珠はできています。あとは地面です。地面までの距離は、地面からの高さです。
return min(max(box(p, vec3f(1.0)), hollow - length(p)), length(p) - pearl);

// @wrong not melted
//en Nearly there. The cage floats just above the ground: melt the two together.
//ja あと少しです。かごが地面から少し浮いています。2 つを溶け合わせましょう。
return min(min(max(box(p, vec3f(1.0)), hollow - length(p)), p.y + 1.1), length(p) - pearl);

// @wrong whole width
//en The cage is twice too big. `box` takes *half* of the width, so 2 wide is `vec3f(1.0)`.
//ja かごが 2 倍の大きさになっています。`box` に渡すのは幅の*半分*なので、幅 2 なら `vec3f(1.0)` です。
return min(smin_exp(max(box(p, vec3f(2.0)), hollow - length(p)), p.y + 1.1, 8.0), length(p) - pearl);

// @wrong solid and whole width
//en The box fills the whole space. `box` takes *half* of the width: start from `vec3f(1.0)`, and carve it.
//ja 箱が空間全体を埋めています。`box` に渡すのは幅の*半分*です。`vec3f(1.0)` の箱から削っていきましょう。
return box(p, vec3f(2.0));

// @wrong constant
//en The shape is right, but it doesn't follow the sliders. Use `hollow` and `pearl`.
//ja 形は合っていますが、スライダーに付いてきません。`hollow` と `pearl` を使いましょう。
return min(smin_exp(max(box(p, vec3f(1.0)), 1.25 - length(p)), p.y + 1.1, 8.0), length(p) - 0.5);
