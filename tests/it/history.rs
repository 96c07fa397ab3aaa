//! The version history, line diffs and three-way merges.

use std::fs;

use jiff::Timestamp;
use marchpad::storage::{History, LineKind, MergeResult, VersionKind, diff_lines, merge_three_way};

use crate::test_directory::{TestDirectory, list_files_recursively};

fn create_timestamp(minute: i64) -> Timestamp {
    Timestamp::from_second(1_700_000_000 + 60 * minute).unwrap()
}

#[test]
fn versions_and_thumbnails_survive_a_restart() {
    let directory = TestDirectory::new();
    let (shader, history) = (directory.get_path("a.wgsl"), History::new(&directory.data_directory));
    let first = history.record_compiled(&shader, "one").unwrap();
    assert_eq!(history.record_compiled(&shader, "one").unwrap(), first);
    history.set_thumbnail(&first, 1, 1, &[9, 8, 7, 255]).unwrap();
    history.add_version(&shader, "two", VersionKind::Compiled, create_timestamp(0)).unwrap();

    let history = History::new(&directory.data_directory);
    let versions = history.list_versions(&directory.get_path("other/../a.wgsl"));
    assert_eq!(versions.iter().map(|version| history.read_text(version).unwrap()).collect::<Vec<_>>(), ["two", "one"]);
    assert_eq!(history.read_thumbnail(&versions[0]), None);
    assert_eq!(history.read_thumbnail(&versions[1]).unwrap().rgba, [9, 8, 7, 255]);
    assert_eq!(history.list_versions(&directory.get_path("b.wgsl")), []);
}

#[test]
fn old_versions_are_thinned_evenly_at_the_count_limit() {
    let directory = TestDirectory::new();
    let (shader, history) = (directory.get_path("a.wgsl"), History::new(&directory.data_directory));
    for step in 0..400 {
        let kind = if step == 33 { VersionKind::Backup } else { VersionKind::Compiled };
        history.add_version(&shader, &step.to_string(), kind, create_timestamp(step)).unwrap();
    }
    let steps: Vec<i64> =
        history.list_versions(&shader).iter().map(|v| history.read_text(v).unwrap().parse().unwrap()).collect();
    assert_eq!(steps.len(), History::MAX_VERSION_COUNT);
    assert!(steps[..10].iter().copied().eq((390..400).rev()));
    assert!(steps.contains(&0) && steps.contains(&33));
    assert!(steps.windows(2).all(|pair| pair[0] - pair[1] <= 10), "{steps:?}");
}

#[test]
fn two_windows_stay_within_the_total_size() {
    let directory = &TestDirectory::new();
    const SIZE_LIMIT: u64 = 40_000;
    let windows = ["a.wgsl", "b.wgsl"]
        .map(|name| (directory.get_path(name), History::with_size_limit(&directory.data_directory, SIZE_LIMIT)));
    for step in 0..60 {
        for (shader, history) in &windows {
            history.record_compiled(shader, &format!("{step:1000}")).unwrap();
        }
    }
    for (shader, history) in &windows {
        assert_eq!(history.read_text(&history.list_versions(shader)[0]).unwrap().trim(), "59");
    }
    let bytes: u64 = list_files_recursively(&directory.data_directory.get_history_directory())
        .iter()
        .map(|path| fs::metadata(path).unwrap().len())
        .sum();
    assert!((SIZE_LIMIT / 2..=SIZE_LIMIT).contains(&bytes), "{bytes}");
}

#[test]
fn a_repeated_text_is_listed_once_with_its_thumbnail() {
    let directory = TestDirectory::new();
    let (shader, history) = (directory.get_path("a.wgsl"), History::new(&directory.data_directory));
    let first = history.record_backup(&shader, "one").unwrap();
    history.set_thumbnail(&first, 1, 1, &[9, 8, 7, 255]).unwrap();
    for text in ["two", "one", "three", "two", "one"] {
        history.record_compiled(&shader, text).unwrap();
    }
    assert_eq!(crate::document::read_history_texts(&directory, &shader), ["one", "two", "three"]);
    let newest = &history.list_versions(&shader)[0];
    assert_eq!((newest.kind, history.read_thumbnail(newest).unwrap().rgba), (VersionKind::Backup, vec![9, 8, 7, 255]));
    assert_eq!(history.read_text(&first).unwrap(), "one", "an entry listed before the update should stay readable");

    let files = list_files_recursively(&directory.data_directory.get_history_directory());
    assert_eq!(files.len(), 4);
    let name = files[0].file_name().unwrap().to_str().unwrap().split_once('-').unwrap().1;
    fs::copy(&files[0], files[0].with_file_name(format!("1-{name}"))).unwrap();
    assert_eq!(history.list_versions(&shader).len(), 3, "a version added by two windows should be listed once");
}

#[test]
fn a_diff_shows_changes_with_context_lines() {
    use LineKind::*;
    let old: String = (1..=20).map(|line| format!("{line}\n")).collect();
    let lines = diff_lines(&old, &old.replace("\n10\n", "\nten\n"));
    let kinds: Vec<_> = lines.iter().map(|line| line.kind).collect();
    assert_eq!(kinds, [Omitted, Unchanged, Unchanged, Unchanged, Removed, Added, Unchanged, Unchanged, Unchanged]);
    assert_eq!((lines[4].line_number, &*lines[4].text, &*lines[5].text), (10, "10", "ten"));
    assert_eq!(diff_lines(&old, &old), []);
}

#[test]
fn small_merges_give_the_expected_text_and_conflict_count() {
    let cases = [
        ("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n", 0),
        ("a\nb", "a\nB", "a\nb\nc", "a\nB\nc", 0),
        ("a\nb\n", "a\nB\n", "a\nb", "a\nB", 0),
        ("a\nb\n", "a\nx\nb\n", "a\nB\n", "a\nx\nB\n", 0),
        ("a\nb\nc\n", "a\nB\nC\n", "a\nB\nC\n", "a\nB\nC\n", 0),
        ("a\nb\nc\n", "a\nmine\nc\n", "a\ntheirs\nc\n", "a\nmine\ntheirs\nc\n", 1),
        ("a\nb\nc\n", "a\nmine\nc\n", "a\nc\n", "a\nmine\nc\n", 1),
        ("a\n", "a\nmine\n", "a\ntheirs\n", "a\nmine\ntheirs\n", 1),
        ("", "mine", "theirs", "mine\ntheirs", 1),
    ];
    for (base, mine, theirs, text, conflict_count) in cases {
        let merged = merge_three_way(base, mine, theirs);
        assert_eq!((&*merged.text, merged.conflict_lines.len()), (text, conflict_count), "{mine:?} {theirs:?}");
    }
}

#[test]
fn edits_on_different_lines_always_merge() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let [mut base, mut mine, mut theirs, mut both] = [const { String::new() }; 4];
        for line in 0..rng.usize(1..12) {
            let old = format!("line {line}\n");
            let new = [String::new(), format!("new {line}\n"), format!("new {line}\nand more {line}\n")];
            let (new, editor) = (&new[rng.usize(..3)], rng.u8(..3));
            base += &old;
            mine += if editor == 0 { new } else { &old };
            theirs += if editor == 1 { new } else { &old };
            both += if editor < 2 { new } else { &old };
        }
        assert_eq!(
            merge_three_way(&base, &mine, &theirs),
            MergeResult { text: both, conflict_lines: vec![] },
            "{mine:?} {theirs:?}"
        );
    }
}

#[test]
fn no_merge_drops_a_new_line() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut generate_text = |prefix: &str| {
        let generate_line =
            |index| ["}".into(), String::new(), "x".into(), format!("{prefix}{index}")][rng.usize(..4)].clone();
        (0..8).map(generate_line).skip(prefix.len() % 3).collect::<Vec<String>>().join("\n")
    };
    for _ in 0..2000 {
        let (base, mine, theirs) = (generate_text("old"), generate_text("mine"), generate_text("their"));
        assert_eq!(merge_three_way(&base, &mine, &base), MergeResult { text: mine.clone(), conflict_lines: vec![] });
        assert_eq!(
            merge_three_way(&base, &base, &theirs),
            MergeResult { text: theirs.clone(), conflict_lines: vec![] }
        );
        let merged = merge_three_way(&base, &mine, &theirs).text;
        let mut new_lines = mine.lines().chain(theirs.lines()).filter(|line| line.len() > 1);
        assert!(
            new_lines.all(|line| merged.lines().any(|merged_line| merged_line == line)),
            "{base:?} {mine:?} {theirs:?}"
        );
    }
}

#[test]
fn the_largest_files_merge() {
    let generate_text = |mine: &str, theirs: &str| -> String {
        let get_marker = |line: usize| [mine, theirs].get(line % 1000).copied().unwrap_or("");
        (0..100_000).map(|line| format!("line{line}{}\n", get_marker(line))).collect()
    };
    let merged = merge_three_way(&generate_text("", ""), &generate_text("m", ""), &generate_text("", "t"));
    assert!(merged.conflict_lines.is_empty() && merged.text == generate_text("m", "t"));

    // Half a million lines with nothing to align on, which an unbounded search would never finish.
    let mut rng = fastrand::Rng::with_seed(3);
    let [base, mine, theirs] = [(); 3].map(|()| (0..1 << 19).flat_map(|_| [rng.lowercase(), '\n']).collect::<String>());
    assert_eq!(merge_three_way(&base, &mine, &theirs).conflict_lines.len(), 1);
}
