// @check p -2..2, radius 0.5..2.5
//en With radius {radius}, at {p} you return {got}, but the distance to the edge is {want}.
//ja 半径が {radius} のとき、{p} からふちまでの距離は {want} ですが、{got} が返っています。
fn check(p: vec2f, radius: f32) -> f32 {
    return circle(p, radius);
}

// @starter
return p.x - radius;

// @right
return sqrt(p.x * p.x + p.y * p.y) - radius;

// @wrong centre
//en That is the distance to the centre. Is the radius subtracted?
//ja それは中心までの距離です。半径を引いていますか？
return length(p);

// @wrong added
//en The edge is nearer than the centre, so subtract the radius: you add it.
//ja 半径を足しています。ふちは中心より手前にあるので、引きましょう。
return length(p) + radius;

// @wrong flipped
//en Inside and outside are swapped. Subtract the other way round.
//ja 内側と外側が逆です。引く順番を入れ替えましょう。
return radius - length(p);

// @wrong bracket
//en Subtracting inside the brackets moves the point. Take `length(p)` first, then subtract.
//ja かっこの中で引くと、点が動いてしまいます。先に `length(p)` を求めてから引きましょう。
return length(p - radius);

// @wrong squared
//en The outline is right, but the lines are unevenly spaced: these are squares of distances. Use `length`.
//ja 輪郭は合っていますが、線の間隔がそろっていません。2 乗のままだからです。`length` を使いましょう。
return dot(p, p) - radius * radius;

// @wrong unsigned
//en Keep the sign: it tells inside from outside. Take `abs` away.
//ja 内側か外側かは符号で見分けます。`abs` を外しましょう。
return abs(length(p) - radius);

// @wrong constant
//en That fits one radius only. Use `radius` in place of the number.
//ja それが合うのは半径が 0.5 のときだけです。数値の代わりに `radius` を使いましょう。
return length(p) - 0.5;
