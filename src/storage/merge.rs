//! Line-based three-way merge. Unlike diff3, it does not treat edits on adjacent lines as a conflict.
//! `similar::TextMerge` does, and it has no bound on its search.

use std::ops::Range;

use super::diff::{LineEdit, compute_line_edits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MergeResult {
    /// At a conflict, contains the lines of `mine` and then those of `theirs`, with no conflict markers.
    pub text: String,
    /// The one-based line in `mine` at which each conflict starts.
    pub conflict_lines: Vec<usize>,
}

/// One side's text, and those of its edits that are still to be merged.
struct MergeSide<'a> {
    lines: &'a [&'a str],
    edits: &'a [LineEdit],
}

impl MergeSide<'_> {
    /// Returns `region` of `base` with this side's next `edit_count` edits applied, or `None` if `edit_count` is 0.
    fn apply_next_edits(&mut self, edit_count: usize, base: &[&str], region: &Range<usize>) -> Option<String> {
        let (applied_edits, remaining_edits) = self.edits.split_at(edit_count);
        self.edits = remaining_edits;
        let (first, last) = (applied_edits.first()?, applied_edits.last()?);
        let changed = &self.lines[first.new.start..last.new.end];
        Some([&base[region.start..first.old.start], changed, &base[last.old.end..region.end]].concat().concat())
    }
}

pub fn merge_three_way(base: &str, mine: &str, theirs: &str) -> MergeResult {
    // Terminate every line, so that appending a line does not count as changing the last one.
    let texts = [base, mine, theirs].map(|text| format!("{text}\n"));
    let [base, mine, theirs] = texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (my_edits, their_edits) = (compute_line_edits(&base, &mine), compute_line_edits(&base, &theirs));
    let mut sides = [MergeSide { lines: &mine, edits: &my_edits }, MergeSide { lines: &theirs, edits: &their_edits }];

    let (mut text, mut conflict_lines, mut merged_line_count) = (String::new(), Vec::new(), 0);
    while let Some((region, edit_counts)) = find_next_region(&sides) {
        text.extend(base[merged_line_count..region.start].iter().copied());
        let my_line = sides[0].edits.first().map(|edit| edit.new.start + 1);
        let [mine, theirs] = [0, 1].map(|side| sides[side].apply_next_edits(edit_counts[side], &base, &region));
        let theirs = theirs.filter(|theirs| Some(theirs) != mine.as_ref());
        conflict_lines.extend(my_line.filter(|_| mine.is_some() && theirs.is_some()));
        text.extend(mine.into_iter().chain(theirs));
        merged_line_count = region.end;
    }
    text.extend(base[merged_line_count..].iter().copied());
    text.pop();
    MergeResult { text, conflict_lines }
}

/// The first changed line range of the base, extended over every overlapping edit, and each side's edit count in it.
/// Two insertions at the same index overlap.
fn find_next_region(sides: &[MergeSide; 2]) -> Option<(Range<usize>, [usize; 2])> {
    let first_edits = sides.iter().filter_map(|side| side.edits.first());
    let mut region = first_edits.min_by_key(|edit| (edit.old.start, edit.old.end))?.old.clone();
    let mut edit_counts = [0, 0];
    loop {
        let get_next_edit = |side: usize| Some((side, sides[side].edits.get(edit_counts[side])?));
        let overlaps_region = |(_, edit): &(usize, &LineEdit)| edit.old.start < region.end || edit.old == region;
        let Some((side, edit)) = (0..2).filter_map(get_next_edit).find(overlaps_region) else {
            return Some((region, edit_counts));
        };
        region.end = region.end.max(edit.old.end);
        edit_counts[side] += 1;
    }
}
