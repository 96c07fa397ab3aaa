//! Undo beyond the text: records slider changes and preset commands in the buffer's history, and tells the UI what a
//! reverted step changed.

use std::sync::Arc;

use super::{
    buffer::{Direction, RevertedStep, StepKind},
    command::Command,
    notification::{Notice, NotificationQueue},
    open_shader::OpenShader,
};
use crate::{revision::Revision, storage::SliderOverrides};

/// What the latest undo or redo changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UndoHighlight {
    /// If true, [`Buffer::get_reverted_ranges`](super::Buffer::get_reverted_ranges) returns the changed ranges.
    pub has_text_changed: bool,
    pub control_names: Vec<String>,
}

/// The slider values before a command runs.
pub(super) struct ValueCheckpoint {
    shader_id: Revision,
    step_count: u64,
    values: Arc<SliderOverrides>,
    /// The control that the command sets, if it sets only one.
    control_name: Option<String>,
}

impl ValueCheckpoint {
    pub fn capture(shader: &OpenShader, command: &Command) -> Self {
        Self {
            shader_id: shader.get_id(),
            step_count: shader.get_buffer().get_step_count(),
            values: shader.get_buffer().get_values().clone(),
            control_name: if let Command::SetValue(name, _) = command { Some(name.clone()) } else { None },
        }
    }

    /// Records an undo step if the command changed slider values without recording one.
    pub fn record_changes(self, shader: &mut OpenShader) {
        let has_new_step = shader.get_id() != self.shader_id || shader.get_buffer().get_step_count() != self.step_count;
        if !has_new_step && *shader.get_values() != *self.values {
            shader.get_buffer_mut().record_values(self.values, self.control_name);
        }
    }
}

#[derive(Default)]
pub(super) struct UndoController {
    /// Set while the command of an undo or redo step runs.
    replay_direction: Option<Direction>,
    highlight: Option<UndoHighlight>,
}

impl UndoController {
    pub fn take_highlight(&mut self) -> Option<UndoHighlight> {
        self.highlight.take()
    }

    /// Makes `inverse` the undo step of the command that is running, or its redo step if that command is an undo.
    pub fn record_inverse(&self, inverse: Command, shader: &mut OpenShader) {
        shader.get_buffer_mut().record_command(inverse, self.replay_direction);
    }

    /// Returns the command that `step` holds, if any. Run it, then call [`Self::finish_step`].
    pub fn begin_step(
        &mut self,
        step: &RevertedStep,
        shader: &OpenShader,
        notifications: &mut NotificationQueue,
    ) -> Option<Command> {
        notifications.remove_matching(|notice| notice.has_action(&Command::Redo));
        if step.undid_external_edit {
            notifications.push(create_external_edit_notice(shader));
        }
        let StepKind::Command(command) = &step.kind else { return None };
        self.replay_direction = Some(step.direction);
        Some((**command).clone())
    }

    /// Updates the highlight, and returns whether the text changed. `step` belongs to the file with `shader_id`; its
    /// command may have made another file the `active` one.
    pub fn finish_step(&mut self, step: &RevertedStep, shader_id: Revision, active: &OpenShader) -> bool {
        self.replay_direction = None;
        let has_text_changed = !active.get_buffer().get_reverted_ranges().is_empty();
        let (previous_values, values) = (&step.previous_values, active.get_values());
        let changed_names = (previous_values.keys().chain(values.keys()))
            .filter(|name| active.get_id() == shader_id && previous_values.get(*name) != values.get(*name));
        let highlight = self.highlight.get_or_insert_default();
        highlight.has_text_changed |= has_text_changed;
        highlight.control_names = changed_names.cloned().collect();
        has_text_changed
    }
}

fn create_external_edit_notice(shader: &OpenShader) -> Notice {
    let notice = Notice::new_info(tr!(
        "Undid a change that another program made to {}. Saving will overwrite it; the history keeps a copy.",
        "ほかのプログラムによる {} の変更を元に戻しました。保存すると上書きされますが、履歴にコピーが残ります。",
        shader.get_file_name()
    ));
    notice.with_action(tr_static!("Redo", "やり直す"), Command::Redo)
}
