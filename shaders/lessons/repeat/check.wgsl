// @check p -10..10, period 4..8
//en With period {period}, the point {p} should become {want}, but you return {got}.
//ja period が {period} のとき、点 {p} は {want} になるはずですが、{got} が返っています。
fn check(p: vec3f, period: f32) -> vec3f {
    return repeat(p, period);
}

// @starter
return p;

// @right
return (fract(p / period) - 0.5) * period;

// @wrong remainder
//en It is right only where p is positive. `%` keeps the sign of a negative number; use `floor`.
//ja p が正のところしか合いません。`%` は負の数の符号を残してしまうので、`floor` を使いましょう。
return p % period - period / 2.0;

// @wrong corner
//en You measure from the cell's corner, so only an eighth of each sphere is left. Subtract `period / 2.0`.
//ja セルの角から測っているので、球が 8 分の 1 ずつしか残っていません。`period / 2.0` を引きましょう。
return p - period * floor(p / period);

// @wrong shifted
//en This repeats well, but with a shape at the origin, where our camera will fly. Use `floor`, then subtract `period / 2.0`.
//ja 繰り返しはできていますが、形が原点に来ています。あとでカメラが通る場所です。`floor` を使い、`period / 2.0` を引きましょう。
return p - period * round(p / period);

// @wrong cell number
//en `floor(p / period)` is the cell's number. Multiply it by `period` to get its corner.
//ja `floor(p / period)` はセルの番号です。`period` を掛けると、セルの角の位置になります。
return p - floor(p / period) - period / 2.0;

// @wrong shrunk
//en That runs from -0.5 to 0.5, whatever the period. Multiply by `period` to get lengths again.
//ja それでは period に関係なく -0.5 から 0.5 になります。`period` を掛けて長さに戻しましょう。
return fract(p / period) - 0.5;

// @wrong constant
//en That fits one period only. Use `period` in place of the numbers.
//ja それが合うのは period が 2 のときだけです。数値の代わりに `period` を使いましょう。
return p - 2.0 * floor(p / 2.0) - 1.0;
