// @check p -2..2
//en At {p} you return {got}, but it should be {want}.
//ja {p} では {want} になるはずですが、{got} が返っています。
fn check(p: vec3f) -> f32 {
    return scene(p);
}

// @starter
return min(min(cube, ball), bar);

// @right
return -min(bar, min(-ball, -cube));

// @wrong no hole
//en The die is right. Now cut the bar out of it.
//ja サイコロの形はできました。次は、そこから棒をくり抜きましょう。
return max(cube, ball);

// @wrong bar left
//en The die is right, but the bar is still added to it. Keep what is in the die *and* outside the bar.
//ja サイコロの形はできましたが、棒がまだ付いたままです。「サイコロの中」*かつ*「棒の外」を残しましょう。
return min(max(cube, ball), bar);

// @wrong core
//en You kept the part inside the bar. `-bar` is everything outside it.
//ja 棒の内側のほうが残っています。棒の外側全体は `-bar` です。
return max(max(cube, ball), bar);

// @wrong union
//en The hole is right, but the cube and the ball are still joined. Keep only what is in both, with `max`.
//ja 穴は開きましたが、立方体と球が合体したままです。`max` で共通部分だけを残しましょう。
return max(min(cube, ball), -bar);

// @wrong backwards
//en You cut the die out of the bar. The minus sign goes on the shape that is taken away.
//ja 棒からサイコロをくり抜いています。マイナスは、取り除くほうの形に付けます。
return max(-max(cube, ball), bar);

// @wrong arithmetic
//en Subtracting a shape is not subtracting its distance. Use `max` with `-bar`.
//ja 形の引き算は、距離の引き算ではありません。`-bar` との `max` を取りましょう。
return max(cube, ball) - bar;

// @wrong constant
//en That fits the sliders only as they start. Use `ball` and `bar`.
//ja それが合うのは、スライダーが最初の値のときだけです。`ball` と `bar` を使いましょう。
return max(max(cube, length(p) - 1.35), -box(p, vec3f(0.45, 0.45, 1.6)));
