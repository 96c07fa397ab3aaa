//! Message localization. Each English message is written inline with its Japanese translation, so neither can be
//! missing, and the compiler checks the placeholders of both.

#![warn(missing_docs)]

use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

static IS_JAPANESE: AtomicBool = AtomicBool::new(false);

/// A supported UI language: `en` or `ja` in the settings and in `--lang`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[expect(missing_docs, reason = "clap would print a variant's comment in the help, in English only")]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    #[value(name = "en")]
    English,
    #[serde(rename = "ja")]
    #[value(name = "ja")]
    Japanese,
}

impl Language {
    /// Returns the language in which new messages are formatted.
    pub fn get_current() -> Self {
        if IS_JAPANESE.load(Ordering::Relaxed) { Self::Japanese } else { Self::English }
    }

    /// Returns Japanese if it is the system's first preferred locale, and English otherwise.
    pub fn detect_system() -> Self {
        let is_japanese = sys_locale::get_locale().is_some_and(|locale| locale.split('-').next() == Some("ja"));
        if is_japanese { Self::Japanese } else { Self::English }
    }

    /// Sets the language of the whole process. Messages that were already formatted don't change.
    pub fn set_current(self) {
        IS_JAPANESE.store(self == Self::Japanese, Ordering::Relaxed);
    }

    /// Returns `english` or `japanese`, whichever matches this language.
    pub fn select_translation<T>(self, english: T, japanese: T) -> T {
        if self == Self::Japanese { japanese } else { english }
    }
}

/// Selects one of two string literals by the current language.
macro_rules! tr_static {
    ($english:literal, $japanese:literal $(,)?) => {
        $crate::i18n::Language::get_current().select_translation($english, $japanese)
    };
}

/// Calls `format!` with the template of the current language.
macro_rules! tr {
    ($english:literal, $japanese:literal $(, $($arguments:tt)*)?) => {
        match $crate::i18n::Language::get_current() {
            $crate::i18n::Language::English => format!($english $(, $($arguments)*)?),
            $crate::i18n::Language::Japanese => format!($japanese $(, $($arguments)*)?),
        }
    };
}
