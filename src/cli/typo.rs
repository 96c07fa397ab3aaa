//! Distinguishes a mistyped subcommand from a FILE. Clap treats any unknown first argument as the window's FILE.

use std::{ffi::OsStr, path::Path};

use clap::{
    Command, Error,
    error::{ContextKind, ContextValue, ErrorKind},
};

use crate::storage::builtin;

/// Returns an error if `word` is neither a file nor a built-in, but is within one or two edits of a subcommand.
pub(super) fn detect_mistyped_subcommand(command: &Command, word: &OsStr) -> Option<Error> {
    let typed = word.to_str().filter(|typed| typed.chars().all(char::is_alphabetic))?;
    let lowercase = typed.to_lowercase();
    let names = command.get_subcommands().map(Command::get_name).chain(["help"]);
    let (edit_distance, name) = names.map(|name| (strsim::osa_distance(&lowercase, name), name)).min()?;
    let is_openable = || {
        Path::new(typed).exists()
            || builtin::find_shader(&lowercase).or_else(|| builtin::find_preset(&lowercase)).is_some()
    };
    if typed == name || edit_distance > (name.len() / 3).min(2) || is_openable() {
        return None;
    }
    let mut error = Error::new(ErrorKind::InvalidSubcommand).with_cmd(command);
    error.insert(ContextKind::InvalidSubcommand, ContextValue::String(typed.into()));
    error.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(vec![name.into()]));
    Some(error)
}
