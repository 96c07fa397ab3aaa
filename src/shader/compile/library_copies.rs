//! Recognizes the library items that an exported file has copied.

use crate::shader::{
    library,
    source::syntax::{Item, Syntax},
};

/// Items that an exported file must declare, and that marchpad provides when it runs that file.
const HOST_PROVIDED_NAMES: [&str; 3] = ["Frame", "frame", "head_start"];

/// Returns the indices of the user's items that are token-for-token copies of [`HOST_PROVIDED_NAMES`].
pub(in crate::shader) fn find_library_copies(syntax: &Syntax) -> Vec<usize> {
    fn list_token_texts<'a>(syntax: &'a Syntax, item: &Item) -> impl Iterator<Item = &'a str> {
        item.tokens.clone().map(|token| syntax.get_text(token))
    }
    let find_copy = |name: &str| {
        let index = syntax.find_item_index(name)?;
        let (file, original) = library::list_public_items().find(|(file, item)| file.syntax.get_name(item) == name)?;
        list_token_texts(syntax, &syntax.items[index]).eq(list_token_texts(&file.syntax, original)).then_some(index)
    };
    // marchpad can't bind a `frame` whose struct has a different layout.
    let has_other_layout = syntax.find_item_index("Frame").is_some() && find_copy("Frame").is_none();
    HOST_PROVIDED_NAMES
        .into_iter()
        .filter(|name| !(has_other_layout && *name == "frame"))
        .filter_map(find_copy)
        .collect()
}

/// Makes an exported file use marchpad's own `frame` and `head_start` instead of its copies.
pub(super) fn unbind_library_copies(mut syntax: Syntax) -> Syntax {
    find_library_copies(&syntax).into_iter().for_each(|index| syntax.unbind_references(index));
    syntax
}
