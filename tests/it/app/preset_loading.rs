//! Presets whose shader or images have changed, and unknown keys in presets and settings.

use std::{fs, path::Path};

use marchpad::{
    app::{Command, Playground},
    platform::native::NativeFileSystem,
    storage::{Preset, Settings, builtin, png},
};

use super::{INTEGRATOR_SHADER, PlaygroundTestExt, create_red_shader, open_playground, start_playground};
use crate::{
    program::{create_pixel_shader, get_repository_path},
    test_directory::{TestDirectory, read_file},
};

fn click_preset(playground: &mut Playground, name: &str) {
    let find_index =
        |playground: &Playground| playground.get_presets().get_items().iter().position(|item| item.entry.name == name);
    playground.run_command(Command::RefreshPresetList);
    playground.wait_until("the preset list", |playground| find_index(playground).is_some());
    playground.run_command(Command::LoadPreset(find_index(playground).unwrap()));
}

#[track_caller]
fn assert_notice(playground: &Playground, phrase: &str, expected_action: Command) {
    let notices = playground.get_notifications().get_visible();
    assert!(
        notices.iter().any(|notice| notice.text.contains(phrase) && notice.has_action(&expected_action)),
        "{notices:?}"
    );
}

#[test]
fn a_preset_of_an_edited_built_in_opens_as_saved_in_another_data_directory() {
    let (author, reader) = (TestDirectory::new(), TestDirectory::new());
    let mut playground = start_playground(&author, "lattice");
    playground.get_buffer_mut().replace_all(INTEGRATOR_SHADER);
    playground.wait_for_red_channel(51);
    playground.set_param_value("level", 0.6);
    playground.run_command(Command::SaveNewPreset("mine".into()));
    let preset = reader.write_file("home/presets/mine.toml", read_file(author.get_path("home/presets/mine.toml")));

    let mut playground = start_playground(&reader, "lattice");
    click_preset(&mut playground, "mine");
    assert_notice(&playground, "lattice.wgsl has changed", Command::ApplyToLinkedShader);
    playground.wait_for_red_channel(153);
    assert_eq!(playground.get_shader().get_text(), INTEGRATOR_SHADER);
    playground.run_command(Command::ApplyToLinkedShader);
    assert_eq!(playground.get_shader().get_path(), reader.data_directory.get_builtin_path("lattice"));
    assert_eq!(playground.get_shader().get_text(), builtin::find_shader("lattice").unwrap());
    drop(playground);

    start_playground(&reader, preset).wait_for_red_channel(153);
    reader
        .run_marchpad("render home/presets/mine.toml --size 8x8 -o out.png")
        .assert_exit(0, &["the shader has changed"]);
}

#[test]
fn a_built_in_preset_applies_to_a_locally_edited_shader() {
    let directory = TestDirectory::in_memory();
    let mut playground = start_playground(&directory, "lattice");
    let edited = format!("{}// edited", playground.get_shader().get_text());
    playground.get_buffer_mut().replace_all(&edited);
    playground.run_command(Command::Save);
    playground.wait_until("both versions", |playground| {
        playground.get_history().get_versions().len() == 2 && playground.get_shader().get_program().is_some()
    });
    click_preset(&mut playground, "ember");
    assert_eq!((playground.get_shader().get_text(), playground.get_param_value("smin_k")), (&*edited, 1.6));
    assert_notice(&playground, "Its shader has changed", Command::OpenPresetSource);
}

#[test]
fn the_presets_beside_a_shader_stay_listed_while_one_is_open_as_saved() {
    let directory = TestDirectory::in_memory();
    for (name, level) in [("p", 20), ("q", 30)] {
        directory.write_file(
            &format!("{name}.toml"),
            format!("version = 1\nshader = 'a.wgsl'\nsource = '''{}'''", create_red_shader(level)),
        );
    }
    let mut playground = open_playground(&directory, &create_red_shader(10));
    click_preset(&mut playground, "p");
    playground.wait_for_red_channel(20);
    directory.write_file("r.toml", "version = 1\nshader = 'a.wgsl'");
    playground.run_command(Command::RefreshPresetList);
    playground.wait_until("all three presets", |playground| {
        let applicable = playground.get_presets().get_items().iter().filter(|item| item.is_applicable);
        applicable.map(|item| item.entry.name.as_str()).eq(["p", "q", "r"])
    });
    click_preset(&mut playground, "q");
    playground.wait_for_red_channel(30);
}

#[test]
fn a_stored_copy_with_unsaved_edits_is_not_reused() {
    let directory = TestDirectory::in_memory();
    directory
        .write_file("p.toml", format!("version = 1\nshader = 'gone.wgsl'\nsource = '''{}'''", create_red_shader(20)));
    let mut playground = open_playground(&directory, &create_red_shader(10));
    click_preset(&mut playground, "p");
    playground.wait_for_red_channel(20);
    playground.get_buffer_mut().replace_all(&create_red_shader(30));
    playground.wait_for_red_channel(30);
    playground.run_command(Command::Open(directory.get_path("p.toml")));
    playground.wait_for_red_channel(20);
    playground.run_command(Command::Undo);
    playground.wait_for_red_channel(30);
}

#[test]
fn a_changed_image_is_reported_and_the_window_shows_the_stored_one() {
    let directory = TestDirectory::new();
    let write_image = |red| directory.write_file("t.png", png::encode_png(1, 1, &[red, 0, 0, 255]).unwrap());
    write_image(40);
    let declaration = "@group(1) @binding(0) var t: texture_2d<f32>; // @image t.png\n";
    let mut playground = open_playground(
        &directory,
        &(declaration.to_owned() + &create_pixel_shader("return sample_image(t, vec2f(0.5));")),
    );
    playground.run_command(Command::SavePreset(directory.get_path("p.toml")));
    assert_eq!(directory.run_marchpad("check p.toml").assert_exit(0, &[]).stderr, "");
    write_image(90);
    playground.wait_for_red_channel(90);

    click_preset(&mut playground, "p");
    assert_notice(&playground, "t.png has changed", Command::ApplyToLinkedShader);
    playground.wait_for_red_channel(40);
    playground.run_command(Command::ApplyToLinkedShader);
    playground.wait_for_red_channel(90);
    assert_notice(&playground, "Its image t.png has changed", Command::OpenPresetSource);
    playground.run_command(Command::OpenPresetSource);
    playground.wait_for_red_channel(40);

    for arguments in ["check p.toml", "render p.toml --size 8x8 -o out.png"] {
        directory.run_marchpad(arguments).assert_exit(0, &["warning: the image t.png has changed", "--as-saved"]);
    }
    assert_eq!(directory.render_image("p.toml --size 8x8").get_pixel(3, 3)[0], 90);
    assert_eq!(directory.render_image("p.toml --size 8x8 --as-saved").get_pixel(3, 3)[0], 40);
}

#[test]
fn a_misspelled_table_is_reported_by_check_render_and_the_window() {
    let directory = TestDirectory::new();
    let path = directory.write_file("p.toml", read_file(get_repository_path("tests/cases/preset-typo.toml")));
    let expected = "`[param]` is unknown and is ignored; did you mean `[params]`?";
    for arguments in ["check p.toml", "render p.toml --size 8x8 -o out.png"] {
        directory.run_marchpad(arguments).assert_exit(0, &[&format!("p.toml:14:2: warning: {expected}")]);
    }
    let diagnostic =
        &directory.run_marchpad("check --json p.toml").assert_exit(0, &[]).parse_json()[0]["diagnostics"][0];
    assert!(diagnostic["line"] == 14 && diagnostic["severity"] == "warning" && diagnostic["message"] == expected);

    let mut playground = start_playground(&directory, &path);
    for _ in ["at start", "after a load"] {
        playground.wait_until("the preset", |playground| playground.get_presets().get_loaded_preset().is_some());
        assert!(playground.take_errors_and_warnings().iter().any(|notice| notice.text.contains(expected)));
        playground.run_command(Command::Open(path.clone()));
    }
}

#[test]
fn unknown_keys_are_reported_at_every_level() {
    for (text, expected) in [
        ("[Parameters]\nk = 1", "p.toml:3:2: `[Parameters]` is unknown and is ignored; did you mean `[params]`?"),
        ("param.k = 1", "did you mean `[params]`?"),
        ("[[integrate]]", "did you mean `integrated`?"),
        ("tmie = 3", "p.toml:3:1: `tmie` is unknown and is ignored; did you mean `time`?"),
        ("view = { zom = 2 }", "p.toml:3:10: `zom` is unknown and is ignored; did you mean `zoom`?"),
        ("[view.roll]", "the keys here are yaw, pitch, zoom"),
        ("[view]\ntime = 3", "move it above the first table"),
        ("zoom = 2", "did you mean `view = { zoom = … }`?"),
        ("smin_k = 2", "belongs under `[params]`"),
        ("author = 'Aki'", "the keys here are version, shader"),
    ] {
        let preset =
            Preset::parse(&NativeFileSystem, &format!("version = 1\nshader = 'a.wgsl'\n{text}"), Path::new("p.toml"))
                .unwrap();
        assert!(
            matches!(&preset.warnings[..], [warning] if warning.to_string().contains(expected)),
            "{:?}",
            preset.warnings
        );
    }
    for (name, text) in builtin::list_presets() {
        assert_eq!(Preset::parse(&NativeFileSystem, &text, Path::new(name)).unwrap().warnings, []);
    }
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", INTEGRATOR_SHADER);
    directory
        .write_file("p.toml", "version = 1\nshader = 'a.wgsl'\n[params]\nlevle = 1\ntime = 3\n[integrated]\nFar = 1");
    let phrases = ["levle (did you mean `level`?)", "time (move it above", "Far (did you mean `far`?)"];
    directory.run_marchpad("check p.toml").assert_exit(0, &phrases);
}

#[test]
fn ignored_settings_are_reported_at_start() {
    for (json, expected) in [
        (r#"{"version": 1, "ligth": true}"#, "did you mean `light`?"),
        (r#"{"version": 1, "panels": {"Editor": false}}"#, "did you mean `editor`?"),
        (r#"{"version": 1, "language": "jp"}"#, r#"it takes "en" or "ja""#),
        (r#"{"version": 1, "light": "yes"}"#, "the default settings are in use"),
    ] {
        let directory = TestDirectory::in_memory();
        directory.write_file("home/settings.json", json);
        let notice = start_playground(&directory, directory.write_file("a.wgsl", create_red_shader(10)))
            .get_notifications()
            .get_newest()
            .cloned()
            .unwrap();
        assert!(notice.text.contains("settings.json") && notice.text.contains(expected), "{notice:?}");
    }
    let directory = TestDirectory::in_memory();
    directory
        .write_file("home/settings.json", fs::read(get_repository_path("tests/samples/v1/settings.json")).unwrap());
    assert_eq!(Settings::collect_warnings(&directory.data_directory), []);
}
