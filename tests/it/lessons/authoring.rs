//! Custom courses: the example in docs/courses.md, and common authoring mistakes.

use marchpad::{
    lesson::{Course, prose},
    platform::native::NativeFileSystem,
};

use crate::{
    program::get_repository_path,
    test_directory::{TestDirectory, list_files_recursively, read_file},
};

/// Writes each code block of docs/courses.md that follows a line with only a path under `shapes/` to that path.
pub fn write_course_from_manual(directory: &TestDirectory) {
    let manual = marchpad::storage::normalize_line_endings(&read_file(get_repository_path("docs/courses.md")));
    let pieces: Vec<_> = manual.split("```").collect();
    for [before, block] in pieces.as_chunks().0 {
        if let Some(name) = before.trim_end().lines().last().and_then(|line| line.strip_prefix("`shapes/")) {
            directory.write_file(&format!("shapes/{}", name.trim_end_matches('`')), block.split_once('\n').unwrap().1);
        }
    }
}

#[track_caller]
fn assert_edit_rejected(file: &str, old: &str, new: &str, phrases: &[&str]) {
    let directory = TestDirectory::new();
    write_course_from_manual(&directory);
    let text = read_file(directory.get_path(&format!("shapes/{file}")));
    assert!(text.contains(old), "{old} is not in {file}");
    directory.write_file(&format!("shapes/{file}"), text.replace(old, new));
    directory.run_marchpad("lesson verify shapes").assert_exit(1, phrases);
}

#[test]
fn the_example_course_works_in_both_languages_with_a_bom_and_crlf() {
    let directory = TestDirectory::new();
    write_course_from_manual(&directory);
    for path in list_files_recursively(&directory.get_path("shapes")) {
        std::fs::write(&path, format!("\u{feff}{}", read_file(&path).replace('\n', "\r\n"))).unwrap();
    }
    assert_eq!(
        directory.run_marchpad("lesson verify shapes").assert_exit(0, &[]).stdout,
        "ring: ok, 4 answers tried\n"
    );
    assert!(
        directory.run_marchpad("lesson list --course shapes --lang ja").assert_exit(0, &[]).stdout.contains("A ring")
    );
    directory.run_marchpad("lesson --course shapes start ring --dir mine").assert_exit(0, &[]);
    directory.run_marchpad("lesson hand-in Al --dir mine --course shapes").assert_exit(0, &[]);
    directory.run_marchpad("lesson grade mine").assert_exit(1, &["for the course `shapes`", "--course"]);
    assert!(directory.run_marchpad("lesson grade mine --course shapes").assert_exit(0, &[]).stdout.contains("0/1"));
    directory.run_marchpad("lesson start circle --dir hi").assert_exit(0, &[]);
    directory.run_marchpad("lesson hand-in Bo --dir hi").assert_exit(0, &[]);
    directory.run_marchpad("lesson grade hi --course shapes").assert_exit(1, &["leave out --course"]);
}

#[test]
fn copying_the_built_in_course_gives_a_valid_course_and_never_overwrites() {
    let directory = TestDirectory::new();
    directory.run_marchpad("lesson copy mine").assert_exit(0, &[]);
    assert_eq!(
        directory.run_marchpad("lesson list --course mine").assert_exit(0, &[]).stdout,
        directory.run_marchpad("lesson list").assert_exit(0, &[]).stdout
    );
    directory.run_marchpad("lesson copy mine").assert_exit(1, &["already exists"]);
}

#[test]
fn a_copy_of_the_built_in_course_has_its_own_id_and_learners_files() {
    let directory = TestDirectory::new();
    let ids = ["My Shapes", "授業", "宿題"].map(|name| {
        Course::copy_built_in(&NativeFileSystem, &directory.get_path(name)).unwrap();
        Course::load(&NativeFileSystem, Some(&directory.get_path(name))).unwrap().id.clone()
    });
    assert_eq!(ids[0], "raymarching-my-shapes");
    assert!(ids[1].starts_with("raymarching-") && ids[1] != ids[2], "{ids:?}");
    let [custom, built_in] = ["--course 授業", ""]
        .map(|flag| directory.run_marchpad(&format!("lesson start 1 {flag}")).assert_exit(0, &[]).stdout);
    assert_ne!(custom, built_in);
}

#[test]
fn links_and_images_keep_their_url() {
    let blocks =
        prose::parse_blocks("See [this](https://example.org/a), <https://example.org/b> and ![a ring](ring.png).");
    let [prose::Block::Paragraph(spans)] = &blocks[..] else { panic!("{blocks:?}") };
    assert_eq!(
        prose::to_plain_text(spans),
        "See this (https://example.org/a), https://example.org/b and a ring (ring.png)."
    );
}

#[test]
fn verify_reports_a_passing_starter_and_mislabeled_answers() {
    let (check, starter) = ("ring/check.wgsl", "return length(p) - radius;");
    assert_edit_rejected(
        check,
        starter,
        "return abs(length(p) - radius) - width;",
        &["check.wgsl:7:1: this `@starter` passes"],
    );
    assert_edit_rejected(check, starter, "return lenght(p);", &["this `@starter` does not run"]);
    assert_edit_rejected(
        check,
        "{want}",
        "{wnat}",
        &["check.wgsl: `{wnat}` is not a placeholder", "p, radius, got, want"],
    );
    assert_edit_rejected(check, "// @wrong", "// @right", &["this `@right` fails"]);
    assert_edit_rejected(
        check,
        "return ring(p, radius);",
        "return rink(p, radius);",
        &["check.wgsl: ", "rink(p, radius)"],
    );
    assert_edit_rejected("ring/lesson.wgsl", "abs(", "abz(", &["lesson.wgsl: ", "abz("]);
}

#[test]
fn a_malformed_course_is_refused_with_its_file_and_line() {
    assert_edit_rejected("course.toml", "version = 1", "version = 2", &["course.toml:1:", "update marchpad"]);
    assert_edit_rejected("course.toml", "minutes", "minuets", &["course.toml:7:", "no key `minuets`"]);
    assert_edit_rejected("course.toml", "\"slice\"", "\"x\"", &["`view` takes \"shaded\""]);
    assert_edit_rejected("course.toml", "id = \"ring\"", "id = \"../ring\"", &["course.toml:6:", "`id` takes"]);
    assert_edit_rejected("course.toml", "id = \"ring\"", "id = \"rung\"", &["en.md", "no such file"]);
    assert_edit_rejected("course.toml", "minutes ", "minutes\u{a0}", &["course.toml:7:", "no-break space"]);
    let nested_tables = format!("{{{} = ", ["a"; 75].join(".")).repeat(75) + "1" + &"}".repeat(75);
    assert_edit_rejected("course.toml", "\"slice\"", &nested_tables, &["course.toml:8:", "nested"]);
    assert_edit_rejected(
        "ring/lesson.wgsl",
        "// @end",
        "// @include ring\\lesson.wgsl",
        &["`ring/lesson.wgsl` includes itself"],
    );
    assert_edit_rejected("ring/en.md", "# A ring", "A ring", &["en.md:1:", "title"]);
    assert_edit_rejected("ring/lesson.wgsl", "// @end", "", &["lesson.wgsl:5:", "`// @end`"]);
    assert_edit_rejected("ring/lesson.wgsl", "// @end", "// @include ring/lesson.wgsl", &["includes itself"]);
    assert_edit_rejected(
        "ring/lesson.wgsl",
        "// @end",
        "// @include ../other.wgsl",
        &["inside the course's directory"],
    );
    assert_edit_rejected("ring/check.wgsl", ", radius 0.5..1.5", "", &["check.wgsl:1:", "give `radius` a range"]);
    assert_edit_rejected("ring/check.wgsl", "// @starter", "", &["exactly one `// @starter`"]);
}
