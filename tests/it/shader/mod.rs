//! The shader layer through its public API: text in; programs, modules and diagnostics out.

mod annotations;
mod conformance;
mod equivalence;
mod help;
mod language;
mod lifting;
mod limits;
mod manual;
pub mod mistakes;
mod modeling;
pub mod mutations;
mod pixels;
mod source_set;

use marchpad::shader::{self, Diagnostic, FileId, LiteralMode, Params, Pass, Program, STACK_SIZE, TextDiagnostic};

/// Runs on a stack that is large enough for naga.
pub fn run_with_large_stack<T: Send>(task: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, task).unwrap();
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile_source(text: &str) -> Result<Program, Vec<Diagnostic>> {
    run_with_large_stack(|| shader::compile(text))
}

#[track_caller]
pub fn compile_valid(text: &str) -> Program {
    compile_source(text).unwrap_or_else(|errors| panic!("{errors:#?}\nin:\n{text:.3000}"))
}

#[track_caller]
pub fn expect_compile_error(text: &str) -> TextDiagnostic {
    let errors = compile_source(text).err().unwrap_or_else(|| panic!("expected a compile error in:\n{text:.3000}"));
    to_text_diagnostic(&errors[0])
}

/// Converts a diagnostic of a shader that has one file.
#[track_caller]
pub fn to_text_diagnostic(diagnostic: &Diagnostic) -> TextDiagnostic {
    diagnostic.restrict_to_file(FileId::default()).expect("the shader has one file")
}

/// Lists the warnings of a shader that has one file.
pub fn list_warnings(program: &Program) -> Vec<TextDiagnostic> {
    program.get_warnings().iter().map(to_text_diagnostic).collect()
}

#[track_caller]
fn get_line_number(diagnostic: &TextDiagnostic, text: &str) -> usize {
    diagnostic.get_location(text).unwrap_or_else(|| panic!("the diagnostic has no location: {diagnostic:?}")).line
}

/// Returns a shader whose `scene` function has `body`, starting on line 2.
fn create_scene_shader(body: &str) -> String {
    format!("fn scene(p: vec3f) -> f32 {{\n{body}\n}}\n")
}

/// Builds every pass that applies, in both literal modes, and validates each module as a driver would.
fn build_all_passes(program: &Program) -> Result<(), Diagnostic> {
    let passes = [Pass::Image, Pass::LoopProfile, Pass::LipschitzCheck, Pass::PrePass, Pass::ImageWithPrePass];
    for &pass in &passes[..if program.analyze_marcher(&Params::new()).is_ok() { 5 } else { 2 }] {
        for literal_mode in [LiteralMode::Baked, LiteralMode::Lifted] {
            let module = run_with_large_stack(|| program.build_module(&Params::new(), literal_mode, pass))?.module;
            let names: Vec<_> = module.entry_points.iter().map(|entry| entry.name.as_str()).collect();
            assert_eq!(names, ["marchpad_main"]);
            let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all());
            run_with_large_stack(|| validator.validate(&module).map(drop).map_err(|error| format!("{error:?}")))
                .unwrap();
        }
    }
    Ok(())
}

#[track_caller]
fn assert_builds(text: &str) -> Program {
    let program = compile_valid(text);
    build_all_passes(&program).unwrap_or_else(|error| panic!("{error:#?}\nin:\n{text:.3000}"));
    program
}

/// Returns the module of the image pass as WGSL.
fn generate_wgsl(program: &Program, params: &Params, literal_mode: LiteralMode) -> String {
    run_with_large_stack(|| {
        let module = program.build_module(params, literal_mode, Pass::Image).unwrap().module;
        let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all());
        let info = validator.validate(&module).unwrap();
        naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).unwrap()
    })
}
