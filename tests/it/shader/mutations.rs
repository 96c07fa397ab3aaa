//! Seeded mutations of valid and invalid shaders. Set `MUTATIONS=100000 MUTATION_SEED=2` to fuzz.

use marchpad::shader::{
    self, Diagnostic, LiteralMode, Params, Pass, Value, analysis::Outline, apply_edits, library, syntax,
    write_params_to_source,
};

use super::{mistakes, run_with_large_stack};

const FRAGMENTS: &str = "( ) { } [ ] < > ; , . : ? = - * & @ # ++ -> % || ^ /* */ // \n fn let var const if else for do return \
    struct alias array float vec3 vec3f mod void main scene frame pow 0 -1 1e38 0x 4294967296 2u .. wrap log @slider @color \
    @integrate @toggle @loop_budget 　 （ 球 é \u{2028} \u{FEFF} \r";

fn mutate_text(rng: &mut fastrand::Rng, text: &str, donor: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..4) {
        let list_spans = |text| syntax::tokenize(text).map(|token| token.span).collect::<Vec<_>>();
        let Some(mut span) = rng.choice(list_spans(&text)) else { break };
        if rng.u8(..4) == 0 {
            // Mutates inside a token, so that annotations in comments are covered.
            let start = text.floor_char_boundary(rng.usize(span.clone()));
            span = start..text.floor_char_boundary(start + rng.usize(..4));
        }
        let existing_token = rng.choice(list_spans(&text)).map_or("", |span| &text[span]).to_owned();
        let fragment = rng.choice(FRAGMENTS.split(' ').collect::<Vec<_>>()).unwrap();
        let line = rng.choice(donor.lines().collect::<Vec<_>>()).unwrap_or_default();
        match rng.u8(..16) {
            0 => text.truncate(span.start),
            1..4 => text.replace_range(span, ""),
            4..6 => text.insert_str(span.start, &format!("{fragment} ")),
            6..8 => text.replace_range(span, fragment),
            8..10 => {
                text.insert_str(text[..span.start].rfind('\n').map_or(0, |offset| offset + 1), &format!("{line}\n"))
            }
            _ => text.replace_range(span, &existing_token),
        }
    }
    text
}

/// Runs every editor query at `cursor`, and applies the rewrites that they return.
pub fn exercise_editor_analysis(text: &str, cursor: usize) {
    let outline = Outline::new(text);
    let line = cursor..cursor + text[cursor..].find('\n').unwrap_or(0);
    drop((outline.find_completions(cursor), outline.find_call_at(cursor), outline.find_symbol_at(cursor)));
    drop((outline.classify_tokens(line.clone()), outline.find_colors(line).count(), outline.find_color_at(cursor)));
    drop(outline.find_number_at(cursor).map(|number| number.format_stepped(-150.5)));
    for rewrite in [outline.extract_slider(cursor), outline.rename_symbol(cursor, "q9")].into_iter().flatten() {
        assert!(apply_edits(text, &rewrite.edits).get(rewrite.selection).is_some(), "at {cursor} in:\n{text}");
    }
    shader::attach_image(text, cursor, "a.png");
}

/// Compiles and builds `text`, and describes the first defect in how it is handled.
fn find_defect(text: &str) -> Option<String> {
    let check_diagnostic = |diagnostic: &Diagnostic| {
        let diagnostic = super::to_text_diagnostic(diagnostic);
        let edits = diagnostic.fix.iter().flat_map(|fix| &fix.edits).map(|(span, _)| span);
        let is_inside = diagnostic.span.iter().chain(edits).all(|span| text.get(span.clone()).is_some());
        let is_change = || diagnostic.fix.as_ref().is_none_or(|fix| fix.apply_to(text) != text);
        (!is_inside || !is_change() || diagnostic.message.contains("compiler failed"))
            .then(|| format!("{diagnostic:?}"))
    };
    write_params_to_source(text, &Params::from([("radius".into(), Value::Number(-2.0))]));
    match shader::compile(text) {
        Err(errors) => errors.iter().find_map(check_diagnostic),
        Ok(program) => program.get_warnings().iter().find_map(check_diagnostic).or_else(|| {
            let passes = [
                (LiteralMode::Baked, Pass::Image),
                (LiteralMode::Lifted, Pass::LoopProfile),
                (LiteralMode::Baked, Pass::PrePass),
            ];
            let mut passes = passes
                .into_iter()
                .filter(|(_, pass)| *pass != Pass::PrePass || program.analyze_marcher(&Default::default()).is_ok());
            passes
                .find_map(|(literal_mode, pass)| program.build_module(&Params::new(), literal_mode, pass).err())
                .map(|error| format!("build: {error:?}"))
        }),
    }
}

#[test]
fn mutated_shaders_never_panic_and_build_if_they_compile() {
    let read_setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(read_setting("MUTATION_SEED", 1));
    let pools =
        [library::list_embedded_shaders("").map(|(_, text)| text.to_owned()).collect(), mistakes::list_case_sources()];
    let errors: Vec<_> = run_with_large_stack(|| {
        let texts = (0..read_setting("MUTATIONS", 1500)).map(|_| {
            let [text, donor] = [(); 2].map(|()| {
                let pool = &pools[usize::from(rng.u8(..3) > 0)];
                rng.choice(pool).unwrap()
            });
            let text = mutate_text(&mut rng, text, donor);
            (0..4).for_each(|_| exercise_editor_analysis(&text, text.floor_char_boundary(rng.usize(..=text.len()))));
            text
        });
        texts.filter_map(|text| Some(format!("{}\nin:\n{text}", find_defect(&text)?))).take(12).collect()
    });
    assert!(errors.is_empty(), "{}", errors.join("\n\n"));
}
