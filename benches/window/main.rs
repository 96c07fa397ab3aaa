//! Times the real window from outside, on a private X server: `cargo bench --bench window`.
//! With `wgsl-playground` on the `PATH`, it is timed in the same way.
//! With `-- scale`, it times each feature at the usual size and at ten times that.

#[cfg(target_os = "linux")]
mod scale;
#[cfg(target_os = "linux")]
mod timings;
#[cfg(target_os = "linux")]
#[path = "../../tests/it/window/xvfb.rs"]
mod xvfb;

fn main() {
    #[cfg(target_os = "linux")]
    match std::env::args().any(|argument| argument == "scale") {
        true => scale::print_table(),
        false => timings::print_table(),
    }
    #[cfg(not(target_os = "linux"))]
    eprintln!("This benchmark needs Linux and Xvfb.");
}
