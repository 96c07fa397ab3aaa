//! The environment variables with which the window tests reach paths that their adapter would not take.

use std::{
    env,
    sync::{Arc, Once},
    thread,
    time::Duration,
};

use crate::gpu::Gpu;

/// `MARCHPAD_HANDOVER=texture` or `pixels` forces whether the UI shares the renderer's device.
pub(super) fn get_device_sharing_override() -> Option<bool> {
    env::var_os("MARCHPAD_HANDOVER").map(|mode| mode == "texture")
}

/// `MARCHPAD_LOSE_DEVICE_AFTER=SECONDS` destroys the devices of the first `gpu`.
pub(super) fn schedule_device_loss(gpu: &Arc<Gpu>) {
    static ONCE: Once = Once::new();
    if let Some(seconds) = env::var("MARCHPAD_LOSE_DEVICE_AFTER").ok().and_then(|text| text.parse().ok()) {
        let gpu = gpu.clone();
        ONCE.call_once(|| {
            thread::spawn(move || {
                thread::sleep(Duration::from_secs(seconds));
                gpu.destroy_devices();
            });
        });
    }
}
