// @check p -2..2, angle -2..2
//en Turned by {angle}, the point {p} should land at {want}, but you return {got}.
//ja 点 {p} を {angle} だけ回すと {want} に来るはずですが、{got} が返っています。
fn check(p: vec2f, angle: f32) -> vec2f {
    return turn(p, angle);
}

// @starter
return p;

// @right
return mat2x2f(c, s, -s, c) * p;

// @right by the two axes
return p.x * vec2f(c, s) + p.y * vec2f(-s, c);

// @wrong clockwise
//en It turns clockwise. Move the minus sign to the other `s`. (A `mat2x2f` is filled column by column.)
//ja 時計回りになっています。マイナスをもう一方の `s` に付け替えましょう（`mat2x2f` は列ごとに並べます）。
return vec2f(c * p.x + s * p.y, -s * p.x + c * p.y);

// @wrong sheared
//en The box is skewed, not turned. The y axis leans to the left, so one `s` needs a minus sign.
//ja 箱が回らずにゆがんでいます。y 軸は左へ傾くので、片方の `s` にマイナスが必要です。
return vec2f(c * p.x + s * p.y, s * p.x + c * p.y);

// @wrong overwritten
//en The new y is made from the new x. Both must come from the old `p`.
//ja 新しい y を、書き換えたあとの x から計算しています。どちらも元の `p` から求めましょう。
var q = p;
q.x = c * q.x - s * q.y;
q.y = s * q.x + c * q.y;
return q;

// @wrong swapped
//en `c` and `s` are swapped. At angle 0, `c` is 1 and `s` is 0, and the point must stay where it is.
//ja `c` と `s` が逆です。角度が 0 なら `c` は 1、`s` は 0 で、点は動かないはずです。
return vec2f(s * p.x - c * p.y, c * p.x + s * p.y);

// @wrong constant
//en That fits one angle only. Use `c` and `s` in place of the numbers.
//ja それが合うのは特定の角度のときだけです。数値の代わりに `c` と `s` を使いましょう。
return vec2f(0.8253 * p.x + 0.5646 * p.y, -0.5646 * p.x + 0.8253 * p.y);
