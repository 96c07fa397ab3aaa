//! Beginners' mistakes, from the tables in `tests/mistakes/`.
//!
//! A case is a `== title` line, a shader, and `>>` lines with what the user is told. After `== title (in scene)`
//! comes only the start of a `scene`, from line 2. `UPDATE_MISTAKES=1` rewrites the `>>` lines, to be read in the diff.

use std::{fmt::Write, path::Path};

use marchpad::shader::{LiteralMode, Location, Params, Program, TextDiagnostic, library, syntax::Syntax};

use super::{
    assert_builds, compile_source, compile_valid, create_scene_shader, expect_compile_error, list_warnings,
    to_text_diagnostic,
};

/// Appended to a case that is only the start of a `scene`.
const SCENE_SUFFIX: &str = "\n    return 1.0;";

/// Returns the first error or warning. If `is_fragment`, ignores warnings about the wrapper lines.
fn find_first_diagnostic(text: &str, is_fragment: bool) -> Option<TextDiagnostic> {
    let is_about_case = |warning: &TextDiagnostic| {
        let is_in_suffix = warning.span.as_ref().is_some_and(|span| Some(span.start) > text.rfind(SCENE_SUFFIX));
        !is_fragment || !(is_in_suffix || warning.message.contains("never uses"))
    };
    let find_first_warning = |program: Program| list_warnings(&program).into_iter().find(is_about_case);
    compile_source(text).map_or_else(|errors| errors.first().map(to_text_diagnostic), find_first_warning)
}

/// Applies fixes until none is left. Returns the `>>` lines, and the defects found in the diagnostics.
fn apply_fixes(mut text: String, is_fragment: bool) -> (String, Vec<&'static str>) {
    let (mut report, mut errors) = (String::new(), Vec::new());
    for step in 0.. {
        let Some(diagnostic) = find_first_diagnostic(&text, is_fragment) else {
            errors.extend((step == 0).then_some("it compiles"));
            assert_builds(&text);
            break;
        };
        let location = diagnostic.get_location(&text).map_or("file".into(), |location| location.to_string());
        let span_text = text[diagnostic.span.clone().unwrap_or_default()].lines().next().unwrap_or_default();
        let kind = if diagnostic.is_error() { "error" } else { "warning" };
        writeln!(report, ">> {location} «{span_text}» {kind}: {}", diagnostic.message).unwrap();
        writeln!(report, ">>   {}", diagnostic.hint.as_deref().unwrap_or("NO ADVICE")).unwrap();
        errors.extend(diagnostic.hint.is_none().then_some("there is no advice"));
        let is_cryptic = ["Abstract", "Scalar", "Some(", "[0]", "[1]", "[2]"]
            .iter()
            .any(|pattern| diagnostic.message.contains(pattern));
        errors.extend((!diagnostic.notes.is_empty()).then_some("naga's notes follow the advice"));
        errors.extend(is_cryptic.then_some("the message is cryptic"));
        let Some(fix) = diagnostic.fix.filter(|_| step < 80) else {
            errors.extend((step > 0).then_some("the fixes don't lead to a text that compiles"));
            break;
        };
        let fixed = fix.apply_to(&text);
        let diff = similar::TextDiff::from_lines(&text, &fixed);
        for hunk in diff.grouped_ops(0) {
            let is_deletion = hunk.iter().all(|operation| operation.new_range().is_empty());
            for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
                let line = change.value().trim_end();
                match change.tag() {
                    similar::ChangeTag::Insert => writeln!(report, ">>   + {line}").unwrap(),
                    similar::ChangeTag::Delete if is_deletion => writeln!(report, ">>   - {line}").unwrap(),
                    _ => {}
                }
            }
        }
        text = fixed;
    }
    (report, errors)
}

/// Returns the title, the code as written, and the complete shader of each case of `table`.
fn parse_cases(table: &str) -> impl Iterator<Item = (&str, String, String)> {
    table.split("\n== ").map(|case| {
        let (title, rest) = case.trim_start_matches("== ").split_once('\n').unwrap();
        let code = rest.split("\n>> ").next().unwrap().trim_end().to_owned();
        let text = if title.ends_with("(in scene)") {
            create_scene_shader(&format!("{code}{SCENE_SUFFIX}"))
        } else {
            format!("{code}\n")
        };
        (title, code, text)
    })
}

fn read_table(name: &str) -> (std::path::PathBuf, String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mistakes").join(name).with_extension("txt");
    let table = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    (path, table)
}

const TABLES: [&str; 7] = ["glsl", "punctuation", "names", "types", "tutorial", "pasted", "modelling"];

/// The shader of every case.
pub fn list_case_sources() -> Vec<String> {
    TABLES
        .iter()
        .flat_map(|name| parse_cases(&read_table(name).1).map(|(_, _, text)| text).collect::<Vec<_>>())
        .collect()
}

fn check_table(name: &str) {
    let (path, table) = read_table(name);
    let (mut reports, mut errors) = (Vec::new(), Vec::new());
    for (title, code, text) in parse_cases(&table) {
        let (report, case_errors) = apply_fixes(text, title.ends_with("(in scene)"));
        reports.push(format!("== {title}\n{code}\n{report}"));
        errors.extend(case_errors.into_iter().map(|error| format!("{title}: {error}")));
    }
    let actual = reports.join("\n");
    if std::env::var_os("UPDATE_MISTAKES").is_some() {
        std::fs::write(path, &actual).unwrap();
    } else {
        assert!(actual == table, "{}", similar::TextDiff::from_lines(&table, &actual).unified_diff());
    }
    assert!(errors.is_empty(), "{errors:#?}");
}

#[test]
fn glsl_syntax_gets_the_wgsl_equivalent() {
    check_table("glsl");
}

#[test]
fn missing_and_foreign_characters_are_found_on_their_line() {
    check_table("punctuation");
}

#[test]
fn unknown_names_get_a_suggestion() {
    check_table("names");
}

#[test]
fn wrong_types_get_a_conversion() {
    check_table("types");
}

#[test]
fn mistakes_in_a_partly_ported_tutorial_get_hints() {
    check_table("tutorial");
}

#[test]
fn the_fixes_alone_port_a_pasted_glsl_shader() {
    check_table("pasted");
}

#[test]
fn modeling_mistakes_get_hints_and_fixes() {
    check_table("modelling");
}

#[test]
fn the_fix_restores_any_semicolon_or_closing_brace_removed_from_an_embedded_shader() {
    let compute_key = |text: &str| {
        compile_source(text).ok().and_then(|program| program.compute_module_key(&Params::new(), LiteralMode::Baked))
    };
    let mut errors = Vec::new();
    for (name, text) in library::list_embedded_shaders("") {
        let (syntax, expected_key) = (Syntax::new(text), compute_key(text));
        for token in (0..syntax.tokens.len()).filter(|&i| matches!(syntax.get_text(i), ";" | "}")) {
            let span = syntax.get_span(token..token + 1);
            let broken = [&text[..span.start], &text[span.end..]].concat();
            let error = expect_compile_error(&broken);
            let line = Location::from_offset(syntax.get_span(token - 1..token).start, text).line;
            let is_fixed = error.fix.as_ref().is_some_and(|fix| compute_key(&fix.apply_to(&broken)) == expected_key);
            if !is_fixed || super::get_line_number(&error, &broken) != line {
                errors.push(format!("{name}:{line}: {error:?}"));
            }
        }
    }
    assert!(errors.is_empty(), "{errors:#?}");
}

#[test]
fn naga_notes_are_kept_only_when_there_is_no_hint() {
    let known = expect_compile_error(&create_scene_shader("let i = 3;\nreturn p.x * i;"));
    assert_eq!((known.message.as_str(), known.notes.len()), ("this operator does not work on these types", 0));
    let unknown = expect_compile_error(&create_scene_shader("var i = 3;\nlet q = &i;\nreturn p.x * *q;"));
    assert_eq!((&unknown.message, unknown.hint), (&known.message, None));
    assert!(unknown.notes.len() == 1 && unknown.notes[0].contains("Multiply"), "{:?}", unknown.notes);
}

#[test]
fn a_remainder_that_cannot_be_negative_gets_no_warning() {
    let bodies = [
        "let x = f32(i32(frag.x - 9.0) % 2);",
        "let x = frame.time % 2.0;",
        "let t = 0.5 * frame.time + 1.0; let x = t % 2.0;",
        "let x = frag % 8.0;",
        "let cell = floor(frag / frame.resolution * 8.0); let x = (cell.x + cell.y) % 2.0;",
        "let x = abs(frag.x - 9.0) % 2.0;",
        "let x = length(frag - 9.0) % 2.0;",
        "let x = ((frag.x - 9.0) % 2.0 + 2.0) % 2.0;",
        "let x = (0.5 + 0.5 * sin(frame.time)) % 0.2;",
        "let x = blink(frame.time);",
        "for (var i = 0; i < 4; i++) { let x = f32(i) % 2.0; }",
    ];
    for body in bodies {
        let text = format!(
            "fn blink(t: f32) -> f32 {{ return t % 1.0; }}\nfn pixel(frag: vec2f) -> vec4f {{ {body} return vec4f(1.0); }}"
        );
        assert_eq!(compile_valid(&text).get_warnings(), [], "{body}");
    }
}

#[test]
fn glsl_syntax_that_is_valid_wgsl_gets_no_warning() {
    let body = "let a = 1.f + 1. + .5 + 1e3 + 2f;\nvar v = vec3(1.0, 0, 0);\nv.x += a;\nif (a > 0.0) { v *= 2; }\nreturn v.r * 2 + p.y;";
    assert_eq!(assert_builds(&create_scene_shader(body)).get_warnings(), []);
}
