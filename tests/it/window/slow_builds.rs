//! A real compile that takes minutes, in the real window.

use std::fs;

use super::{TestWindow, create_solid_color_shader, wait_until};
use crate::build_gate::generate_slow_function;

pub(super) struct ThreadStatus {
    pub name: String,
    /// User time, in hundredths of a second.
    cpu_ticks: u64,
    nice: i32,
}

impl ThreadStatus {
    fn parse(stat: &str) -> Option<Self> {
        let (name, fields) = stat.split_once('(')?.1.rsplit_once(')')?;
        let fields: Vec<_> = fields.split_whitespace().collect();
        Some(Self { name: name.into(), cpu_ticks: fields[11].parse().ok()?, nice: fields[16].parse().ok()? })
    }

    /// Whether it is a thread of marchpad or of the driver that has compiled for half a second.
    fn is_compiling(&self) -> bool {
        (self.name == "compiler" || self.name.starts_with("device-")) && self.cpu_ticks > 50
    }
}

pub(super) fn list_threads(process_id: u32) -> Vec<ThreadStatus> {
    let tasks = fs::read_dir(format!("/proc/{process_id}/task")).unwrap().flatten();
    tasks.filter_map(|task| ThreadStatus::parse(&fs::read_to_string(task.path().join("stat")).ok()?)).collect()
}

#[test]
fn an_abandoned_compile_has_the_lowest_priority_and_blocks_neither_an_edit_nor_quitting() {
    let mut window =
        TestWindow::with_options(&create_solid_color_shader("1, 0, 0"), "", &[("MESA_SHADER_CACHE_DISABLE", "true")]);
    window.wait_for_color(0xff_0000);
    let process_id = window.process.as_ref().unwrap().0.id();
    window.write_file_externally(&(create_solid_color_shader("slow(frag.x)") + &generate_slow_function()));
    wait_until("the slow compile", || list_threads(process_id).iter().any(ThreadStatus::is_compiling));
    window.write_file_externally(&create_solid_color_shader("0, 1, 0"));
    window.wait_for_color(0x00_ff00);
    wait_until("the lowered priority", || {
        let threads = list_threads(process_id);
        threads.iter().any(|thread| thread.name.starts_with("device-") && thread.nice == 19)
            && threads.iter().filter(|thread| thread.is_compiling()).all(|thread| thread.nice == 19)
    });
    assert!(list_threads(process_id).iter().any(|thread| thread.name == "render" && thread.nice < 19));

    window.press_keys("ctrl+q");
    let process = &mut window.process.as_mut().unwrap().0;
    wait_until("the exit", || process.try_wait().unwrap().is_some());
    assert_eq!(process.wait().unwrap().code(), Some(0));
}
