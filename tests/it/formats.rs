//! Every stored format. The samples in tests/samples/v1 are frozen: each later release must open them completely, so
//! never edit one to fix a test. A file of a newer version is rejected or ignored, and never overwritten.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use marchpad::{
    i18n::Language,
    lesson::{Course, LearnerWorkspace},
    platform::native::NativeFileSystem,
    shader::{FrameInputs, Value, View, compile},
    storage::{
        DraftStore, FileErrorKind, History, Preset, Settings, ShaderOrigin, SliderOverride, VersionKind, open_shader,
    },
};

use crate::{
    document::{DocumentHarness, INITIAL_TEXT},
    program::{get_repository_path, read_png},
    test_directory::{TestDirectory, list_files_recursively, read_file},
};

fn get_sample_path(name: &str) -> PathBuf {
    get_repository_path("tests/samples/v1").join(name)
}

fn copy_sample(directory: &TestDirectory, name: &str, destination: &str) -> PathBuf {
    directory.write_file(destination, fs::read(get_sample_path(name)).unwrap())
}

/// Returns the sample `name` with only its version raised, which is the newer file that is hardest to detect.
fn read_sample_as_version_2(name: &str) -> String {
    read_file(get_sample_path(name)).replace("version = 1", "version = 2").replace("\"version\": 1", "\"version\": 2")
}

/// Returns the name of the directory that holds the drafts or the history of `shader`.
fn get_storage_key(shader: &Path) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(shader.to_str().unwrap().as_bytes()))
}

#[test]
fn a_version_1_preset_opens_without_its_shader() {
    let directory = TestDirectory::new();
    let opened = open_shader(&NativeFileSystem, &copy_sample(&directory, "preset.toml", "presets/old.TOML")).unwrap();
    assert_eq!(opened.origin, ShaderOrigin::Stored { name: "gone".into() });
    let params = [
        ("count", Value::Number(7.0)),
        ("lit", Value::Bool(false)),
        ("size", Value::Number(0.1)),
        ("tint", Value::Vector(vec![0.5, 0.25, 1.0])),
        ("travel", Value::Number(3.75)),
    ];
    let params = params.map(|(name, value)| (name.into(), value)).into();
    let inputs = FrameInputs {
        time: 12.5,
        mouse: [0.25, 0.75],
        view: View { yaw: 0.5, pitch: -0.25, zoom: 2.0 },
        params,
        ..FrameInputs::default()
    };
    assert_eq!(opened.preset.unwrap().resolve_inputs(&compile(&opened.text).unwrap()), (inputs, vec![]));
}

#[test]
fn a_newer_preset_is_neither_opened_nor_overwritten() {
    let directory = TestDirectory::new();
    let path = directory.write_file("a.toml", read_sample_as_version_2("preset.toml"));
    directory.run_marchpad("check a.toml").assert_exit(1, &["version 2"]);
    let preset = Preset::read_file(&NativeFileSystem, &get_sample_path("preset.toml")).unwrap();
    assert_eq!(preset.save(&path, &directory.data_directory).unwrap_err().kind, FileErrorKind::NewerVersion);
    assert_eq!(read_file(path), read_sample_as_version_2("preset.toml"));
}

#[test]
fn a_version_1_png_renders_its_own_image() {
    let directory = TestDirectory::new();
    let path = copy_sample(&directory, "embedded.png", "kept.png");
    assert_eq!(directory.render_image("kept.png --size 2x2"), read_png(&path));
    let opened = open_shader(&NativeFileSystem, &path).unwrap();
    assert!(opened.text.starts_with("// 木目\n"));
    let Preset { time, mouse, press_position: press, view, .. } = opened.preset.unwrap();
    assert_eq!((time, mouse, press), (2.0, [0.25, 0.75], [-0.5, -0.125]));
    assert_eq!(view, View { yaw: 0.5, pitch: -0.25, zoom: 2.0 });
}

#[test]
fn a_newer_png_is_neither_opened_nor_overwritten() {
    let (directory, mut bytes) = (TestDirectory::new(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.add_itxt_chunk("marchpad".into(), read_sample_as_version_2("preset.toml")).unwrap();
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    let path = directory.write_file("a.png", &bytes);
    directory.run_marchpad("render a.png --embed -o a.png").assert_exit(1, &["version 2"]);
    assert_eq!(fs::read(path).unwrap(), bytes);
}

#[test]
fn a_version_1_draft_opens() {
    let directory = TestDirectory::new();
    let shader = directory.write_file("a.wgsl", INITIAL_TEXT);
    copy_sample(&directory, "draft.json", &format!("home/drafts/{}/draft.json", get_storage_key(&shader)));
    assert_eq!(DraftStore::find_orphaned_shader(&directory.data_directory), Some("scene.wgsl".into()));
    let (_, draft) = DraftStore::open(&shader, &directory.data_directory, Arc::new(|| ()));
    let unsaved = draft.unsaved.unwrap();
    assert_eq!([unsaved.base, unsaved.text], ["one\ntwo\nthree\n", "one\ntyped\nthree\n"]);
    let values = [
        ("lit", Value::Bool(false), Value::Bool(true)),
        ("size", Value::Number(0.1), Value::Number(1.0)),
        ("tint", Value::Vector(vec![0.5, 0.25, 1.0]), Value::Vector(vec![1.0, 0.6, 0.2])),
    ];
    assert_eq!(
        draft.values,
        values.map(|(name, value, literal)| (name.into(), SliderOverride { value, literal })).into()
    );
}

#[test]
fn a_newer_draft_is_left_unchanged() {
    for text in [read_sample_as_version_2("draft.json"), "{\"version\": 5000000000}".into()] {
        let directory = TestDirectory::with_manual_clock();
        let shader = directory.write_file("a.wgsl", INITIAL_TEXT);
        let draft = directory.write_file(&format!("home/drafts/{}/draft.json", get_storage_key(&shader)), &text);
        DocumentHarness::open(&directory, &shader).replace_text("two", "2");
        assert_eq!(
            (DocumentHarness::open(&directory, &shader).text, read_file(draft)),
            ("one\n2\nthree\n".into(), text)
        );
    }
}

#[test]
fn a_version_1_history_opens_and_a_newer_one_is_left_unchanged() {
    let directory = TestDirectory::new();
    let shader = directory.get_path("a.wgsl");
    for (path, layout) in
        list_files_recursively(&get_sample_path("history")).iter().flat_map(|path| [(path, "v1"), (path, "v2")])
    {
        let name = path.file_name().unwrap().display();
        directory
            .write_file(&format!("home/history/{layout}/{}/{name}", get_storage_key(&shader)), fs::read(path).unwrap());
    }
    let history = History::with_size_limit(&directory.data_directory, 16);
    let [backup, compiled] = &history.list_versions(&shader)[..] else { panic!("expected two versions") };
    for (version, second, kind, text) in
        [(backup, 1_700_000_060, VersionKind::Backup, ""), (compiled, 1_700_000_000, VersionKind::Compiled, "abc")]
    {
        assert_eq!((version.time.as_second(), version.kind, version.matches_text(text)), (second, kind, true));
        assert_eq!(history.read_text(version).unwrap(), text);
    }
    assert!(compiled.format_local_time().starts_with("2023-11-1"));
    assert_eq!(history.read_thumbnail(compiled).unwrap().rgba, [9, 8, 7, 255]);

    history.record_compiled(&shader, "over the limit").unwrap();
    assert!(!history.list_versions(&shader).contains(compiled));
    assert_eq!(list_files_recursively(&directory.get_path("home/history/v2")).len(), 3);
}

#[test]
fn version_1_settings_open() {
    let directory = TestDirectory::new();
    copy_sample(&directory, "settings.json", "home/settings.json");
    let Settings { recent, light, zoom, language, panels, .. } = Settings::load(&directory.data_directory);
    assert_eq!((light, zoom, language), (true, 1.5, Some(Language::Japanese)));
    assert_eq!((recent, panels), (vec!["scene.wgsl".into()], [("editor".into(), false)].into()));
}

#[test]
fn newer_settings_are_left_unchanged() {
    for text in [read_sample_as_version_2("settings.json"), r#"{"version": 2, "zoom": "large"}"#.into()] {
        let directory = TestDirectory::new();
        let path = directory.write_file("home/settings.json", &text);
        assert_eq!(Settings::load(&directory.data_directory), Settings::default());
        assert_eq!(
            Settings::update(&directory.data_directory, |settings| settings.zoom = 2.0).unwrap_err().kind,
            FileErrorKind::NewerVersion
        );
        assert_eq!(read_file(path), text);
    }
}

#[test]
fn version_1_progress_opens() {
    let (directory, course) = (TestDirectory::new(), Course::get_built_in());
    copy_sample(&directory, "progress.json", "home/lessons/raymarching/progress.json");
    let progress = LearnerWorkspace::in_data_directory(&directory.data_directory, &course).read_progress();
    assert_eq!((&*progress.name, &*course.lessons[progress.get_current_index(&course)].id), ("山田 花子", "combine"));
    let records = ["pixels", "circle", "combine"].map(|id| &course.lessons[course.find_lesson_index(id).unwrap()]);
    let records = records.map(|lesson| (progress.has_passed(lesson), progress.get_hint_count(lesson)));
    assert_eq!(records, [(true, 0), (true, 1), (false, 2)]);
}

#[test]
fn newer_progress_is_left_unchanged_and_lessons_still_work() {
    for text in [read_sample_as_version_2("progress.json"), r#"{"version": 2, "lessons": []}"#.into()] {
        let directory = TestDirectory::new();
        let path = directory.write_file("mine/progress.json", &text);
        directory.run_marchpad("lesson start circle --dir mine").assert_exit(0, &["progress.json: a newer marchpad"]);
        directory.run_marchpad("lesson hand-in Al --dir mine").assert_exit(0, &[]);
        assert_eq!(read_file(path), text);
    }
}

#[test]
fn a_version_1_submission_is_graded() {
    let directory = TestDirectory::new();
    copy_sample(&directory, "handin.json", "class/a.handin.json");
    let row = &directory.run_marchpad("lesson grade class --json").assert_exit(0, &[]).parse_json()[0];
    assert!(row["name"] == "山田 花子" && row["passed"] == 1 && row["lessons"]["circle"] == "passed", "{row}");
}

#[test]
fn a_newer_submission_is_neither_graded_nor_overwritten() {
    let directory = TestDirectory::new();
    let path = directory.write_file("mine/Al.handin.json", read_sample_as_version_2("handin.json"));
    directory.run_marchpad("lesson grade mine").assert_exit(1, &["Al.handin.json: a newer marchpad"]);
    directory.run_marchpad("lesson start circle --dir mine").assert_exit(0, &[]);
    directory.run_marchpad("lesson hand-in Al --dir mine").assert_exit(1, &["already exists"]);
    assert_eq!(read_file(path), read_sample_as_version_2("handin.json"));
}

#[test]
fn a_version_1_course_opens() {
    let directory = TestDirectory::new();
    let output = crate::program::run_process(directory.create_command("lesson verify").arg(get_sample_path("course")));
    assert_eq!(output.assert_exit(0, &[]).stdout, "ring: ok, 4 answers tried\n");
}
