//! The header comment of an exported file, which documents its entry points and bindings.

use crate::shader::{EntryPointKind, FrameInputs, Program, Resource, source::syntax::Syntax};

pub(super) fn write_header(program: &Program, inputs: &FrameInputs, body: &Syntax) -> String {
    let list_entry_points =
        |stage| body.items.iter().filter(move |item| body.has_attribute(item, stage)).map(|item| body.get_name(item));
    // The generated vertex entry point follows any of the user's, and only the first fragment entry point is used.
    let (vertex, fragment) = (
        list_entry_points("vertex").next_back().unwrap_or_default(),
        list_entry_points("fragment").next().unwrap_or_default(),
    );
    let mut text = tr!(
        "Exported from marchpad. This file is plain WGSL, and needs no other.

Draw 3 vertices, with no vertex buffer, by the entries `{vertex}` and `{fragment}`.
The colours are ready for the screen, so use a target that is not sRGB, such as rgba8unorm.

Bind `frame` at group 0, binding 0: a uniform buffer of 80 bytes for the fragment stage.
Each line gives the byte offset, the member, and its value in the image that was exported.
All are 32-bit floats, except the last two.
",
        "marchpad から書き出しました。ふつうの WGSL なので、このファイルだけで動きます。

エントリーポイント `{vertex}` と `{fragment}` で、頂点バッファーなしに 3 頂点を描いてください。
色はそのまま画面に出せる値です。rgba8unorm など、sRGB ではないターゲットを使ってください。

グループ 0、バインディング 0 の `frame` には、80 バイトのユニフォームバッファーを渡します。
フラグメントステージで使います。各行は、バイト位置、メンバー、書き出したときの値です。
最後の 2 つを除き、すべて 32 ビットの float です。
"
    );
    let columns = inputs
        .view
        .get_rotation()
        .to_cols_array_2d()
        .map(|[x, y, z]| format!("{}, {}, {}, 0", x + 0.0, y + 0.0, z + 0.0));
    let [x, y] = inputs.mouse.map(|coordinate| coordinate as f32);
    // Packed for `unpack2x16snorm`.
    let [low, high] = inputs.press_position.map(|coordinate| (coordinate * f64::from(i16::MAX)).round() as i16);
    let packed_press = u32::from(low.cast_unsigned()) | u32::from(high.cast_unsigned()) << 16;
    let members = [
        (
            0,
            "resolution",
            tr_static!("the target's width and height in pixels", "ターゲットの幅と高さ（ピクセル）").into(),
        ),
        (8, "mouse", tr!("{x}, {y} (0..1, with y up)", "{x}, {y}（0..1、y は上向き）")),
        (16, "view", tr!("{} (a rotation, column by column)", "{}（回転行列を列ごとに）", columns.join(",  "))),
        (64, "time", tr!("{} (seconds)", "{}（秒）", inputs.time as f32)),
        (68, "zoom", (inputs.view.zoom as f32).to_string()),
        (
            72,
            "count",
            tr!(
                "{} (u32: the frame's number)",
                "{}（u32。フレームの番号）",
                (inputs.time * FrameInputs::FRAME_RATE).round() as u32
            ),
        ),
        (
            76,
            "marchpad_press",
            tr!(
                "{packed_press} (u32: the last click, packed; 0 for none)",
                "{packed_press}（u32。最後のクリック位置をパックした値。なければ 0）"
            ),
        ),
    ];
    for (offset, member, value) in members {
        text += &format!("  {offset:2}  {member:14}  {value}\n");
    }
    text.extend(
        program.get_resources().iter().map(|&(binding, resource)| describe_binding(program, binding, resource)),
    );
    if program.is_glsl() {
        text +=
            tr_static!("\nThe shader was translated from GLSL.\n", "\nこのシェーダーは GLSL から変換したものです。\n");
    }
    text.lines().map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect::<String>() + "\n"
}

fn describe_binding(program: &Program, binding: u32, resource: Resource) -> String {
    let description = match resource {
        Resource::Image => {
            let file =
                program.get_images().iter().find(|image| image.binding == binding).map(|image| image.path.as_str());
            let file = file.unwrap_or(tr_static!("an image", "画像"));
            tr!(
                "{file} as an rgba8unorm texture with mipmaps, bottom row first.",
                "{file} を、下の行から並べたミップマップ付きの rgba8unorm テクスチャとして渡します。"
            )
        }
        Resource::SceneTable(_) => return String::new(),
        Resource::Sampler => {
            tr!("a sampler that filters linearly and repeats.", "線形補間と繰り返しを行うサンプラーを渡します。")
        }
        Resource::PreviousFrame if program.entry_point_kind == EntryPointKind::Fragment => tr!(
            "an rgba32uint texture with the bits of the floats that the last frame returned.\nIt is zero at first.",
            "前のフレームが返した float のビット列を、rgba32uint テクスチャとして渡します。\n最初は 0 です。"
        ),
        Resource::PreviousFrame => tr!(
            "the last frame. Make two rgba32uint textures of the target's size, zero at first.\nBind one here, draw into the other as a second target, and swap them after each frame.",
            "前のフレームを渡します。ターゲットと同じ大きさの rgba32uint テクスチャを 2 枚、0 で初期化して用意します。\n片方をここに渡し、もう片方を 2 つ目のターゲットにして、フレームごとに入れ替えてください。"
        ),
    };
    tr!("\nGroup 1, binding {binding}: {description}\n", "\nグループ 1、バインディング {binding}: {description}\n")
}
