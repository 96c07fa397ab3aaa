//! Line diffs in bounded time, built on `similar`.
//! The bound is a work budget rather than a timeout, so that a merge gives the same result on every machine.

use std::{ops::Range, time::Duration};

use similar::{
    Algorithm, DiffOp, DiffTag, Instant,
    algorithms::{Capture, diff_anchored_deadline},
};

/// Limit on the sum of [`estimate_search_cost`] over all Myers searches of one diff.
const SEARCH_BUDGET: usize = 4000 * 4000;
/// Unchanged lines shown on each side of a change.
const CONTEXT_LINES: usize = 3;

/// Replaces the line indices `old` of the old text with the line indices `new` of the new text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LineEdit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl LineEdit {
    fn is_empty(&self) -> bool {
        self.old.is_empty() && self.new.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Unchanged,
    Removed,
    Added,
    /// Unchanged lines that are left out.
    Omitted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffLine {
    pub kind: LineKind,
    /// One-based: in the old text for a removed line, and in the new text otherwise.
    pub line_number: usize,
    pub text: String,
}

/// The changed lines, with context lines around each change. Empty for equal texts.
pub fn diff_lines(old: &str, new: &str) -> Vec<DiffLine> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut output = Vec::new();
    let mut push_lines = |kind, range: Range<usize>| {
        let lines = if kind == LineKind::Removed { &old } else { &new };
        let get_line_text =
            |index: usize| if kind == LineKind::Omitted { "" } else { lines[index].trim_end_matches('\n') };
        output.extend(range.map(|index| DiffLine { kind, line_number: index + 1, text: get_line_text(index).into() }));
    };
    let edits = compute_line_edits(&old, &new);
    let mut next_index = 0;
    for (index, edit) in edits.iter().enumerate() {
        let start = edit.new.start.saturating_sub(CONTEXT_LINES).max(next_index);
        push_lines(LineKind::Omitted, next_index..start.min(next_index + 1));
        push_lines(LineKind::Unchanged, start..edit.new.start);
        push_lines(LineKind::Removed, edit.old.clone());
        push_lines(LineKind::Added, edit.new.clone());
        next_index =
            edits.get(index + 1).map_or(new.len(), |next_edit| next_edit.new.start).min(edit.new.end + CONTEXT_LINES);
        push_lines(LineKind::Unchanged, edit.new.end..next_index);
    }
    output
}

/// Returns edits in ascending order, with at least one unchanged line between any two.
///
/// A long text is first split by [`compute_anchored_edits`]. A region over the remaining budget becomes a single edit.
pub(super) fn compute_line_edits(old: &[&str], new: &[&str]) -> Vec<LineEdit> {
    let changed_region = find_changed_region(old, new);
    let is_over_budget = estimate_search_cost(&changed_region) > SEARCH_BUDGET;
    let regions = if is_over_budget { compute_anchored_edits(old, new) } else { vec![changed_region] };
    let (mut edits, mut budget) = (Vec::new(), SEARCH_BUDGET);
    for region in regions {
        match budget.checked_sub(estimate_search_cost(&region)) {
            Some(remaining_budget) => {
                budget = remaining_budget;
                let operations =
                    similar::capture_diff(Algorithm::Myers, old, region.old.clone(), new, region.new.clone());
                edits.extend(collect_edits(&operations, &region));
            }
            None => edits.push(region),
        }
    }
    edits
}

/// A coarse diff in O(n log n) time, which aligns only the lines that occur exactly once in each text.
pub(crate) fn compute_anchored_edits(old: &[&str], new: &[&str]) -> Vec<LineEdit> {
    let region = find_changed_region(old, new);
    // `similar` always finds the anchors; an expired deadline makes it skip the search between them.
    let now = Instant::now();
    let expired_deadline = Some(now.checked_sub(Duration::from_secs(1)).unwrap_or(now));
    let (mut capture, LineEdit { old: old_range, new: new_range }) = (Capture::new(), region.clone());
    let Ok(()) = diff_anchored_deadline(
        Algorithm::Myers,
        &mut capture,
        old,
        old_range,
        new,
        new_range,
        |_| true,
        expired_deadline,
    );
    let edits = collect_edits(capture.ops(), &region).into_iter().map(|edit| trim_common_lines(old, new, edit));
    edits.filter(|edit| !edit.is_empty()).collect()
}

/// The parts of `region` between the equal ranges of `operations`.
fn collect_edits(operations: &[DiffOp], region: &LineEdit) -> Vec<LineEdit> {
    let (mut edits, mut old_start, mut new_start) = (Vec::new(), region.old.start, region.new.start);
    for (_, old, new) in operations.iter().map(DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag == DiffTag::Equal) {
        edits.push(LineEdit { old: old_start..old.start, new: new_start..new.start });
        (old_start, new_start) = (old.end, new.end);
    }
    edits.push(LineEdit { old: old_start..region.old.end, new: new_start..region.new.end });
    edits.retain(|edit| !edit.is_empty());
    edits
}

/// A Myers search is quadratic in the line count at worst.
fn estimate_search_cost(region: &LineEdit) -> usize {
    (region.old.len() + region.new.len()).saturating_pow(2)
}

fn find_changed_region(old: &[&str], new: &[&str]) -> LineEdit {
    trim_common_lines(old, new, LineEdit { old: 0..old.len(), new: 0..new.len() })
}

/// Removes the common prefix and suffix of the two sides from `region`.
fn trim_common_lines(old: &[&str], new: &[&str], mut region: LineEdit) -> LineEdit {
    let is_equal = |&(old_index, new_index): &(usize, usize)| old[old_index] == new[new_index];
    let prefix_length = region.old.clone().zip(region.new.clone()).take_while(is_equal).count();
    region.old.start += prefix_length;
    region.new.start += prefix_length;
    let suffix_length = region.old.clone().rev().zip(region.new.clone().rev()).take_while(is_equal).count();
    region.old.end -= suffix_length;
    region.new.end -= suffix_length;
    region
}
