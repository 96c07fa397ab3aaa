//! Hints for identifiers from GLSL, HLSL and other playgrounds, with their equivalents in marchpad.

use super::{
    Edit, ErrorContext, Hint, abbreviate_code, declarations::to_wgsl_type, expression::Expression,
    names::get_unknown_name, remainder::format_floor_mod,
};

/// Returns the expression that replaces another playground's input.
pub(super) fn find_input_equivalent(name: &str) -> Option<&'static str> {
    Some(match name {
        "iTime" | "iGlobalTime" | "u_time" | "uTime" | "time" | "fGlobalTime" | "TIME" => "frame.time",
        "iResolution" | "u_resolution" | "uResolution" | "resolution" | "v2Resolution" => "frame.resolution",
        "iMouse" | "u_mouse" | "uMouse" => "(frame.mouse * frame.resolution)",
        "iFrame" | "u_frame" => "i32(frame.count)",
        "mouse" => "frame.mouse",
        _ => return None,
    })
}

/// Returns the name of an equivalent function or literal.
fn find_synonym(name: &str) -> Option<&'static str> {
    Some(match name {
        "inversesqrt" | "rsqrt" => "inverseSqrt",
        "dFdx" | "ddx" => "dpdx",
        "faceforward" => "faceForward",
        "lerp" => "mix",
        "frac" => "fract",
        "fabs" => "abs",
        "ln" => "log",
        "roundEven" => "round",
        "floatBitsToUint" => "bitcast<u32>",
        "floatBitsToInt" => "bitcast<i32>",
        "uintBitsToFloat" | "intBitsToFloat" => "bitcast<f32>",
        "True" | "TRUE" => "true",
        "False" | "FALSE" => "false",
        "sdSphere" => "sphere",
        "sdBox" => "box",
        "union" | "opUnion" => "unite",
        "sdCircle" => "circle",
        "calcNormal" | "getNormal" | "GetNormal" => "normal",
        _ => return None,
    })
}

/// Returns the hint for a name that has no direct replacement.
fn find_explanation(name: &str) -> Option<&'static str> {
    Some(match name {
        "gl_FragColor" | "fragColor" => {
            tr_static!(
                "The colour is what `fn pixel(frag: vec2f) -> vec4f` returns: write `return vec4f(colour, 1.0);`.",
                "色は `fn pixel(frag: vec2f) -> vec4f` の戻り値で決まります。`return vec4f(colour, 1.0);` のように書いてください。"
            )
        }
        "iTimeDelta" | "iDate" | "iFrameRate" => {
            tr_static!(
                "An image here depends on the time alone. Use `frame.time`, in seconds.",
                "ここでは、絵は時刻だけで決まります。秒単位の `frame.time` を使ってください。"
            )
        }
        "texture" | "texture2D" | "textureLod" | "texelFetch" | "iChannel0" | "iChannel1" | "iChannel2"
        | "iChannel3" => tr_static!(
            "Choose File > Add image…, which declares it, and read it with `sample_image(image0, uv)`.",
            "「ファイル > 画像を追加…」を選ぶと宣言が追加されます。`sample_image(image0, uv)` で読み取ってください。"
        ),
        "backbuffer" | "texPreviousFrame" => tr_static!(
            "`previous(frag)` gives what this shader returned for a pixel in its last frame.",
            "前のフレームでこのシェーダーが返した値は、`previous(frag)` で読み取れます。"
        ),
        "smin" | "opSmoothUnion" => {
            tr_static!(
                "The library has `smin_poly(a, b, k)`, where a higher `k` is softer, and `smin_exp(a, b, k)`, where it is sharper.",
                "ライブラリには、`k` が大きいほどなめらかになる `smin_poly(a, b, k)` と、大きいほど鋭くなる `smin_exp(a, b, k)` があります。"
            )
        }
        "lessThan" | "greaterThan" | "lessThanEqual" | "greaterThanEqual" | "equal" | "notEqual" => {
            tr_static!(
                "WGSL compares vectors with `<`, `>` and `==`, which give one `bool` for each component.",
                "WGSL では、ベクトルも `<`、`>`、`==` で比べます。結果は成分ごとの `bool` になります。"
            )
        }
        "inverse" => tr_static!(
            "WGSL has no `inverse`. For a rotation, `transpose(m)` is the same.",
            "WGSL に `inverse` はありません。回転行列なら、`transpose(m)` で同じ結果になります。"
        ),
        "mul" => tr_static!(
            "WGSL multiplies matrices and vectors with `*`.",
            "WGSL では、行列やベクトルの掛け算も `*` で書きます。"
        ),
        "fmod" => tr_static!(
            "Write `x % y`, or `floor_mod(x, y)` for a result that is never negative.",
            "`x % y` と書いてください。結果を負にしたくないときは `floor_mod(x, y)` を使います。"
        ),
        "rand" | "random" | "noise" | "hash" => {
            tr_static!(
                "The library has random numbers in `hash1`, `hash2` and `hash3`, and smooth noise in `noise2` and `noise3`. The digit is the size of the argument.",
                "ライブラリには、乱数の `hash1`、`hash2`、`hash3` と、なめらかなノイズの `noise2`、`noise3` があります。数字は引数の成分の数です。"
            )
        }
        "print" | "printf" | "println" | "console" => tr_static!(
            "A shader can't print. Return the value as a colour to see it.",
            "シェーダーは文字を出力できません。値を確かめるには、色として返してください。"
        ),
        "void" => {
            tr_static!(
                "A function that returns nothing has no `->` at all.",
                "何も返さない関数には、`->` 自体を書きません。"
            )
        }
        _ => return None,
    })
}

pub(super) fn diagnose_glsl_name(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let name = get_unknown_name(context)?;
    if context.types.scope.list_locals(error_token).any(|(local, _)| syntax.get_text(local) == name) {
        return None;
    }
    let find_unresolved = || {
        syntax
            .find_occurrences(name)
            .filter(|&i| syntax.is_reference(i) && context.types.scope.get_declaration(i).is_none())
    };
    if let Some(replacement) = find_input_equivalent(name) {
        let hint = Hint::new(tr!(
            "Here `{name}` is called `{replacement}`.",
            "`{name}` は、ここでは `{replacement}` と書きます。"
        ));
        // These inputs have more components in other playgrounds.
        if syntax.get_text(error_token + 1) == "." && syntax.get_text(error_token + 2).contains(['z', 'w']) {
            return Some(Hint::new(tr!(
                "Here `{name}` is called `{replacement}`, which has only `x` and `y`.",
                "`{name}` は、ここでは `{replacement}` と書きます。成分は `x` と `y` だけです。"
            )));
        }
        let edits = find_unresolved()
            .filter(|&i| syntax.get_text(i + 1) != "." || !syntax.get_text(i + 2).contains(['z', 'w']));
        return Some(hint.with_rewrite_fix(replacement, edits.map(|i| replace_name_and_xy(context, i, replacement))));
    }
    if let Some(replacement) = to_wgsl_type(name).or(find_synonym(name).map(String::from)) {
        return Some(
            Hint::new(tr!(
                "Here `{name}` is called `{replacement}`.",
                "`{name}` は、ここでは `{replacement}` と書きます。"
            ))
            .with_rewrite_fix(&replacement, syntax.rename_tokens(find_unresolved(), &replacement)),
        );
    }
    let suggest_constant = |value: &str| {
        let replacement = format!("const {name} = {value};");
        let first = syntax.items.iter().find(|item| item.name.is_some()).map_or(0, |item| item.tokens.start);
        // A doc comment stays with its item.
        let insert_offset =
            if syntax.get_doc_comment(first).is_empty() { syntax.get_token_span(first).start } else { 0 };
        Some(
            Hint::new(tr!(
                "WGSL has no `{name}`. Declare it: `{replacement}`.",
                "WGSL に `{name}` はありません。`{replacement}` と宣言してください。"
            ))
            .with_insert_fix(&replacement, [(insert_offset..insert_offset, format!("{replacement}\n"))]),
        )
    };
    match name {
        "PI" | "M_PI" | "pi" | "Pi" | "π" => suggest_constant("3.14159265"),
        "TAU" | "tau" | "TWO_PI" | "PI2" => suggest_constant("6.28318531"),
        "dFdy" | "ddy" => Some(
            Hint::new(tr!(
                "Here `{name}` is called `dpdy`, which measures down the image: write `-dpdy` for up.",
                "`{name}` は、ここでは `dpdy` と書きます。下向きの変化量なので、上向きなら `-dpdy` としてください。"
            ))
            .with_rewrite_fix(
                "-dpdy",
                find_unresolved().map(|i| {
                    (
                        syntax.get_token_span(i),
                        if syntax.get_previous_text(i) == "-" { " -dpdy" } else { "-dpdy" }.into(),
                    )
                }),
            ),
        ),
        "gl_FragCoord" | "fragCoord" | "frag" => Some(suggest_frag_parameter(context)),
        "gl_FragColor" | "fragColor" => {
            let hint = Hint::new(find_explanation(name)?);
            let function = syntax.find_function_at(error_token)?;
            let is_result = syntax.get_lenient_operator(error_token + 1) == "="
                && context.statement.end + 2 == function.tokens.end
                && find_unresolved().count() == 1;
            let edit = (is_result && context.types.get_return_type(syntax, function).is_some())
                .then(|| (syntax.get_span(error_token..error_token + 2), "return".into()));
            Some(hint.with_rewrite_fix("return", edit))
        }
        _ => find_explanation(name).map(Hint::new),
    }
}

/// Replaces the name at `token`, and any `.xy` after it.
fn replace_name_and_xy(context: &ErrorContext, token: usize, replacement: &str) -> Edit {
    let has_xy = context.syntax.get_text(token + 1) == "." && context.syntax.get_text(token + 2) == "xy";
    (context.syntax.get_span(token..token + if has_xy { 3 } else { 1 }), replacement.into())
}

fn suggest_frag_parameter(context: &ErrorContext) -> Hint {
    let (syntax, name) = (context.syntax, context.get_token_text());
    let function =
        syntax.find_function_at(context.token).filter(|item| matches!(syntax.get_name(item), "pixel" | "camera"));
    let Some((function, frag)) =
        function.and_then(|item| Some((item, syntax.get_text(syntax.list_parameters(item).next()?))))
    else {
        return Hint::new(tr_static!(
            "The pixel's position is the parameter of `fn pixel(frag: vec2f) -> vec4f`. Pass it on to any function that needs it.",
            "ピクセルの位置は `fn pixel(frag: vec2f) -> vec4f` の引数です。必要な関数へ、引数として渡してください。"
        ));
    };
    let uses = function.tokens.clone().filter(|&i| syntax.is_reference(i) && syntax.get_text(i) == name);
    Hint::new(tr!(
        "The pixel's position is this function's parameter, `{frag}`.",
        "ピクセルの位置は、この関数の引数 `{frag}` です。"
    ))
    .with_rewrite_fix(frag, uses.map(|i| replace_name_and_xy(context, i, frag)))
}

pub(super) fn diagnose_glsl_mod(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    if context.get_token_text() != "mod"
        || syntax.get_text(error_token + 1) != "("
        || syntax.get_previous_text(error_token) == "fn"
    {
        return None;
    }
    let arguments: Vec<_> = syntax
        .split_arguments(error_token + 1)
        .into_iter()
        .map(|tokens| Expression::parse_exact(syntax, tokens))
        .collect();
    let replacement = match &arguments[..] {
        [Some(value), Some(period)] => format_floor_mod(&context.types, value, period),
        _ => None,
    };
    Some(match replacement {
        Some(replacement) => {
            Hint::new(tr!("GLSL's `mod` is `floor_mod` here, with a 2 or a 3 for vectors: `{}`.", "GLSL の `mod` は、ここでは `floor_mod` です（ベクトルなら末尾に 2 か 3 が付きます）。`{}` と書いてください。", abbreviate_code(&replacement)))
                .with_replacement(syntax.get_span(error_token..syntax.skip_token_tree(error_token + 1)), &replacement)
        }
        None => Hint::new(tr_static!("GLSL's `mod` is `floor_mod` here, or `floor_mod2` and `floor_mod3` for vectors.", "GLSL の `mod` は、ここでは `floor_mod` です。ベクトルには `floor_mod2` や `floor_mod3` を使います。"))
            .with_replacement(syntax.get_token_span(error_token), "floor_mod"),
    })
}
