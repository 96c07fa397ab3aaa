//! Exports a program as one standalone WGSL file: the user's source, the library items that it uses, and two entry
//! points. It is assembled from text instead of naga's IR, to preserve names and comments.

mod conformance;
mod header;
mod names;
mod user_code;

use std::collections::BTreeSet;

use super::{
    Diagnostic, EntryPointKind, FrameInputs, Program,
    compile::{library_copies::find_library_copies, link, validate},
    library,
    source::{
        syntax::{Item, Syntax},
        text::find_leading_comments_start,
    },
};

type LibraryItem = (&'static Syntax, &'static Item);

/// Returns `program` as one file of standard WGSL that runs without marchpad. Sliders are fixed at their values in
/// `inputs`, and each integral continues from its value there as a function of `frame.time`.
pub fn export_standalone(program: &Program, inputs: &FrameInputs) -> Result<String, Diagnostic> {
    validate::catch_panic(|| {
        let retranslated = program.retranslate_for_params(&inputs.params)?;
        let program = retranslated.as_ref().unwrap_or(program);
        let body = conformance::make_conforming(write_body(program, inputs))?;
        Ok(header::write_header(program, inputs, &Syntax::new(body.as_str())) + &body)
    })?
}

fn write_body(program: &Program, inputs: &FrameInputs) -> String {
    let syntax = &program.syntax;
    let is_annotated = |index: &usize| {
        let controls = program.get_controls().iter().map(|control| control.item_index);
        controls.chain(program.get_integrals().iter().map(|integral| integral.item_index)).any(|item| item == *index)
    };
    // A GLSL translation declares the inputs of every dialect, so its unreachable items are dropped.
    let is_required =
        |index: &usize| !program.is_glsl() || program.reachable_items.contains(index) || is_annotated(index);
    let copied_library_indices = find_library_copies(syntax);
    let retained_items: BTreeSet<_> =
        (0..syntax.items.len()).filter(is_required).filter(|index| !copied_library_indices.contains(index)).collect();

    let (library_items, engine_items) = collect_library_items(program, &retained_items);
    let format_items = |items: &[LibraryItem]| {
        items.iter().map(|(file, item)| get_text_with_comments(file, item)).collect::<Vec<_>>().join("\n")
    };
    let (user_text, load_function) = user_code::write_user_code(program, inputs, &retained_items);
    let format_title = |title| format!("// ---- {title} ----\n\n");
    let appended_text = [
        format_title(tr_static!("From marchpad's library", "marchpad のライブラリから"))
            + &format_items(&library_items),
        format_title(tr_static!("The entries", "エントリーポイント")) + &load_function + &format_items(&engine_items),
    ];
    let appended_text = appended_text.join("\n");
    // `marchpad_pass.zero` hides a constant from the driver only to shorten compiles. A library function that was
    // copied into the user's source may use it too.
    let body = format!("{}\n\n{appended_text}", user_text.trim()).replace("marchpad_pass.zero", "0u");
    let body = names::assign_final_names(&body, &Syntax::new(appended_text));
    if load_function.is_empty() { body } else { user_code::insert_load_call(&body) }
}

/// Returns the library items and the engine items that `retained_items` use.
fn collect_library_items(program: &Program, retained_items: &BTreeSet<usize>) -> (Vec<LibraryItem>, Vec<LibraryItem>) {
    let mut items =
        link::resolve_items(&program.syntax, program.entry_point_kind, &["standalone"], retained_items.iter().copied())
            .library_items;
    let is_engine_file = |file: &Syntax, name| std::ptr::eq(file, library::get_engine_file(name));
    items.retain(|(file, _)| {
        !["loop_guard", "pass", "entry_fragment", "standalone"].into_iter().any(|name| is_engine_file(file, name))
    });
    let (standalone_file, needs_entry) =
        (library::get_engine_file("standalone"), program.entry_point_kind != EntryPointKind::Fragment);
    let is_needed = |item: &&Item| match standalone_file.get_name(item) {
        "marchpad_main" => needs_entry && !program.has_feedback(),
        "marchpad_feedback_main" | "MarchpadStep" => needs_entry && program.has_feedback(),
        "marchpad_wrap" => program.get_integrals().iter().any(|integral| integral.wrap_period.is_some()),
        _ => true,
    };
    items.extend(standalone_file.items.iter().filter(is_needed).map(|item| (standalone_file, item)));
    let find_file_index =
        |file: &Syntax| library::get_files().iter().position(|library_file| std::ptr::eq(&library_file.syntax, file));
    items.sort_by_key(|(file, item)| (find_file_index(file), is_engine_file(file, "standalone"), item.keyword));
    items.into_iter().partition(|(file, _)| find_file_index(file).is_some())
}

/// Returns the text of a library or engine `item`, with the comment lines directly above it.
fn get_text_with_comments(file: &Syntax, item: &Item) -> String {
    let span = file.get_span(item.tokens.clone());
    file.text[find_leading_comments_start(&file.text, span.start)..span.end]
        .lines()
        .flat_map(|line| [line, "\n"])
        .collect()
}
