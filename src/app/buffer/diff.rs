//! Byte-range edits between two texts, and the mapping of offsets through them.
//! It runs on the UI thread, so it uses the O(n log n) anchored diff rather than a minimal one.

use std::ops::Range;

use crate::storage::compute_anchored_edits;

/// A byte range of the old text, and its replacement.
pub type Edit = (Range<usize>, String);

/// Whether an offset stays before or moves after text that is inserted exactly at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bias {
    Before,
    After,
}

/// Maps `offset` through `edits`. Inside replaced text the result may split a character.
pub fn map_offset(offset: usize, edits: &[Edit], bias: Bias) -> usize {
    let mut mapped_offset = offset;
    for (old, new) in edits {
        if offset < old.start || (offset == old.start && (bias == Bias::Before || !old.is_empty())) {
            break;
        } else if offset < old.end {
            return mapped_offset - (offset - old.start).saturating_sub(new.len());
        }
        mapped_offset = mapped_offset + new.len() - old.len();
    }
    mapped_offset
}

/// Small edits, in ascending order, that transform `old` into `new`.
pub fn compute_edits(old: &str, new: &str) -> Vec<Edit> {
    let Some((old_range, new_range)) = trim_common_affixes(old, new) else { return Vec::new() };
    if old_range.is_empty() || new_range.is_empty() || !old[old_range.clone()].contains('\n') {
        return vec![(old_range, new[new_range].to_owned())];
    }
    let old_lines: Vec<_> = old[old_range.clone()].split_inclusive('\n').collect();
    let new_lines: Vec<_> = new[new_range].split_inclusive('\n').collect();
    let (mut edits, mut offset, mut line_index) = (Vec::new(), old_range.start, 0);
    for line_edit in compute_anchored_edits(&old_lines, &new_lines) {
        offset += old_lines[line_index..line_edit.old.start].iter().map(|line| line.len()).sum::<usize>();
        line_index = line_edit.old.end;
        let mut push_edit = |old: &str, new: &str| {
            if let Some((old_range, new_range)) = trim_common_affixes(old, new) {
                edits.push((offset + old_range.start..offset + old_range.end, new[new_range].to_owned()));
            }
            offset += old.len();
        };
        let (removed_lines, added_lines) = (&old_lines[line_edit.old], &new_lines[line_edit.new]);
        // Pairing lines keeps the cursor on its line when a whole block changes, as on reindentation.
        if removed_lines.len() == added_lines.len() {
            removed_lines.iter().zip(added_lines).for_each(|(old, new)| push_edit(old, new));
        } else {
            push_edit(&removed_lines.concat(), &added_lines.concat());
        }
    }
    edits
}

/// The byte ranges of `old` and `new` without their common prefix and suffix; `None` if the texts are equal.
fn trim_common_affixes(old: &str, new: &str) -> Option<(Range<usize>, Range<usize>)> {
    // Whole blocks compare many times faster than single bytes.
    const BLOCK_SIZE: usize = 128;
    let (a, b) = (old.as_bytes(), new.as_bytes());
    let start =
        BLOCK_SIZE * count_common_prefix(a.as_chunks::<BLOCK_SIZE>().0.iter(), b.as_chunks::<BLOCK_SIZE>().0.iter());
    let start = old.floor_char_boundary(start + count_common_prefix(a[start..].iter(), b[start..].iter()));
    let (a, b) = (&a[start..], &b[start..]);
    let suffix_length = BLOCK_SIZE * count_common_prefix(a.rchunks_exact(BLOCK_SIZE), b.rchunks_exact(BLOCK_SIZE));
    let suffix_length =
        suffix_length + count_common_prefix(a.iter().rev().skip(suffix_length), b.iter().rev().skip(suffix_length));
    let end = old.ceil_char_boundary(old.len() - suffix_length);
    let ranges = (start..end, start..new.len() - (old.len() - end));
    (!ranges.0.is_empty() || !ranges.1.is_empty()).then_some(ranges)
}

fn count_common_prefix<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}
