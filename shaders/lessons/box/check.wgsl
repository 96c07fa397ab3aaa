// @check p -2..2, half_size 0.5..2.5
//en With half_size {half_size}, at {p} you return {got}, but the distance to the surface is {want}.
//ja half_size が {half_size} のとき、{p} から表面までの距離は {want} ですが、{got} が返っています。
fn check(p: vec3f, half_size: vec3f) -> f32 {
    return box(p, half_size);
}

// @starter
return length(p) - half_size.x;

// @right
let room = half_size - abs(p);
if all(room > vec3f(0.0)) { return -min(room.x, min(room.y, room.z)); }
return distance(p, clamp(p, -half_size, half_size));

// @accept zero inside
//en Your box is 0 all through its inside. It draws well, but subtracting it would carve nothing. Step 3 fixes that.
//ja この箱は、内側がどこでも 0 です。描くぶんには問題ありませんが、ほかの形から引いても何も削れません。手順 3 で直せます。
return length(max(abs(p) - half_size, vec3f(0.0)));

// @wrong not mirrored
//en The box goes on for ever on the negative sides. Mirror the point first, with `abs(p)`.
//ja 箱が負の側へどこまでも続いています。まず `abs(p)` で点を折り返しましょう。
let q = p - half_size;
return length(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0);

// @wrong not mirrored, zero inside
//en Only three of the six faces are there. `abs(p)` mirrors them to the other sides.
//ja 6 つの面のうち 3 つしかありません。`abs(p)` で反対側にも映しましょう。
return length(max(p - half_size, vec3f(0.0)));

// @wrong corners
//en That is the distance to the nearest corner. A negative part of `q` must count as 0: `max(q, vec3f(0.0))`.
//ja それは、いちばん近い頂点までの距離です。`q` の負の成分は `max(q, vec3f(0.0))` で 0 にしましょう。
return length(abs(p) - half_size);

// @wrong faces
//en That is right in front of a face, but too short past an edge, so `rounding` can't round it. Outside, use `length`.
//ja 面の正面では合いますが、辺や頂点の先では短すぎるので、`rounding` で角が丸くなりません。外側では `length` を使いましょう。
let q = abs(p) - half_size;
return max(q.x, max(q.y, q.z));

// @wrong twice
//en Outside, the distance is counted twice. The inside part must be 0 there: `min(…, 0.0)`.
//ja 外側で距離を二重に数えています。内側用の項は、外側では 0 になるよう `min(…, 0.0)` で囲みましょう。
let q = abs(p) - half_size;
return length(max(q, vec3f(0.0))) + max(q.x, max(q.y, q.z));

// @wrong constant
//en That fits one size of box only. Use `half_size` in place of the numbers.
//ja それが合うのは、この大きさの箱だけです。数値の代わりに `half_size` を使いましょう。
let q = abs(p) - vec3f(1.0, 0.6, 0.8);
return length(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0);
