//! Lays a line out in monospace cells, as a terminal does: a wide character takes two cells, a tab advances to the next
//! tab stop, and a grapheme cluster is never split.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Columns from one tab stop to the next.
pub const TAB_WIDTH: usize = 4;

/// A run of printable ASCII, or a single other grapheme cluster.
#[derive(Clone, Debug)]
pub struct Segment {
    pub bytes: Range<usize>,
    pub columns: Range<usize>,
    /// Whether each byte is one cell.
    pub is_ascii: bool,
}

/// The segments of `line`, from left to right.
pub fn split_segments(line: &str) -> impl Iterator<Item = Segment> {
    let (mut offset, mut column) = (0, 0);
    std::iter::from_fn(move || {
        let rest = &line[offset..];
        let ascii_length = match rest.bytes().position(|byte| !(b' '..=b'~').contains(&byte)) {
            // The next character may be a combining mark on the last letter.
            Some(other) if !rest.as_bytes()[other].is_ascii() => other.saturating_sub(1),
            other => other.unwrap_or(rest.len()),
        };
        let (byte_count, cell_count) = match ascii_length {
            0 if rest.starts_with('\t') => (1, TAB_WIDTH - column % TAB_WIDTH),
            0 => rest.graphemes(true).next().map(|cluster| (cluster.len(), cluster.width().clamp(1, 2)))?,
            _ => (ascii_length, ascii_length),
        };
        let segment = Segment {
            bytes: offset..offset + byte_count,
            columns: column..column + cell_count,
            is_ascii: ascii_length > 0,
        };
        (offset, column) = (segment.bytes.end, segment.columns.end);
        Some(segment)
    })
}

/// The width of `line`, in cells.
pub fn measure_width(line: &str) -> usize {
    split_segments(line).last().map_or(0, |segment| segment.columns.end)
}

/// The byte offset of the cluster boundary that is nearest to `column`.
pub fn get_offset_at_column(line: &str, column: f32) -> usize {
    let Some(segment) = split_segments(line).find(|segment| column < segment.columns.end as f32) else {
        return line.len();
    };
    let column_in_segment = (column - segment.columns.start as f32).max(0.0);
    if segment.is_ascii {
        (segment.bytes.start + column_in_segment.round() as usize).min(segment.bytes.end)
    } else if column_in_segment * 2.0 <= segment.columns.len() as f32 {
        segment.bytes.start
    } else {
        segment.bytes.end
    }
}
