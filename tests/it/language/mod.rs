//! English and Japanese. The language is process-wide, so each test that sets it runs in a subprocess.

mod scan;

use std::{ffi::c_int, io::Write, process::Command};

use marchpad::{
    i18n::Language,
    shader::{self, Diagnostic},
    storage::Settings,
};

use crate::{
    program::{ProcessOutput, run_process},
    shader::{mistakes, run_with_large_stack},
    test_directory::TestDirectory,
};

unsafe extern "C" {
    /// In POSIX and in Windows' C runtime.
    safe fn _exit(status: c_int) -> !;
}

/// Whether `text` contains kana or kanji.
pub fn has_japanese(text: &str) -> bool {
    text.contains(|c| matches!(c, 'ぁ'..='ヿ' | '一'..='鿿'))
}

/// Reruns the test named `test` in a child process, and calls `body` only there.
pub fn run_in_subprocess(test: &str, body: impl FnOnce()) {
    const SUBPROCESS_VARIABLE: &str = "MARCHPAD_TEST_SUBPROCESS";
    const SUCCESS_MARKER: &str = "the subprocess test passed";
    if std::env::var_os(SUBPROCESS_VARIABLE).is_some() {
        body();
        // Unlike `println!`, this bypasses the test harness's output capture.
        writeln!(std::io::stdout(), "{SUCCESS_MARKER}").and_then(|()| std::io::stdout().flush()).unwrap();
        // Skips the exit handlers: Mesa may abort if they destroy LLVM's globals while a thumbnail compiles.
        _exit(0);
    }
    let output = run_process(
        Command::new(std::env::current_exe().unwrap()).args([test, "--exact"]).env(SUBPROCESS_VARIABLE, "1"),
    );
    // The marker proves that `test` names an existing test: the child also exits with 0 if nothing matches.
    assert!(output.stdout.contains(SUCCESS_MARKER), "{}{}", output.stdout, output.stderr);
    output.assert_exit(0, &[]);
}

/// Runs marchpad with `LC_ALL` set to `locale`, and without the default `--lang en`.
fn run_with_locale(directory: &TestDirectory, locale: &str, arguments: &str) -> ProcessOutput {
    let mut command = Command::new(env!("CARGO_BIN_EXE_marchpad"));
    command
        .args(arguments.split(' '))
        .current_dir(&directory.root)
        .env("MARCHPAD_HOME", directory.data_directory.get_root());
    run_process(command.env_remove("LANGUAGE").env("LC_ALL", locale))
}

const NOT_FOUND_MESSAGES: [&str; 2] = ["there is no such file", "そのファイルやフォルダーは"];

#[test]
fn the_lang_option_is_accepted_anywhere_and_overrides_the_stored_language() {
    let directory = TestDirectory::new();
    Settings::update(&directory.data_directory, |settings| settings.language = Some(Language::Japanese)).unwrap();
    run_with_locale(&directory, "en_GB.UTF-8", "check gone.wgsl").assert_exit(1, &[NOT_FOUND_MESSAGES[1]]);
    for arguments in ["--lang en check gone.wgsl", "check --lang=en gone.wgsl", "check gone.wgsl --lang en"] {
        run_with_locale(&directory, "ja_JP.UTF-8", arguments).assert_exit(1, &[NOT_FOUND_MESSAGES[0]]);
    }
    directory.run_marchpad("check gone.wgsl --lang fr").assert_exit(2, &["en, ja"]);
    directory.run_marchpad("check -- --lang=ja").assert_exit(1, &["--lang=ja: ", NOT_FOUND_MESSAGES[0]]);
}

/// Other systems don't take their locale from the environment.
#[cfg(target_os = "linux")]
#[test]
fn the_locale_selects_the_language_by_default() {
    let directory = TestDirectory::new();
    for (locale, phrase) in [
        ("ja_JP.UTF-8", NOT_FOUND_MESSAGES[1]),
        ("ja", NOT_FOUND_MESSAGES[1]),
        ("C", NOT_FOUND_MESSAGES[0]),
        ("jam_JM", NOT_FOUND_MESSAGES[0]),
    ] {
        run_with_locale(&directory, locale, "check gone.wgsl").assert_exit(1, &[phrase]);
    }
}

#[test]
fn an_unknown_stored_language_does_not_reset_other_settings() {
    let directory = TestDirectory::new();
    directory.write_file("home/settings.json", r#"{"language": "fr", "light": true}"#);
    let settings = Settings::load(&directory.data_directory);
    assert_eq!((settings.language, settings.light), (None, true));
}

#[test]
fn every_line_of_help_is_in_japanese() {
    let directory = TestDirectory::new();
    let (mut commands, mut command_count) = (vec![String::new()], 0);
    while let Some(command) = commands.pop() {
        let help = directory.run_marchpad(&format!("{command} -h --lang ja")).assert_exit(0, &[]).stdout;
        let command_lines =
            help.split("\n\n").filter_map(|section| section.strip_prefix("コマンド:\n")).flat_map(str::lines);
        let names = command_lines.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
        commands.extend(names.map(|name| format!("{command} {name}")));
        for line in help.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("marchpad ")) {
            // A long option has its help on the next line.
            let is_bare_option = line.starts_with('-') && !line.contains("  ");
            assert!(is_bare_option || has_japanese(&line.replace("既定", "")), "marchpad{command}: {line}");
        }
        command_count += 1;
    }
    assert!(command_count >= 5);
}

#[test]
fn usage_errors_are_in_japanese() {
    let directory = TestDirectory::new();
    for (arguments, phrase) in [
        ("check", "必要な引数がありません: <FILE>"),
        ("check a --jsn", "もしかして: --json"),
        ("render a -o a.png --size 3", "'3' は使えません: 1280x720 のように"),
        ("render a -o", "値が必要です"),
        ("check a --json --json", "1 回しか"),
        ("bench --frames 0", "'0' は使えません"),
    ] {
        directory.run_marchpad(&format!("--lang ja {arguments}")).assert_exit(2, &[phrase, "詳しくは"]);
    }
}

#[test]
fn check_prints_the_japanese_hint_before_the_original_compiler_message() {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", "fn scene(p: vec3f) -> f32 {\n    return 半径;\n}\n");
    let report = directory
        .run_marchpad("check a.wgsl --lang ja")
        .assert_exit(1, &["a.wgsl:2:12: error: `半径` という名前は"])
        .stderr;
    assert!(report.find("ヒント: ").unwrap() < report.find("原文: no definition in scope").unwrap(), "{report}");
}

fn collect_diagnostics(text: &str, language: Language) -> Vec<Diagnostic> {
    language.set_current();
    run_with_large_stack(|| shader::compile(text))
        .map_or_else(|errors| errors, |program| program.get_warnings().to_vec())
}

#[test]
fn every_mistake_gets_a_japanese_hint_with_the_same_span_and_fix() {
    run_in_subprocess("language::every_mistake_gets_a_japanese_hint_with_the_same_span_and_fix", || {
        // The last text matches no hint rule.
        let texts = mistakes::list_case_sources().into_iter().chain(["@nonsense fn f() {}".into()]);
        let mut errors = Vec::new();
        for text in texts {
            let [english, japanese] =
                [Language::English, Language::Japanese].map(|language| collect_diagnostics(&text, language).remove(0));
            let get_edits = |diagnostic: &Diagnostic| diagnostic.fix.clone().map(|fix| fix.edits);
            assert_eq!((&english.span, get_edits(&english)), (&japanese.span, get_edits(&japanese)), "{text}");
            let label = japanese.fix.map(|fix| fix.label);
            let messages = [japanese.message, japanese.hint.unwrap_or_default()].into_iter().chain(label);
            errors.extend(messages.filter(|message| !message.split('`').step_by(2).any(has_japanese)));
        }
        assert!(errors.is_empty(), "{errors:#?}");
    });
}
