// @check frag 0..400, size 400..800
//en In an image of size {size}, the pixel {frag} should become {want}, but you return {got}.
//ja 大きさ {size} の画面では、ピクセル {frag} は {want} になるはずですが、{got} が返っています。
fn check(frag: vec2f, size: vec2f) -> vec2f {
    return centred(frag, size);
}

// @starter
return frag / size;

// @right
let from_middle = frag - size * 0.5;
return from_middle / (0.5 * min(size.y, size.x));

// @wrong pixels
//en The origin is in the middle now, but the unit is still a pixel. Divide by half of the shorter side.
//ja 原点は中央に来ましたが、単位がまだピクセルです。短いほうの辺の半分で割りましょう。
return frag - size / 2.0;

// @wrong doubled pixels
//en The origin is in the middle now, but the numbers are huge. Divide by the shorter side.
//ja 原点は中央に来ましたが、値が大きすぎます。短いほうの辺の長さで割りましょう。
return 2.0 * frag - size;

// @wrong stretched
//en The ring is an ellipse, because x and y are divided by different numbers. Divide both by `min(size.x, size.y)`.
//ja x と y を別々の数で割っているので、円がつぶれています。どちらも `min(size.x, size.y)` で割りましょう。
return 2.0 * frag / size - 1.0;

// @wrong half
//en Everything is half of what it should be: you divide by the whole side. Divide by half of it.
//ja 値がちょうど半分になっています。辺の長さ全体ではなく、その半分で割りましょう。
return (frag - size / 2.0) / min(size.x, size.y);

// @wrong corner
//en The origin is still in the corner. Subtract `size / 2.0` before you divide.
//ja 原点がまだ左下にあります。割る前に `size / 2.0` を引きましょう。
return 2.0 * frag / min(size.x, size.y);

// @wrong height
//en This works while the image is wide, but not when it is tall. The shorter side is `min(size.x, size.y)`.
//ja 横長の画面では合いますが、縦長だとずれます。短いほうの辺は `min(size.x, size.y)` です。
return (2.0 * frag - size) / size.y;

// @wrong whole height
//en The origin is right. Now divide by *half* of the *shorter* side, `min(size.x, size.y) / 2.0`, and not by the whole height.
//ja 原点は合っています。高さ全体ではなく、*短いほう*の辺の*半分*、`min(size.x, size.y) / 2.0` で割りましょう。
return (frag - size / 2.0) / size.y;

// @wrong whole width
//en The origin is right. Now divide by *half* of the *shorter* side, `min(size.x, size.y) / 2.0`, and not by the whole width.
//ja 原点は合っています。幅全体ではなく、*短いほう*の辺の*半分*、`min(size.x, size.y) / 2.0` で割りましょう。
return (frag - size / 2.0) / size.x;

// @wrong whole size
//en The origin is right, but `size` is two numbers, so x and y get different units. Divide both by `min(size.x, size.y) / 2.0`.
//ja 原点は合っていますが、`size` は 2 つの数なので、x と y の単位が違ってしまいます。どちらも `min(size.x, size.y) / 2.0` で割りましょう。
return (frag - size / 2.0) / size;

// @wrong longer
//en You divide by the longer side. `min` gives the shorter one.
//ja 長いほうの辺で割っています。短いほうは `min` で求められます。
return (2.0 * frag - size) / max(size.x, size.y);

// @wrong brackets
//en Everything is a quarter of what it should be: `/ a / 2.0` divides twice. To divide by half of the side, use brackets: `/ (min(size.x, size.y) / 2.0)`.
//ja 値が 4 分の 1 になっています。`/ a / 2.0` では 2 回割ることになります。辺の半分で割るには、`/ (min(size.x, size.y) / 2.0)` とかっこで囲みましょう。
return (frag - size / 2.0) / min(size.x, size.y) / 2.0;

// @wrong constant
//en These numbers fit one size of image only. Use `size`.
//ja その数値が合うのは、特定の大きさの画面だけです。`size` を使いましょう。
return (frag - vec2f(320.0, 180.0)) / 180.0;
