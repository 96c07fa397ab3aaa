//! The devices of one [`super::Gpu`], and the choice of the device for each build.
//!
//! If the driver needs a device per build, the pool has several devices, and a build gets exclusive use of one that
//! nothing is rendering on.

use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError, Weak,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{RenderError, device::Device, test_hooks::TestHooks};

/// The minimum size of an exclusive pool: one device for each pipeline set of the current shader.
const MIN_DEVICE_COUNT: usize = 4;

pub(super) struct PooledDevice {
    pub device: Arc<Device>,
    /// The name inherited by the threads that the driver started for this device. `None` for the window's device.
    pub driver_thread_name: Option<String>,
    pub test_hooks: TestHooks,
    /// Whether a build gets exclusive use of the device.
    is_exclusive: bool,
    /// A build has exclusive use of the device, and any other call on it may block until that ends.
    is_leased: AtomicBool,
    /// The driver's threads have the lowest priority, so the device is used for nothing new.
    is_retired: AtomicBool,
}

impl PooledDevice {
    pub fn new(
        device: Device,
        driver_thread_name: Option<String>,
        is_exclusive: bool,
        test_hooks: TestHooks,
    ) -> Arc<Self> {
        let (is_leased, is_retired) = Default::default();
        let device = Arc::new(device);
        test_hooks.register_device(&device);
        Arc::new(Self { device, driver_thread_name, test_hooks, is_exclusive, is_leased, is_retired })
    }

    pub fn is_leased(&self) -> bool {
        self.is_leased.load(Relaxed)
    }

    pub fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }
}

/// The use of a device for one build.
pub(super) struct DeviceLease {
    pub entry: Arc<PooledDevice>,
}

impl DeviceLease {
    pub fn new(entry: &Arc<PooledDevice>) -> Self {
        entry.is_leased.store(entry.is_exclusive, Relaxed);
        Self { entry: entry.clone() }
    }

    pub fn retire_device(&self) {
        self.entry.is_retired.store(self.entry.is_exclusive, Relaxed);
    }
}

impl Drop for DeviceLease {
    fn drop(&mut self) {
        self.entry.is_leased.store(false, Relaxed);
    }
}

#[derive(Default)]
struct PoolState {
    entries: Vec<Arc<PooledDevice>>,
    /// The devices last reserved for rendering, newest first: those of the direct and the pre-pass pipeline sets.
    reserved: [Weak<PooledDevice>; 2],
}

pub(super) struct DevicePool {
    state: Mutex<PoolState>,
    /// Held while a pool of one device opens it.
    opening_lock: async_lock::Mutex<()>,
    /// Whether each build gets a device of its own. Otherwise the pool has one device.
    pub is_exclusive: bool,
}

impl DevicePool {
    pub fn new(is_exclusive: bool, entries: Vec<Arc<PooledDevice>>) -> Self {
        let state = Mutex::new(PoolState { entries, ..PoolState::default() });
        Self { state, opening_lock: Default::default(), is_exclusive }
    }

    fn lock_state(&self) -> MutexGuard<'_, PoolState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Leases the least recently used idle device, or awaits `new_device` if there is none.
    pub async fn lease_device(
        &self,
        new_device: impl Future<Output = Result<Arc<PooledDevice>, RenderError>>,
    ) -> Result<DeviceLease, RenderError> {
        let _opening_guard = if self.is_exclusive { None } else { Some(self.opening_lock.lock().await) };
        if let Some(lease) = self.lease_idle_device() {
            return Ok(lease);
        }
        // Opening takes tens of milliseconds, for which the render thread must not wait in `reserve_device`.
        let lease = DeviceLease::new(&new_device.await?);
        self.lock_state().entries.push(lease.entry.clone());
        Ok(lease)
    }

    fn lease_idle_device(&self) -> Option<DeviceLease> {
        let mut state = self.lock_state();
        state.entries.retain(|entry| !entry.is_retired());
        let is_reserved = |entry| state.reserved.iter().any(|reserved| reserved.as_ptr() == Arc::as_ptr(entry));
        let idle_entries =
            state.entries.iter().filter(|entry| !(self.is_exclusive && (entry.is_leased() || is_reserved(entry))));
        let is_full = !self.is_exclusive || state.entries.len() >= MIN_DEVICE_COUNT;
        idle_entries.min_by_key(|entry| entry.device.get_usage_key()).filter(|_| is_full).map(DeviceLease::new)
    }

    /// Excludes `entry` from builds while it is among the last two reserved. Returns false if it is leased or retired.
    pub fn reserve_device(&self, entry: &Arc<PooledDevice>) -> bool {
        let mut state = self.lock_state();
        let is_available = !entry.is_leased() && !entry.is_retired();
        if is_available && state.reserved[0].as_ptr() != Arc::as_ptr(entry) {
            state.reserved[1] = std::mem::replace(&mut state.reserved[0], Arc::downgrade(entry));
        }
        is_available
    }

    pub fn has_lost_device(&self) -> bool {
        self.lock_state().entries.iter().any(|entry| entry.device.is_lost())
    }
}
