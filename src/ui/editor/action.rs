//! The table of editor actions with their labels and shortcuts, used by key handling, the menus and the manual.

use egui::{Key, KeyboardShortcut, Modifiers, os::OperatingSystem};

const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = COMMAND.plus(Modifiers::SHIFT);
const COMMAND_ALT: Modifiers = COMMAND.plus(Modifiers::ALT);

/// The error's message is shown to the user verbatim.
pub(super) type ActionResult = Result<(), Box<dyn std::error::Error>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    SelectAll,
    Find,
    Replace,
    FindNext,
    FindPrevious,
    GoToLine,
    ToggleComment,
    Indent,
    Outdent,
    MoveLinesUp,
    MoveLinesDown,
    DuplicateLines,
    DeleteLines,
    Complete,
    ShowHelp,
    GoToDefinition,
    CopyDefinition,
    Rename,
    MakeSlider,
    IncreaseNumber,
    DecreaseNumber,
    PickColor,
    NextDiagnostic,
    ApplyFix,
    ZoomIn,
    ZoomOut,
    ResetZoom,
}

use Action::*;

impl Action {
    /// Every action, in groups for a menu.
    pub const ALL: &[&[Self]] = &[
        &[Undo, Redo],
        &[Cut, Copy, Paste, SelectAll],
        &[Find, Replace, FindNext, FindPrevious, GoToLine],
        &[ToggleComment, Indent, Outdent, MoveLinesUp, MoveLinesDown, DuplicateLines, DeleteLines],
        &[Complete, ShowHelp, GoToDefinition, CopyDefinition, Rename],
        &[MakeSlider, IncreaseNumber, DecreaseNumber, PickColor],
        &[NextDiagnostic, ApplyFix],
        &[ZoomIn, ZoomOut, ResetZoom],
    ];

    /// A title for each group of [`Self::ALL`], for submenus.
    pub fn get_group_titles() -> [&'static str; 8] {
        [
            tr_static!("History", "履歴"),
            tr_static!("Clipboard", "クリップボード"),
            tr_static!("Find", "検索"),
            tr_static!("Lines", "行"),
            tr_static!("Names", "名前"),
            tr_static!("Numbers", "数値"),
            tr_static!("Problems", "エラーと警告"),
            tr_static!("Code size", "コードの文字サイズ"),
        ]
    }

    pub fn get_label(self) -> &'static str {
        match self {
            Undo => tr_static!("Undo", "元に戻す"),
            Redo => tr_static!("Redo", "やり直す"),
            Cut => tr_static!("Cut", "切り取り"),
            Copy => tr_static!("Copy", "コピー"),
            Paste => tr_static!("Paste", "貼り付け"),
            SelectAll => tr_static!("Select all", "すべて選択"),
            Find => tr_static!("Find…", "検索…"),
            Replace => tr_static!("Replace…", "置換…"),
            FindNext => tr_static!("Find next", "次を検索"),
            FindPrevious => tr_static!("Find previous", "前を検索"),
            GoToLine => tr_static!("Go to line…", "行へ移動…"),
            ToggleComment => tr_static!("Comment or uncomment", "コメントの切り替え"),
            Indent => tr_static!("Indent", "インデントを増やす"),
            Outdent => tr_static!("Outdent", "インデントを減らす"),
            MoveLinesUp => tr_static!("Move lines up", "行を上へ移動"),
            MoveLinesDown => tr_static!("Move lines down", "行を下へ移動"),
            DuplicateLines => tr_static!("Duplicate lines", "行を複製"),
            DeleteLines => tr_static!("Delete lines", "行を削除"),
            Complete => tr_static!("Complete", "入力候補を表示"),
            ShowHelp => tr_static!("Explain this name", "この名前の説明を表示"),
            GoToDefinition => tr_static!("Go to definition", "定義へ移動"),
            CopyDefinition => tr_static!("Copy definition into file", "定義をこのファイルにコピー"),
            Rename => tr_static!("Rename…", "名前を変更…"),
            MakeSlider => tr_static!("Make a slider", "スライダーにする"),
            IncreaseNumber => tr_static!("Increase number", "数値を増やす"),
            DecreaseNumber => tr_static!("Decrease number", "数値を減らす"),
            PickColor => tr_static!("Pick colour…", "色を選ぶ…"),
            NextDiagnostic => tr_static!("Next problem", "次の問題へ移動"),
            ApplyFix => tr_static!("Apply fix", "修正を適用"),
            ZoomIn => tr_static!("Larger code", "文字を大きく"),
            ZoomOut => tr_static!("Smaller code", "文字を小さく"),
            ResetZoom => tr_static!("Normal code size", "標準の文字サイズ"),
        }
    }

    /// The primary shortcut, shown in menus. None uses Ctrl+Alt with a character, because that is AltGr on Windows.
    pub fn get_shortcut(self, os: OperatingSystem) -> Option<KeyboardShortcut> {
        let (modifiers, key) = match (self, os.is_mac()) {
            (Undo, _) => (COMMAND, Key::Z),
            (Redo, _) if os == OperatingSystem::Windows => (COMMAND, Key::Y),
            (Redo, _) => (COMMAND_SHIFT, Key::Z),
            (Cut, _) => (COMMAND, Key::X),
            (Copy, _) => (COMMAND, Key::C),
            (Paste, _) => (COMMAND, Key::V),
            (SelectAll, _) => (COMMAND, Key::A),
            (Find, _) => (COMMAND, Key::F),
            (Replace, true) => (COMMAND_ALT, Key::F),
            (Replace, false) => (COMMAND, Key::H),
            (FindNext, true) => (COMMAND, Key::G),
            (FindNext, false) => (COMMAND, Key::J),
            (FindPrevious, true) => (COMMAND_SHIFT, Key::G),
            (FindPrevious, false) => (COMMAND_SHIFT, Key::J),
            (GoToLine, true) => (COMMAND, Key::L),
            (GoToLine, false) => (COMMAND, Key::G),
            (ToggleComment, _) => (COMMAND, Key::Slash),
            (Indent, _) => (Modifiers::NONE, Key::Tab),
            (Outdent, _) => (Modifiers::SHIFT, Key::Tab),
            (MoveLinesUp, _) => (Modifiers::ALT, Key::ArrowUp),
            (MoveLinesDown, _) => (Modifiers::ALT, Key::ArrowDown),
            (DuplicateLines, _) => (COMMAND, Key::D),
            (DeleteLines, _) => (COMMAND_SHIFT, Key::K),
            (Complete, true) => (COMMAND, Key::I),
            (Complete, false) => (COMMAND, Key::Space),
            (ShowHelp, _) => (COMMAND, Key::K),
            (GoToDefinition, _) => (COMMAND, Key::U),
            (CopyDefinition, _) => (COMMAND_SHIFT, Key::D),
            (Rename, _) => (COMMAND_SHIFT, Key::A),
            (MakeSlider, _) => (COMMAND_SHIFT, Key::M),
            (IncreaseNumber, true) => (COMMAND_ALT, Key::ArrowUp),
            (IncreaseNumber, false) => (COMMAND, Key::ArrowUp),
            (DecreaseNumber, true) => (COMMAND_ALT, Key::ArrowDown),
            (DecreaseNumber, false) => (COMMAND, Key::ArrowDown),
            (PickColor, _) => (COMMAND_SHIFT, Key::C),
            (NextDiagnostic, _) => (COMMAND, Key::T),
            (ApplyFix, _) => (COMMAND, Key::Period),
            (ZoomIn | ZoomOut | ResetZoom, _) => return None,
        };
        Some(KeyboardShortcut::new(modifiers, key))
    }

    /// Additional shortcuts, which match other editors or replace a primary shortcut that an IME intercepts.
    pub fn get_alternate_shortcuts(self) -> Vec<KeyboardShortcut> {
        let keys: &[(Modifiers, Key)] = match self {
            Redo => &[(COMMAND_SHIFT, Key::Z), (COMMAND, Key::Y)],
            FindNext => &[(Modifiers::NONE, Key::F3)],
            FindPrevious => &[(Modifiers::SHIFT, Key::F3)],
            Indent => &[(COMMAND, Key::CloseBracket)],
            Outdent => &[(COMMAND, Key::OpenBracket)],
            Complete => &[(Modifiers::CTRL, Key::Space), (COMMAND, Key::I)],
            GoToDefinition => &[(Modifiers::NONE, Key::F12)],
            Rename => &[(Modifiers::NONE, Key::F2)],
            NextDiagnostic => &[(Modifiers::NONE, Key::F8)],
            _ => &[],
        };
        keys.iter().map(|&(modifiers, key)| KeyboardShortcut::new(modifiers, key)).collect()
    }

    /// The action bound to `key` with the modifiers `pressed`.
    pub(in crate::ui) fn from_key(key: Key, pressed: Modifiers, os: OperatingSystem) -> Option<Self> {
        // Many keyboard layouts need Shift to type `/` or `.`.
        let shift = pressed.shift && !matches!(key, Key::Slash | Key::Period);
        let pressed = Modifiers { shift, ..pressed };
        Self::ALL.iter().copied().flatten().copied().find(|action| {
            let mut shortcuts = action.get_shortcut(os).into_iter().chain(action.get_alternate_shortcuts());
            shortcuts.any(|shortcut| shortcut.logical_key == key && pressed.matches_exact(shortcut.modifiers))
        })
    }

    /// The primary shortcut in the platform's notation, or an empty string if there is none.
    pub(super) fn format_shortcut(self, ctx: &egui::Context) -> String {
        self.get_shortcut(ctx.os()).map(|shortcut| ctx.format_shortcut(&shortcut)).unwrap_or_default()
    }
}
