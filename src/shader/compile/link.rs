//! Links the user's items and the library items that they use into one source for naga.
//!
//! A user-defined name that the library also uses is renamed, so that neither captures the other's references.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::shader::{
    EntryPointKind, SceneDimension, TextDiagnostic,
    interface::entry_point,
    ir, library,
    source::{
        linked::LinkedSource,
        syntax::{Item, Syntax},
    },
};

/// The items that a program consists of.
#[derive(Debug, Default)]
pub(in crate::shader) struct LinkedItems {
    /// Indices of the user's items.
    pub user_items: BTreeSet<usize>,
    pub library_items: Vec<(&'static Syntax, &'static Item)>,
    /// The error for a hook that the library calls, but that is missing or has the wrong signature, or for a use of
    /// the loop guard's count.
    pub hook_error: Option<TextDiagnostic>,
}

/// Finds all items that are reachable from the engine's entry point and from the user's `roots`. A name is looked up in
/// the `engine` files in order, and then in the library.
pub(in crate::shader) fn resolve_items(
    user: &Syntax,
    entry_point_kind: EntryPointKind,
    engine: &[&str],
    roots: impl Iterator<Item = usize>,
) -> LinkedItems {
    let probe_functions = if engine.contains(&"march_recorder") { &ir::PROBE_FUNCTIONS[..] } else { &[] };
    let start_march = engine.contains(&"start_march").then_some(&ir::START_MARCH);
    let engine = engine
        .iter()
        .copied()
        .chain([entry_point_kind.get_engine_file(), "contours", "loop_guard", "pass", "pruning"])
        .map(library::get_engine_file);
    let files = engine.chain(library::get_files().iter().map(|file| &file.syntax));
    let mut available_items = HashMap::new();
    for (file, item) in files.flat_map(|file| file.items.iter().map(move |item| (file, item))) {
        available_items.entry(file.get_name(item)).or_insert((file, item));
    }
    let mut linker = Linker {
        user,
        entry_point_kind,
        available_items,
        linked_items: LinkedItems::default(),
        visited_names: HashSet::new(),
        queue: roots.collect(),
    };
    // The guard is linked first, because naga requires a function to precede the calls that are inserted later.
    let initial_names = ["marchpad_count_iteration", "marchpad_discard", "marchpad_values", "marchpad_more_values"];
    for name in initial_names.iter().chain(probe_functions).chain(start_march).chain(&["marchpad_main"]) {
        linker.link_library_item(name, None);
    }
    while let Some(index) = linker.queue.pop() {
        if linker.linked_items.user_items.insert(index) {
            linker.link_user_item(&user.items[index]);
        }
    }
    linker.linked_items
}

/// Lists the user's items that are needed without a reference: the directives, the `@fragment` entry point, and the
/// functions that other passes call.
pub(in crate::shader) fn list_root_items(syntax: &Syntax) -> impl Iterator<Item = usize> {
    let is_directive =
        |index: &usize| matches!(syntax.get_keyword(&syntax.items[*index]), "enable" | "requires" | "diagnostic");
    let entry_items = [
        SceneDimension::from_syntax(syntax).and(syntax.find_item_index("scene")),
        syntax.find_item_index("marchpad_measure"),
        entry_point::find_fragment_entry(syntax),
    ];
    (0..syntax.items.len()).filter(is_directive).chain(entry_items.into_iter().flatten())
}

struct Linker<'a> {
    user: &'a Syntax,
    entry_point_kind: EntryPointKind,
    available_items: HashMap<&'static str, (&'static Syntax, &'static Item)>,
    linked_items: LinkedItems,
    visited_names: HashSet<&'a str>,
    queue: Vec<usize>,
}

impl<'a> Linker<'a> {
    fn link_user_item(&mut self, item: &Item) {
        let user = self.user;
        for i in item.tokens.clone().filter(|&i| user.is_reference(i)) {
            let is_call = user.get_text(i + 1) == "(";
            match user.get_referenced_item(i) {
                Some(index) => self.queue.push(index),
                // A shader that could reset the count could hang the GPU.
                None if user.get_text(i) == ir::ITERATION_COUNT => {
                    let name = ir::ITERATION_COUNT;
                    let message =
                        tr!("`{name}` is reserved for the loop guard", "`{name}` はループガード専用の名前です");
                    let error = TextDiagnostic::new_error(message).with_span(Some(user.get_token_span(i)));
                    self.linked_items.hook_error.get_or_insert(error);
                }
                // A local named `normal` is not a use of the function.
                None if self
                    .find_library_item(user.get_text(i))
                    .is_some_and(|(file, item)| is_call || file.get_keyword(item) != "fn") =>
                {
                    self.link_library_item(user.get_text(i), Some(i));
                }
                None => {}
            }
        }
    }

    fn find_library_item(&self, name: &str) -> Option<(&'static Syntax, &'static Item)> {
        self.available_items.get(name).copied()
    }

    /// Links `name` as the library resolves it. `referencing_token` is the user's token that required it, and locates a
    /// hook error.
    fn link_library_item(&mut self, name: &'a str, referencing_token: Option<usize>) {
        if !self.visited_names.insert(name) {
            return;
        }
        let shared_item = self
            .user
            .find_item_index(name)
            .filter(|&index| entry_point::is_shared_with_library(self.user, &self.user.items[index]));
        if let (None, Some((file, item))) = (shared_item, self.find_library_item(name)) {
            self.linked_items.library_items.push((file, item));
            for i in item.tokens.clone().filter(|&i| file.is_reference(i)) {
                let is_function = |(file, item): (&Syntax, &Item)| file.get_keyword(item) == "fn";
                if file.get_text(i + 1) == "("
                    || self.find_library_item(file.get_text(i)).is_some_and(|entry| !is_function(entry))
                {
                    self.link_library_item(file.get_text(i), referencing_token);
                }
            }
            return;
        }
        self.queue.extend(shared_item);
        if let Err(error) = entry_point::check_hook(self.user, name, self.entry_point_kind) {
            let span = error
                .span
                .clone()
                .or(referencing_token.map(|referencing_token| self.user.get_token_span(referencing_token)));
            self.linked_items.hook_error.get_or_insert(error.with_span(span));
        }
    }
}

/// Creates an empty linked source, which renames each item of `user` whose name the library also uses.
pub(in crate::shader) fn create_linked_source(user: &Syntax) -> LinkedSource<'_> {
    let needs_rename = |item: &Item| {
        let name = user.get_name(item);
        // Address space names don't count as references, so `references_name` misses them.
        let is_used_by_library = library::references_name(name)
            || is_generated_name(name)
            || matches!(name, "private" | "function" | "uniform");
        is_used_by_library
            && !entry_point::is_shared_with_library(user, item)
            && !naga::keywords::wgsl::RESERVED.contains(&name)
    };
    LinkedSource::new(user, user.items.iter().map(needs_rename).collect())
}

/// Whether the text that replaces a const-expression may contain `name`.
pub(in crate::shader) fn is_generated_name(name: &str) -> bool {
    matches!(name, "bool" | "i32" | "u32" | "f32" | "array" | "bitcast" | "modf" | "frexp")
        || matches!(name, "marchpad_values" | "marchpad_more_values" | "marchpad_pass")
        || name.starts_with("marchpad_lifted")
        || matches!(
            name.as_bytes(),
            [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4']
        )
}
