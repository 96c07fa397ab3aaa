//! Language-independent text utilities: edits, line offsets, unique names and fuzzy matching.

use std::{collections::HashSet, ops::Range};

/// A byte range and its replacement.
pub type Edit = (Range<usize>, String);

/// Returns `text` with `edits` applied.
///
/// # Panics
/// If `edits` are out of bounds, unsorted or overlapping.
pub fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let (mut edited, mut copied_end) = (String::new(), 0);
    for (span, replacement) in edits {
        edited.extend([&text[copied_end..span.start], replacement]);
        copied_end = span.end;
    }
    edited + &text[copied_end..]
}

/// Returns the start offset of the line that contains `offset`.
pub(in crate::shader) fn find_line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Returns the start offset of the `//` comment lines directly above `item_start`, or `item_start` if there are none.
pub(in crate::shader) fn find_leading_comments_start(text: &str, item_start: usize) -> usize {
    let Some(preceding) = text[..item_start].strip_suffix('\n') else { return item_start };
    item_start
        - preceding.rsplit('\n').take_while(|line| line.starts_with("//")).map(|line| line.len() + 1).sum::<usize>()
}

/// Returns `stem`, with a numeric suffix if it is in `used_names`.
pub(in crate::shader) fn create_unique_name<'a>(stem: &str, used_names: impl Iterator<Item = &'a str>) -> String {
    let used_names: HashSet<_> = used_names.filter(|word| word.starts_with(stem)).collect();
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
    names.find(|name| !used_names.contains(name.as_str())).unwrap_or_default()
}

/// Returns the candidate with the smallest case-insensitive edit distance from `word`, and whether no other candidate
/// ties with it. The distance is at most a third of the length of `word`, and at most 3.
pub(in crate::shader) fn find_closest_match<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<(&'a str, bool)> {
    const MAX_WORD_LENGTH: usize = 64;
    let (lowercase_word, len) = (word.to_lowercase(), word.chars().count());
    let max_distance = (len / 3).min(3);
    let mut matches: Vec<_> = candidates
        .into_iter()
        .filter(|name| *name != word && len <= MAX_WORD_LENGTH && name.chars().count().abs_diff(len) <= max_distance)
        .map(|name| (strsim::osa_distance(&lowercase_word, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= max_distance)
        .collect();
    matches.sort_by_key(|(distance, _)| *distance);
    let &(distance, name) = matches.first()?;
    Some((name, matches.iter().all(|&(other_distance, other)| other_distance > distance || other == name)))
}

pub(in crate::shader) fn format_suggestion(name: &str) -> String {
    tr!("Did you mean `{name}`?", "`{name}` の間違いではありませんか？")
}
