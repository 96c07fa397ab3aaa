//! `Buffer` without a UI: undo history, reloads and random edit sequences.

use marchpad::{
    app::{
        Buffer,
        buffer::{Motion, SearchQuery, Selection, TextTooLargeError, diff::compute_edits},
    },
    shader::{Fix, library, limits::MAX_SOURCE_BYTES, syntax::tokenize},
};

use super::{format_marked_buffer, generate_numbered_lines, parse_marked_buffer};

const TEXT_FRAGMENTS: [&str; 16] =
    ["a", "fn ", " ", "\n", "\n", "\t", "{", "}", "(", ")", "//", "日本", "e\u{301}", "👩‍👩‍👧", "1.5", "    "];

fn generate_random_text(rng: &mut fastrand::Rng, max_fragment_count: usize) -> String {
    (0..rng.usize(..=max_fragment_count)).map(|_| TEXT_FRAGMENTS[rng.usize(..TEXT_FRAGMENTS.len())]).collect()
}

#[test]
fn computed_edits_transform_the_old_text_into_the_new_text() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let shared = generate_random_text(&mut rng, 120);
        let [old, new] = [(); 2]
            .map(|()| [generate_random_text(&mut rng, 9), shared.clone(), generate_random_text(&mut rng, 9)].concat());
        let edits = compute_edits(&old, &new);
        assert!(edits.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start));
        assert_eq!(Fix { label: String::new(), edits }.apply_to(&old), new);
    }
}

#[test]
fn random_edits_undo_to_the_initial_text_and_redo_to_the_final_text() {
    let mut rng = fastrand::Rng::with_seed(2);
    let motions =
        [Motion::Left, Motion::Right, Motion::WordLeft, Motion::WordRight, Motion::Lines(1), Motion::LineStart];
    for _ in 0..300 {
        let initial_text = generate_random_text(&mut rng, 30);
        let mut buffer = Buffer::new(&initial_text);
        for _ in 0..60 {
            let (before, revision) = (buffer.get_text().to_owned(), buffer.get_revision());
            let motion = motions[rng.usize(..motions.len())];
            match rng.u8(..22) {
                0 => buffer.set_selection(Selection { anchor: rng.usize(..99), head: rng.usize(..99) }),
                1 => buffer.move_cursor(motion, rng.bool()),
                2 => buffer.insert_newline().unwrap(),
                3 => buffer.insert_tab().unwrap(),
                4 => buffer.outdent_lines().unwrap(),
                5 => buffer.toggle_comment().unwrap(),
                6 => buffer.move_lines_up(),
                7 => buffer.move_lines_down(),
                8 => buffer.duplicate_lines().unwrap(),
                9 => buffer.delete_lines(),
                10 => buffer.paste_text(&generate_random_text(&mut rng, 5)).unwrap(),
                11 => buffer.replace_all(&generate_random_text(&mut rng, 30)),
                12..16 => buffer.delete_by_motion(motion),
                _ => buffer.type_text(TEXT_FRAGMENTS[rng.usize(..TEXT_FRAGMENTS.len())]).unwrap(),
            }
            assert_eq!(buffer.get_revision() > revision, buffer.get_text() != before, "{before:?}");
            assert!(buffer.get_text().get(buffer.get_selection().to_range()).is_some());
        }
        let final_text = buffer.get_text().to_owned();
        while buffer.can_undo() {
            buffer.undo();
        }
        assert_eq!(buffer.get_text(), initial_text);
        while buffer.can_redo() {
            buffer.redo();
        }
        assert_eq!(buffer.get_text(), final_text);
    }
}

#[test]
fn a_reload_is_one_step_and_leaves_the_cursor_on_its_text() {
    let mut buffer = parse_marked_buffer("one\ntwo\nth$ree\nfour\nfive\n");
    buffer.type_text("x").unwrap();
    buffer.replace_all("zero\r\none!\r\ntwo\r\nthxree\r\nfive?\r\n");
    assert_eq!(format_marked_buffer(&buffer), "zero\none!\ntwo\nthx$ree\nfive?\n");
    buffer.undo();
    assert_eq!(format_marked_buffer(&buffer), "one\ntwo\nthx$ree\nfour\nfive\n");
    buffer.undo();
    assert_eq!(format_marked_buffer(&buffer), "one\ntwo\nth$ree\nfour\nfive\n");
}

#[test]
fn reloading_the_same_text_changes_nothing() {
    let mut buffer = parse_marked_buffer("a$b\n");
    buffer.type_text("x").unwrap();
    buffer.undo();
    let revision = buffer.get_revision();
    buffer.replace_all("ab\n");
    assert_eq!((buffer.get_revision(), buffer.can_undo(), buffer.can_redo()), (revision, false, true));
}

#[test]
fn history_stops_growing_over_two_thousand_reloads() {
    let mut buffer = Buffer::default();
    let mut sizes = Vec::new();
    for reload in 0..2000 {
        buffer.replace_all(&["a", "b"][reload % 2].repeat(8000));
        sizes.push(buffer.get_history_bytes());
    }
    assert_eq!(sizes[999], sizes[1999]);
    assert!(sizes[1999] <= 4 << 20);
    buffer.undo();
    assert_eq!(buffer.get_text(), "a".repeat(8000));
}

#[test]
fn no_edit_grows_the_text_past_the_limit() {
    let mut buffer = Buffer::new("a".repeat(MAX_SOURCE_BYTES - 1));
    assert_eq!(buffer.paste_text("bc"), Err(TextTooLargeError));
    assert_eq!(buffer.duplicate_lines(), Err(TextTooLargeError));
    assert_eq!(
        buffer.replace_matches(&SearchQuery { text: "aaaa".into(), ..SearchQuery::default() }, "bbbbb"),
        Err(TextTooLargeError)
    );
    assert_eq!(
        (buffer.get_revision(), buffer.paste_text("b"), buffer.get_text().len()),
        (Default::default(), Ok(()), MAX_SOURCE_BYTES)
    );
}

#[test]
fn typing_an_embedded_shader_reproduces_its_tokens() {
    let list_tokens = |text: &str| tokenize(text).map(|token| text[token.span].to_owned()).collect::<Vec<_>>();
    let shaders: Vec<_> = library::list_embedded_shaders("").collect();
    assert!(!shaders.is_empty());
    for (name, text) in shaders {
        let mut buffer = Buffer::default();
        for line in text.lines() {
            line.trim().chars().try_for_each(|key| buffer.type_text(&key.to_string())).unwrap();
            buffer.insert_newline().unwrap();
        }
        assert_eq!(list_tokens(buffer.get_text()), list_tokens(text), "{name}");
        if name == "lattice" {
            assert_eq!(buffer.get_text(), text);
        }
    }
}

#[test]
fn search_folds_non_ascii_case_and_can_match_whole_words() {
    let find_matches = |text: &str, match_case, whole_word| {
        SearchQuery { text: text.into(), match_case, whole_word }.find_matches("İ Шар шар_2 P p")
    };
    assert_eq!(find_matches("шар", false, false), [3..9, 10..16]);
    assert_eq!(find_matches("шар", false, true).len(), 1);
    assert_eq!(find_matches("p", true, false).len(), 1);
}

#[test]
fn the_cursor_keeps_its_line_when_both_ends_of_a_long_file_change() {
    let mut buffer = Buffer::new(generate_numbered_lines(5000));
    buffer.set_selection(buffer.get_line_range(2500));
    buffer.replace_all(&format!("// top\n{}// end\n", generate_numbered_lines(4990)));
    assert_eq!(buffer.get_selected_text(), "const line2501 = 2501;");
}
