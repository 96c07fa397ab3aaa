//! The files of one shader, and spans that name their file. This module reads nothing from the disk.

use std::{num::NonZeroUsize, ops::Range, sync::Arc};

/// Identifies a file of a [`SourceSet`]. Ids start at 1, so that an `Option<Span>` needs no discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(NonZeroUsize);

impl FileId {
    fn from_index(index: usize) -> Self {
        Self(NonZeroUsize::MIN.saturating_add(index))
    }

    fn to_index(self) -> usize {
        self.0.get() - 1
    }
}

/// The file that a set was created with.
impl Default for FileId {
    fn default() -> Self {
        Self::from_index(0)
    }
}

/// A byte range in one file of a [`SourceSet`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    /// The file that `range` indexes.
    pub file: FileId,
    /// Both ends are character boundaries.
    pub range: Range<usize>,
}

/// One file of a [`SourceSet`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    /// The path or other name that reports show. It is empty for a text that is compiled without a name.
    pub name: Arc<str>,
    /// The complete source.
    pub text: Arc<str>,
}

/// The files of one shader, of which one is the main file. A clone shares them.
///
/// All the files are compiled, in one namespace and in the language of the main file. In GLSL, where a declaration must
/// precede its use, the other files come before the main file, in the order in which they were added.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceSet {
    /// In the order of their ids, and never empty.
    files: Arc<Vec<SourceFile>>,
    main_id: FileId,
}

impl SourceSet {
    /// Creates a set of one file, which is its main file.
    pub fn new(name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> Self {
        Self { files: Arc::new(vec![SourceFile { name: name.into(), text: text.into() }]), main_id: FileId::default() }
    }

    /// Adds a file. The ids of the other files stay valid.
    pub fn add_file(&mut self, name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> FileId {
        Arc::make_mut(&mut self.files).push(SourceFile { name: name.into(), text: text.into() });
        FileId::from_index(self.files.len() - 1)
    }

    /// Makes `id`, a file of this set, the main file.
    pub fn set_main_id(&mut self, id: FileId) {
        self.main_id = id;
    }

    /// Returns the id of the file that the user opened. A diagnostic without a span is reported for it.
    pub fn get_main_id(&self) -> FileId {
        self.main_id
    }

    /// Returns the text of the main file.
    pub fn get_main_text(&self) -> &Arc<str> {
        &self.get_file(self.main_id).text
    }

    /// Returns the name and text of a file.
    ///
    /// # Panics
    /// If this set has no file `id`.
    pub fn get_file(&self, id: FileId) -> &SourceFile {
        &self.files[id.to_index()]
    }

    /// Returns the source that `span` covers.
    pub fn get_span_text(&self, span: &Span) -> &str {
        &self.get_file(span.file).text[span.range.clone()]
    }

    /// Lists the files in the order in which they were added.
    pub fn list_files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId::from_index(index), file))
    }
}

/// One empty file without a name.
impl Default for SourceSet {
    fn default() -> Self {
        Self::new("", "")
    }
}

/// One file without a name.
impl<T: AsRef<str> + ?Sized> From<&T> for SourceSet {
    fn from(text: &T) -> Self {
        Self::new("", text.as_ref())
    }
}

impl From<&Self> for SourceSet {
    fn from(sources: &Self) -> Self {
        sources.clone()
    }
}
