//! `marchpad new`

use std::path::PathBuf;

use super::{CliResult, input::LoadedShader};
use crate::{
    platform::native::NativeFileSystem,
    shader,
    storage::{self, image::EmbeddedImages},
};

#[derive(clap::Args)]
pub(super) struct NewArgs {
    #[arg(help = tr_static!("The file to create; `.wgsl` is added to a name with no extension", "作成するファイル。拡張子がなければ `.wgsl` を付けます"))]
    file: PathBuf,
    #[arg(help = tr_static!("A built-in, a shader or a preset to start from", "元にする内蔵シェーダー、シェーダー、またはプリセット"))]
    #[arg(long, value_name = "NAME", default_value = "builtin:starter")]
    from: PathBuf,
}

impl NewArgs {
    pub fn run(self) -> CliResult {
        if storage::is_preset(&self.file) {
            return Err(tr!(
                "{}: a name that ends in .toml would open as a preset; end it in .wgsl",
                "{}: 末尾が .toml の名前はプリセットとして開かれます。末尾を .wgsl にしてください",
                self.file.display()
            )
            .into());
        }
        let opened = storage::open_shader(&NativeFileSystem, &self.from)?;
        // A shader with an error is copied too, without its images.
        let images = LoadedShader::compile(&opened)
            .map(|input| EmbeddedImages::from_program(&input.program))
            .unwrap_or_default();
        let text = opened
            .preset
            .map_or(opened.text.clone(), |preset| shader::write_params_to_source(&opened.text, &preset.params));
        if shader::glsl::has_glsl_extension(&self.file) && !shader::glsl::is_glsl(&text) {
            return Err(tr!(
                "{}: this name is for GLSL, but the new shader would be WGSL; end it in .wgsl, or start `--from` a GLSL file",
                "{}: これは GLSL 用の名前ですが、作られるシェーダーは WGSL です。末尾を .wgsl にするか、`--from` で GLSL のファイルを指定してください",
                self.file.display()
            )
            .into());
        }
        let path = if self.file.extension().is_some() {
            self.file
        } else {
            self.file.with_extension(shader::glsl::get_file_extension(&text))
        };
        let notes = images.copy_with_shader(&NativeFileSystem, &path, || {
            storage::create_new(&NativeFileSystem, &path, text.as_bytes())
        })?;
        notes.iter().for_each(|note| eprintln!("{note}"));
        super::print_line(path.display())
    }
}
