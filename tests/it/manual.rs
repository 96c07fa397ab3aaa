//! Every page of the manual: links resolve, shaders run and commands succeed.

use std::path::PathBuf;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::{
    program::get_repository_path,
    test_directory::{TestDirectory, list_files_recursively, read_file},
};

pub fn read_pages() -> Vec<(PathBuf, String)> {
    let root_pages = ["README.md", "README.ja.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(get_repository_path);
    let paths = root_pages.into_iter().chain(list_files_recursively(&get_repository_path("docs")));
    paths.filter(|path| path.extension() == Some("md".as_ref())).map(|path| (path.clone(), read_file(path))).collect()
}

/// Returns the fenced code blocks of the Markdown `page` that are tagged with `language`.
pub fn extract_code_blocks(page: &str, language: &str) -> Vec<String> {
    let (mut events, mut blocks) = (Parser::new(page), Vec::new());
    let block_start = Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language.into())));
    while events.any(|event| event == block_start) {
        let get_text = |event| if let Event::Text(text) = event { Some(text.into_string()) } else { None };
        blocks.push(events.by_ref().map_while(get_text).collect());
    }
    blocks
}

#[test]
fn every_link_resolves_to_a_file_and_a_heading() {
    for (path, page) in read_pages() {
        let prose: String = page.split('`').step_by(2).collect();
        for link in
            prose.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.starts_with("http"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{link} in {path:?}");
            let matches_anchor = |line: &str| {
                let title = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#')
                    && title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "") == anchor
            };
            assert!(anchor.is_empty() || read_file(&target).lines().any(matches_anchor), "{link} in {path:?}");
        }
    }
}

#[test]
fn every_complete_shader_runs_without_a_warning() {
    let directory = TestDirectory::new();
    directory.render_image("starter --size 8x8");
    let (pages, mut names) = (read_pages(), Vec::new());
    let shaders = pages
        .iter()
        .flat_map(|(_, page)| [extract_code_blocks(page, "wgsl"), extract_code_blocks(page, "glsl")].concat());
    let is_complete = |text: &String| {
        ["fn scene(", "fn pixel(", "void main"].iter().any(|entry| text.contains(entry))
            && !text.contains("marchpad_measure")
    };
    for text in shaders.filter(is_complete) {
        if let Some(image) = text.split("@image ").nth(1).and_then(|rest| rest.split_whitespace().next()) {
            std::fs::copy(directory.get_path("out.png"), directory.get_path(image)).unwrap();
        }
        // A raised `@loop_budget` marks a loop that CPU drivers terminate early.
        if !text.contains("@loop_budget") {
            names.push(format!("{}.wgsl", names.len()));
            directory.write_file(&names[names.len() - 1], &text);
        }
    }
    assert!(names.len() > 5);
    assert_eq!(directory.run_marchpad(&format!("check {}", names.join(" "))).assert_exit(0, &[]).stderr, "");
}

#[test]
fn every_subcommand_shown_works_in_the_order_given() {
    let (help, mut count) = (TestDirectory::new().run_marchpad("--help").assert_exit(0, &[]).stdout, 0);
    let help = help.split("\n\n").find(|section| section.starts_with("Commands:")).unwrap();
    for (path, page) in read_pages() {
        let directory = TestDirectory::new();
        let script = extract_code_blocks(&page, "sh").concat();
        let commands = script.lines().filter_map(|line| line.strip_prefix("marchpad "));
        for command in commands.filter_map(|command| command.split(['#', '>']).next()) {
            // Only on Linux does removing the display variables prevent the window from opening.
            let is_subcommand = command.split_whitespace().any(|word| help.contains(&format!("\n  {word} ")));
            if !is_subcommand && !cfg!(target_os = "linux") {
                continue;
            }
            let output = directory.run_marchpad(command);
            assert!(
                output.exit_code == Some(0)
                    || (output.exit_code == Some(1) && output.stderr.contains("no window can be opened")),
                "{command} in {path:?}: {}",
                output.stderr
            );
            count += 1;
        }
    }
    assert!(count > 5);
}
