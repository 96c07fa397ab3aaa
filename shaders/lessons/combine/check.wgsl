// @check p -1..1
//en At {p} you return {got}, but the distance to the nearer circle is {want}.
//ja {p} から近いほうの円までの距離は {want} ですが、{got} が返っています。
fn check(p: vec2f) -> f32 {
    return scene(p);
}

// @starter
let b = circle(p, small);
return b;

// @right
let b = distance(p, centre) - small;
if a < b { return a; }
return b;

// @wrong only moved
//en The small circle is in its place. Now return whichever of `a` and `b` is smaller.
//ja 小さい円は正しい位置に来ました。あとは `a` と `b` の小さいほうを返しましょう。
return circle(p - centre, small);

// @wrong not moved
//en The small circle hides inside the big one. Move it, by giving `circle` the point `p - centre`.
//ja 小さい円が大きい円の中に隠れています。`circle` に `p - centre` を渡して動かしましょう。
return min(a, circle(p, small));

// @wrong opposite
//en The circle went the opposite way. To move a shape to `centre`, subtract `centre` from `p`.
//ja 円が反対側へ動いています。形を `centre` へ動かすには、`p` から `centre` を引きます。
return min(a, circle(p + centre, small));

// @wrong overlap
//en `max` keeps only the overlap. The nearer edge is the smaller distance.
//ja `max` では重なった部分だけが残ります。近いほうのふちは、距離が小さいほうです。
return max(a, circle(p - centre, small));

// @wrong sum
//en Distances don't add up. Choose the smaller one, with `min`.
//ja 距離は足し合わせません。`min` で小さいほうを選びましょう。
return a + circle(p - centre, small);

// @wrong constant
//en That fits the sliders only as they start. Use `centre` and `small` in place of the numbers.
//ja それが合うのは、スライダーが最初の値のときだけです。数値の代わりに `centre` と `small` を使いましょう。
return min(a, circle(p - vec2f(0.8, 0.4), 0.3));
