//! PNG and JPEG files in a shader, from `render` to presets and dropping.

use std::io::Cursor;

use image::{ImageFormat, RgbImage};
use marchpad::{app::Command, gpu::Pixels, platform::native::NativeFileSystem};

use crate::{
    app::{PlaygroundTestExt, start_playground},
    program::create_pixel_shader,
    test_directory::{TestDirectory, read_file},
};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const GRAY: [u8; 3] = [100; 3];

fn encode_image(format: ImageFormat, (width, height): (u32, u32), color: impl Fn(u32, u32) -> [u8; 3]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_fn(width, height, |x, y| color(x, y).into()).write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Encodes a 64×32 image with red and green quadrants at the top, and blue and gray at the bottom.
fn encode_quadrants(format: ImageFormat) -> Vec<u8> {
    encode_image(format, (64, 32), |x, y| [[RED, GREEN], [BLUE, GRAY]][y as usize / 16][x as usize / 32])
}

fn encode_solid_png(red: u8) -> Vec<u8> {
    encode_image(ImageFormat::Png, (5, 3), |_, _| [red, 0, 0])
}

#[track_caller]
fn assert_quadrants(image: &Pixels, expected: [[u8; 3]; 4]) {
    let actual =
        [(1, 1), (3, 1), (1, 3), (3, 3)].map(|(x, y)| image.get_pixel(image.size.x * x / 4, image.size.y * y / 4));
    assert!(
        actual.iter().zip(expected).all(|(actual, expected)| (0..3).all(|i| actual[i].abs_diff(expected[i]) < 6)),
        "{actual:?}"
    );
}

fn create_image_shader(file: &str) -> String {
    let declaration = format!("@group(1) @binding(0) var wood: texture_2d<f32>; // @image {file}\n");
    declaration + &create_pixel_shader("return sample_image(wood, frag / frame.resolution);")
}

#[test]
fn an_image_is_sampled_upright() {
    let directory = TestDirectory::new();
    directory.write_file("art/木 目.PNG", encode_quadrants(ImageFormat::Png));
    // A download often has the wrong extension.
    directory.write_file("art/more/photo.png", encode_quadrants(ImageFormat::Jpeg));
    for file in ["木 目.PNG", "more\\photo.png"] {
        directory.write_file("art/a.wgsl", create_image_shader(file));
        assert_quadrants(&directory.render_image("art/a.wgsl --size 64x32"), [RED, GREEN, BLUE, GRAY]);
    }
}

#[test]
fn a_jpeg_is_rotated_by_its_exif_orientation() {
    let exif_rotation = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let (directory, photo) = (TestDirectory::new(), encode_quadrants(ImageFormat::Jpeg));
    directory.write_file("a.jpg", [&photo[..2], exif_rotation, &photo[2..]].concat());
    directory.write_file("a.wgsl", create_image_shader("a.jpg"));
    assert_quadrants(&directory.render_image("a.wgsl --size 32x64"), [BLUE, RED, GRAY, GREEN]);
}

#[test]
fn a_minified_image_is_filtered_by_a_user_declared_sampler() {
    let directory = TestDirectory::new();
    directory
        .write_file("a.png", encode_image(ImageFormat::Png, (300, 200), |x, _| [if x % 5 == 0 { 250 } else { 0 }; 3]));
    let sampler_declaration = "@group(1) @binding(3) var smooth_ly: sampler;\n".to_owned();
    directory.write_file(
        "a.wgsl",
        sampler_declaration
            + &create_image_shader("a.png").replace("sample_image(wood,", "textureSample(wood, smooth_ly,"),
    );
    assert!(directory.render_image("a.wgsl --size 7x5").rgba.iter().all(|pixel| pixel[0].abs_diff(50) < 8));
}

#[cfg(feature = "glsl")]
#[test]
fn glsl_samplers_take_images() {
    let directory = TestDirectory::new();
    directory.write_file("a.png", encode_quadrants(ImageFormat::Png));
    directory.write_file("b.png", encode_solid_png(0));
    let shaders = [
        "uniform sampler2D iChannel0; // @image b.png\nuniform sampler2D iChannel1; // @image a.png
        void mainImage(out vec4 O, vec2 U) { O = texture(iChannel1, U / iChannelResolution[1].xy) + texture(iChannel0, U); }",
        "uniform sampler2D u_tex0; // @image a.png\nuniform vec2 u_tex0Resolution;
        void main() { gl_FragColor = texture2D(u_tex0, gl_FragCoord.xy / u_tex0Resolution); }",
        "uniform sampler2D wood; // @image a.png
        void main() { gl_FragColor = texelFetch(wood, ivec2(gl_FragCoord) * textureSize(wood, 1) / ivec2(64, 32), 1); }",
    ];
    for shader in shaders {
        directory.write_file("a.frag", shader);
        assert_quadrants(&directory.render_image("a.frag --size 64x32"), [RED, GREEN, BLUE, GRAY]);
        assert_eq!(directory.run_marchpad("check a.frag").assert_exit(0, &[]).stderr, "");
    }
    directory.write_file("a.frag", shaders[0].replace("a.png", "gone.png"));
    directory.run_marchpad("check a.frag").assert_exit(1, &["a.frag:2:33: error: gone.png"]);
}

/// The second image is past the budget for decoded texels, and each is uploaded in several chunks.
#[test]
fn large_images_are_drawn_without_keeping_all_their_texels() {
    use marchpad::shader::{MipChain, compile};

    const WIDTH: u32 = 8192;
    const HEIGHT: u32 = 3200;
    let directory = TestDirectory::new();
    let mut file = Vec::new();
    let rows = (0..HEIGHT).map(|y| vec![(y / 16) as u8; WIDTH as usize]).collect::<Vec<_>>().concat();
    png::Encoder::new(&mut file, WIDTH, HEIGHT).write_header().unwrap().write_image_data(&rows).unwrap();
    directory.write_file("a.png", &file);
    directory.write_file("b.png", &file);
    let text = "@group(1) @binding(0) var a: texture_2d<f32>; // @image a.png
        @group(1) @binding(1) var b: texture_2d<f32>; // @image b.png
        fn pixel(frag: vec2f) -> vec4f {
            let texel = vec2i(8000, i32(frag.y) * 400);
            return vec4f(textureLoad(a, texel, 0).r, textureLoad(b, texel, 0).r, textureLoad(b, texel / 2, 1).r, 1.0);
        }";
    let mut program = crate::shader::run_with_large_stack(|| compile(text).unwrap());
    marchpad::storage::open_shader(&NativeFileSystem, &directory.write_file("a.wgsl", text))
        .unwrap()
        .load_images(&NativeFileSystem, &mut program)
        .unwrap();
    let is_cached =
        |index: usize| matches!(program.get_images()[index].bitmap.as_ref().unwrap().mip_chain, MipChain::Cached(_));
    assert_eq!([is_cached(0), is_cached(1)], [true, false]);

    let image = directory.render_image("a.wgsl --size 1x8");
    for y in 0..8 {
        assert_eq!(image.get_pixel(0, y)[..3], [24 + 25 * y as u8; 3]);
    }
}

#[test]
fn an_invalid_image_is_an_error_at_its_line() {
    let directory = TestDirectory::new();
    directory.write_file("cut.png", &encode_quadrants(ImageFormat::Png)[..80]);
    directory.write_file("text.png", "hello");
    directory.write_file("wide.png", encode_image(ImageFormat::Png, (8193, 1), |_, _| RED));
    let cases = [
        (create_image_shader("gone.png"), "gone.png: there is no such file"),
        (create_image_shader("cut.png"), "damaged"),
        (create_image_shader("text.png"), "not a PNG or JPEG"),
        (create_image_shader("wide.png"), "8193x1"),
        (create_image_shader("../a.png"), "shader's directory"),
        (create_image_shader("/a.png"), "shader's directory"),
        (create_image_shader("a.png").replace("// @image a.png", ""), "has no image"),
        (create_image_shader("a.png").replace("group(1) @binding(0)", "group(2) @binding(0)"), "`@group(1)"),
        (create_image_shader("a.png").replace("binding(0)", "binding(16)"), "is not free"),
        (format!("const a = 1; // @image a.png\n{}", create_pixel_shader("return vec4f();")), "belongs after"),
    ];
    for (text, message) in cases {
        directory.write_file("a.wgsl", text);
        directory.run_marchpad("check a.wgsl").assert_exit(1, &["a.wgsl:1:", message]);
    }
}

#[test]
fn an_image_is_reloaded_when_it_is_created_or_changed() {
    let directory = TestDirectory::new();
    let mut playground = start_playground(&directory, directory.write_file("a.wgsl", create_image_shader("a.png")));
    playground.wait_until("the error", |playground| playground.get_error_line() == Some(1));
    directory.write_file("a.png", encode_solid_png(10));
    playground.wait_for_red_channel(10);
    directory.write_file("a.png", "half written");
    playground.wait_until("the error", |playground| playground.get_error_line() == Some(1));
    assert_eq!(playground.get_first_pixel().unwrap()[0], 10);
    directory.write_file("a.png", encode_solid_png(20));
    playground.wait_for_red_channel(20);
}

#[test]
fn presets_embed_different_images_with_the_same_name() {
    let (author, reader) = (TestDirectory::new(), TestDirectory::new());
    for red in [10, 20] {
        author.write_file("maps/a.png", encode_solid_png(red));
        let mut playground = start_playground(&author, author.write_file("a.wgsl", create_image_shader("maps/a.png")));
        playground.wait_for_red_channel(red);
        playground.run_command(Command::SavePreset(author.get_path("p.toml")));
        let preset = reader.write_file(&format!("{red}.toml"), read_file(author.get_path("p.toml")));
        assert_eq!(reader.render_image(&format!("{red}.toml --size 2x2")).get_pixel(0, 0)[0], red);
        start_playground(&reader, preset).wait_for_red_channel(red);
    }
    author.write_file("maps/a.png", encode_solid_png(30));
    let render_red = |arguments| author.render_image(arguments).get_pixel(0, 0)[0];
    assert_eq!([render_red("p.toml --size 2x2"), render_red("p.toml --size 2x2 --as-saved")], [30, 20]);
    std::fs::remove_file(author.get_path("maps/a.png")).unwrap();
    assert_eq!(render_red("p.toml --size 2x2"), 20);

    reader.write_file("bad.toml", read_file(author.get_path("p.toml")).replace("\"maps/a.png\" =", "\"../a.png\" ="));
    reader.run_marchpad("check bad.toml").assert_exit(1, &["can't be the name of an image"]);
}

#[test]
fn a_preset_whose_image_has_the_shader_file_name_is_rejected() {
    let directory = TestDirectory::new();
    let preset =
        directory.write_file("p.toml", "version = 1\nshader = 'a.wgsl'\nsource = ''\nimages = { 'a.wgsl' = 'QUJD' }");
    assert!(
        marchpad::storage::open_shader(&NativeFileSystem, &preset)
            .unwrap()
            .ensure_editable_file(&directory.data_directory)
            .is_err()
    );
    assert_eq!(crate::test_directory::list_files_recursively(directory.data_directory.get_root()).len(), 1);
}

#[test]
fn a_dropped_image_is_copied_beside_the_shader_and_declared() {
    let directory = TestDirectory::new();
    let mut playground =
        start_playground(&directory, directory.write_file("work/a.wgsl", crate::app::create_red_shader(1)));
    playground.wait_for_red_channel(1);
    playground.run_command(Command::Open(directory.write_file("photo.png", encode_solid_png(10))));
    let text = playground.get_shader().get_text().replace("return", "return sample_image(image0, frag) + 0.0 *");
    playground.get_buffer_mut().replace_all(&text);
    playground.wait_for_red_channel(10);

    // With the cursor on the declaration, a second image replaces the first. The first file is kept.
    playground.get_buffer_mut().set_selection(0..0);
    playground.run_command(Command::Open(directory.write_file("other/photo.png", encode_solid_png(20))));
    playground.wait_for_red_channel(20);
    assert_eq!(playground.get_shader().get_text(), text.replace("photo.png", "photo-2.png"));
    assert_eq!(std::fs::read(directory.get_path("work/photo.png")).unwrap(), encode_solid_png(10));

    playground.run_command(Command::Open(directory.write_file("fake.jpg", "\0\0")));
    assert!(playground.get_notifications().get_newest().unwrap().text.contains("not a PNG or JPEG"));
}

#[cfg(feature = "glsl")]
#[test]
fn a_dropped_image_goes_to_the_glsl_sampler_that_lacks_one() {
    let shaders = [
        "void mainImage(out vec4 O, vec2 U) { O = texture(iChannel2, U); }",
        "uniform sampler2D unused;\nuniform sampler2D u_tex0; // wood\nvoid main() { gl_FragColor = texture2D(u_tex0, vec2(0)); }",
    ];
    for shader in shaders {
        let directory = TestDirectory::new();
        let mut playground = start_playground(&directory, directory.write_file("a.frag", shader));
        playground.wait_until("the first frame", |playground| playground.get_first_pixel().is_some());
        playground.run_command(Command::Open(directory.write_file("photo.png", encode_solid_png(10))));
        playground.wait_for_red_channel(10);
    }
}

#[test]
fn the_edited_copy_of_a_standalone_preset_is_offered_again_and_save_as_copies_its_image() {
    let directory = TestDirectory::new();
    directory.write_file("teacher/art/wood.png", encode_solid_png(40));
    let mut playground =
        start_playground(&directory, directory.write_file("teacher/a.wgsl", create_image_shader("art/wood.png")));
    playground.wait_for_red_channel(40);
    playground.run_command(Command::SavePreset(directory.get_path("class/p.toml")));
    drop(playground);
    std::fs::remove_dir_all(directory.get_path("teacher")).unwrap();

    let edited = create_image_shader("art/wood.png") + "// mine";
    let mut playground = start_playground(&directory, directory.get_path("class/p.toml"));
    playground.wait_for_red_channel(40);
    assert!(playground.get_notifications().get_newest().unwrap().text.contains("a copy of the source"));
    playground.wait_until("the preset in the panel", |playground| {
        playground.get_presets().get_items().iter().any(|item| item.entry.name == "p")
    });
    playground.get_buffer_mut().replace_all(&edited);
    playground.run_command(Command::Save);
    drop(playground);

    let mut playground = start_playground(&directory, directory.get_path("class/p.toml"));
    playground.wait_for_red_channel(40);
    playground.run_command(playground.get_notifications().get_newest().cloned().unwrap().actions.remove(0).1);
    assert_eq!(playground.get_shader().get_text(), edited);
    playground.wait_for_red_channel(40);
    playground.run_command(Command::SaveAs(directory.get_path("class/mine.wgsl")));
    assert_eq!(directory.render_image("class/mine.wgsl --size 4x4").get_pixel(0, 0)[0], 40);
}

#[test]
fn save_as_keeps_the_path_and_the_original_text_if_an_image_cannot_be_copied() {
    let (directory, text) = (TestDirectory::new(), create_image_shader("art/wood.png"));
    directory.write_file("teacher/art/wood.png", encode_solid_png(40));
    let mut playground = start_playground(&directory, directory.write_file("teacher/a.wgsl", &text));
    playground.wait_for_red_channel(40);
    playground.run_command(Command::SavePreset(directory.get_path("p.toml")));
    drop(playground);
    std::fs::remove_dir_all(directory.get_path("teacher")).unwrap();
    let mut playground = start_playground(&directory, directory.get_path("p.toml"));
    playground.wait_for_red_channel(40);
    let copy_path = playground.get_shader().get_path().to_owned();

    directory.write_file("output/art", "a file where the image's directory belongs");
    playground.run_command(Command::SaveAs(directory.get_path("output/b.wgsl")));
    assert!(playground.get_notifications().get_newest().unwrap().is_error());
    assert!(!directory.has_file("output/b.wgsl"));
    assert_eq!(playground.get_shader().get_path(), copy_path);
    assert_eq!(playground.get_shader().get_original_text(), Some(&*text));

    playground.run_command(Command::SaveAs(directory.get_path("b.wgsl")));
    assert_eq!(directory.read_file("b.wgsl"), text);
    assert_eq!(playground.get_shader().get_original_text(), None);
}
