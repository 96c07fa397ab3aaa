//! Parses `course.toml`: the course's id and title, and its ordered lessons with their settings.

use std::ops::{Range, RangeInclusive};

use toml_edit::{Item, TableLike};

use super::{Localized, ParseError};
use crate::storage::{
    sanitize_file_name,
    toml::{self, TomlError},
};

const VERSION: i64 = 1;
const MAX_LESSONS: usize = 200;
const COURSE_KEYS: [&str; 4] = ["version", "id", "title", "lesson"];
const LESSON_KEYS: [&str; 6] = ["id", "minutes", "view", "library", "tolerance", "outliers"];

/// The X-ray view that explains a lesson best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LessonView {
    Shaded,
    Steps,
    Normals,
    Depth,
    Slice,
    /// The trace of a single ray.
    Ray,
}

impl LessonView {
    const NAMES: [(&str, Self); 6] = [
        ("shaded", Self::Shaded),
        ("steps", Self::Steps),
        ("normals", Self::Normals),
        ("depth", Self::Depth),
        ("slice", Self::Slice),
        ("ray", Self::Ray),
    ];
}

/// How closely an answer must match the solution.
#[derive(Clone, Copy, Debug)]
pub(super) struct GradingRules {
    /// Whether an answer may call library functions that the solution does not call.
    pub allows_library: bool,
    /// Absolute for magnitudes up to 1, and relative above that.
    pub tolerance: f32,
    /// The fraction of samples that may exceed `tolerance`.
    pub max_outlier_fraction: f32,
}

pub(super) struct LessonEntry {
    pub id: String,
    pub minutes: u32,
    pub view: LessonView,
    pub rules: GradingRules,
}

pub(super) struct Manifest {
    pub id: String,
    pub title: Localized<String>,
    pub entries: Vec<LessonEntry>,
}

/// A TOML table, with the source text that its spans refer to.
struct TableReader<'a> {
    text: &'a str,
    table: &'a dyn TableLike,
    span: Option<Range<usize>>,
}

fn to_parse_error(text: &str, error: TomlError) -> ParseError {
    (error.get_location(text).line, error.message)
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let document = toml::parse_toml(text).map_err(|error| to_parse_error(text, error))?;
        let reader = TableReader { text, table: document.as_table(), span: None };
        let version = reader.read_required("version", "1", Item::as_integer)?;
        if version != VERSION {
            let message = tr!(
                "this course has version {version}, and this marchpad reads version {VERSION}; update marchpad",
                "このコースのバージョンは {version} ですが、この marchpad が読めるのは {VERSION} です。marchpad を更新してください",
            );
            return Err(reader.create_error("version", message));
        }
        reader.reject_unknown_keys(&COURSE_KEYS)?;
        let id = reader.read_id()?;
        let title = reader.read_optional("title", r#""…", { en = "…", ja = "…" }"#, |item| {
            let get_title = |code| item.as_str().or_else(|| item.get(code)?.as_str()).map(String::from);
            Localized::from_either(get_title("en"), get_title("ja"))
        })?;
        let tables = reader.read_required("lesson", &format!("[[lesson]] × 1..{MAX_LESSONS}"), |item| {
            item.as_array_of_tables().filter(|tables| tables.len() <= MAX_LESSONS)
        })?;
        let mut entries: Vec<LessonEntry> = Vec::new();
        for table in tables {
            let reader = TableReader { text, table, span: table.span() };
            let entry = reader.read_lesson_entry()?;
            if entries.iter().any(|previous_entry| previous_entry.id == entry.id) {
                let id = entry.id;
                return Err(reader.create_error(
                    "id",
                    tr!("two lessons have the id `{id}`", "id が `{id}` のレッスンが 2 つあります"),
                ));
            }
            entries.push(entry);
        }
        Ok(Self { title: title.unwrap_or_else(|| Localized::new(|_| id.clone())), id, entries })
    }
}

impl<'a> TableReader<'a> {
    fn read_lesson_entry(&self) -> Result<LessonEntry, ParseError> {
        self.reject_unknown_keys(&LESSON_KEYS)?;
        let views = LessonView::NAMES.map(|(name, _)| format!("\"{name}\"")).join(", ");
        let parse_view = |item: &Item| LessonView::NAMES.into_iter().find(|(name, _)| item.as_str() == Some(name));
        Ok(LessonEntry {
            id: self.read_id()?,
            minutes: self.read_number("minutes", 1.0..=600.0)?.unwrap_or(10.0) as u32,
            view: self.read_optional("view", &views, parse_view)?.map_or(LessonView::Shaded, |(_, view)| view),
            rules: GradingRules {
                allows_library: self.read_optional("library", "`true`, `false`", Item::as_bool)?.unwrap_or(false),
                tolerance: self.read_number("tolerance", 0.0..=1.0)?.unwrap_or(0.002) as f32,
                max_outlier_fraction: self.read_number("outliers", 0.0..=0.5)?.unwrap_or(0.0) as f32,
            },
        })
    }

    /// An id is used in file and directory names, so it must be portable.
    fn read_id(&self) -> Result<String, ParseError> {
        let expected_format = tr_static!(
            "a name of a-z, 0-9, - and _ that is not just a number",
            "a-z、0-9、-、_ でできた名前（数字だけは不可）"
        );
        let is_portable = |id: &&str| {
            id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
                && sanitize_file_name(id) == *id
                && id.parse::<usize>().is_err()
        };
        self.read_required("id", expected_format, |item| item.as_str().filter(is_portable).map(String::from))
    }

    fn read_number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, ParseError> {
        self.read_optional(key, &format!("{}..{}", range.start(), range.end()), |item| {
            toml::as_number(item.as_value()?).filter(|number| range.contains(number))
        })
    }

    fn read_optional<T>(
        &self,
        key: &str,
        expected_format: &str,
        read: impl Fn(&'a Item) -> Option<T>,
    ) -> Result<Option<T>, ParseError> {
        let create_type_error = || {
            self.create_error(
                key,
                tr!("`{key}` takes {expected_format}", "`{key}` に書けるのは {expected_format} です"),
            )
        };
        self.table.get(key).map(|item| read(item).ok_or_else(create_type_error)).transpose()
    }

    fn read_required<T>(
        &self,
        key: &str,
        expected_format: &str,
        read: impl Fn(&'a Item) -> Option<T>,
    ) -> Result<T, ParseError> {
        let format_message = || {
            tr!(
                "`{key}` is missing; it takes {expected_format}",
                "`{key}` がありません。書けるのは {expected_format} です"
            )
        };
        self.read_optional(key, expected_format, read)?.ok_or_else(|| self.create_error(key, format_message()))
    }

    fn reject_unknown_keys(&self, known_keys: &[&str]) -> Result<(), ParseError> {
        let Some((key, _)) = self.table.iter().find(|(key, _)| !known_keys.contains(key)) else { return Ok(()) };
        let known_keys = known_keys.join(", ");
        Err(self.create_error(
            key,
            tr!(
                "there is no key `{key}`; the keys are {known_keys}",
                "`{key}` というキーはありません。使えるのは {known_keys} です"
            ),
        ))
    }

    fn create_error(&self, key: &str, message: String) -> ParseError {
        let span = self.table.key(key).and_then(|key| key.span()).or(self.span.clone());
        to_parse_error(self.text, TomlError { span, message })
    }
}
