//! Fault injection for the tests and benchmarks. Without the `test-hooks` feature, [`TestHooks`] is empty.

#[cfg(not(feature = "test-hooks"))]
pub(super) use disabled::TestHooks;
#[cfg(feature = "test-hooks")]
pub(super) use enabled::TestHooks;

#[cfg(feature = "test-hooks")]
mod enabled {
    use std::sync::{Arc, Mutex, Weak};

    use crate::{gpu::device::Device, platform::lock_ignoring_poison, shader::Program};

    type BuildHook = Arc<dyn Fn(&Program) + Send + Sync>;

    /// The hooks of a `Gpu`. Its siblings, and the devices that it opens later, get a clone.
    #[derive(Clone, Default)]
    pub struct TestHooks {
        /// Called at the start of each build.
        pub build_hook: Option<BuildHook>,
        /// Applied to each module before the driver compiles it.
        pub module_transform: Option<fn(&mut naga::Module)>,
        devices: Arc<Mutex<Vec<Weak<Device>>>>,
    }

    impl TestHooks {
        pub(in crate::gpu) fn register_device(&self, device: &Arc<Device>) {
            lock_ignoring_poison(&self.devices).push(Arc::downgrade(device));
        }

        pub fn run_build_hook(&self, program: &Program) {
            self.build_hook.iter().for_each(|hook| hook(program));
        }

        pub fn transform_module(&self, module: &mut naga::Module) {
            self.module_transform.iter().for_each(|transform| transform(module));
        }

        pub fn count_devices(&self) -> usize {
            lock_ignoring_poison(&self.devices).iter().filter(|device| device.strong_count() > 0).count()
        }

        pub fn destroy_devices(&self) {
            let devices: Vec<_> = lock_ignoring_poison(&self.devices).iter().filter_map(Weak::upgrade).collect();
            devices.iter().for_each(|device| device.destroy());
        }
    }
}

#[cfg(not(feature = "test-hooks"))]
mod disabled {
    use std::sync::Arc;

    use crate::{gpu::device::Device, shader::Program};

    #[derive(Clone, Default)]
    pub struct TestHooks {}

    impl TestHooks {
        pub(in crate::gpu) fn register_device(&self, _device: &Arc<Device>) {}

        pub fn run_build_hook(&self, _program: &Program) {}

        pub fn transform_module(&self, _module: &mut naga::Module) {}
    }
}
