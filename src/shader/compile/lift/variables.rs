//! Rewrites constants as private variables in the source, for an exported file whose integrals are functions of time.
//! Names and expressions stay as written, so the shader computes the constants that depend on an integral.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
};

use crate::shader::source::{
    linked::{LinkedSource, Replacements},
    syntax::Syntax,
};

/// Appended to the name of a constant that a variable of the same name replaces.
pub const INITIAL_VALUE_SUFFIX: &str = "_marchpad_const";

/// Collects the expressions to lift, then writes the user's items with those replacements.
pub struct Lifter<'a> {
    syntax: &'a Syntax,
    replacements: Replacements,
    /// The first token of each expression that is no longer constant.
    lifted_starts: HashSet<usize>,
}

impl<'a> Lifter<'a> {
    pub fn new(syntax: &'a Syntax) -> Self {
        Self { syntax, replacements: Replacements::new(), lifted_starts: HashSet::new() }
    }

    pub fn replace_tokens(&mut self, tokens: Range<usize>, text: String) {
        self.replacements.insert(tokens.start, (tokens.end, text));
    }

    /// Replaces `tokens` with an `expression` that is evaluated at run time.
    pub fn lift_tokens(&mut self, tokens: Range<usize>, expression: String) {
        self.lifted_starts.insert(tokens.start);
        self.replace_tokens(tokens, expression);
    }

    /// Appends `items` to `source`, and the `marchpad_load` that initializes the constants that became variables.
    pub fn write_items(mut self, items: &BTreeSet<usize>, source: &mut LinkedSource) {
        let syntax = self.syntax;
        let (mut variables, mut visited_items) = (Vec::new(), HashMap::new());
        for &index in items {
            self.collect_dependent_constants(index, &mut visited_items, &mut variables);
        }
        let is_variable =
            |token| syntax.get_referenced_item(token).is_some_and(|index| visited_items.get(&index) == Some(&true));
        for item in items.iter().map(|&index| &syntax.items[index]) {
            match (syntax.get_keyword(item), item.name) {
                ("const", Some(name)) if is_variable(name) => {
                    // The constant is kept under another name, so that the variable infers its type from it.
                    let tokens = item.tokens.clone().filter(|&i| is_variable(i));
                    source.push_user_tokens(
                        item.tokens.clone(),
                        &tokens.map(|i| (i, (i + 1, source.get_linked_name(i) + INITIAL_VALUE_SUFFIX))).collect(),
                    );
                    let name = source.get_linked_name(name);
                    source.text += &format!("var<private> {name} = {name}{INITIAL_VALUE_SUFFIX};\n");
                }
                ("fn", _) => {
                    self.convert_local_constants(item.tokens.clone(), is_variable);
                    source.push_user_tokens(item.tokens.clone(), &self.replacements);
                }
                _ => source.push_user_tokens(item.tokens.clone(), &self.replacements),
            }
        }
        source.text += "fn marchpad_load() {\n";
        for item in variables.iter().map(|&index| &syntax.items[index]) {
            source.text += &format!("{} = ", source.get_linked_name(item.keyword + 1));
            source.push_user_tokens(syntax.find_initializer(item.keyword).unwrap_or_default(), &self.replacements);
            source.text += ";\n";
        }
        source.text += "}\n";
    }

    /// Whether item `index` is a constant that depends on a lifted expression. Appends each such constant to
    /// `variables`, after its dependencies. `visited_items` caches the results.
    fn collect_dependent_constants(
        &self,
        index: usize,
        visited_items: &mut HashMap<usize, bool>,
        variables: &mut Vec<usize>,
    ) -> bool {
        let item = &self.syntax.items[index];
        if self.syntax.get_keyword(item) != "const" {
            return false;
        }
        if let Some(&is_dependent) = visited_items.get(&index) {
            return is_dependent;
        }
        visited_items.insert(index, false);
        let mut is_dependent = false;
        for i in self.syntax.find_initializer(item.keyword).unwrap_or_default() {
            is_dependent |= self.lifted_starts.contains(&i)
                || self
                    .syntax
                    .get_referenced_item(i)
                    .is_some_and(|other| self.collect_dependent_constants(other, visited_items, variables));
        }
        visited_items.insert(index, is_dependent);
        variables.extend(is_dependent.then_some(index));
        is_dependent
    }

    /// Rewrites each local `const` that depends on a lifted expression as a `let`.
    fn convert_local_constants(&mut self, tokens: Range<usize>, is_variable: impl Fn(usize) -> bool) {
        let syntax = self.syntax;
        let mut converted_names = HashSet::new();
        for keyword in tokens.filter(|&i| syntax.get_text(i) == "const") {
            let is_dependent =
                |i| self.lifted_starts.contains(&i) || is_variable(i) || converted_names.contains(syntax.get_text(i));
            if syntax.find_initializer(keyword).unwrap_or_default().any(is_dependent) {
                converted_names.insert(syntax.get_text(keyword + 1));
                self.replace_tokens(keyword..keyword + 1, "let".into());
            }
        }
    }
}
