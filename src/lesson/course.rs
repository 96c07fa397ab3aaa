//! A course: `course.toml` and one subdirectory per lesson, on disk or embedded in the binary.

use std::{
    ops::Range,
    path::{Component, Path, PathBuf},
    sync::{Arc, LazyLock},
};

use include_dir::{Dir, File, include_dir};

use super::{
    Expectation, KnownAnswer, LessonView, Localized, ParseError,
    check::Check,
    manifest::{GradingRules, LessonEntry, Manifest},
    prose::Prose,
    template::{LessonTemplate, parse_directive},
};
use crate::{
    i18n::Language,
    platform::FileSystem,
    shader::{limits::MAX_SOURCE_BYTES, syntax::Syntax},
    storage::{self, FileError, FileErrorKind},
};

const MANIFEST_FILE_NAME: &str = "course.toml";

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders/lessons");

fn list_built_in_files() -> impl Iterator<Item = &'static File<'static>> {
    BUILT_IN.files().chain(BUILT_IN.dirs().flat_map(Dir::files))
}

#[derive(Debug)]
pub struct Course {
    /// The name of the learner's workspace directory. Also identifies the course in a submission.
    pub id: String,
    pub title: Localized<String>,
    /// Never empty.
    pub lessons: Vec<Lesson>,
    pub is_built_in: bool,
}

#[derive(Debug)]
pub struct Lesson {
    pub id: String,
    pub minutes: u32,
    pub view: LessonView,
    pub prose: Localized<Prose>,
    /// Used in error messages.
    pub(super) directory: PathBuf,
    pub(super) rules: GradingRules,
    pub(super) check: Check,
    template: LessonTemplate,
    /// The function that contains the gap: the lines that the learner writes.
    function_name: String,
}

/// Where a course's files are.
enum CourseSource<'a> {
    BuiltIn,
    Directory(&'a dyn FileSystem, &'a Path),
}

impl Course {
    pub fn get_built_in() -> Arc<Self> {
        static COURSE: LazyLock<Arc<Course>> =
            LazyLock::new(|| CourseSource::BuiltIn.load_course().expect("the built-in course is valid").into());
        COURSE.clone()
    }

    /// Loads the course in `directory`, which may also be the path of its `course.toml`. `None` selects the built-in
    /// one.
    pub fn load(file_system: &dyn FileSystem, directory: Option<&Path>) -> Result<Arc<Self>, FileError> {
        let Some(path) = directory else { return Ok(Self::get_built_in()) };
        let directory = path.parent().filter(|_| path.ends_with(MANIFEST_FILE_NAME)).unwrap_or(path);
        Ok(CourseSource::Directory(file_system, directory).load_course()?.into())
    }

    /// Copies the built-in course into `directory` for editing. Never overwrites a file. The copy gets its own id, so
    /// that it shares no workspace or submissions with the original.
    pub fn copy_built_in(file_system: &dyn FileSystem, directory: &Path) -> Result<(), FileError> {
        let built_in_id = &Self::get_built_in().id;
        let [old_line, new_line] =
            [built_in_id, &derive_copy_id(file_system, built_in_id, directory)].map(|id| format!("id = \"{id}\""));
        let get_contents =
            |file: &File| match file.contents_utf8().filter(|_| file.path() == Path::new(MANIFEST_FILE_NAME)) {
                Some(manifest) => manifest.replacen(&old_line, &new_line, 1).into_bytes(),
                None => file.contents().to_vec(),
            };
        let copies: Vec<_> =
            list_built_in_files().map(|file| (directory.join(file.path()), get_contents(file))).collect();
        if let Some((existing_path, _)) = copies.iter().find(|(path, _)| file_system.exists(path)) {
            return Err(FileError::new(existing_path, FileErrorKind::AlreadyExists));
        }
        copies.iter().try_for_each(|(path, bytes)| storage::create_new(file_system, path, bytes))
    }

    /// The index of the lesson whose id or one-based number is `name`.
    pub fn find_lesson_index(&self, name: &str) -> Result<usize, String> {
        let by_number = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let by_id = self.lessons.iter().position(|lesson| lesson.id.eq_ignore_ascii_case(name));
        by_id.or(by_number.filter(|&index| index < self.lessons.len())).ok_or_else(|| {
            let ids = self.lessons.iter().map(|lesson| lesson.id.as_str()).collect::<Vec<_>>().join(", ");
            let count = self.lessons.len();
            tr!(
                "there is no lesson `{name}`; give a number from 1 to {count}, or one of {ids}",
                "`{name}` というレッスンはありません。1 から {count} の番号か、次のどれかを指定してください: {ids}",
            )
        })
    }
}

/// `original_id` and the name of `directory`, or a hash of that name if an id can't hold it.
fn derive_copy_id(file_system: &dyn FileSystem, original_id: &str, directory: &Path) -> String {
    const MAX_NAME_BYTES: usize = 40;
    let name = file_system
        .resolve_path(directory)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
        .replace(' ', "-");
    if (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    {
        format!("{original_id}-{name}")
    } else {
        format!("{original_id}-{:08x}", xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32)
    }
}

impl Lesson {
    pub fn get_title(&self) -> &str {
        &self.prose.get_current().title
    }

    pub fn get_known_answers(&self) -> &[KnownAnswer] {
        &self.check.answers
    }

    /// The whole shader, with `code` in the gap.
    pub fn fill_gap(&self, code: &str, language: Language) -> String {
        self.template.fill_gap(code, language)
    }

    pub fn get_starter_source(&self, language: Language) -> String {
        let starter = self.get_known_answers().iter().find(|answer| answer.expectation == Expectation::Starter);
        self.fill_gap(starter.map_or("", |starter| &starter.code), language)
    }

    /// The lines that fill the gap.
    pub fn get_solution_code(&self, language: Language) -> &str {
        self.template.solution.get(language).trim_end()
    }

    pub fn get_solution_source(&self, language: Language) -> String {
        self.fill_gap(self.get_solution_code(language), language)
    }

    /// The byte range in `text` of the function that contains the gap.
    pub fn find_function_span(&self, text: &Syntax) -> Option<Range<usize>> {
        Some(text.get_span(text.items[text.find_item_index(&self.function_name)?].tokens.clone()))
    }

    /// The byte range between the gap's marker lines, excluding leading and trailing whitespace.
    pub fn find_gap_span(text: &str) -> Option<Range<usize>> {
        let opening_marker = text.find("// ▼")?;
        let gap_start = opening_marker + text[opening_marker..].find('\n')?;
        let closing_marker = gap_start + text[gap_start..].find("// ▲")?;
        let code = &text[gap_start..closing_marker];
        let end = gap_start + code.trim_end().len();
        Some((closing_marker - code.trim_start().len()).min(end)..end)
    }
}

impl CourseSource<'_> {
    fn load_course(&self) -> Result<Course, FileError> {
        let Manifest { id, title, entries } = self.parse_file(Path::new(MANIFEST_FILE_NAME), Manifest::parse)?;
        Ok(Course {
            is_built_in: matches!(self, Self::BuiltIn),
            id,
            title,
            lessons: entries.into_iter().map(|entry| self.load_lesson(entry)).collect::<Result<_, _>>()?,
        })
    }

    fn load_lesson(&self, LessonEntry { id, minutes, view, rules }: LessonEntry) -> Result<Lesson, FileError> {
        let directory = Path::new(&id);
        let read_prose = |name| match self.parse_file(&directory.join(name), Prose::parse) {
            Err(error) if error.kind == FileErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        };
        let prose = Localized::from_either(read_prose("en.md")?, read_prose("ja.md")?)
            .ok_or_else(|| FileError::new(self.get_path(&directory.join("en.md")), FileErrorKind::NotFound))?;
        let template = self.parse_file(&directory.join("lesson.wgsl"), |text| self.parse_template(text))?;
        let check = self.parse_file(&directory.join("check.wgsl"), Check::parse)?;
        let function_name = template.find_gap_function_name().unwrap_or_default();
        Ok(Lesson {
            directory: self.get_path(directory),
            id,
            minutes,
            view,
            prose,
            rules,
            check,
            template,
            function_name,
        })
    }

    fn parse_template(&self, text: &str) -> Result<LessonTemplate, ParseError> {
        let mut parts = Vec::new();
        let mut remaining_bytes = MAX_SOURCE_BYTES;
        for (number, line) in (1..).zip(text.lines()) {
            parts.push((
                number,
                self.expand_includes(line, 0, &mut remaining_bytes).map_err(|message| (number, message))?,
            ));
        }
        let lines = parts.iter().flat_map(|(number, part)| part.split('\n').map(|line| (*number, line)));
        LessonTemplate::parse(&lines.collect::<Vec<_>>())
    }

    /// Returns `line`, or the lines that it includes. Subtracts each included file's size from `remaining_bytes`.
    fn expand_includes(&self, line: &str, depth: usize, remaining_bytes: &mut usize) -> Result<String, String> {
        let Some(name) = parse_directive(line, "include") else { return Ok(line.into()) };
        // Accept backslashes, so that a course written on Windows loads on every platform.
        let name = &name.replace('\\', "/");
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(tr!(
                "`{name}` must be a path inside the course's directory",
                "`{name}` には、コースのフォルダーの中のパスを指定してください",
            ));
        }
        let text = self.read_file(Path::new(name)).map_err(|error| error.to_string())?;
        *remaining_bytes = remaining_bytes.checked_sub(text.len()).filter(|_| depth < 8).ok_or_else(|| {
            tr!(
                "`{name}` includes itself, or exceeds the include limit",
                "`{name}` が自分自身を取り込んでいるか、取り込む量が多すぎます"
            )
        })?;
        Ok(text
            .lines()
            .map(|line| self.expand_includes(line, depth + 1, remaining_bytes))
            .collect::<Result<Vec<_>, _>>()?
            .join("\n"))
    }

    fn parse_file<T>(&self, name: &Path, parse: impl FnOnce(&str) -> Result<T, ParseError>) -> Result<T, FileError> {
        parse(&self.read_file(name)?).map_err(|(line, message)| FileError {
            position: Some((line, 1)),
            ..FileError::new(self.get_path(name), FileErrorKind::Malformed(message))
        })
    }

    fn read_file(&self, name: &Path) -> Result<String, FileError> {
        if let Self::Directory(file_system, _) = self {
            let file = storage::read_text(*file_system, &self.get_path(name))?;
            let message =
                tr_static!("this is not UTF-8; save it as UTF-8", "UTF-8 ではありません。UTF-8 で保存し直してください");
            let create_encoding_error =
                || FileError::new(self.get_path(name), FileErrorKind::Malformed(message.into()));
            return if file.is_lossy { Err(create_encoding_error()) } else { Ok(file.text) };
        }
        let contents = BUILT_IN.get_file(name).and_then(File::contents_utf8);
        contents.map(storage::normalize_line_endings).ok_or_else(|| FileError::new(name, FileErrorKind::NotFound))
    }

    fn get_path(&self, name: &Path) -> PathBuf {
        match self {
            Self::BuiltIn => name.into(),
            Self::Directory(_, directory) => directory.join(name),
        }
    }
}
