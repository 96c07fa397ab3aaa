//! Selects the language before any output, and translates clap's built-in messages to Japanese.

use std::{error::Error, ffi::OsString, io::Write};

use clap::{
    Arg, Parser, ValueEnum,
    error::{ContextKind, ErrorKind},
};

use crate::{
    i18n::Language,
    platform::native::NativePlatform,
    storage::{DataDirectory, Settings},
};

/// Parses the command line. The language comes from `--lang`, or else the settings, or else the system locale.
pub(super) fn parse_arguments<Cli: Parser>() -> Cli {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let load_stored_language = || Settings::load(&DataDirectory::from_platform(NativePlatform::new()).ok()?).language;
    extract_language_option(&mut arguments)
        .or_else(load_stored_language)
        .unwrap_or_else(Language::detect_system)
        .set_current();
    let command = build_command::<Cli>();
    if let Some(error) = arguments.get(1).and_then(|word| super::typo::detect_mistyped_subcommand(&command, word)) {
        exit_with_error(&error);
    }
    let matches = command.try_get_matches_from(arguments);
    matches.and_then(|matches| Cli::from_arg_matches(&matches)).unwrap_or_else(|error| exit_with_error(&error))
}

/// Builds the clap command, with `--lang` and examples on every subcommand.
pub(super) fn build_command<Cli: Parser>() -> clap::Command {
    let option = Arg::new("lang").long("lang").global(true).value_name("en|ja").hide_possible_values(true);
    let option = option.value_parser(clap::value_parser!(Language)).display_order(900).help(tr_static!(
        "The language of every message [default: the one chosen in the menu, or the system's]",
        "メッセージの言語 [既定: メニューで選んだ言語、なければシステムの言語]",
    ));
    super::examples::add_examples(Cli::command().arg(option), "")
}

/// Removes each valid `--lang`, so that it may also precede a subcommand, and returns the last. Clap reports invalid
/// ones.
fn extract_language_option(arguments: &mut Vec<OsString>) -> Option<Language> {
    let (mut last_language, mut index) = (None, 1);
    while let Some(argument) = arguments.get(index).filter(|argument| *argument != "--") {
        let (value, count) = match argument.to_str() {
            Some("--lang") => (arguments.get(index + 1).and_then(|value| value.to_str()), 2),
            other => (other.and_then(|other| other.strip_prefix("--lang=")), 1),
        };
        match value.and_then(|value| Language::from_str(value, false).ok()) {
            Some(language) => {
                arguments.drain(index..index + count);
                last_language = Some(language);
            }
            None => index += 1,
        }
    }
    last_language
}

fn exit_with_error(error: &clap::Error) -> ! {
    if Language::get_current() == Language::English {
        error.exit();
    }
    let text = translate_usage_error(error).unwrap_or_else(|| error.to_string());
    let text = HELP_TRANSLATIONS.iter().fold(text, |text, (english, japanese)| text.replace(english, japanese));
    _ = if error.use_stderr() { write!(std::io::stderr(), "{text}") } else { write!(std::io::stdout(), "{text}") };
    std::process::exit(error.exit_code())
}

/// The strings that clap adds to help output.
const HELP_TRANSLATIONS: [(&str, &str); 12] = [
    ("Usage:", "使い方:"),
    ("Commands:", "コマンド:"),
    ("Arguments:", "引数:"),
    ("Options:", "オプション:"),
    ("[default:", "[既定:"),
    ("[possible values:", "[使える値:"),
    ("Possible values:", "使える値:"),
    (
        "Print this message or the help of the given subcommand(s)",
        "このヘルプ、または指定したコマンドのヘルプを表示します",
    ),
    ("Print help", "ヘルプを表示します"),
    ("(see more with '--help')", "（詳しくは '--help'）"),
    ("(see a summary with '-h')", "（要約は '-h'）"),
    ("Print version", "バージョンを表示します"),
];

/// Translates a usage error to Japanese. Returns `None` for help and version output.
fn translate_usage_error(error: &clap::Error) -> Option<String> {
    let get_context = |kind| error.get(kind).map(ToString::to_string).filter(|text| !text.is_empty());
    let [argument, value, command, prior_argument] =
        [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand, ContextKind::PriorArg]
            .map(|kind| get_context(kind).unwrap_or_default());
    let headline = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand | ErrorKind::DisplayVersion => {
            return None;
        }
        ErrorKind::InvalidValue if value.is_empty() => format!("'{argument}' には値が必要です"),
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => format!("'{argument}' に '{value}' は使えません"),
        ErrorKind::UnknownArgument => format!("'{argument}' という引数はここでは使えません"),
        ErrorKind::InvalidSubcommand => format!("'{command}' というコマンドはありません"),
        ErrorKind::MissingRequiredArgument => format!("必要な引数がありません: {argument}"),
        ErrorKind::MissingSubcommand => format!("'{command}' の後にコマンドが必要です"),
        ErrorKind::ArgumentConflict if argument == prior_argument => format!("'{argument}' は 1 回しか指定できません"),
        ErrorKind::ArgumentConflict => format!("'{argument}{command}' は '{prior_argument}' と一緒には使えません"),
        ErrorKind::TooManyValues => format!("'{argument}' に余分な値 '{value}' があります"),
        _ => return Some(format!("error: 引数が正しくありません\n{error}")),
    };
    let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
    let suggestion_kinds = [ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand, ContextKind::SuggestedValue];
    let lines = [
        Some(format!("error: {headline}{cause}")),
        get_context(ContextKind::ValidValue).map(|values| format!("  使える値: {values}")),
        suggestion_kinds.into_iter().find_map(get_context).map(|name| format!("  もしかして: {name}")),
        get_context(ContextKind::Usage).map(|usage| format!("\n{usage}")),
        Some("\n詳しくは '--help' を見てください。\n".into()),
    ];
    Some(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}
