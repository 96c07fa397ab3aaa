// @check a -1..3, b -1..3, k 2..62
//en For a = {a}, b = {b} and k = {k} you return {got}, but it should be {want}.
//ja a = {a}、b = {b}、k = {k} のときは {want} になるはずですが、{got} が返っています。
fn check(a: f32, b: f32, k: f32) -> f32 {
    return smin_exp(a, b, k);
}

// @starter
return min(a, b);

// @right
let least = min(a, b);
return least - log(exp(k * (least - a)) + exp(k * (least - b))) / k;

// @accept unstable
//en This is the formula, but drag `k` to 64: both weights round to 0, and the shapes vanish. The second form never does that.
//ja 式は合っています。ただし `k` を 64 まで上げると、重みが両方とも 0 に丸められて形が消えます。2 つ目の式なら消えません。
return -log(exp(-k * a) + exp(-k * b)) / k;

// @wrong no minus
//en The result has the wrong sign. The formula starts with a minus.
//ja 結果の符号が逆です。式の先頭にマイナスが付きます。
return log(exp(-k * a) + exp(-k * b)) / k;

// @wrong maximum
//en That is a smooth *maximum*. The nearer shape must weigh more, so it is `exp(-k * a)`, and `-log`.
//ja それはなめらかな*最大値*です。近い形ほど重くしたいので、`exp(-k * a)` と `-log` を使います。
return log(exp(k * a) + exp(k * b)) / k;

// @wrong not divided
//en The result is `k` times too large. Divide by `k` at the end.
//ja 結果が `k` 倍になっています。最後に `k` で割りましょう。
return -log(exp(-k * a) + exp(-k * b));

// @wrong signed
//en It is right only where `a` is the larger. Take `abs(a - b)`.
//ja `a` のほうが大きいときしか合いません。`abs(a - b)` にしましょう。
return min(a, b) - log(1.0 + exp(-k * (a - b))) / k;

// @wrong polynomial
//en That is the polynomial smooth minimum, whose `k` works the other way. This lesson's uses `exp` and `log`.
//ja それは多項式の smooth min で、`k` の意味が逆です。今回は `exp` と `log` を使います。
let h = max(k - abs(a - b), 0.0);
return min(a, b) - h * h / (4.0 * k);

// @wrong constant
//en That fits one setting of the slider only. Use `k` in place of the number.
//ja それが合うのは k が 3 のときだけです。数値の代わりに `k` を使いましょう。
return min(a, b) - log(1.0 + exp(-3.0 * abs(a - b))) / 3.0;
