// @check a -1..1, b -1..1, k 0.2..1
//en For a = {a}, b = {b} and k = {k} you return {got}, but it should be {want}.
//ja a = {a}、b = {b}、k = {k} のときは {want} になるはずですが、{got} が返っています。
fn check(a: f32, b: f32, k: f32) -> f32 {
    return smin_poly(a, b, k);
}

// @starter
return min(a, b);

// @right
let share = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0);
return mix(b, a, share) - k * share * (1.0 - share);

// @wrong brackets
//en `/ 4.0 * k` divides by 4 and then multiplies by k. Put brackets round `4.0 * k`.
//ja `/ 4.0 * k` だと、4 で割ってから k を掛けてしまいます。`4.0 * k` をかっこで囲みましょう。
let h = max(k - abs(a - b), 0.0);
return min(a, b) - h * h / 4.0 * k;

// @wrong unclamped
//en Far from the crease `h` turns negative, and its square still counts. Stop it at 0 with `max`.
//ja 折れ目から遠いところで `h` が負になり、その 2 乗が効いてしまっています。`max` で 0 に止めましょう。
let h = k - abs(a - b);
return min(a, b) - h * h / (4.0 * k);

// @wrong signed
//en It is right on one side only. `a - b` may be negative: take its `abs`.
//ja 片側だけ合っています。`a - b` は負にもなるので、`abs` を付けましょう。
let h = max(k - (a - b), 0.0);
return min(a, b) - h * h / (4.0 * k);

// @wrong added
//en Adding digs the crease deeper. A smaller distance makes the shape grow, so subtract.
//ja 足すと折れ目がかえって深くなります。距離を小さくすると形がふくらむので、引きましょう。
let h = max(k - abs(a - b), 0.0);
return min(a, b) + h * h / (4.0 * k);

// @wrong linear
//en `h` must be squared, so that the filling fades out gently: `h * h`.
//ja `h` は 2 乗します。そうすると、埋めた部分の端がなめらかにつながります。`h * h` と書きましょう。
let h = max(k - abs(a - b), 0.0);
return min(a, b) - h / (4.0 * k);

// @wrong constant
//en That fits one setting of the slider only. Use `k` in place of the number.
//ja それが合うのは k が 0.4 のときだけです。数値の代わりに `k` を使いましょう。
let h = max(0.4 - abs(a - b), 0.0);
return min(a, b) - h * h / 1.6;
