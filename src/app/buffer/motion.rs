//! Cursor motion by grapheme clusters, words and lines.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Buffer, Selection};

/// A cursor motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    /// Down by this number of lines, or up if negative.
    Lines(isize),
    /// To the first non-blank character, or from there to column 0.
    LineStart,
    LineEnd,
    TextStart,
    TextEnd,
}

/// A word is a run of grapheme clusters of one class.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CharacterClass {
    Newline,
    Space,
    Symbol,
    Letter,
}

impl CharacterClass {
    pub(super) fn from_cluster(cluster: &str) -> Self {
        match cluster.chars().next() {
            None | Some('\n') => Self::Newline,
            Some(c) if c.is_whitespace() => Self::Space,
            Some(c) if c.is_alphanumeric() || c == '_' => Self::Letter,
            Some(_) => Self::Symbol,
        }
    }
}

/// The byte length of any leading whitespace and the following word. A newline counts as a word.
fn measure_word_length<'a>(clusters: impl Iterator<Item = &'a str>) -> usize {
    let (mut length, mut word_class) = (0, CharacterClass::Space);
    for cluster in clusters {
        match CharacterClass::from_cluster(cluster) {
            CharacterClass::Newline => return length.max(1),
            class if word_class == CharacterClass::Space || class == word_class => word_class = class,
            _ => break,
        }
        length += cluster.len();
    }
    length
}

impl Buffer {
    /// Moves the cursor. With `extend`, the selection keeps its anchor.
    pub fn move_cursor(&mut self, motion: Motion, extend: bool) {
        let selected = self.selection.to_range();
        let preferred_column = matches!(motion, Motion::Lines(_)).then(|| self.get_preferred_column());
        let head = match motion {
            Motion::Left if !extend && !selected.is_empty() => selected.start,
            Motion::Right if !extend && !selected.is_empty() => selected.end,
            _ => self.get_motion_target(motion),
        };
        self.set_selection(Selection { anchor: if extend { self.selection.anchor } else { head }, head });
        self.preferred_column = preferred_column;
    }

    /// The word at an offset, as a double click selects it.
    pub fn find_word_at(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let (left, right) = (before.graphemes(true).rev(), after.graphemes(true));
        let neighbors = left.clone().take(1).chain(right.clone().take(1));
        let class = neighbors.map(CharacterClass::from_cluster).max().filter(|class| *class != CharacterClass::Newline);
        let has_same_class = |cluster: &&str| Some(CharacterClass::from_cluster(cluster)) == class;
        let start = before.len() - left.take_while(has_same_class).map(str::len).sum::<usize>();
        start..before.len() + right.take_while(has_same_class).map(str::len).sum::<usize>()
    }

    pub(super) fn get_motion_target(&self, motion: Motion) -> usize {
        let cursor = self.get_cursor();
        let (before, after) = self.text.split_at(cursor);
        let line = self.get_line_index(cursor);
        match motion {
            Motion::Left => cursor - before.graphemes(true).next_back().map_or(0, str::len),
            Motion::Right => cursor + after.graphemes(true).next().map_or(0, str::len),
            Motion::WordLeft => cursor - measure_word_length(before.graphemes(true).rev()),
            Motion::WordRight => cursor + measure_word_length(after.graphemes(true)),
            Motion::Lines(count) => match line.checked_add_signed(count) {
                None => 0,
                Some(line) if line >= self.get_line_count() => self.text.len(),
                Some(line) => self.get_offset_at(line, self.get_preferred_column() as f32),
            },
            Motion::LineStart => {
                let line_start = self.get_line_range(line).start;
                let code_start = line_start + self.get_indentation(line).len();
                if cursor == code_start { line_start } else { code_start }
            }
            Motion::LineEnd => self.get_line_range(line).end,
            Motion::TextStart => 0,
            Motion::TextEnd => self.text.len(),
        }
    }

    fn get_preferred_column(&self) -> usize {
        self.preferred_column.unwrap_or_else(|| self.get_line_and_column(self.get_cursor()).1)
    }
}
