//! Checks the imports of `src/`: the order of the layers, and the absence of cycles between sibling modules.
//!
//! An import is any path in a `use` declaration or in code, followed through re-exports to the module that defines it.
//! Unit tests are exempt. A module and its own submodules may import each other.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::{
    program::get_repository_path,
    test_directory::{list_files_recursively, read_file},
};

/// A layer may import those of its own group and of later groups.
const LAYERS: [&[&str]; 8] = [
    &["cli"],
    &["window"],
    &["ui"],
    &["app"],
    &["lesson", "export"],
    &["gpu", "storage"],
    &["shader", "platform"],
    &["i18n", "revision"],
];

/// The segments of a path. A module's path starts after `crate`.
type ItemPath = Vec<String>;

/// The paths that one source file mentions.
#[derive(Default)]
struct Module {
    paths: Vec<ItemPath>,
    /// The path of each name that a `use` declaration introduces.
    imported_names: BTreeMap<String, ItemPath>,
}

impl Module {
    fn parse(text: &str) -> Self {
        let mut module = Self::default();
        module.scan_code(text.parse().unwrap());
        module
    }

    fn scan_code(&mut self, stream: TokenStream) {
        let tokens: Vec<_> = stream.into_iter().collect();
        let mut rest = &tokens[..];
        loop {
            rest = match rest {
                [] => return,
                [TokenTree::Ident(keyword), TokenTree::Ident(name), tail @ ..]
                    if keyword == "mod" && name == "tests" =>
                {
                    &tail[1..]
                }
                [TokenTree::Ident(keyword), tail @ ..] if keyword == "use" => self.scan_path(Vec::new(), tail, true),
                [TokenTree::Ident(_), tail @ ..] if skip_separator(tail).is_some() => {
                    self.scan_path(Vec::new(), rest, false)
                }
                [TokenTree::Group(group), tail @ ..] => {
                    self.scan_code(group.stream());
                    tail
                }
                [_, tail @ ..] => tail,
            };
        }
    }

    /// Records the path or `use` tree at the start of `tokens`, which continues `path`. Returns the tokens after it.
    fn scan_path<'a>(&mut self, mut path: ItemPath, tokens: &'a [TokenTree], is_use: bool) -> &'a [TokenTree] {
        let rest = match tokens {
            [TokenTree::Ident(segment), tail @ ..] => {
                path.extend((segment != "self").then(|| segment.to_string()));
                if let Some(tail) = skip_separator(tail) {
                    return self.scan_path(path, tail, is_use);
                }
                tail
            }
            [TokenTree::Group(group), tail @ ..] if group.delimiter() == Delimiter::Brace => {
                let children: Vec<_> = group.stream().into_iter().collect();
                for child in children.split(|token| token.to_string() == ",").filter(|child| !child.is_empty()) {
                    self.scan_path(path.clone(), child, is_use);
                }
                return tail;
            }
            _ => tokens,
        };
        let name = match rest {
            [TokenTree::Ident(keyword), alias, ..] if keyword == "as" => Some(alias.to_string()),
            _ => path.last().cloned(),
        };
        self.imported_names.extend(name.filter(|_| is_use).map(|name| (name, path.clone())));
        self.paths.push(path);
        rest
    }
}

/// Returns `tokens` without their leading `::`, if they have one.
fn skip_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [TokenTree::Punct(first), TokenTree::Punct(second), rest @ ..] => {
            ([first.as_char(), second.as_char()] == [':', ':']).then_some(rest)
        }
        _ => None,
    }
}

struct Crate(BTreeMap<ItemPath, Module>);

impl Crate {
    /// `files` holds each file's path below `src/`, with forward slashes, and its text.
    fn parse<Text: AsRef<str>>(files: impl IntoIterator<Item = (Text, Text)>) -> Self {
        let modules = files.into_iter().filter_map(|(file, text)| {
            let segments = file.as_ref().strip_suffix(".rs")?.split('/');
            let path: ItemPath = segments.filter(|name| !matches!(*name, "mod" | "lib")).map(String::from).collect();
            let is_exempt = path == ["main"] || path.iter().any(|name| name == "tests");
            (!is_exempt).then(|| (path, Module::parse(text.as_ref())))
        });
        Self(modules.collect())
    }

    fn read_source_directory() -> Self {
        let directory = get_repository_path("src");
        let files = list_files_recursively(&directory).into_iter();
        Self::parse(files.filter(|file| file.extension() == Some("rs".as_ref())).map(|file| {
            (file.strip_prefix(&directory).unwrap().to_string_lossy().replace('\\', "/"), read_file(&file))
        }))
    }

    /// Returns the module that defines the item at `path`, as written in `module`. For an item of another crate, that
    /// is the module that imports it.
    fn resolve_path(&self, module: &[String], path: &[String]) -> ItemPath {
        let Some((first, rest)) = path.split_first() else { return module.to_vec() };
        let child = [module, std::slice::from_ref(first)].concat();
        match (first.as_str(), self.0[module].imported_names.get(first)) {
            ("crate", _) => self.resolve_path(&[], rest),
            ("super", _) => self.resolve_path(&module[..module.len() - 1], rest),
            _ if self.0.contains_key(&child) => self.resolve_path(&child, rest),
            (_, Some(import)) if import[0] != *first => self.resolve_path(module, &[import, rest].concat()),
            _ => module.to_vec(),
        }
    }

    /// Lists each pair of sibling modules of which the first, or a submodule of it, imports from the second.
    fn list_sibling_imports(&self) -> BTreeSet<(ItemPath, ItemPath)> {
        let paths = self.0.iter().flat_map(|(importer, module)| module.paths.iter().map(move |path| (importer, path)));
        let imports = paths.filter_map(|(importer, path)| {
            let imported = self.resolve_path(importer, path);
            let depth = importer.iter().zip(&imported).position(|(a, b)| a != b)?;
            Some((importer[..=depth].to_vec(), imported[..=depth].to_vec()))
        });
        imports.collect()
    }

    /// Describes each import that is part of a cycle.
    fn find_cyclic_imports(&self) -> Vec<String> {
        let imports = self.list_sibling_imports();
        let is_cyclic = |(importer, imported): &&(ItemPath, ItemPath)| {
            let (mut reached, mut pending) = (BTreeSet::new(), vec![imported]);
            while let Some(module) = pending.pop() {
                if reached.insert(module) {
                    pending.extend(imports.iter().filter(|(from, _)| from == module).map(|(_, to)| to));
                }
            }
            reached.contains(importer)
        };
        imports.iter().filter(is_cyclic).map(describe_import).collect()
    }

    /// Describes each import from an earlier group of [`LAYERS`].
    fn find_layer_violations(&self) -> Vec<String> {
        let get_rank = |layer: &str| {
            let rank = LAYERS.iter().position(|group| group.contains(&layer));
            rank.unwrap_or_else(|| panic!("`{layer}` is missing from `LAYERS`"))
        };
        let is_violation =
            |(importer, imported): &&(ItemPath, ItemPath)| get_rank(&imported[0]) < get_rank(&importer[0]);
        self.list_sibling_imports().iter().filter(is_violation).map(describe_import).collect()
    }
}

fn describe_import((importer, imported): &(ItemPath, ItemPath)) -> String {
    format!("{} imports {}", importer.join("::"), imported.join("::"))
}

#[test]
fn no_layer_imports_a_higher_one() {
    let violations = Crate::read_source_directory().find_layer_violations();
    assert!(violations.is_empty(), "{violations:#?}");
}

#[test]
fn sibling_modules_have_no_import_cycle() {
    let cyclic_imports = Crate::read_source_directory().find_cyclic_imports();
    assert!(cyclic_imports.is_empty(), "{cyclic_imports:#?}");
}

#[test]
fn cycles_and_layer_violations_are_found_through_re_exports_and_inline_paths() {
    let sample = Crate::parse([
        ("lib.rs", ""),
        ("app.rs", "pub struct State;"),
        ("gpu/mod.rs", "pub use first::{inner::Item as Renamed};"),
        ("gpu/first/mod.rs", "use super::{second::{self}};"),
        ("gpu/first/inner.rs", "use std::fmt; pub struct Item;"),
        ("gpu/second.rs", "fn call() { super::third::call(crate::app::State); }"),
        ("gpu/third.rs", "use crate::gpu::Renamed; #[cfg(test)] mod tests { use crate::gpu::acyclic; }"),
        ("gpu/acyclic.rs", "use super::third::call;"),
    ]);
    let expected =
        ["gpu::first imports gpu::second", "gpu::second imports gpu::third", "gpu::third imports gpu::first"];
    assert_eq!(sample.find_cyclic_imports(), expected);
    assert_eq!(sample.find_layer_violations(), ["gpu imports app"]);
}
