//! Compiles GLSL tokens to SPIR-V with glslang, and converts its error log to a diagnostic on the user's source.

use super::tokens::Token;
use crate::shader::TextDiagnostic;

#[cfg(not(feature = "glsl"))]
pub(super) fn to_spirv(_: &[Token], _: &str) -> Result<Vec<u32>, TextDiagnostic> {
    let error = TextDiagnostic::new_error(tr_static!(
        "this is GLSL, and this marchpad was built without it",
        "これは GLSL ですが、この marchpad は GLSL なしでビルドされています"
    ));
    Err(error.with_hint(tr_static!(
        "Build marchpad with its default feature `glsl`, which needs a C++ compiler.",
        "既定の機能 `glsl` を有効にしてビルドしてください。C++ コンパイラが必要です。"
    )))
}

/// Writes one token per line, so that the line number in a glslang error identifies the token.
#[cfg(feature = "glsl")]
pub(super) fn to_spirv(tokens: &[Token], text: &str) -> Result<Vec<u32>, TextDiagnostic> {
    use glslang::{
        Compiler, CompilerOptions, OpenGlVersion, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target,
        error::GlslangError,
    };

    let compiler = Compiler::acquire().ok_or_else(|| {
        TextDiagnostic::new_error(tr_static!(
            "the GLSL compiler could not start",
            "GLSL コンパイラを起動できませんでした"
        ))
    })?;
    let compile = |header: &str, target| {
        let lines = [header].into_iter().chain(tokens.iter().map(|token| &*token.text));
        let source = ShaderSource::from(lines.flat_map(|line| [line, "\n"]).collect::<String>());
        let options = CompilerOptions { target, ..Default::default() };
        let no_defines: Option<&[(&str, Option<&str>)]> = None;
        ShaderInput::new(&source, ShaderStage::Fragment, &options, no_defines, None)
            .and_then(|input| compiler.create_shader(input)?.compile())
    };
    // glslang parses the built-ins of a version when it first meets it, and 1.30 has a quarter of those of 4.20. Most
    // shaders need no more. Only its built-in variables would be accepted where 4.20 reports an error.
    let uses_builtin_variable = tokens.iter().any(|token| token.text.starts_with("gl_") || token.text == "ftransform");
    let basic_header = "#version 130\n#extension GL_ARB_shading_language_420pack : enable";
    if !uses_builtin_variable && let Ok(spirv) = compile(basic_header, Target::None(Some(SpirvVersion::SPIRV1_0))) {
        return Ok(spirv);
    }
    log::debug!("compiling as GLSL 4.20");
    // Vulkan's rules would forbid a user-defined `tanh`, which is not a built-in in WebGL 1.
    let target = Target::OpenGL { version: OpenGlVersion::OpenGL4_5, spirv_version: Some(SpirvVersion::SPIRV1_0) };
    // Later versions allow arrays of arrays, whose size `limit_checks` does not bound.
    compile("#version 420", target).map_err(|error| match error {
        GlslangError::ParseError(log) | GlslangError::LinkError(log) => {
            super::messages::parse_error_log(&log.log, tokens, text)
        }
        other => TextDiagnostic::new_error(other.to_string()),
    })
}
