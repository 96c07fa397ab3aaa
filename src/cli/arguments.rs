//! Parsers for option values.

use std::path::PathBuf;

use glam::UVec2;

use crate::{
    export::{self, ExportFormat},
    gpu::{
        MAX_IMAGE_DIMENSION,
        xray::{Axis, SlicePlane},
    },
    shader::Value,
};

/// Parses the size of an image that is rendered without tiling.
pub(super) fn parse_size(text: &str) -> Result<UVec2, String> {
    parse_size_with_limit(text, MAX_IMAGE_DIMENSION)
}

/// Parses the size of an image that is rendered in tiles.
pub(super) fn parse_export_size(text: &str) -> Result<UVec2, String> {
    parse_size_with_limit(text, export::MAX_PNG_DIMENSION)
}

fn parse_size_with_limit(text: &str, limit: u32) -> Result<UVec2, String> {
    let (width, height) = text.split_once(['x', 'X', '×']).ok_or(tr_static!(
        "expected WIDTHxHEIGHT, such as 1280x720",
        "1280x720 のように、幅x高さ の形で指定してください"
    ))?;
    let parse_dimension = |text: &str| {
        let pixels = text.trim().parse().ok().filter(|pixels| (1..=limit).contains(pixels));
        pixels.ok_or_else(|| {
            tr!(
                "each side must be a whole number from 1 to {limit}",
                "幅と高さは 1 から {limit} までの整数にしてください"
            )
        })
    };
    Ok(UVec2::new(parse_dimension(width)?, parse_dimension(height)?))
}

pub(super) fn parse_seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds: &f64| (*seconds as f32).is_finite())
        .ok_or_else(|| tr_static!("expected a number of seconds", "秒数を指定してください").into())
}

pub(super) fn parse_mouse_position(text: &str) -> Result<[f64; 2], String> {
    let numbers: Option<[f64; 2]> = text.parse::<Value>()?.get_components().try_into().ok();
    numbers.filter(|numbers| numbers.iter().all(|coordinate| (0.0..=1.0).contains(coordinate))).ok_or_else(|| {
        tr_static!("expected X,Y from 0 to 1, such as 0.5,0.5", "0.5,0.5 のように、0 から 1 の X,Y を指定してください")
            .into()
    })
}

pub(super) fn parse_assignment(text: &str) -> Result<(String, Value), String> {
    let (name, value) = text.split_once('=').ok_or(tr_static!(
        "expected NAME=VALUE, such as smin_k=20",
        "smin_k=20 のように、名前=値 の形で指定してください"
    ))?;
    Ok((name.trim().into(), value.parse()?))
}

/// Checking the extension also prevents a typo from overwriting a shader. A name with no extension is a directory.
pub(super) fn parse_output_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_directory = path.extension().is_none() && !text.is_empty() || path.is_dir();
    (is_directory || ExportFormat::from_path(&path).is_some()).then_some(path).ok_or_else(describe_invalid_extension)
}

pub(super) fn describe_invalid_extension() -> String {
    tr!("the name must end in .png, .gif, .mp4 or .webm", "名前の末尾は .png、.gif、.mp4、.webm のどれかにしてください")
}

pub(super) fn parse_wgsl_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_wgsl = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl"));
    is_wgsl.then_some(path).ok_or_else(|| tr!("the name must end in .wgsl", "名前の末尾は .wgsl にしてください"))
}

pub(super) fn parse_frame_rate(text: &str) -> Result<f64, String> {
    text.parse().map_err(|_| tr!("expected a number, such as 30", "30 のように、数を指定してください"))
}

pub(super) fn parse_slice_plane(text: &str) -> Result<SlicePlane, String> {
    let axes = [("depth", Axis::CameraForward), ("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)];
    let plane = parse_assignment(text).ok().and_then(|(name, value)| {
        let (_, axis) = axes.into_iter().find(|(axis_name, _)| name.eq_ignore_ascii_case(axis_name))?;
        let &[offset] = value.get_components() else { return None };
        Some(SlicePlane { axis, offset: offset as f32 })
    });
    plane.ok_or_else(|| tr!("expected x=N, y=N, z=N or depth=N", "x=N、y=N、z=N、depth=N のいずれかで指定してください"))
}

pub(super) fn parse_pixel(text: &str) -> Result<UVec2, String> {
    let pixel =
        text.split_once(',').and_then(|(x, y)| Some(UVec2::new(x.trim().parse().ok()?, y.trim().parse().ok()?)));
    pixel.ok_or_else(|| {
        tr!("expected two whole numbers, such as 640,360", "640,360 のように、整数を 2 つ指定してください")
    })
}

pub(super) fn parse_position(text: &str) -> Result<Vec<f32>, String> {
    let coordinates: Vec<_> = text.parse::<Value>()?.get_components().iter().map(|&number| number as f32).collect();
    let is_point = matches!(coordinates.len(), 2 | 3) && coordinates.iter().all(|number| number.is_finite());
    is_point.then_some(coordinates).ok_or_else(|| tr!("expected X,Y or X,Y,Z", "X,Y または X,Y,Z で指定してください"))
}
