//! Every built-in function and variable of GLSL ES 1.0 and 3.0 that a fragment shader has.

use std::collections::BTreeSet;

use image::{ImageFormat, Rgb, RgbImage};
use marchpad::shader::syntax::{TokenKind, tokenize};

use crate::test_directory::TestDirectory;

/// A call whose result must be `ty(expected)`.
struct Case {
    ty: String,
    call: String,
    expected: String,
}

/// Parses lines of `type | call | expected`, with `replacements` applied to their words.
fn parse_cases<'a>(table: &'a str, replacements: &'a [(&str, &str)]) -> impl Iterator<Item = Case> + 'a {
    table.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let line = replace_tokens(line, |_, text| {
            replacements.iter().find(|(old, _)| *old == text).map(|(_, new)| new.to_string())
        });
        let [ty, call, expected] = line.split(" | ").map(String::from).collect::<Vec<_>>().try_into().unwrap();
        Case { ty, call, expected }
    })
}

fn replace_tokens(text: &str, replace: impl Fn(TokenKind, &str) -> Option<String>) -> String {
    let mut replaced = text.to_owned();
    for token in tokenize(text).collect::<Vec<_>>().into_iter().rev() {
        if let Some(new) = replace(token.kind, &text[token.span.clone()]) {
            replaced.replace_range(token.span, &new);
        }
    }
    replaced
}

/// Makes each literal of `call` depend on a uniform.
fn hide_literals(call: &str) -> String {
    replace_tokens(&call.replace(".0lf", ".0").replace(".0LF", ".0"), |kind, text| match kind {
        TokenKind::Number if text.contains('.') => Some(format!("({text} + iTime)")),
        TokenKind::Number if text.ends_with('u') => Some(format!("({text} + uint(iFrame))")),
        TokenKind::Number => Some(format!("({text} + iFrame)")),
        _ => matches!(text, "true" | "false").then(|| format!("({text} == (iFrame == 0))")),
    })
}

fn define_comparison(ty: &str) -> String {
    let condition = match ty.strip_prefix("mat") {
        Some(size) => {
            let columns = (0..size[..1].parse().unwrap()).map(|i: usize| format!("distance(a[{i}], b[{i}]) < 0.005"));
            columns.collect::<Vec<_>>().join(" && ")
        }
        None if ty == "float" || ty.starts_with("vec") => "distance(a, b) < 0.005".into(),
        None => "a == b".into(),
    };
    format!("bool is_close({ty} a, {ty} b) {{ return {condition}; }}\n")
}

/// Pixel column i checks case i: red with constant arguments, green with runtime arguments, and blue as the value of
/// a global `const` if `is_constant`. `statements` run first.
fn generate_shader(cases: &[Case], declarations: &str, statements: &str, is_constant: bool) -> String {
    let types: BTreeSet<_> = cases.iter().map(|case| &*case.ty).collect();
    let mut globals: String = types.into_iter().map(define_comparison).collect();
    let mut checks = String::new();
    for (index, Case { ty, call, expected }) in cases.iter().enumerate() {
        let constant = if is_constant { call } else { &format!("{ty}({expected})") };
        globals += &format!("const {ty} constant{index} = {constant};\n");
        let values = [call.clone(), hide_literals(call), format!("constant{index}")];
        let results = values.map(|value| format!("is_close({value}, {ty}({expected}))")).join(", ");
        checks += &format!("colour.rgb += vec3({results}) * float(column == {index});\n");
    }
    format!(
        "{declarations}\n{globals}void mainImage(out vec4 colour, in vec2 frag) {{
        int column = int(frag.x);\n{statements}\n{checks}}}"
    )
}

/// The image is 4x4. The texel at (x, y) from the bottom left has a red of 64x, a green of 64y and a blue of 0.
#[track_caller]
fn assert_cases(cases: &[Case], declarations: &str, statements: &str, is_constant: bool) {
    let directory = TestDirectory::new();
    let image = RgbImage::from_fn(4, 4, |x, y| Rgb([64 * x as u8, 64 * (3 - y as u8), 0]));
    image.save_with_format(directory.get_path("grid.png"), ImageFormat::Png).unwrap();
    let shader = generate_shader(cases, declarations, statements, is_constant);
    directory.write_file("a.frag", shader);
    let pixels = directory.render_image(&format!("a.frag --size {}x2 --time 0", cases.len().max(2)));
    let results = cases.iter().zip(0..).map(|(case, column)| (&case.call, pixels.get_pixel(column, 0)));
    assert_eq!(results.filter(|(_, color)| *color != [255; 4]).collect::<Vec<_>>(), []);
}

#[test]
fn functions_give_expected_values_with_constant_and_runtime_arguments() {
    let sizes = [
        ["float", "int", "uint", "bool", "mat2"],
        ["vec2", "ivec2", "uvec2", "bvec2", "mat2"],
        ["vec3", "ivec3", "uvec3", "bvec3", "mat3"],
        ["vec4", "ivec4", "uvec4", "bvec4", "mat4"],
    ];
    let mut seen_calls = BTreeSet::new();
    for types in sizes {
        let replacements: Vec<_> = ["T", "I", "U", "B", "M"].into_iter().zip(types).collect();
        let cases = parse_cases(include_str!("builtins.txt"), &replacements);
        let cases: Vec<_> = cases.filter(|case| seen_calls.insert(case.call.clone())).collect();
        assert_cases(&cases, "", "", true);
    }
}

#[test]
fn functions_with_out_parameters_set_them() {
    let table = "
        T | (result = modf(T(-2.25), whole), result + 10.0 * whole) | -20.25
        T | (result = frexp(T(-6.0), high), result + T(10 * high)) | 29.25
        T | (result = frexp(T(0.0), high), result + T(high)) | 0.0
        U | (sum = uaddCarry(U(0xffffffffu), U(3u), carry), sum + 10u * carry) | 12u
        U | (sum = uaddCarry(U(0xfffffffeu), U(1u), carry), carry) | 0u
        U | (sum = usubBorrow(U(1u), U(3u), carry), sum + 10u * carry) | 8u
        U | (umulExtended(U(0xffffffffu), U(0xfffffffdu), carry, sum), carry - sum) | 0xfffffff9u
        I | (imulExtended(I(-65536), I(196609), high, low), high + low) | -65540";
    for [t, i, u] in [["float", "int", "uint"], ["vec3", "ivec3", "uvec3"]] {
        let cases: Vec<_> = parse_cases(table, &[("T", t), ("I", i), ("U", u)]).collect();
        assert_cases(&cases, "", &format!("{t} result, whole; {i} high, low; {u} sum, carry;"), false);
    }
}

#[test]
fn variables_and_macros_have_the_values_of_a_full_screen_triangle() {
    let table = "
        vec4 | gl_FragCoord - vec4(frag, 0.0, 0.0) | 0.0, 0.0, 0.5, 1.0
        vec2 | vec2(dFdx(gl_FragCoord.x * 2.0), dFdy(gl_FragCoord.y * 3.0)) | 2.0, 3.0
        float | fwidth(gl_FragCoord.x - 2.0 * gl_FragCoord.y) | 3.0
        bool | gl_FrontFacing | true
        vec2 | gl_PointCoord | 0.0
        vec3 | vec3(gl_DepthRange.near, gl_DepthRange.far, gl_DepthRange.diff) | 0.0, 1.0, 1.0
        float | (gl_FragDepth = 0.25, gl_FragDepthEXT) | 0.25
        bool | gl_MaxVertexAttribs >= 16 && gl_MaxVertexUniformVectors >= 128 && gl_MaxVaryingVectors >= 8 | true
        bool | gl_MaxVertexOutputVectors >= 16 && gl_MaxFragmentInputVectors >= 15 && gl_MaxDrawBuffers >= 4 | true
        bool | gl_MaxVertexTextureImageUnits >= 16 && gl_MaxCombinedTextureImageUnits >= 32 | true
        bool | gl_MaxTextureImageUnits >= 16 && gl_MaxFragmentUniformVectors >= 16 | true
        bool | gl_MinProgramTexelOffset <= -8 && gl_MaxProgramTexelOffset >= 7 | true
        ivec4 | ivec4(line, __FILE__, __VERSION__, GL_ES) | 2, 0, 300, 1";
    assert_cases(&parse_cases(table, &[]).collect::<Vec<_>>(), "\nconst int line = __LINE__;", "", false);
}

/// `read` gives the red and green bytes of a texel. At level 0, `P` is the center of texel (1, 2): (64, 128).
/// At level 1, `Q` is the center of texel (0, 1): (32, 160). `DX` and `DY` are the gradients of level 1.
const TEXTURE_DEFINITIONS: &str = "#define P 0.375, 0.625
    #define Q 0.25, 0.75
    #define DX 0.5, 0.0
    #define DY 0.0, 0.5
    ivec2 read(vec4 texel) { return ivec2(round(texel.rg * 255.0)); }
    ivec2 read(ivec4 texel) { return texel.rg; }
    ivec2 read(uvec4 texel) { return ivec2(texel.rg); }\n";

fn declare_samplers(samplers: &[(&str, &str)]) -> String {
    let declarations = samplers.iter().map(|(ty, name)| format!("uniform highp {ty} {name}; // @image grid.png\n"));
    declarations.chain([TEXTURE_DEFINITIONS.into()]).collect()
}

/// Each call that names `COLUMN_UV` gets a coordinate that is `Q` in its own column, and moves a texel per pixel.
/// So a bias of 1 selects level 1.
fn parse_texture_cases(table: &str) -> Vec<Case> {
    let with_coordinate = |(column, case): (usize, Case)| Case {
        call: case.call.replace("COLUMN_UV", &format!("(vec2(Q) + vec2(frag.x - {column}.5, 0.0) / 4.0)")),
        ..case
    };
    parse_cases(table, &[]).enumerate().map(with_coordinate).collect()
}

#[test]
fn texture_functions_read_each_sampler_type() {
    let table = "
        ivec2 | textureSize(plane, 1) | 2
        ivec3 | textureSize(volume, 0) | 4, 4, 1
        ivec2 | textureSize(cube, 0) | 4
        ivec3 | textureSize(layers, 1) | 2, 2, 1
        ivec2 | read(texture(plane, vec2(P))) | 64, 128
        ivec2 | read(texture(plane, COLUMN_UV, 1.0)) | 32, 160
        ivec2 | read(texture(volume, vec3(P, 0.5))) | 64, 128
        ivec2 | read(texture(volume, vec3(COLUMN_UV, 0.5), 1.0)) | 32, 160
        ivec2 | read(texture(cube, vec3(-1.0, 1.0, 0.0), 1.0)) | 32, 160
        ivec2 | read(texture(cube, vec3(-1.0, 0.585786, 1.0))) | 64, 128
        ivec2 | read(texture(layers, vec3(P, 0.0))) | 64, 128
        ivec2 | read(texture(layers, vec3(COLUMN_UV, 0.0), 1.0)) | 32, 160
        ivec2 | read(textureProj(plane, vec3(P, 1.0) * 2.0)) | 64, 128
        ivec2 | read(textureProj(plane, vec4(P, 7.0, 1.0) * 2.0)) | 64, 128
        ivec2 | read(textureProj(plane, vec3(COLUMN_UV, 1.0) * 2.0, 1.0)) | 32, 160
        ivec2 | read(textureProj(volume, vec4(COLUMN_UV, 0.5, 1.0) * 2.0, 1.0)) | 32, 160
        ivec2 | read(textureLod(plane, vec2(Q), 1.0)) | 32, 160
        ivec2 | read(textureLod(volume, vec3(Q, 0.5), 1.0)) | 32, 160
        ivec2 | read(textureLod(cube, vec3(-1.0, 1.0, 0.0), 1.0)) | 32, 160
        ivec2 | read(textureLod(layers, vec3(Q, 0.0), 1.0)) | 32, 160
        ivec2 | read(textureOffset(plane, vec2(P), ivec2(1, -1))) | 128, 64
        ivec2 | read(textureOffset(plane, COLUMN_UV, ivec2(1, -1), 1.0)) | 160, 32
        ivec2 | read(textureOffset(volume, vec3(P, 0.5), ivec3(1, -1, 0))) | 128, 64
        ivec2 | read(textureOffset(layers, vec3(P, 0.0), ivec2(1, -1))) | 128, 64
        ivec2 | read(texelFetch(plane, ivec2(1, 0), 1)) | 160, 32
        ivec2 | read(texelFetch(volume, ivec3(3, 1, 0), 0)) | 192, 64
        ivec2 | read(texelFetch(layers, ivec3(3, 1, 0), 0)) | 192, 64
        ivec2 | read(texelFetchOffset(plane, ivec2(1), 0, ivec2(2, -1))) | 192, 0
        ivec2 | read(texelFetchOffset(volume, ivec3(1, 1, 0), 0, ivec3(2, -1, 0))) | 192, 0
        ivec2 | read(texelFetchOffset(layers, ivec3(1, 1, 0), 1, ivec2(-1, 0))) | 32, 160
        ivec2 | read(textureProjOffset(plane, vec3(P, 1.0) * 2.0, ivec2(1, -1))) | 128, 64
        ivec2 | read(textureProjOffset(plane, vec4(COLUMN_UV, 7.0, 1.0) * 2.0, ivec2(1, -1), 1.0)) | 160, 32
        ivec2 | read(textureProjOffset(volume, vec4(P, 0.5, 1.0) * 2.0, ivec3(1, -1, 0))) | 128, 64
        ivec2 | read(textureLodOffset(plane, vec2(Q), 1.0, ivec2(1, -1))) | 160, 32
        ivec2 | read(textureLodOffset(volume, vec3(Q, 0.5), 1.0, ivec3(1, -1, 0))) | 160, 32
        ivec2 | read(textureLodOffset(layers, vec3(Q, 0.0), 1.0, ivec2(1, -1))) | 160, 32
        ivec2 | read(textureProjLod(plane, vec3(Q, 1.0) * 2.0, 1.0)) | 32, 160
        ivec2 | read(textureProjLod(plane, vec4(Q, 7.0, 1.0) * 2.0, 1.0)) | 32, 160
        ivec2 | read(textureProjLod(volume, vec4(Q, 0.5, 1.0) * 2.0, 1.0)) | 32, 160
        ivec2 | read(textureProjLodOffset(plane, vec3(Q, 1.0) * 2.0, 1.0, ivec2(1, -1))) | 160, 32
        ivec2 | read(textureProjLodOffset(volume, vec4(Q, 0.5, 1.0) * 2.0, 1.0, ivec3(1, -1, 0))) | 160, 32
        ivec2 | read(textureGrad(plane, vec2(Q), vec2(DX), vec2(DY))) | 32, 160
        ivec2 | read(textureGrad(volume, vec3(Q, 0.5), vec3(DX, 0.0), vec3(DY, 0.0))) | 32, 160
        ivec2 | read(textureGrad(cube, vec3(-1.0, 0.585786, 1.0), vec3(0.01), vec3(0.01))) | 64, 128
        ivec2 | read(textureGrad(layers, vec3(Q, 0.0), vec2(DX), vec2(DY))) | 32, 160
        ivec2 | read(textureGradOffset(plane, vec2(Q), vec2(DX), vec2(DY), ivec2(1, -1))) | 160, 32
        ivec2 | read(textureGradOffset(volume, vec3(Q, 0.5), vec3(DX, 0.0), vec3(DY, 0.0), ivec3(1, -1, 0))) | 160, 32
        ivec2 | read(textureGradOffset(layers, vec3(Q, 0.0), vec2(DX), vec2(DY), ivec2(1, -1))) | 160, 32
        ivec2 | read(textureProjGrad(plane, vec3(Q, 1.0) * 2.0, vec2(DX), vec2(DY))) | 32, 160
        ivec2 | read(textureProjGrad(volume, vec4(Q, 0.5, 1.0) * 2.0, vec3(DX, 0.0), vec3(DY, 0.0))) | 32, 160
        ivec2 | read(textureProjGradOffset(plane, vec4(Q, 7.0, 1.0), vec2(DX), vec2(DY), ivec2(1, -1))) | 160, 32
        ivec2 | read(textureProjGradOffset(volume, vec4(Q, 0.5, 1.0), vec3(DX, 0.0), vec3(DY, 0.0), ivec3(1, 0, 0))) | 160";
    for prefix in ["", "i", "u"] {
        let types = ["2D", "3D", "Cube", "2DArray"].map(|dimension| format!("{prefix}sampler{dimension}"));
        let samplers: Vec<_> = types.iter().map(String::as_str).zip(["plane", "volume", "cube", "layers"]).collect();
        assert_cases(&parse_texture_cases(table), &declare_samplers(&samplers), "", false);
    }
}

/// The red is 0.251 at `P`, 0.502 one texel to its right, and 0.125 and 0.627 at level 1.
#[test]
fn shadow_samplers_compare_with_the_red_channel() {
    let table = "
        ivec2 | textureSize(plane, 0) + textureSize(cube, 1) + textureSize(layers, 2).xz | 7
        vec2 | vec2(texture(plane, vec3(P, 0.2)), texture(plane, vec3(P, 0.3), 0.0)) | 1, 0
        vec2 | vec2(texture(cube, vec4(-1.0, 0.6, 1.0, 0.2)), texture(cube, vec4(-1.0, 0.6, 1.0, 0.3), 0.0)) | 1, 0
        vec2 | vec2(texture(layers, vec4(P, 0.0, 0.2)), texture(layers, vec4(P, 0.0, 0.3))) | 1, 0
        vec2 | vec2(textureProj(plane, vec4(P, 0.2, 1.0) * 2.0), textureProj(plane, vec4(P, 0.3, 1.0), 0.0)) | 1, 0
        vec2 | vec2(textureLod(plane, vec3(Q, 0.1), 1.0), textureLod(plane, vec3(Q, 0.2), 1.0)) | 1, 0
        float | textureOffset(plane, vec3(P, 0.4), ivec2(1, 0)) | 1
        float | textureProjOffset(plane, vec4(P, 0.4, 1.0) * 2.0, ivec2(1, 0), 0.0) | 1
        float | textureLodOffset(plane, vec3(Q, 0.6), 1.0, ivec2(1, 0)) | 1
        float | textureProjLod(plane, vec4(Q, 0.1, 1.0) * 2.0, 1.0) | 1
        float | textureProjLodOffset(plane, vec4(Q, 0.6, 1.0) * 2.0, 1.0, ivec2(1, 0)) | 1
        float | textureGrad(plane, vec3(Q, 0.2), vec2(DX), vec2(DY)) | 0
        float | textureGrad(cube, vec4(-1.0, 0.6, 1.0, 0.2), vec3(0.01), vec3(0.01)) | 1
        float | textureGrad(layers, vec4(Q, 0.0, 0.1), vec2(DX), vec2(DY)) | 1
        float | textureGradOffset(plane, vec3(Q, 0.6), vec2(DX), vec2(DY), ivec2(1, 0)) | 1
        float | textureGradOffset(layers, vec4(Q, 0.0, 0.6), vec2(DX), vec2(DY), ivec2(1, 0)) | 1
        float | textureProjGrad(plane, vec4(Q, 0.1, 1.0) * 2.0, vec2(DX), vec2(DY)) | 1
        float | textureProjGradOffset(plane, vec4(Q, 0.6, 1.0) * 2.0, vec2(DX), vec2(DY), ivec2(1, 0)) | 1
        vec2 | vec2(shadow2DEXT(plane, vec3(P, 0.2)), shadow2DProjEXT(plane, vec4(P, 0.3, 1.0) * 0.5)) | 1, 0";
    let samplers = [("sampler2DShadow", "plane"), ("samplerCubeShadow", "cube"), ("sampler2DArrayShadow", "layers")];
    assert_cases(&parse_texture_cases(table), &declare_samplers(&samplers), "", false);
}

#[test]
fn legacy_extension_and_desktop_texture_functions_read_an_image() {
    let table = "
        ivec2 | read(texture2D(plane, vec2(P))) | 64, 128
        ivec2 | read(texture2D(plane, COLUMN_UV, 1.0)) | 32, 160
        ivec2 | read(texture2DProj(plane, vec3(P, 1.0) * 2.0)) | 64, 128
        ivec2 | read(texture2DProj(plane, vec4(COLUMN_UV, 7.0, 1.0) * 2.0, 1.0)) | 32, 160
        ivec2 | read(texture2DLod(plane, vec2(Q), 1.0)) | 32, 160
        ivec2 | read(texture2DProjLod(plane, vec3(Q, 1.0) * 2.0, 1.0)) | 32, 160
        ivec2 | read(textureCube(cube, vec3(-1.0, 0.585786, 1.0))) | 64, 128
        ivec2 | read(textureCube(cube, vec3(-1.0, 1.0, 0.0), 1.0)) | 32, 160
        ivec2 | read(textureCubeLod(cube, vec3(-1.0, 1.0, 0.0), 1.0)) | 32, 160
        ivec2 | read(texture2DLodEXT(plane, vec2(Q), 1.0)) | 32, 160
        ivec2 | read(texture2DProjLodEXT(plane, vec4(Q, 7.0, 1.0) * 2.0, 1.0)) | 32, 160
        ivec2 | read(textureCubeLodEXT(cube, vec3(-1.0, 1.0, 0.0), 1.0)) | 32, 160
        ivec2 | read(texture2DGradEXT(plane, vec2(Q), vec2(DX), vec2(DY))) | 32, 160
        ivec2 | read(texture2DProjGradEXT(plane, vec3(Q, 1.0) * 2.0, vec2(DX), vec2(DY))) | 32, 160
        ivec2 | read(textureCubeGradEXT(cube, vec3(-1.0, 0.585786, 1.0), vec3(0.01), vec3(0.01))) | 64, 128
        ivec2 | read(texture3D(plane, vec3(P, 0.5))) | 64, 128
        ivec2 | read(texture1D(line, 0.375)) | 64, 96
        ivec2 | read(texture(line, 0.375)) + read(texelFetch(line, 2, 0)) | 192, 96
        ivec2 | read(texture2DRect(rectangle, vec2(1.5, 2.5))) + textureSize(rectangle) | 68, 132
        ivec2 | read(texelFetch(rectangle, ivec2(3, 1))) | 192, 64
        vec4 | textureGather(plane, vec2(0.5)) * 255.0 | 64, 128, 128, 64
        vec4 | textureGather(plane, vec2(0.5), 1) * 255.0 | 128, 128, 64, 64
        ivec2 | read(textureLodOffset(plane, vec2(Q), 0.5, ivec2(1, 0))) | 128, 160";
    let samplers =
        [("sampler2D", "plane"), ("samplerCube", "cube"), ("sampler1D", "line"), ("sampler2DRect", "rectangle")];
    assert_cases(&parse_texture_cases(table), &declare_samplers(&samplers), "", false);
}
