// @check p -1..1, e 0.1..0.5
//en On a test shape, at {p} with e = {e}, the gradient is {want}, but you return {got}.
//ja テスト用の形では、e = {e} のとき {p} での勾配は {want} ですが、{got} が返っています。
fn check(p: vec2f, e: f32) -> vec2f {
    return gradient(p, e);
}

fn scene(p: vec2f) -> f32 {
    return length((p - vec2f(1.8, -0.3)) * vec2f(0.6, 1.0)) - 1.0;
}

// @starter
let y = 0.0;
return vec2f(x, y);

// @right
let slope = vec2f(x, scene(vec2f(p.x, p.y + e)) - scene(vec2f(p.x, p.y - e))) / (2.0 * e);
return slope / (length(slope) + 0.0001);

// @accept forward
//en You measure on one side of `p` only. That saves a call, but leans a little when `e` is large.
//ja `p` の片側だけで測っています。呼び出しは減りますが、`e` が大きいと向きが少し偏ります。
return normalize(vec2f(scene(p + right), scene(p + vec2f(0.0, e))) - scene(p));

// @accept slope
//en Dividing by the step gives length 1 only for a true distance. In a melted part it is shorter, so `normalize` is safer.
//ja 歩幅で割って長さが 1 になるのは、正確な距離のときだけです。溶け合った部分では短くなるので、`normalize` のほうが確実です。
return vec2f(x, scene(p + vec2f(0.0, e)) - scene(p - vec2f(0.0, e))) / (2.0 * e);

// @wrong short
//en The direction is right, but the arrow is tiny, so the light is dim. `normalize` makes its length 1.
//ja 向きは合っていますが、ベクトルが短いので暗いままです。`normalize` で長さを 1 にしましょう。
return vec2f(x, scene(p + vec2f(0.0, e)) - scene(p - vec2f(0.0, e)));

// @wrong flat
//en The length is 1 now, but `y` is still 0. Measure it like `x`, with a step up.
//ja 長さは 1 になりましたが、`y` が 0 のままです。上向きの一歩を使って、`x` と同じように測りましょう。
return normalize(vec2f(x, 0.0));

// @wrong same step
//en `y` is measured with the step to the right, too. The step up is `vec2f(0.0, e)`.
//ja `y` も右向きの一歩で測っています。上向きの一歩は `vec2f(0.0, e)` です。
return normalize(vec2f(x, x));

// @wrong upside down
//en `y` has the wrong sign. Take the distance above, minus the distance below.
//ja `y` の符号が逆です。上の距離から下の距離を引きましょう。
return normalize(vec2f(x, scene(p - vec2f(0.0, e)) - scene(p + vec2f(0.0, e))));

// @wrong diagonal
//en `p + e` adds `e` to both x and y, so that step is diagonal. The step up is `vec2f(0.0, e)`.
//ja `p + e` は x と y の両方に `e` を足すので、斜めの一歩になります。上向きの一歩は `vec2f(0.0, e)` です。
return normalize(vec2f(x, scene(p + e) - scene(p - e)));

// @wrong diagonal and short
//en `p + e` steps along both x and y. Step up with `vec2f(0.0, e)`, then `normalize` the result.
//ja `p + e` では x と y の両方に進んでしまいます。`vec2f(0.0, e)` で上に進み、結果を `normalize` しましょう。
return vec2f(x, scene(p + e) - scene(p - e));

// @wrong constant
//en The two steps must be equally long. Use `e` in place of the number.
//ja 縦と横の歩幅は同じでなければなりません。数値の代わりに `e` を使いましょう。
let up = vec2f(0.0, 1.5 / 180.0);
return normalize(vec2f(x, scene(p + up) - scene(p - up)));
