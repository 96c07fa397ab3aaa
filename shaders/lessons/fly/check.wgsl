// @check frag 0..400
//en After {time} seconds, in an image of size {size}, one step along the ray of pixel {frag} should reach {want}, but yours reaches {got}.
//ja {time} 秒後、大きさ {size} の画面で、ピクセル {frag} のレイを 1 進むと {want} に着くはずですが、{got} に着いています。
fn check(frag: vec2f) -> vec3f {
    let ray = camera(frag);
    return ray.origin + ray.direction;
}

// @starter
let eye = vec3f(frag / 16.0, -8.0);
let ray = vec3f(0.0, 0.0, 1.0);

// @right
let eye = vec3f(0.0, 0.0, -8.0) + travel * vec3f(0.0, 0.0, 1.0);
let ray = normalize(vec3f(frag - size / 2.0, max(size.x, size.y) / 2.0));

// @accept time
//en Speed times time flies well, but the camera leaps when you drag `speed`, and after an hour the image breaks up. `travel` does neither.
//ja 「速さ × 時間」でも飛べますが、`speed` を動かすとカメラが跳び、1 時間もすると絵が崩れます。`travel` ならどちらも起きません。
let eye = vec3f(0.0, 0.0, speed * frame.time - 8.0);
let ray = normalize(vec3f((2.0 * frag - size) / max(size.x, size.y), 1.0));

// @wrong still
//en The view is right, but the camera stands still. Add `travel` to the eye's z.
//ja 見え方は合っていますが、カメラが止まっています。`eye` の z に `travel` を足しましょう。
let eye = vec3f(0.0, 0.0, -8.0);
let ray = normalize(vec3f((2.0 * frag - size) / max(size.x, size.y), 1.0));

// @wrong no rays
//en The eye is flying. Now give each pixel its own ray, through `uv`.
//ja 目は飛び始めました。次は `uv` を使って、ピクセルごとのレイを作りましょう。
let eye = vec3f(0.0, 0.0, travel - 8.0);
let ray = vec3f(0.0, 0.0, 1.0);

// @wrong shorter side
//en The view is too wide. This time, divide by the *longer* side, with `max`.
//ja 視野が広すぎます。今回は `max` を使って、*長いほう*の辺で割りましょう。
let eye = vec3f(0.0, 0.0, travel - 8.0);
let ray = normalize(vec3f((2.0 * frag - size) / min(size.x, size.y), 1.0));

// @wrong long
//en The ray is longer than 1, so each step overshoots. `normalize` it.
//ja レイの長さが 1 より大きいので、一歩ごとに進みすぎます。`normalize` しましょう。
let eye = vec3f(0.0, 0.0, travel - 8.0);
let ray = vec3f((2.0 * frag - size) / max(size.x, size.y), 1.0);

// @wrong backwards
//en The camera flies backwards. Ahead is +z, so add `travel`.
//ja カメラが後ろ向きに飛んでいます。前は +z なので、`travel` は足しましょう。
let eye = vec3f(0.0, 0.0, -travel - 8.0);
let ray = normalize(vec3f((2.0 * frag - size) / max(size.x, size.y), 1.0));

// @wrong no start
//en The flight starts at z = 0. Start it at -8.
//ja 出発点が z = 0 になっています。-8 から出発しましょう。
let eye = vec3f(0.0, 0.0, travel);
let ray = normalize(vec3f((2.0 * frag - size) / max(size.x, size.y), 1.0));

// @wrong diagonal
//en Adding a number to a vector adds it to x, y and z, so the camera flies diagonally. Add `travel` to z alone.
//ja ベクトルに数を足すと x、y、z のすべてに足されるので、カメラが斜めに飛んでいます。`travel` は z だけに足しましょう。
let eye = vec3f(0.0, 0.0, -8.0) + travel;
let ray = normalize(vec3f((2.0 * frag - size) / max(size.x, size.y), 1.0));

// @wrong constant
//en The speed doesn't follow the slider. Use `travel`.
//ja 速さがスライダーに付いてきません。`travel` を使いましょう。
let eye = vec3f(0.0, 0.0, 5.0 * frame.time - 8.0);
let ray = normalize(vec3f((2.0 * frag - size) / max(size.x, size.y), 1.0));
