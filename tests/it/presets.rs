//! Reading, saving and listing presets.

use std::{fs, path::Path};

use marchpad::{
    platform::{FileSystem, native::NativeFileSystem},
    shader::{FrameInputs, Program, Value, View, compile},
    storage::{FileErrorKind, Preset, ShaderOrigin, ShaderReference, builtin, open_shader, preset_list},
};

use crate::test_directory::{TestDirectory, read_file};

const SAMPLE: &str = include_str!("../samples/v1/preset.toml");
const HEADER: &str = "version = 1\nshader = \"builtin:lattice\"\n";

fn parse_preset(text: &str) -> Result<Preset, marchpad::storage::FileError> {
    Preset::parse(&NativeFileSystem, text, Path::new("p.toml"))
}

fn get_sample_source() -> String {
    parse_preset(SAMPLE).unwrap().source.unwrap()
}

fn compile_program(text: &str) -> Program {
    compile(text).unwrap()
}

fn create_preset(text: &str, shader: &Path) -> Preset {
    Preset::from_inputs(&NativeFileSystem, &compile_program(text), &FrameInputs::default(), shader)
}

#[test]
fn every_built_in_preset_fits_its_shader() {
    for (name, _) in builtin::list_presets() {
        let opened = open_shader(&NativeFileSystem, Path::new(name)).unwrap();
        assert_eq!(opened.preset.unwrap().resolve_inputs(&compile_program(&opened.text)).1, [""; 0], "{name}");
    }
}

#[test]
fn a_round_trip_loses_nothing() {
    let directory = TestDirectory::new();
    let mut rng = fastrand::Rng::with_seed(4);
    let fragments = ["\"", "\"\"\"", "'", "'''", "\\", "\\\n// ", "\t", "格子", "\u{7f}", "\u{1b}", " ", "#", "\n// "];
    for iteration in 0..100 {
        let comment: String = (0..6).map(|_| fragments[rng.usize(..fragments.len())]).collect();
        let program = compile_program(&format!("{}{}// {comment}", "\n".repeat(iteration % 2), get_sample_source()));
        let mut generate_number = || (rng.f64() - 0.5) * 10f64.powi(rng.i32(-30..9));
        let view = View { yaw: generate_number(), pitch: generate_number(), zoom: generate_number().abs() };
        let mut inputs = FrameInputs {
            time: generate_number(),
            mouse: [generate_number(), generate_number()],
            view,
            ..FrameInputs::default()
        };
        let values = [
            ("count", Value::Number(generate_number().round() + 0.0)),
            ("lit", Value::Bool(generate_number() > 0.0)),
            ("size", Value::Number(generate_number())),
            ("tint", Value::Vector(vec![generate_number(), generate_number(), generate_number()])),
            ("travel", Value::Number(generate_number())),
        ];
        inputs.params.extend(values.map(|(name, value)| (name.into(), value)));

        let preset =
            Preset::from_inputs(&NativeFileSystem, &program, &inputs, &directory.get_path("shaders/格子 1.wgsl"));
        let path = directory.get_path(&format!("presets/{}.toml", iteration / 2));
        preset.save(&path, &directory.data_directory).unwrap();
        let reloaded = Preset::read_file(&NativeFileSystem, &path).unwrap();
        assert_eq!(reloaded, preset);
        assert_eq!(reloaded.resolve_inputs(&program), (inputs, vec![]));
    }
}

#[test]
fn a_saved_preset_is_readable_toml_with_a_relative_shader_path() {
    let directory = TestDirectory::new();
    let path = directory.get_path("presets/a.toml");
    create_preset(&get_sample_source(), &directory.get_path("shaders/a.wgsl"))
        .save_new(&path, &directory.data_directory)
        .unwrap();
    let text = read_file(&path);
    for part in
        ["version = 1\nshader = \"../shaders/a.wgsl\"\n", "[params]\ncount = 4\n", "size = 1.0\n", &get_sample_source()]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert_eq!(
        parse_preset(HEADER).unwrap().save_new(&path, &directory.data_directory).unwrap_err().kind,
        FileErrorKind::AlreadyExists
    );
}

#[test]
fn the_shader_reference_never_contains_the_home_directory() {
    let directory = TestDirectory::new();
    let home_directory = NativeFileSystem.resolve_path(&etcetera::home_dir().unwrap());
    let path = directory.get_path("a.toml");
    create_preset(&get_sample_source(), &home_directory.join("private/a.wgsl"))
        .save(&path, &directory.data_directory)
        .unwrap();
    // The temporary directory is inside the home directory on Windows.
    let expected = if path.starts_with(&home_directory) { "../private/a.wgsl\"" } else { "shader = \"a.wgsl\"" };
    assert!(read_file(&path).contains(expected), "{}", read_file(&path));
}

#[test]
fn only_an_unedited_copy_is_referenced_as_built_in() {
    let directory = TestDirectory::new();
    let lattice = open_shader(&NativeFileSystem, Path::new("lattice")).unwrap();
    let (copy, path) =
        (lattice.ensure_editable_file(&directory.data_directory).unwrap(), directory.get_path("home/presets/a.toml"));
    let save_reference = |text: &str, shader: &Path| {
        create_preset(text, shader).save(&path, &directory.data_directory).unwrap();
        let preset = Preset::read_file(&NativeFileSystem, &path).unwrap();
        assert!(preset.is_for_shader(shader, &directory.data_directory));
        preset.shader
    };
    assert_eq!(save_reference(&lattice.text, &copy), ShaderReference::Builtin("lattice".into()));
    assert_eq!(save_reference(&get_sample_source(), &copy), ShaderReference::File(copy));
    assert_eq!(
        save_reference(&lattice.text, &directory.get_path("lattice.wgsl")),
        ShaderReference::File(directory.get_path("lattice.wgsl"))
    );
}

#[test]
fn a_preset_uses_the_current_shader_unless_the_saved_source_is_requested() {
    let directory = TestDirectory::new();
    let current_text = get_sample_source().replace("const lit = true; // @toggle", "const lit = 1.0; // @slider 0..1");
    let current_text = current_text.replace("count", "number").replace("travel", "way");
    let shader = directory.write_file("shaders/gone.wgsl", &current_text);
    let from_windows = format!("\u{feff}{}", SAMPLE.replace("\"../shaders/gone.wgsl\"", r"'..\shaders\gone.wgsl'"));
    let opened =
        open_shader(&NativeFileSystem, &directory.write_file("presets/a.toml", from_windows.replace('\n', "\r\n")))
            .unwrap();
    assert_eq!((&opened.origin, &opened.text), (&ShaderOrigin::File(shader), &current_text));

    let (inputs, skipped) = opened.preset.as_ref().unwrap().resolve_inputs(&compile_program(&current_text));
    assert_eq!(skipped, ["count", "lit", "travel"]);
    assert_eq!(inputs.params.keys().collect::<Vec<_>>(), ["size", "tint", "way"]);
    assert_eq!(inputs.params["way"], Value::Number(0.1 * 12.5));
    assert_eq!(
        read_file(opened.with_saved_source().unwrap().ensure_editable_file(&directory.data_directory).unwrap()),
        get_sample_source()
    );
}

#[test]
fn a_preset_with_neither_shader_nor_source_names_both_files() {
    let directory = TestDirectory::new();
    let message = open_shader(&NativeFileSystem, &directory.write_file("a.toml", "version = 1\nshader = 'b.wgsl'"))
        .unwrap_err()
        .to_string();
    assert!(message.contains("a.toml") && message.contains("b.wgsl: there is no such file"), "{message}");
}

#[test]
fn overwriting_keeps_comments_unknown_keys_and_line_endings() {
    let directory = TestDirectory::new();
    let old = "# For week 3\nversion = 1\nshader = 'x.wgsl' # why\nauthor = 'Aki'\n\n[params]\n# Above\nsize = 2.0 # beside\n\
               tint = [\n  0.0, # red\n  0.0,\n  0.0,\n]\nother = 3\n\n[view]\nzoom = 3.0 # near\n\n[notes]\nmood = 'calm'\n# End\n";
    let path = directory.write_file("a.toml", old.replace('\n', "\r\n"));
    let preset = create_preset(&get_sample_source(), &directory.get_path("a.wgsl"));
    preset.save(&path, &directory.data_directory).unwrap();
    let new = read_file(&path);
    let preserved =
        ["# For week 3\r\nversion", "# why", "author = 'Aki'", "# Above\r\nsize = 1.0 # beside", "1.0, # red"];
    for part in preserved.into_iter().chain(["other = 3", "zoom = 1.0 # near", "[notes]\r\nmood = 'calm'", "# End"]) {
        assert!(new.contains(part), "{part} in {new}");
    }
    assert_eq!(Preset::read_file(&NativeFileSystem, &path).unwrap().source, preset.source);
    assert!(directory.read_trash().is_empty());
}

#[test]
fn overwriting_an_invalid_preset_moves_it_to_the_trash() {
    let unrepairable = "version = 1\nshader = 'a'\n[params]\nsize3.7 = 0.1\n";
    for old in ["not = [toml", "[package]\n", "version = 1\nshader = 'a'\nparams = 5\n[time]\n", unrepairable] {
        let directory = TestDirectory::new();
        let (path, preset) =
            (directory.write_file("a.toml", old), create_preset(&get_sample_source(), &directory.get_path("a.wgsl")));
        preset.save(&path, &directory.data_directory).unwrap();
        assert_eq!(Preset::read_file(&NativeFileSystem, &path).unwrap(), preset);
        assert_eq!(directory.read_trash(), [old.as_bytes()]);
    }
}

#[test]
fn a_malformed_preset_is_refused_at_its_line_and_column() {
    let cases = [
        ("time = = 1", "p.toml:3:8: bad TOML"),
        ("time = \"3\"", "p.toml:3:8: `time` must be a number, not text"),
        ("time = 1e300", "p.toml:3:8: `time` must lie between"),
        ("[params]\n\"格子\" = nan", "p.toml:4:8: `格子` must be a finite number"),
        ("[params]\nk = [1, -inf]", "p.toml:4:9: `k` must be a finite number"),
        ("[params]\nk = []", "p.toml:4:5: `k` must be a list of 2, 3 or 4"),
        ("[params]\nk = 2027-01-01", "p.toml:4:5: `k` must be a number"),
        ("[params]\n\nk.x = 1", "p.toml:5:1: `k` must be a number, not a table"),
        ("[params]\nk = 1\nk = 2", "p.toml:5:1: bad TOML: duplicate key"),
        ("[[params]]", "p.toml:3:1: `params` must be a table"),
        ("[integrated]\nk = true", "p.toml:4:5: `k` must be a number"),
        ("mouse = [1]", "p.toml:3:9: `mouse` must be two numbers"),
        ("view = { zoom = 0 }", "p.toml:3:17: `zoom` must be more than 0"),
        ("x = [[[[[[[[[1]]]]]]]]]", "p.toml:3:13: this is nested more than 8 deep"),
        ("time\u{a0}= 1", "p.toml:3:5: this is a no-break space (U+00A0)"),
        ("[params]\n\u{a0}\u{a0}k = 1", "p.toml:4:1: this is a no-break space"),
        ("mouse = [0,\u{3000}1]", "p.toml:3:12: this is a full-width space (U+3000)"),
        ("time = 1\u{200b}", "p.toml:3:9: this is a special space (U+200B)"),
        ("x = '\u{a0}' = # \u{a0}\ntime\u{a0}= 1", "p.toml:3:9: bad TOML"),
        ("source = 1", "p.toml:3:10: `source` must be text"),
    ];
    let header_cases = [
        ("\nversion = 2\nshader = 5", "p.toml:2:11: this preset is version 2"),
        ("version = '1'", "p.toml:1:11: `version` must be the whole number 1, without quotes"),
        ("```toml\nversion = 1\n```", "p.toml:1:8: this line is a Markdown code fence"),
        ("version = 1", "p.toml:1:1: this preset names no shader"),
        ("[package]", "p.toml:1:1: this is not a marchpad preset"),
    ];
    let cases = cases.map(|(text, prefix)| (format!("{HEADER}{text}"), prefix));
    for (text, prefix) in cases.into_iter().chain(header_cases.map(|(text, prefix)| (text.into(), prefix))) {
        let message = parse_preset(&text).unwrap_err().to_string();
        assert!(message.starts_with(prefix), "{message}");
    }
}

#[test]
fn huge_and_deep_presets_are_refused() {
    let create_dotted_key = |depth: usize| vec!["a"; depth].join(".");
    let deeply_nested_texts = [
        format!("x = {}", "[".repeat(100_000)),
        format!("x = {}1{}", "{a=".repeat(100_000), "}".repeat(100_000)),
        format!("{} = 1", create_dotted_key(100_000)),
        format!("[{}]", create_dotted_key(100_000)),
        format!("#{}", " ".repeat(Preset::MAX_BYTES)),
    ];
    for text in deeply_nested_texts {
        assert!(parse_preset(&format!("{HEADER}{text}")).is_err());
    }
}

/// Dotted keys inside inline tables multiply the depth that the parser allows each of them.
#[test]
fn compound_nesting_never_overflows_the_stack() {
    let directory = TestDirectory::new();
    let opening = format!("{{{} = ", vec!["a"; 75].join("."));
    let path = directory.write_file("a.toml", format!("{HEADER}x = {}1{}", opening.repeat(75), "}".repeat(75)));
    let preset = parse_preset(HEADER).unwrap();
    let small_stack = std::thread::Builder::new().stack_size(1 << 20);
    let thread = small_stack.spawn(move || {
        assert!(Preset::read_file(&NativeFileSystem, &path).is_err());
        preset
            .save(&path, &directory.data_directory)
            .and_then(|()| Preset::read_file(&NativeFileSystem, &path))
            .map(|reloaded| reloaded == preset)
    });
    assert_eq!(thread.unwrap().join().unwrap(), Ok(true));
}

/// Set `MARCHPAD_FUZZ_ROUNDS` for a long run.
#[test]
fn mutated_presets_are_read_or_refused_and_can_be_saved_over() {
    let iteration_count =
        std::env::var("MARCHPAD_FUZZ_ROUNDS").map_or(3000, |iteration_count| iteration_count.parse().unwrap());
    let directory = TestDirectory::new();
    let (program, path) = (compile_program(&get_sample_source()), directory.get_path("a.toml"));
    let new_preset =
        Preset::from_inputs(&NativeFileSystem, &program, &FrameInputs::default(), &directory.get_path("a.wgsl"));
    let fragments = "[ ] [[ ]] { } \" ' \"\"\" = . , # \n \r \\ \0 nan -inf 1e999 9223372036854775807 0x 格 \u{feff} true \
                  1979-05-27T07:32:00Z \n[params]\n \n[view]\n \n[params.size]\n \nview.yaw=1\n params. ../ builtin:";
    let fragments: Vec<_> = fragments.split(' ').collect();
    let mut rng = fastrand::Rng::with_seed(5);
    for iteration in 0..iteration_count {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        for _ in 0..rng.usize(1..4) {
            let [at, from] = [(); 2].map(|()| rng.usize(..bytes.len()));
            let new = match rng.u8(..4) {
                0 => vec![rng.u8(..)],
                1 => bytes[from..bytes.len().min(from + rng.usize(..40))].to_vec(),
                _ => fragments[rng.usize(..fragments.len())].into(),
            };
            bytes.splice(at..bytes.len().min(at + rng.usize(..3) * rng.usize(..12)), new);
        }
        let text = String::from_utf8_lossy(&bytes).replace('\0', "");
        match parse_preset(&text) {
            Ok(preset) => {
                let params = preset.resolve_inputs(&program).0.params;
                assert!(params.values().flat_map(Value::get_components).all(|number| number.is_finite()), "{text}");
            }
            Err(error) => assert!(error.position.is_some(), "{text}"),
        }
        if iteration % 20 == 0 {
            fs::write(&path, &text).unwrap();
            match new_preset.save(&path, &directory.data_directory) {
                Ok(()) => {
                    assert_eq!(
                        Preset::read_file(&NativeFileSystem, &path).unwrap().resolve_inputs(&program).0,
                        new_preset.resolve_inputs(&program).0,
                        "{text}"
                    )
                }
                Err(error) => assert_eq!((error.kind, read_file(&path)), (FileErrorKind::NewerVersion, text)),
            }
            let _ = fs::remove_dir_all(directory.data_directory.get_trash_directory());
        }
    }
}

#[test]
fn the_preset_list_ignores_other_toml_files() {
    let directory = TestDirectory::new();
    for name in ["home/presets/mine.toml", "class/shaders/Beside.TOML", "class/shaders/presets/under.toml"] {
        directory.write_file(name, HEADER);
    }
    directory.write_file("class/presets/classic.toml", builtin::find_preset("classic").unwrap());
    directory.write_file("class/presets/broken.toml", "version = ");
    directory.write_file("class/presets/._broken.toml", b"\0\x05");
    directory.write_file("class/shaders/wrong.toml", format!("{HEADER}time = 'x'"));
    directory.write_file("class/shaders/Cargo.toml", "[package]\nversion = '1'\n[dependencies]\nshader = '1'");
    directory.write_file("class/shaders/rustfmt.toml", "version = 'Two'");

    let entries =
        preset_list::list_presets(&directory.data_directory, Some(&directory.get_path("class/shaders/a.wgsl")), None);
    let (builtins, files) = entries.split_at(builtin::list_presets().count());
    assert!(builtins[0].name == "classic" && builtins.iter().all(|entry| entry.path.is_none()));
    let files: Vec<_> = files.iter().map(|entry| (&*entry.name, entry.preset.is_ok())).collect();
    assert_eq!(files, [("Beside", true), ("broken", false), ("mine", true), ("under", true), ("wrong", false)]);
    let from_home = preset_list::list_presets(
        &directory.data_directory,
        Some(&directory.data_directory.get_builtin_path("lattice")),
        None,
    );
    assert_eq!(from_home.len(), builtins.len() + 1);
}

#[test]
fn renaming_and_deleting_lose_nothing() {
    let directory = TestDirectory::new();
    let (one, two) = (directory.write_file("one.toml", "1"), directory.write_file("two.toml", "2"));
    assert_eq!(
        preset_list::rename_preset(&NativeFileSystem, &one, "two").unwrap_err().kind,
        FileErrorKind::AlreadyExists
    );
    let renamed = preset_list::rename_preset(
        &NativeFileSystem,
        &preset_list::rename_preset(&NativeFileSystem, &one, "One").unwrap(),
        "夕焼け v1.5.toml",
    )
    .unwrap();
    assert_eq!(
        (&renamed, read_file(&renamed), one.exists()),
        (&directory.get_path("夕焼け v1.5.toml"), "1".into(), false)
    );

    let trashed = directory.data_directory.move_to_trash(&two).unwrap();
    assert!(!two.exists());
    fs::write(&two, "3").unwrap();
    assert_eq!(trashed.restore_file(&NativeFileSystem,).unwrap_err().kind, FileErrorKind::AlreadyExists);
    directory.data_directory.move_to_trash(&two).unwrap();
    trashed.restore_file(&NativeFileSystem).unwrap();
    assert_eq!((read_file(&two), directory.read_trash()), ("2".into(), vec![b"3".to_vec()]));
}
