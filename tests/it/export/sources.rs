//! The inputs of an export are never overwritten, or confused with other files.

use std::fs;

use super::{CLOCK_SHADER, create_directory_with_image, create_directory_with_shader};
use crate::test_directory::read_file;

#[test]
fn no_output_replaces_an_image_of_the_shader() {
    let directory = create_directory_with_image();
    let image_bytes = fs::read(directory.get_path("in/wood.png")).unwrap();
    directory
        .run_marchpad("render in/a.wgsl --size 2x2 -o in/../in/wood.png")
        .assert_exit(1, &["wood.png", "another name"]);
    assert_eq!(fs::read(directory.get_path("in/wood.png")).unwrap(), image_bytes);

    directory.write_file("in/f-0001.png", &image_bytes);
    directory.write_file("in/b.wgsl", read_file(directory.get_path("in/a.wgsl")).replace("wood.png", "f-0001.png"));
    directory.run_marchpad("render in/b.wgsl --size 2x2 --duration 0.1 -o in/f.png").assert_exit(1, &["f-0001.png"]);
    assert_eq!(fs::read(directory.get_path("in/f-0001.png")).unwrap(), image_bytes);
    assert!(!directory.get_path("in/f-0000.png").exists());
}

#[test]
fn an_unrelated_file_with_the_name_of_an_image_fails_a_standalone_export() {
    let directory = create_directory_with_image();
    let unrelated_file = directory.write_file("far/wood.png", "another");
    directory.run_marchpad("export in/a.wgsl -o far/o.wgsl").assert_exit(1, &["wood.png", "another directory"]);
    assert!(!directory.get_path("far/o.wgsl").exists() && read_file(unrelated_file) == "another");
}

#[test]
fn a_preset_exports_as_saved_and_a_png_without_a_source_is_rejected() {
    let directory = create_directory_with_shader(CLOCK_SHADER);
    directory
        .write_file("p.toml", format!("version = 1\nshader = 'a.wgsl'\nsource = '''// earlier\n{CLOCK_SHADER}'''"));
    assert!(!directory.run_marchpad("export p.toml").assert_exit(0, &[]).stdout.contains("// earlier"));
    assert!(directory.run_marchpad("export p.toml --as-saved").assert_exit(0, &[]).stdout.contains("// earlier"));
    create_directory_with_image().run_marchpad("render in/wood.png -o b.png").assert_exit(1, &["no embedded source"]);
}
