// @check start -1..1
//en In a test scene, the ray that starts at x, y = {start} should get {want} far, but yours gets {got}.
//ja テスト用のシーンでは、x, y = {start} から出たレイは {want} 進むはずですが、{got} 進んでいます。
fn check(start: vec2f) -> f32 {
    looks_on_the_surface = 0;
    var depth = trace(vec3f(start, -4.0), normalize(vec3f(0.1, 0.05, 1.0)));
    // A ray that is not stopped at the surface stays there, so it is told apart by a nudge beyond the tolerance.
    // With few steps, the count would depend on how often a turn calls `scene`.
    depth *= select(1.0, 1.02, steps > 40 && looks_on_the_surface > 16);
    // A miss may end anywhere soon after `far`. One that is never stopped doubles at each step.
    return select(min(depth, 1000.0), far, depth > far && depth < 4.0 * far);
}

const far = 20.0;
var<private> looks_on_the_surface: i32;

fn scene(p: vec3f) -> f32 {
    let gap = length(p - vec3f(0.4, 0.2, 0.5)) - radius;
    looks_on_the_surface += i32(abs(gap) < 1e-5);
    return gap;
}

// @starter
let gap = scene(eye);

// @right
let here = ray * depth + eye;
if abs(scene(here)) < 0.0001 { return depth; }
depth = depth + scene(here);
if depth >= far { return far; }

// @right stopping first
let gap = scene(eye + depth * ray);
if gap < 0.001 || depth > far { break; }
depth += gap;

// @accept without stopping at the surface
//en The image is right, but a ray that has hit the surface goes on measuring there, and wastes the rest of its steps. `break` when `gap < 0.001` too: `if gap < 0.001 || depth > far { break; }`
//ja 絵は合っていますが、表面に当たったレイがその場で測り続け、残りの歩数をむだにしています。`gap < 0.001` のときにも `break` しましょう。`if gap < 0.001 || depth > far { break; }` と書きます。
depth += scene(eye + ray * depth);
if depth > far { break; }

// @accept without stopping
//en The image is right, but a ray that misses never stops, and wastes all of its steps. `break` when `gap < 0.001` *or* `depth > far`. "Or" is `||`; `&&` waits for both at once, which never happens.
//ja 絵は合っていますが、はずれたレイが止まらず、歩数を使い切っています。`gap < 0.001` *または* `depth > far` のときに `break` しましょう。「または」は `||` です。`&&` では両方が同時に成り立つのを待つので、止まりません。
depth += scene(eye + ray * depth);

// @wrong standing
//en You always measure at the eye. Measure where the ray has got to: `eye + depth * ray`.
//ja いつも目の位置で測っています。レイが今いる位置 `eye + depth * ray` で測りましょう。
let gap = scene(eye);
depth += gap;
if gap < 0.001 || depth > far { break; }

// @wrong standing without stopping
//en The distance is measured at the eye every time. The ray has got to `eye + depth * ray`.
//ja 毎回、目の位置で距離を測っています。レイが今いるのは `eye + depth * ray` です。
depth += scene(eye);

// @wrong replaced
//en Each step replaces `depth`, and forgets the way so far. Add to it, with `+=`.
//ja 一歩ごとに `depth` を上書きしているので、それまでの道のりが消えています。`+=` で足しましょう。
let gap = scene(eye + depth * ray);
depth = gap;
if gap < 0.001 || depth > far { break; }

// @wrong no eye
//en The ray starts at (0, 0, 0). Add `eye` to the point.
//ja レイが原点から出ています。位置に `eye` を足しましょう。
let gap = scene(depth * ray);
depth += gap;
if gap < 0.001 || depth > far { break; }

// @wrong stops at once
//en The loop ends after one step. Stop when the gap is *smaller* than 0.001, or the depth *greater* than `far`.
//ja 1 歩でループを抜けています。止まるのは、距離が 0.001 より*小さい*ときか、`depth` が `far` より*大きい*ときです。
let gap = scene(eye + depth * ray);
depth += gap;
if gap > 0.001 { break; }

// @wrong a new depth
//en `depth` stays 0. Change it with `depth += gap;`, and no `let` or `var` in front: those make a new `depth`, which is forgotten at the end of each turn.
//ja `depth` が 0 のままです。`let` や `var` を付けずに、`depth += gap;` と書きましょう。付けると別の新しい `depth` ができて、ループの 1 回ごとに消えてしまいます。
let gap = scene(eye + depth * ray);
let depth = depth + gap;
if gap < 0.001 || depth > far { break; }

// @wrong constant
//en That finds this one sphere only. Ask `scene` for the distance.
//ja それでは、この球しか見つけられません。距離は `scene` に尋ねましょう。
let p = eye + depth * ray;
let gap = min(length(p) - 1.0, p.y + 1.0);
depth += gap;
if gap < 0.001 || depth > far { break; }
