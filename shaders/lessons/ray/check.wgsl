// @check uv -1..1, focal 1..3
//en With focal = {focal}, the ray through {uv} is {want}, but you return {got}.
//ja focal = {focal} のとき、{uv} を通るレイは {want} ですが、{got} が返っています。
fn check(uv: vec2f, focal: f32) -> vec3f {
    return ray_through(uv, focal);
}

// @starter
return vec3f(0.0, 0.0, 1.0);

// @right
let through = vec3f(uv.x / focal, uv.y / focal, 1.0);
return through / length(through);

// @wrong long
//en The direction is right, but its length is not 1. Wrap it in `normalize`.
//ja 向きは合っていますが、長さが 1 ではありません。`normalize` で囲みましょう。
return vec3f(uv, focal);

// @wrong backwards
//en The camera looks backwards. In this course, ahead is +z.
//ja カメラが後ろを向いています。このコースでは +z が前です。
return normalize(vec3f(uv, -focal));

// @wrong flat
//en Only `uv` is normalized. Make the `vec3f` first, then normalize all of it.
//ja `uv` だけを正規化しています。先に `vec3f` を作ってから、全体を `normalize` しましょう。
return vec3f(normalize(uv), focal);

// @wrong one
//en The screen stays 1 away, so the slider does nothing. Use `focal` for z.
//ja 画面までの距離が 1 のままなので、スライダーが効きません。z には `focal` を使いましょう。
return normalize(vec3f(uv, 1.0));

// @wrong constant
//en That fits one setting of the slider only. Use `focal` in place of the number.
//ja それが合うのは focal が 1.5 のときだけです。数値の代わりに `focal` を使いましょう。
return normalize(vec3f(uv, 1.5));
