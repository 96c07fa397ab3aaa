//! Decides which text of the active file goes to the validator, and which of its results still apply.

use std::path::PathBuf;

use crate::{
    app::{event::ValidationResult, open_shader::OpenShader, validator::Validator},
    revision::Revision,
};

/// Where the text of an accepted [`ValidationResult`] came from.
#[derive(PartialEq, Eq)]
pub(super) enum TextOrigin {
    Editor,
    /// Another program wrote the text, and the editor must now load it.
    External,
}

pub(super) struct ValidationScheduler {
    validator: Validator,
    /// The buffer revision last submitted.
    submitted_revision: Option<Revision>,
    submitted_path: PathBuf,
    /// The revision of the externally written text last submitted.
    submitted_candidate: Option<Revision>,
}

impl ValidationScheduler {
    pub fn new(validator: Validator) -> Self {
        Self { validator, submitted_revision: None, submitted_path: PathBuf::new(), submitted_candidate: None }
    }

    /// Makes the next [`Self::submit_changes`] submit the editor's text, even if it is unchanged.
    pub fn invalidate_submission(&mut self) {
        self.submitted_revision = None;
    }

    /// Keeps the editor's text from being submitted, because it has just been validated.
    pub fn mark_validated(&mut self, shader: &OpenShader) {
        self.submitted_revision = Some(shader.get_buffer().get_revision());
    }

    /// Submits the editor's text and any externally written text, if they are new.
    pub fn submit_changes(&mut self, shader: &mut OpenShader) {
        // *Save as* changes the directory that image paths are relative to.
        if self.submitted_path != shader.get_path() {
            self.submitted_path = shader.get_path().into();
            self.invalidate_submission();
        }
        let revision = shader.get_buffer().get_revision();
        if self.submitted_revision.replace(revision) != Some(revision) {
            self.validator.request_validation(shader, shader.get_text().into(), None);
            shader.update_draft();
        }
        // An external write that compiles is complete, so it can skip the debounce.
        if let Some(text) = shader.with_document(|document, text| document.poll_candidate(text))
            && self.submitted_candidate != shader.get_document().get_candidate_revision()
        {
            self.submitted_candidate = shader.get_document().get_candidate_revision();
            self.validator.request_validation(shader, text, self.submitted_candidate);
        }
    }

    /// Returns `None` if `validation` is stale.
    pub fn accept_result(&mut self, shader: &mut OpenShader, validation: &ValidationResult) -> Option<TextOrigin> {
        let ValidationResult { sources, candidate_revision, result, .. } = validation;
        let text = sources.get_main_text();
        let is_editor_text_validated = **shader.get_diagnostics().sources.get_main_text() == *shader.get_text();
        if candidate_revision.is_none() || *candidate_revision != self.submitted_candidate {
            // Ignores errors in an outdated text, and an external text that was never accepted.
            let is_stale = **text != *shader.get_text() && (result.is_err() || is_editor_text_validated);
            return (!is_stale).then_some(TextOrigin::Editor);
        }
        let is_accepted = shader.with_document(|document, editor_text| {
            document.poll_candidate(editor_text).is_some()
                && document.get_candidate_revision() == *candidate_revision
                && result.is_ok()
                && document.accept_candidate(editor_text).is_some()
        });
        if !is_accepted && !is_editor_text_validated {
            // The validator may have dropped the request for the editor's text in favor of this one.
            self.invalidate_submission();
        }
        is_accepted.then_some(TextOrigin::External)
    }
}
