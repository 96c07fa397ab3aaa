//! Parses TOML into a [`Preset`]. Every error has the line and column of the invalid value.

use std::{ops::Range, path::Path};

use base64::prelude::{BASE64_STANDARD, Engine};
use toml_edit::{Item, Table};

use super::{BUILTIN_PREFIX, Preset, ShaderReference, VERSION, warnings::find_unknown_keys};
use crate::{
    platform::FileSystem,
    shader::{self, FrameInputs, Location, Value, View},
    storage::{
        FileError, FileErrorKind, normalize_line_endings, text,
        toml::{TomlError, as_number, parse_toml},
    },
};

/// Limit on time, mouse and view values: far beyond real use, and safe from overflow.
const MAX_MAGNITUDE: f64 = 1e12;

fn fail_at<T>(span: Option<Range<usize>>, message: impl Into<String>) -> Result<T, TomlError> {
    Err(TomlError { span, message: message.into() })
}

impl Preset {
    pub fn read_file(file_system: &dyn FileSystem, path: &Path) -> Result<Self, FileError> {
        Self::parse(file_system, &text::read_text_with_limit(file_system, path, Self::MAX_BYTES)?.text, path)
    }

    /// `path` is the preset's path. It appears in errors, and the `shader` key is relative to it.
    pub fn parse(file_system: &dyn FileSystem, text: &str, path: &Path) -> Result<Self, FileError> {
        Self::parse_with_resolved_path(text, path, &file_system.resolve_path(path))
    }

    pub(super) fn parse_with_resolved_path(text: &str, path: &Path, resolved_path: &Path) -> Result<Self, FileError> {
        if text.len() > Self::MAX_BYTES {
            return Err(FileError::new(path, FileErrorKind::TooLarge { limit: Self::MAX_BYTES }));
        }
        let text = normalize_line_endings(text.trim_start_matches('\u{feff}'));
        let to_file_error = |error: TomlError| {
            let Location { line, column } = error.get_location(&text);
            FileError {
                position: Some((line, column)),
                ..FileError::new(path, FileErrorKind::Malformed(error.message))
            }
        };
        let root = parse_toml(&text).map_err(to_file_error)?;
        let preset = parse_preset(&root, resolved_path).map_err(to_file_error)?;
        Ok(Self { warnings: find_unknown_keys(&root).into_iter().map(to_file_error).collect(), ..preset })
    }
}

fn parse_preset(root: &Table, resolved_path: &Path) -> Result<Preset, TomlError> {
    check_version(root)?;
    let Some(shader) = root.get("shader") else {
        return fail_at(
            None,
            tr_static!(
                "this preset names no shader; add a line such as `shader = \"builtin:lattice\"`",
                "このプリセットにはシェーダーの指定がありません。`shader = \"builtin:lattice\"` のような行を追加してください"
            ),
        );
    };
    let defaults = FrameInputs::default();
    let mut preset = Preset {
        shader: parse_shader_reference(shader, resolved_path)?,
        time: root
            .get("time")
            .map_or(Ok(defaults.time), |item| parse_bounded_number("time", require_value("time", item)?))?,
        mouse: root.get("mouse").map_or(Ok(defaults.mouse), |item| parse_point("mouse", item))?,
        press_position: root.get("press").map_or(Ok(defaults.press_position), |item| parse_point("press", item))?,
        images: Default::default(),
        view: parse_view(root)?,
        source: root.get("source").map(|item| parse_string("source", item).map(String::from)).transpose()?,
        params: Default::default(),
        integrated: Default::default(),
        warnings: Vec::new(),
        integer_params: Default::default(),
    };
    for (name, item) in get_table_entries(root, "params")? {
        let value = require_value(name, item)?;
        preset.params.insert(name.into(), parse_param(name, value)?);
        if value.as_array().map_or(value.is_integer(), |array| array.iter().all(|part| part.is_integer())) {
            preset.integer_params.insert(name.into());
        }
    }
    for (name, item) in get_table_entries(root, "integrated")? {
        preset.integrated.insert(name.into(), parse_number(name, require_value(name, item)?)?);
    }
    for (name, item) in get_table_entries(root, "images")? {
        preset.images.0.insert(name.into(), parse_image(name, item)?.into());
    }
    Ok(preset)
}

/// The window extracts the image to `name`, so `name` must stay inside the shader's directory.
fn parse_image(name: &str, item: &Item) -> Result<Vec<u8>, TomlError> {
    if shader::parse_image_path(name).as_deref() != Ok(name) {
        return fail_at(
            item.span(),
            tr!("`{name}` can't be the name of an image", "`{name}` は画像の名前に使えません"),
        );
    }
    let base64_bytes: Vec<_> = parse_string(name, item)?.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    BASE64_STANDARD.decode(base64_bytes).or_else(|_| {
        fail_at(
            item.span(),
            tr!(
                "`{name}` must be an image's file in Base64",
                "`{name}` は、画像ファイルを Base64 にしたものにしてください"
            ),
        )
    })
}

fn check_version(root: &Table) -> Result<(), TomlError> {
    let Some(item) = root.get("version") else {
        let problem = if root.is_empty() {
            tr_static!("this file is empty", "このファイルは空です")
        } else {
            tr_static!("this is not a marchpad preset", "これは marchpad のプリセットではありません")
        };
        return fail_at(
            None,
            tr!(
                "{problem}; a preset starts with `version = {VERSION}`",
                "{problem}。プリセットは `version = {VERSION}` で始まります"
            ),
        );
    };
    match item.as_integer() {
        Some(VERSION) => Ok(()),
        Some(newer) if newer > VERSION => fail_at(
            item.span(),
            tr!(
                "this preset is version {newer}, and this marchpad reads version {VERSION}; install a newer one",
                "このプリセットはバージョン {newer} ですが、この marchpad が読めるのはバージョン {VERSION} です。新しい marchpad をインストールしてください"
            ),
        ),
        None if item.is_str() => fail_at(
            item.span(),
            tr!(
                "`version` must be the whole number {VERSION}, without quotes",
                "`version` は、引用符なしの整数の {VERSION} にしてください"
            ),
        ),
        _ => fail_at(
            item.span(),
            tr!("`version` must be the whole number {VERSION}", "`version` は整数の {VERSION} にしてください"),
        ),
    }
}

fn parse_shader_reference(item: &Item, resolved_preset_path: &Path) -> Result<ShaderReference, TomlError> {
    let reference = parse_string("shader", item)?;
    if reference.trim().is_empty() || reference.contains(char::is_control) {
        return fail_at(
            item.span(),
            tr_static!(
                "`shader` must be a path with forward slashes, or \"builtin:NAME\"",
                "`shader` は、スラッシュ区切りのパスか \"builtin:NAME\" にしてください"
            ),
        );
    }
    Ok(match reference.strip_prefix(BUILTIN_PREFIX) {
        Some(name) => ShaderReference::Builtin(name.trim().to_lowercase()),
        None => {
            // `..` is resolved lexically, so that listing presets never accesses the paths that they reference.
            let mut path = resolved_preset_path.to_owned();
            path.pop();
            let reference = reference.replace('\\', "/");
            let mut rest = reference.as_str();
            while let Some(remainder) = rest.strip_prefix("../") {
                path.pop();
                rest = remainder;
            }
            ShaderReference::File(path.join(rest))
        }
    })
}

fn parse_point(name: &str, item: &Item) -> Result<[f64; 2], TomlError> {
    match item.as_array().map(|array| array.iter().collect::<Vec<_>>()).as_deref() {
        Some([x, y]) => Ok([parse_bounded_number(name, x)?, parse_bounded_number(name, y)?]),
        _ => fail_at(
            item.span(),
            tr!(
                "`{name}` must be two numbers, such as [0.5, 0.5]",
                "`{name}` は、[0.5, 0.5] のように 2 つの数にしてください"
            ),
        ),
    }
}

fn parse_view(root: &Table) -> Result<View, TomlError> {
    let mut view = View::default();
    for (name, item) in get_table_entries(root, "view")? {
        let field = match name {
            "yaw" => &mut view.yaw,
            "pitch" => &mut view.pitch,
            "zoom" => &mut view.zoom,
            _ => continue,
        };
        *field = parse_bounded_number(name, require_value(name, item)?)?;
        if view.zoom <= 0.0 {
            return fail_at(
                item.span(),
                tr_static!("`zoom` must be more than 0", "`zoom` は 0 より大きくしてください"),
            );
        }
    }
    Ok(view)
}

fn get_table_entries<'a>(root: &'a Table, name: &str) -> Result<Vec<(&'a str, &'a Item)>, TomlError> {
    let Some(item) = root.get(name) else { return Ok(Vec::new()) };
    match item.as_table_like() {
        Some(table) => Ok(table.iter().collect()),
        None => fail_at(
            item.span(),
            tr!(
                "`{name}` must be a table: `[{name}]`, then one `name = value` a line",
                "`{name}` はテーブルにしてください。`[{name}]` の後に、`名前 = 値` を 1 行ずつ書きます"
            ),
        ),
    }
}

fn parse_string<'a>(name: &str, item: &'a Item) -> Result<&'a str, TomlError> {
    item.as_str().map_or_else(
        || {
            fail_at(
                item.span(),
                tr!("`{name}` must be text in quotes", "`{name}` は引用符で囲んだ文字列にしてください"),
            )
        },
        Ok,
    )
}

fn require_value<'a>(name: &str, item: &'a Item) -> Result<&'a toml_edit::Value, TomlError> {
    item.as_value().map_or_else(
        || {
            fail_at(
                item.span(),
                tr!("`{name}` must be a number, not a table", "`{name}` はテーブルではなく、数にしてください"),
            )
        },
        Ok,
    )
}

fn parse_number(name: &str, value: &toml_edit::Value) -> Result<f64, TomlError> {
    match as_number(value) {
        Some(number) if number.is_finite() => Ok(number),
        Some(number) => fail_at(
            value.span(),
            tr!(
                "`{name}` must be a finite number, not {number}",
                "`{name}` は {number} ではなく、有限の数にしてください"
            ),
        ),
        None if value.is_str() => fail_at(
            value.span(),
            tr!(
                "`{name}` must be a number, not text in quotes",
                "`{name}` は引用符で囲んだ文字列ではなく、数にしてください"
            ),
        ),
        None => fail_at(
            value.span(),
            tr!(
                "`{name}` must be a number, not this {}",
                "`{name}` は {} ではなく、数にしてください",
                value.type_name()
            ),
        ),
    }
}

fn parse_bounded_number(name: &str, value: &toml_edit::Value) -> Result<f64, TomlError> {
    match parse_number(name, value)? {
        number if number.abs() <= MAX_MAGNITUDE => Ok(number),
        _ => fail_at(
            value.span(),
            tr!(
                "`{name}` must lie between -{MAX_MAGNITUDE:e} and {MAX_MAGNITUDE:e}",
                "`{name}` は -{MAX_MAGNITUDE:e} から {MAX_MAGNITUDE:e} の範囲にしてください"
            ),
        ),
    }
}

fn parse_param(name: &str, value: &toml_edit::Value) -> Result<Value, TomlError> {
    match value {
        toml_edit::Value::Boolean(flag) => Ok(Value::Bool(*flag.value())),
        toml_edit::Value::Array(array) if (2..=4).contains(&array.len()) => {
            array.iter().map(|part| parse_number(name, part)).collect::<Result<_, _>>().map(Value::Vector)
        }
        toml_edit::Value::Array(_) => fail_at(
            value.span(),
            tr!("`{name}` must be a list of 2, 3 or 4 numbers", "`{name}` は、2 つから 4 つの数のリストにしてください"),
        ),
        _ => parse_number(name, value).map(Value::Number),
    }
}
