// @check p -1..1, towards -1..1
//en On a test shape, at {p} with the lamp towards {towards}, the brightness is {want}, but you return {got}.
//ja テスト用の形では、光源が {towards} の向きにあるとき {p} の明るさは {want} ですが、{got} が返っています。
fn check(p: vec3f, towards: vec3f) -> f32 {
    return lambert(p, normalize(towards));
}

fn scene(p: vec3f) -> f32 {
    return length(p - vec3f(0.3, -0.4, 1.6)) - 1.5;
}

// @starter
return 0.5;

// @right
let slope = vec3f(scene(p + right), scene(p + up), scene(p + ahead)) - scene(p);
return saturate(dot(lamp, slope) / length(slope));

// @accept unclamped
//en On the far side your light is negative, and eats the `ambient` light. `max(…, 0.0)` stops that.
//ja 光の当たらない側で明るさが負になり、`ambient` の光まで打ち消しています。`max(…, 0.0)` で防げます。
let n = normalize(vec3f(x, scene(p + up) - scene(p - up), scene(p + ahead) - scene(p - ahead)));
return dot(n, lamp);

// @wrong short
//en It is nearly black. The differences are tiny, so `normalize` the normal before `dot`.
//ja ほとんど真っ暗です。差はとても小さい値なので、`dot` の前に法線を `normalize` しましょう。
let n = vec3f(x, scene(p + up) - scene(p - up), scene(p + ahead) - scene(p - ahead));
return max(dot(n, lamp), 0.0);

// @wrong inverted
//en The wrong side is lit. `lamp` already points towards the light, so it needs no minus sign.
//ja 反対側が明るくなっています。`lamp` はもともと光源のほうを向いているので、マイナスは要りません。
let n = normalize(vec3f(x, scene(p + up) - scene(p - up), scene(p + ahead) - scene(p - ahead)));
return max(dot(n, -lamp), 0.0);

// @wrong both sides
//en The far side is lit too. Cut negative light off with `max(…, 0.0)`; `abs` turns it positive.
//ja 裏側まで明るくなっています。負の値は `abs` で正にせず、`max(…, 0.0)` で切り捨てましょう。
let n = normalize(vec3f(x, scene(p + up) - scene(p - up), scene(p + ahead) - scene(p - ahead)));
return abs(dot(n, lamp));

// @wrong sphere
//en `normalize(p)` is the normal only of a sphere around the origin. Measure `scene`, so that any shape works.
//ja `normalize(p)` が法線になるのは、原点にある球だけです。どんな形にも使えるよう、`scene` を測りましょう。
return max(dot(normalize(p), lamp), 0.0);

// @wrong min
//en `min(…, 0.0)` keeps only the negative light. To keep it from going below 0, take the *larger* of the two: `max(…, 0.0)`.
//ja `min(…, 0.0)` では負の値だけが残ります。0 を下回らないようにするには、`max(…, 0.0)` で*大きいほう*を選びましょう。
let n = normalize(vec3f(x, scene(p + up) - scene(p - up), scene(p + ahead) - scene(p - ahead)));
return min(dot(n, lamp), 0.0);

// @wrong constant
//en The light doesn't follow the slider. Use `lamp` in place of the numbers.
//ja 光がスライダーに付いてきません。数値の代わりに `lamp` を使いましょう。
let n = normalize(vec3f(x, scene(p + up) - scene(p - up), scene(p + ahead) - scene(p - ahead)));
return max(dot(n, normalize(vec3f(-0.5, 0.7, -0.5))), 0.0);
