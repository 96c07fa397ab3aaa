//! `include_dir!` does not tell cargo what it read, so this does.

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=presets");
}
