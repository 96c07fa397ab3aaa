//! Slow compiles for tests: simulated ones that use no CPU, and a real one for a process of its own.

use std::sync::{Arc, Condvar, Mutex};

use marchpad::gpu::Gpu;
use pollster::FutureExt;

/// A statement that makes a [`BuildGate`] block the builds of its shader.
pub const BLOCKED_STATEMENT: &str = "let blocked_build = 0;";

#[derive(Default)]
struct GateState {
    is_open: bool,
    blocked_count: usize,
}

/// Blocks each build of a shader with [`BLOCKED_STATEMENT`] until it is opened or dropped.
pub struct BuildGate {
    pub gpu: Arc<Gpu>,
    state: Arc<(Mutex<GateState>, Condvar)>,
}

impl BuildGate {
    pub fn new() -> Self {
        Self::for_threads(|_| true)
    }

    /// Blocks only on the threads whose name `is_blocked` accepts.
    pub fn for_threads(is_blocked: fn(&str) -> bool) -> Self {
        let state = Arc::<(Mutex<GateState>, Condvar)>::default();
        let hook_state = state.clone();
        let gpu = Gpu::new_headless().block_on().unwrap().with_build_hook(move |program| {
            let is_blocked_thread = is_blocked(std::thread::current().name().unwrap_or_default());
            if is_blocked_thread && program.get_text().contains(BLOCKED_STATEMENT) {
                let mut state = hook_state.0.lock().unwrap();
                state.blocked_count += 1;
                drop(hook_state.1.wait_while(state, |state| !state.is_open));
            }
        });
        Self { gpu: gpu.into(), state }
    }

    /// The number of builds that have reached the gate.
    pub fn get_blocked_count(&self) -> usize {
        self.state.0.lock().unwrap().blocked_count
    }

    pub fn open(&self) {
        self.state.0.lock().unwrap().is_open = true;
        self.state.1.notify_all();
    }
}

impl Drop for BuildGate {
    fn drop(&mut self) {
        self.open();
    }
}

/// Defines `fn slow(x: f32) -> f32`, which inlines to 16,384 calls of `sin` and `cos`. Lavapipe compiles it for minutes.
pub fn generate_slow_function() -> String {
    let levels: String = (1..=13)
        .map(|level| format!("fn slow{level}(x: f32) -> f32 {{ return slow{0}(slow{0}(x)); }}\n", level - 1))
        .collect();
    format!(
        "fn slow0(x: f32) -> f32 {{ return sin(x) * cos(x); }}\n{levels}fn slow(x: f32) -> f32 {{ return slow13(x); }}\n"
    )
}
