//! Quitting without losing work. Unsaved changes normally go into a draft. If the draft can't be written, the user is
//! asked; if nobody can be asked, a recovery copy is written outside the data directory.

use std::{io::Write, path::PathBuf};

use super::open_shader::OpenShader;
use crate::storage::{FileError, recovery};

/// What quitting now would lose.
#[derive(Clone, Debug, PartialEq)]
pub struct QuitPrompt {
    /// Each file with unsaved changes whose draft can't be written, and the write error.
    pub files: Vec<(PathBuf, FileError)>,
    /// Whether one of `files` has moved sliders, which [`QuitCommand::Save`](super::QuitCommand::Save) writes into its
    /// source.
    pub has_modified_sliders: bool,
    /// Why the last [`QuitCommand::Save`](super::QuitCommand::Save) failed.
    pub save_error: Option<String>,
}

#[derive(Default)]
enum QuitState {
    #[default]
    Running,
    Prompting(QuitPrompt),
    Quitting,
    /// Quitting, and every unsaved change has been stored or explicitly discarded.
    Finished,
}

#[derive(Default)]
pub(super) struct QuitController {
    state: QuitState,
}

impl QuitController {
    pub fn is_quitting(&self) -> bool {
        matches!(self.state, QuitState::Quitting | QuitState::Finished)
    }

    pub fn get_prompt(&self) -> Option<&QuitPrompt> {
        if let QuitState::Prompting(prompt) = &self.state { Some(prompt) } else { None }
    }

    pub fn get_prompted_paths(&self) -> Vec<PathBuf> {
        self.get_prompt().iter().flat_map(|prompt| &prompt.files).map(|(path, _)| path.clone()).collect()
    }

    /// Quits, or opens a prompt if a draft of `open_files` can't be written or an export is running.
    pub fn request_quit<'a>(
        &mut self,
        open_files: impl Iterator<Item = &'a mut OpenShader>,
        is_exporting: bool,
        save_error: Option<String>,
    ) {
        let mut prompt = QuitPrompt { files: Vec::new(), has_modified_sliders: false, save_error };
        for shader in open_files {
            if let Some(error) = flush_draft(shader) {
                prompt.files.push((shader.get_path().into(), error));
                prompt.has_modified_sliders |= shader.has_modified_values();
            }
        }
        let needs_prompt = !prompt.files.is_empty() || is_exporting;
        self.state = if needs_prompt { QuitState::Prompting(prompt) } else { QuitState::Quitting };
    }

    pub fn force_quit(&mut self, active: &mut OpenShader) {
        // At logout the display server may end the process before the window has closed.
        _ = flush_draft(active);
        self.state = QuitState::Quitting;
    }

    /// Quits without recovery copies, because the user has saved or discarded the files of the prompt.
    pub fn confirm_quit(&mut self) {
        self.state = QuitState::Finished;
    }

    pub fn cancel_quit(&mut self) {
        self.state = QuitState::Running;
    }

    /// Writes every draft, and a recovery copy for each one that fails. Reports those on standard error.
    pub fn store_unsaved_changes<'a>(&mut self, open_files: impl Iterator<Item = &'a mut OpenShader>) {
        let is_finished = matches!(std::mem::replace(&mut self.state, QuitState::Finished), QuitState::Finished);
        for shader in open_files {
            let Some(error) = flush_draft(shader).filter(|_| !is_finished) else { continue };
            let (name, text) = (shader.get_file_name(), shader.get_text_with_values());
            let message = match recovery::write_copy(shader.get_file_system(), shader.get_path(), &text) {
                Ok(copy) => tr!(
                    "The draft of {name} could not be written: {error}\nIts unsaved changes are in {}",
                    "{name} の下書きを書き込めませんでした: {error}\n未保存の変更は {} にあります",
                    copy.display()
                ),
                Err(errors) => tr!(
                    "Neither the draft nor a copy of {name} could be written: {error}\n{}\nIts unsaved text follows.\n{text}",
                    "{name} の下書きもコピーも書き込めませんでした: {error}\n{}\n未保存のテキストは次のとおりです。\n{text}",
                    errors.iter().map(FileError::to_string).collect::<Vec<_>>().join("\n")
                ),
            };
            // After SIGHUP the terminal may be closed, and `eprintln!` would panic.
            _ = writeln!(std::io::stderr(), "{message}");
        }
    }
}

/// Writes the draft. Returns the error only if the draft holds changes that the user made.
fn flush_draft(shader: &mut OpenShader) -> Option<FileError> {
    shader.update_draft();
    // Values from the command line or from an earlier draft are not new work.
    let has_new_values = shader.has_modified_values() && shader.get_buffer().get_step_count() > 0;
    shader.get_document().flush_draft().err().filter(|_| shader.is_dirty() || has_new_values)
}
