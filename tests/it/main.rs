//! The integration tests. They share one binary, because each binary links all of wgpu.

mod app;
mod architecture;
mod build_gate;
mod cli;
#[cfg(target_os = "linux")]
mod desktop;
mod document;
mod drafts;
mod editor;
mod export;
mod files;
mod formats;
#[cfg(feature = "glsl")]
mod glsl;
mod history;
mod images;
mod language;
mod lessons;
mod library;
mod manual;
mod panels;
mod platform;
mod presets;
mod program;
mod render;
mod shader;
mod test_directory;
#[cfg(target_os = "linux")]
mod window;
mod xray;
