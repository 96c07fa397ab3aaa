//! An open shader file: its buffer, document, compilation results and slider values.

use std::path::Path;

use super::{
    buffer::Buffer,
    document::{Document, SaveError},
};
use crate::{
    platform::FileSystem,
    revision::{Revision, Versioned},
    shader::{Control, Diagnostic, Params, Program, SourceSet, Value, write_params_to_source},
    storage::{DataDirectory, FileError, SliderOverride, SliderOverrides, WakeCallback},
};

/// Diagnostics and the files that their spans refer to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DiagnosticSet {
    pub sources: SourceSet,
    /// Errors first.
    pub list: Vec<Diagnostic>,
}

impl DiagnosticSet {
    pub fn has_error(&self) -> bool {
        self.list.iter().any(Diagnostic::is_error)
    }
}

/// What the editor needs at once: the buffer to change, and the diagnostics to display.
pub struct EditorState<'a> {
    pub buffer: &'a mut Buffer,
    pub diagnostics: &'a DiagnosticSet,
}

pub struct OpenShader {
    id: Revision,
    buffer: Buffer,
    document: Document,
    program: Option<Versioned<Program>>,
    diagnostics: DiagnosticSet,
    original_text: Option<String>,
    /// Whether `diagnostics` belong to a text that failed validation, instead of to `program`.
    has_validation_error: bool,
}

impl OpenShader {
    /// Also returns whether unsaved text was recovered from a draft.
    pub(super) fn open(
        path: &Path,
        data_directory: &DataDirectory,
        poll: bool,
        wake: WakeCallback,
    ) -> Result<(Self, bool), FileError> {
        let (document, initial) = Document::open(path, data_directory, poll, wake)?;
        let mut buffer = Buffer::new(&initial.text);
        *buffer.get_values_mut() = initial.values;
        let shader = Self {
            id: Revision::generate(),
            buffer,
            document,
            program: None,
            diagnostics: DiagnosticSet::default(),
            original_text: data_directory.read_original(path),
            has_validation_error: false,
        };
        Ok((shader, initial.is_recovered))
    }

    /// Generated when the file is opened.
    pub fn get_id(&self) -> Revision {
        self.id
    }

    pub fn get_buffer(&self) -> &Buffer {
        &self.buffer
    }

    pub(super) fn get_buffer_mut(&mut self) -> &mut Buffer {
        &mut self.buffer
    }

    pub(super) fn into_buffer(self) -> Buffer {
        self.buffer
    }

    pub(super) fn get_editor_state(&mut self) -> EditorState<'_> {
        EditorState { buffer: &mut self.buffer, diagnostics: &self.diagnostics }
    }

    /// The editor's text.
    pub fn get_text(&self) -> &str {
        self.buffer.get_text()
    }

    /// The editor's text, with the values of the modified sliders in place of their literals.
    pub(super) fn get_text_with_values(&self) -> String {
        match self.has_modified_values() {
            true => write_params_to_source(self.get_text(), &self.get_modified_values()),
            false => self.get_text().into(),
        }
    }

    pub fn get_document(&self) -> &Document {
        &self.document
    }

    /// Calls `operation` with the document and the editor's text.
    pub(super) fn with_document<T>(&mut self, operation: impl FnOnce(&mut Document, &str) -> T) -> T {
        operation(&mut self.document, self.buffer.get_text())
    }

    /// Saves to `path`, which becomes this shader's file.
    pub(super) fn save_as(&mut self, path: &Path, data_directory: &DataDirectory) -> Result<(), SaveError> {
        self.document.save_as(path, self.buffer.get_text())?;
        self.original_text = data_directory.read_original(path);
        Ok(())
    }

    /// The program of the latest valid text.
    pub fn get_program(&self) -> Option<&Versioned<Program>> {
        self.program.as_ref()
    }

    /// The diagnostics of the latest validated text.
    pub fn get_diagnostics(&self) -> &DiagnosticSet {
        &self.diagnostics
    }

    /// The initial text, if the file is a copy of a built-in or stored shader.
    pub fn get_original_text(&self) -> Option<&str> {
        self.original_text.as_deref()
    }

    pub fn get_path(&self) -> &Path {
        self.document.get_path()
    }

    pub(super) fn get_file_system(&self) -> &dyn FileSystem {
        self.document.get_file_system()
    }

    /// Whether `path` resolves to this shader's file.
    pub(super) fn has_path(&self, path: &Path) -> bool {
        self.get_file_system().is_same_file(self.get_path(), path)
    }

    /// The file name without its directory.
    pub fn get_file_name(&self) -> String {
        self.get_path().file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn is_dirty(&self) -> bool {
        self.document.is_dirty(self.buffer.get_text())
    }

    pub(super) fn get_values(&self) -> &SliderOverrides {
        self.buffer.get_values()
    }

    pub(super) fn set_values(&mut self, values: SliderOverrides) {
        *self.buffer.get_values_mut() = values;
    }

    pub(super) fn reset_value(&mut self, name: &str) {
        self.buffer.get_values_mut().remove(name);
    }

    pub(super) fn reset_values(&mut self) {
        self.buffer.get_values_mut().clear();
    }

    /// The current value of `control`, which must belong to [`Self::get_program`].
    pub fn get_value<'a>(&'a self, control: &'a Control) -> &'a Value {
        let modified = self.get_values().get(&control.name).filter(|modified| {
            modified.literal == *control.get_default_value() && control.get_type().can_represent(&modified.value)
        });
        modified.map_or(control.get_default_value(), |modified| &modified.value)
    }

    /// Whether a slider differs from its literal.
    pub fn is_value_modified(&self, name: &str) -> bool {
        let control = self.program.as_ref().and_then(|program| program.find_control(name));
        control
            .zip(self.get_values().get(name))
            .is_some_and(|(control, modified)| *control.get_default_value() == modified.literal)
    }

    pub fn has_modified_values(&self) -> bool {
        self.get_values().keys().any(|name| self.is_value_modified(name))
    }

    pub(super) fn get_modified_values(&self) -> Params {
        let modified = self.get_values().iter().filter(|(name, _)| self.is_value_modified(name));
        modified.map(|(name, modified)| (name.clone(), modified.value.clone())).collect()
    }

    /// Does nothing unless the program has a control `name` whose type can represent `value`.
    pub(super) fn set_value(&mut self, name: &str, value: Value) {
        let control = self.program.as_ref().and_then(|program| program.find_control(name));
        match control
            .filter(|control| control.get_type().can_represent(&value))
            .map(|control| control.get_default_value().clone())
        {
            Some(literal) if literal == value => drop(self.buffer.get_values_mut().remove(name)),
            Some(literal) => drop(self.buffer.get_values_mut().insert(name.into(), SliderOverride { value, literal })),
            None => {}
        }
    }

    /// Sets the program. Editing a control's literal resets its slider to that literal.
    pub(super) fn set_program(&mut self, program: Versioned<Program>) {
        // The program of an outdated text must not drop values that an undo has since restored.
        if **program.get_text() == *self.buffer.get_text() {
            self.buffer.get_values_mut().retain(|name, old| {
                program.find_control(name).is_none_or(|control| {
                    *control.get_default_value() == old.literal && control.get_type().can_represent(&old.value)
                })
            });
        }
        self.diagnostics =
            DiagnosticSet { sources: program.get_sources().clone(), list: program.get_warnings().to_vec() };
        self.program = Some(program);
        self.has_validation_error = false;
    }

    /// Schedules a write of the text and the slider values to the draft, for crash recovery.
    pub(super) fn update_draft(&mut self) {
        self.document.update_draft(self.buffer.get_text(), self.buffer.get_values());
    }

    pub(super) fn set_validation_errors(&mut self, diagnostics: DiagnosticSet) {
        self.diagnostics = diagnostics;
        self.has_validation_error = true;
    }

    /// Replaces the render error and the SDF warnings, if `program` is that of the latest validated text. Returns
    /// whether the diagnostics changed.
    pub(super) fn set_render_diagnostics(
        &mut self,
        program: &Versioned<Program>,
        error: Option<Diagnostic>,
        field_warnings: &[Diagnostic],
    ) -> bool {
        let is_current = !self.has_validation_error && self.program.as_ref() == Some(program);
        let list: Vec<_> =
            error.into_iter().chain(program.get_warnings().iter().chain(field_warnings).cloned()).collect();
        let has_changed = is_current && self.diagnostics.list != list;
        if has_changed {
            self.diagnostics.list = list;
        }
        has_changed
    }
}
