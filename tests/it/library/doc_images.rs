//! Renders the manual's images, and compares or rewrites the files.

use std::fs;

use glam::UVec2;
use marchpad::{
    gpu::{Pixels, RenderMode},
    storage::builtin,
};
use pollster::FutureExt;

use super::{
    create_job, create_renderer,
    manual::{REWRITE_DOCS_VARIABLE, is_rewriting, list_examples},
};
use crate::{
    program::{compute_match_fraction, get_repository_path, read_png},
    shader::run_with_large_stack,
};

pub const SHAPE_IMAGE_SIZE: u32 = 128;
const TILE_SIZE: UVec2 = UVec2::new(280, 180);
const COLUMN_COUNT: u32 = 4;

fn create_image(size: UVec2, color: impl Fn(u32, u32) -> [u8; 4]) -> Pixels {
    Pixels { size, rgba: (0..size.x * size.y).map(|i| color(i % size.x, i / size.x)).collect() }
}

/// Sets the lowest bit of each channel, which is invisible and compresses better, and writes a PNG.
fn save_png(path: &str, image: &Pixels) {
    let mut encoder =
        png::Encoder::new(fs::File::create(get_repository_path(path)).unwrap(), image.size.x, image.size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::High);
    let rgb: Vec<_> = image.rgba.iter().flat_map(|&[r, g, b, _]| [r | 1, g | 1, b | 1]).collect();
    encoder.write_header().unwrap().write_image_data(&rgb).unwrap();
}

/// Returns one shader for all `calls` of a family, in which the time selects the shape.
fn create_family_shader(family: &str, calls: &[String]) -> String {
    let arms: String = calls.iter().enumerate().map(|(i, call)| format!("case {i} {{ return {call}; }}\n")).collect();
    let (point_type, scene_body) = match family {
        // A box clips the unbounded shapes.
        "shapes" => ("vec3f", "return max(shape(p), box(p, vec3f(select(9.0, 0.8, is_endless))));"),
        _ => ("vec2f", "return shape(p);"),
    };
    let unbounded =
        calls.iter().enumerate().filter(|(_, call)| call.starts_with("gyroid") || call.starts_with("plane"));
    let is_endless: String = unbounded.map(|(i, _)| format!(" || i32(frame.time) == {i}")).collect();
    format!(
        "fn shape(p: {point_type}) -> f32 {{ switch i32(frame.time) {{ {arms} default {{ return 1.0; }} }} }}
        fn scene(p: {point_type}) -> f32 {{ let is_endless = false{is_endless}; {scene_body} }}
        fn camera(frag: vec2f) -> Ray {{ return look_at(frag, vec3f(2.4, 3.4, -5.0), vec3f(0.0), 4.0); }}"
    )
}

#[test]
fn the_image_of_each_shape_is_up_to_date() {
    for family in ["shapes", "shapes_2d"] {
        let (names, calls): (Vec<_>, Vec<_>) = list_examples(family).into_iter().unzip();
        let mut job = create_job(&create_family_shader(family, &calls), UVec2::splat(SHAPE_IMAGE_SIZE));
        let mut renderer = create_renderer();
        for (index, name) in names.iter().enumerate() {
            job.inputs.time = index as f64;
            let image = run_with_large_stack(|| {
                renderer.render_supersampled(&job, RenderMode::Direct, if is_rewriting() { 16 } else { 4 }).block_on()
            })
            .unwrap();
            let path = format!("docs/images/library/{name}.png");
            if is_rewriting() {
                save_png(&path, &image);
            }
            let is_current = get_repository_path(&path).exists()
                && compute_match_fraction(&read_png(&get_repository_path(&path)), &image, 16) > 0.97;
            assert!(is_current, "{path} is stale: run this test with {REWRITE_DOCS_VARIABLE}=1");
        }
    }
}

#[test]
fn the_gallery_image_has_a_tile_for_each_shader() {
    let path = "docs/images/gallery.png";
    let size =
        TILE_SIZE * UVec2::new(COLUMN_COUNT, (builtin::list_gallery_shaders().count() as u32).div_ceil(COLUMN_COUNT));
    if is_rewriting() {
        let render_tile = |(_, text): (_, String)| {
            run_with_large_stack(|| {
                create_renderer().render_supersampled(&create_job(&text, TILE_SIZE), RenderMode::Direct, 16).block_on()
            })
            .unwrap()
        };
        let tiles: Vec<_> = builtin::list_gallery_shaders().map(render_tile).collect();
        let get_color = |x: u32, y: u32| {
            let is_seam = (x > 2 && x % TILE_SIZE.x < 3) || (y > 2 && y % TILE_SIZE.y < 3);
            let tile = tiles.get((y / TILE_SIZE.y * COLUMN_COUNT + x / TILE_SIZE.x) as usize).filter(|_| !is_seam);
            tile.map_or([13, 13, 13, 255], |tile| tile.get_pixel(x % TILE_SIZE.x, y % TILE_SIZE.y))
        };
        save_png(path, &create_image(size, get_color));
    }
    assert_eq!(read_png(&get_repository_path(path)).size, size, "run this test with {REWRITE_DOCS_VARIABLE}=1");
    assert!(fs::metadata(get_repository_path(path)).unwrap().len() < 600_000);
}
