//! The table of window actions, from which the menus, shortcuts and manual are derived.

use egui::{Key, KeyboardShortcut, Modifiers, ViewportCommand};

use super::{FileDialogKind, Panels, UiRequest, preset_name::PresetNameForm};
use crate::{
    app::{Command, Playground, Preference, RenderScale, ViewportPoint, XrayCommand},
    gpu::xray::XrayView,
    shader::View,
    storage::Settings,
};

pub(super) const EDITOR_PANEL: &str = Settings::EDITOR_PANEL;
pub(super) const SIDE_PANEL: &str = Settings::SIDE_PANEL;
const ZOOM_STEP: f32 = 0.1;
pub(super) const VIEW_ACTIONS: [Action; 5] = [
    Action::ShowXrayView(XrayView::Shaded),
    Action::ShowXrayView(XrayView::Steps),
    Action::ShowXrayView(XrayView::Normals),
    Action::ShowXrayView(XrayView::Depth),
    Action::ShowXrayView(XrayView::Slice),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    New,
    Open,
    AddImage,
    Save,
    SaveAs,
    Revert,
    RestoreOriginal,
    Screenshot,
    Export,
    Quit,
    ShowEditor,
    ShowSidePanel,
    ShowHistory,
    ViewportOnly,
    FullScreen,
    LightTheme,
    ZoomIn,
    ZoomOut,
    ZoomReset,
    Play,
    Restart,
    ResetView,
    AlwaysFullResolution,
    PrePass,
    WriteValuesToSource,
    ResetValues,
    SavePreset,
    SavePresetAs,
    UndoPresetLoad,
    OpenPresetSource,
    ApplyToLinkedShader,
    Gallery,
    ShowXrayView(XrayView),
    TraceRay,
    ContinueCourse,
    PreviousLesson,
    NextLesson,
    RestartLesson,
    SubmitLessons,
    PresenterMode,
    OpenCourse,
    BuiltInCourse,
    LeaveCourse,
}

use Action::*;

impl Action {
    /// Each menu's title, and its actions in groups.
    pub fn get_menus() -> [(&'static str, &'static [&'static [Self]]); 6] {
        [
            (
                tr_static!("File", "ファイル"),
                &[
                    &[New, Open, Gallery, AddImage],
                    &[Save, SaveAs, Revert, RestoreOriginal],
                    &[Screenshot, Export],
                    &[Quit],
                ],
            ),
            (
                tr_static!("View", "表示"),
                &[
                    &[ShowEditor, ShowSidePanel, ShowHistory],
                    &[ViewportOnly, FullScreen],
                    &[LightTheme, ZoomIn, ZoomOut, ZoomReset],
                ],
            ),
            (tr_static!("Image", "絵"), &[&[Play, Restart, ResetView], &[AlwaysFullResolution, PrePass]]),
            (tr_static!("X-ray", "X線"), &[&VIEW_ACTIONS, &[TraceRay]]),
            (
                tr_static!("Values", "値"),
                &[
                    &[WriteValuesToSource, ResetValues],
                    &[SavePreset, SavePresetAs, UndoPresetLoad, OpenPresetSource, ApplyToLinkedShader],
                ],
            ),
            (
                tr_static!("Lessons", "レッスン"),
                &[
                    &[ContinueCourse, PreviousLesson, NextLesson],
                    &[RestartLesson, SubmitLessons, LeaveCourse],
                    &[PresenterMode, OpenCourse, BuiltInCourse],
                ],
            ),
        ]
    }

    pub fn iter_all() -> impl Iterator<Item = Self> {
        Self::get_menus().into_iter().flat_map(|(_, groups)| groups.concat())
    }

    pub fn get_label(self) -> &'static str {
        self.get_label_and_shortcut().0
    }

    pub fn get_shortcut(self) -> Option<KeyboardShortcut> {
        self.get_label_and_shortcut().1
    }

    fn get_label_and_shortcut(self) -> (&'static str, Option<KeyboardShortcut>) {
        let command = |key| Some(KeyboardShortcut::new(Modifiers::COMMAND, key));
        let command_shift = |key| Some(KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, key));
        match self {
            New => (tr_static!("New shader", "新しいシェーダー"), command(Key::N)),
            Open => (tr_static!("Open…", "開く…"), command(Key::O)),
            AddImage => (tr_static!("Add image…", "画像を追加…"), None),
            ApplyToLinkedShader => {
                (tr_static!("Apply preset to today's shader", "プリセットを現在のシェーダーに適用"), None)
            }
            Gallery => (tr_static!("Gallery…", "ギャラリー…"), command_shift(Key::O)),
            ShowXrayView(XrayView::Shaded) => (tr_static!("Shaded", "通常"), command_shift(Key::B)),
            ShowXrayView(XrayView::Steps) => (tr_static!("Steps", "ステップ数"), command_shift(Key::T)),
            ShowXrayView(XrayView::Normals) => (tr_static!("Normals", "法線"), command_shift(Key::N)),
            ShowXrayView(XrayView::Depth) => (tr_static!("Depth", "奥行き"), command_shift(Key::E)),
            ShowXrayView(XrayView::Slice) => (tr_static!("Slice", "断面"), command_shift(Key::Y)),
            TraceRay => (tr_static!("Follow a ray", "レイをたどる"), None),
            ContinueCourse => (tr_static!("Start or continue the course", "コースを始める・続ける"), None),
            PreviousLesson => (tr_static!("Previous lesson", "前のレッスン"), command(Key::PageUp)),
            NextLesson => (tr_static!("Next lesson", "次のレッスン"), command(Key::PageDown)),
            RestartLesson => (tr_static!("Start this lesson again", "このレッスンをやり直す"), None),
            SubmitLessons => (tr_static!("Hand in…", "提出…"), None),
            LeaveCourse => (tr_static!("Leave the course", "コースを閉じる"), None),
            PresenterMode => (tr_static!("Presenter mode", "発表モード"), command_shift(Key::Enter)),
            OpenCourse => (tr_static!("Open a course…", "コースを開く…"), None),
            BuiltInCourse => (tr_static!("Back to the built-in course", "内蔵のコースに戻る"), None),
            Save => (tr_static!("Save", "保存"), command(Key::S)),
            SaveAs => (tr_static!("Save as…", "別名で保存…"), command_shift(Key::S)),
            Revert => (tr_static!("Revert to saved", "保存した内容に戻す"), None),
            RestoreOriginal => (tr_static!("Restore original", "オリジナルに戻す"), None),
            Screenshot => (tr_static!("Screenshot", "スクリーンショット"), command_shift(Key::I)),
            Export => (tr_static!("Export…", "書き出し…"), None),
            Quit => (tr_static!("Quit", "終了"), command(Key::Q)),
            ShowEditor => (tr_static!("Editor", "エディター"), command(Key::E)),
            ShowSidePanel => (tr_static!("Sliders and presets", "スライダーとプリセット"), command(Key::B)),
            ShowHistory => (tr_static!("History", "履歴"), command_shift(Key::H)),
            ViewportOnly => (tr_static!("Image only, full screen", "絵だけを全画面で表示"), command(Key::Enter)),
            FullScreen => (tr_static!("Full screen", "全画面表示"), command_shift(Key::F)),
            LightTheme => (tr_static!("Light theme", "ライトテーマ"), command_shift(Key::L)),
            ZoomIn => (tr_static!("Zoom in", "拡大"), command(Key::Plus)),
            ZoomOut => (tr_static!("Zoom out", "縮小"), command(Key::Minus)),
            ZoomReset => (tr_static!("Actual size", "標準の大きさ"), command(Key::Num0)),
            Play => (tr_static!("Play", "再生"), command(Key::P)),
            Restart => (tr_static!("Restart", "最初から"), command(Key::R)),
            ResetView => (tr_static!("Reset view", "視点をリセット"), command_shift(Key::R)),
            AlwaysFullResolution => (tr_static!("Always full resolution", "常にフル解像度"), None),
            PrePass => (tr_static!("Pre-pass", "プリパス"), None),
            WriteValuesToSource => (tr_static!("Write to source", "ソースに反映"), command_shift(Key::W)),
            ResetValues => (tr_static!("Reset all sliders", "すべてのスライダーをリセット"), None),
            SavePreset => (tr_static!("Save preset", "プリセットを保存"), None),
            SavePresetAs => (tr_static!("Save preset as…", "プリセットを別名で保存…"), command_shift(Key::P)),
            UndoPresetLoad => (tr_static!("Undo preset load", "プリセットの読み込みを取り消す"), None),
            OpenPresetSource => (tr_static!("Open preset as saved", "プリセットを保存時の状態で開く"), None),
        }
    }

    /// The action of a key press. The modifiers must match exactly, so AltGr fires none.
    pub(super) fn from_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        // `+` needs Shift on many keyboards, and shares its key with `=` or `;`.
        if matches!(key, Key::Plus | Key::Equals) && modifiers.command && !modifiers.alt {
            return Some(ZoomIn);
        }
        let matches_shortcut =
            |shortcut: KeyboardShortcut| shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers);
        Self::iter_all().find(|action| action.get_shortcut().is_some_and(matches_shortcut))
    }

    pub(super) fn is_enabled(self, playground: &Playground) -> bool {
        let loaded = playground.get_presets().get_loaded_preset();
        match self {
            Revert => {
                playground.get_shader().is_dirty() && playground.get_shader().get_document().get_read_error().is_none()
            }
            RestoreOriginal => playground.get_shader().get_original_text().is_some(),
            WriteValuesToSource | ResetValues => playground.get_shader().has_modified_values(),
            SavePreset | SavePresetAs => playground.get_shader().get_program().is_some(),
            Export => playground.get_export_progress().is_none(),
            UndoPresetLoad => playground.can_undo_preset_load(),
            OpenPresetSource => loaded.is_some(),
            ApplyToLinkedShader => playground.get_presets().get_linked_shader().is_some(),
            ShowXrayView(view) => view.applies_to(playground.get_scene_dimension()),
            TraceRay => playground.get_scene_dimension().is_some(),
            PreviousLesson => playground.get_course_session().get_relative_lesson_index(-1).is_some(),
            NextLesson => playground.get_course_session().get_relative_lesson_index(1).is_some(),
            RestartLesson | LeaveCourse => playground.get_course_session().get_lesson_index().is_some(),
            BuiltInCourse => !playground.get_course_session().get_course().is_built_in,
            _ => true,
        }
    }

    /// Whether a toggle action is on, or `None` if the action is not a toggle.
    pub(super) fn get_toggle_state(self, panels: &Panels, playground: &Playground) -> Option<bool> {
        let is_panel_visible = |panel| playground.get_settings().panels.get(panel) != Some(&false);
        Some(match self {
            ShowEditor => is_panel_visible(EDITOR_PANEL),
            ShowSidePanel => is_panel_visible(SIDE_PANEL),
            ShowHistory => panels.shows_history && is_panel_visible(SIDE_PANEL),
            ViewportOnly => panels.is_viewport_only,
            FullScreen => panels.is_full_screen,
            LightTheme => playground.get_settings().light,
            Play => playground.is_playing(),
            AlwaysFullResolution => playground.get_viewport().get_scale() == RenderScale::Fixed(1.0),
            PrePass => playground.get_viewport().is_pre_pass_enabled(),
            ShowXrayView(view) => view == playground.get_effective_xray_view(),
            TraceRay => playground.get_inspector().get_selected_point().is_some() && self.is_enabled(playground),
            PresenterMode => panels.is_presenting(playground),
            _ => return None,
        })
    }
}

impl Panels {
    pub(super) fn perform_action(&mut self, action: Action, context: &egui::Context, playground: &Playground) {
        if !action.is_enabled(playground) {
            return;
        }
        let should_enable = action.get_toggle_state(self, playground) == Some(false);
        let create_zoom_command = |steps: f32| {
            Command::SetPreference(Preference::Zoom(
                ((playground.get_settings().zoom / ZOOM_STEP).round() + steps) * ZOOM_STEP,
            ))
        };
        let saved_path = playground.get_presets().get_loaded_preset().and_then(|(label, _)| label.path.clone());
        let command = match action {
            Open => return self.requests.push(UiRequest::OpenFileDialog(FileDialogKind::Open)),
            AddImage => return self.requests.push(UiRequest::OpenFileDialog(FileDialogKind::AddImage)),
            SaveAs => return self.requests.push(UiRequest::OpenFileDialog(FileDialogKind::SaveAs)),
            Quit => return self.requests.push(UiRequest::Quit),
            ViewportOnly | FullScreen => {
                self.is_viewport_only = if action == ViewportOnly { should_enable } else { self.is_viewport_only };
                self.is_full_screen = should_enable;
                return context.send_viewport_cmd(ViewportCommand::Fullscreen(should_enable));
            }
            SavePreset if let Some(path) = saved_path => Command::SavePreset(path),
            SavePreset | SavePresetAs => {
                return self.preset_name_form = Some(PresetNameForm::for_new_preset(playground));
            }
            ShowHistory => {
                self.shows_history = should_enable;
                if should_enable {
                    Command::SetPreference(Preference::Panel(SIDE_PANEL, true))
                } else {
                    Command::CompareVersion(None)
                }
            }
            ContinueCourse | PreviousLesson | NextLesson | RestartLesson | SubmitLessons | PresenterMode
            | OpenCourse | BuiltInCourse | LeaveCourse => {
                return self.perform_course_action(action, context, playground);
            }
            Export => return self.export_form.open(playground),
            Gallery => return self.shows_gallery = true,
            ShowXrayView(view) => {
                Command::Xray(XrayCommand::SetView(if should_enable { view } else { XrayView::Shaded }))
            }
            TraceRay => Command::Xray(XrayCommand::SelectRay(should_enable.then_some(ViewportPoint::CENTER))),
            New => Command::New,
            Save => Command::Save,
            Revert => Command::Revert,
            RestoreOriginal => Command::RestoreOriginal,
            Screenshot => Command::Screenshot,
            ShowEditor => Command::SetPreference(Preference::Panel(EDITOR_PANEL, should_enable)),
            ShowSidePanel => Command::SetPreference(Preference::Panel(SIDE_PANEL, should_enable)),
            LightTheme => Command::SetPreference(Preference::LightTheme(should_enable)),
            ZoomIn => create_zoom_command(1.0),
            ZoomOut => create_zoom_command(-1.0),
            ZoomReset => Command::SetPreference(Preference::Zoom(1.0)),
            Play => Command::TogglePlay,
            Restart => Command::Seek(0.0),
            ResetView => Command::SetView(View::default()),
            AlwaysFullResolution => {
                Command::SetScale(if should_enable { RenderScale::Fixed(1.0) } else { RenderScale::Auto })
            }
            PrePass => Command::SetPrePass(should_enable),
            WriteValuesToSource => Command::WriteValuesToSource,
            ResetValues => Command::ResetValues,
            UndoPresetLoad => Command::UndoPresetLoad,
            OpenPresetSource => Command::OpenPresetSource,
            ApplyToLinkedShader => Command::ApplyToLinkedShader,
        };
        self.queue_command(command);
    }

    /// A button for an action, with its shortcut in the tooltip.
    pub(super) fn show_action_button(
        &mut self,
        ui: &mut egui::Ui,
        label: &str,
        action: Action,
        playground: &Playground,
    ) {
        let button =
            ui.add_enabled(action.is_enabled(playground), egui::Button::new(egui::RichText::new(label).small()));
        if button.on_hover_text(action.format_tooltip(ui.ctx())).clicked() {
            self.perform_action(action, ui.ctx(), playground);
        }
    }
}

impl Action {
    pub(super) fn format_tooltip(self, context: &egui::Context) -> String {
        let shortcut_text = self.get_shortcut().map(|shortcut| format!("   {}", context.format_shortcut(&shortcut)));
        format!("{}{}", self.get_label(), shortcut_text.unwrap_or_default())
    }
}
