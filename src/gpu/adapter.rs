//! Selects the adapter, and opens and leases its devices.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use wgpu::{Backend, Backends, DeviceType};

use super::{
    RenderError,
    device::Device,
    device_pool::{DeviceLease, DevicePool, PooledDevice},
    software::DriverQuirks,
    test_hooks::TestHooks,
};

/// No adapter could be used. The message says what to install.
#[derive(Debug, thiserror::Error)]
#[error("{}", tr!("no usable graphics adapter: {}\n{}", "使えるグラフィックスアダプターがありません: {}\n{}", .0, get_driver_install_hint()))]
pub struct NoAdapterError(String);

fn get_driver_install_hint() -> String {
    if cfg!(windows) {
        tr!(
            "Install the graphics driver from your GPU's maker. marchpad needs DirectX 12, Vulkan or OpenGL 3.3.",
            "GPU メーカーのグラフィックスドライバーをインストールしてください。marchpad には DirectX 12、Vulkan、OpenGL 3.3 のいずれかが必要です。"
        )
    } else if cfg!(target_os = "macos") {
        tr!(
            "marchpad needs Metal: macOS 10.13 or later, and in a virtual machine, graphics acceleration.",
            "marchpad には Metal が必要です。macOS 10.13 以降を使い、仮想マシンではグラフィックスアクセラレーションを有効にしてください。"
        )
    } else {
        tr!(
            "Install a Vulkan driver. Mesa's also draws without a GPU:
  Debian, Ubuntu: sudo apt install mesa-vulkan-drivers libvulkan1
  Fedora:         sudo dnf install mesa-vulkan-drivers vulkan-loader
  Arch:           sudo pacman -S vulkan-swrast",
            "Vulkan のドライバーをインストールしてください。Mesa のものは GPU がなくても描画できます:
  Debian, Ubuntu: sudo apt install mesa-vulkan-drivers libvulkan1
  Fedora:         sudo dnf install mesa-vulkan-drivers vulkan-loader
  Arch:           sudo pacman -S vulkan-swrast"
        )
    }
}

/// Returns the preferred adapter and its instance: hardware before software, and OpenGL last within each.
/// `allowed_backends` and `WGPU_BACKEND` restrict the choice.
pub async fn select_adapter(allowed_backends: Backends) -> Result<(wgpu::Instance, wgpu::Adapter), NoAdapterError> {
    let request_adapter = async |backends: Backends| {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        descriptor.backends &= backends & allowed_backends;
        let instance = wgpu::Instance::new(descriptor);
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        instance
            .request_adapter(&options)
            .await
            .inspect_err(|error| log::debug!("no adapter for {backends:?}: {error}"))
            .map(|adapter| (instance, adapter))
    };
    // OpenGL is slow to initialize, so it is queried only when no other backend has a hardware adapter.
    let (instance, adapter) = match request_adapter(Backends::PRIMARY).await {
        Ok(primary) if !is_cpu(&primary.1) => Ok(primary),
        Ok(primary) => Ok(request_adapter(Backends::GL).await.ok().filter(|gl| !is_cpu(&gl.1)).unwrap_or(primary)),
        Err(_) => request_adapter(Backends::GL).await.map_err(|_| {
            NoAdapterError(
                tr_static!(
                    "no Vulkan, Metal, DirectX 12 or OpenGL driver was found",
                    "Vulkan、Metal、DirectX 12、OpenGL のどのドライバーも応答しませんでした"
                )
                .into(),
            )
        }),
    }?;
    let info = adapter.get_info();
    log::info!(
        "selected adapter {} ({:?}, {:?}, driver {} {})",
        info.name,
        info.backend,
        info.device_type,
        info.driver,
        info.driver_info
    );
    if is_cpu(&adapter) {
        log::info!("no hardware adapter in {allowed_backends:?}; falling back to software rendering");
    }
    Ok((instance, adapter))
}

fn is_cpu(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == DeviceType::Cpu
}

/// Whether the window renders on the shader's device. A CPU driver and OpenGL block a device while they compile.
pub fn should_share_device(adapter: &wgpu::Adapter) -> bool {
    !is_cpu(adapter) && adapter.get_info().backend != Backend::Gl
}

/// Opens a device with WebGL 2's limits, which suffice for every pass, and the adapter's maximum texture size and
/// varying count. A driver that uses storage tables also gets two storage textures.
pub async fn open_device(adapter: &wgpu::Adapter) -> Result<(wgpu::Device, wgpu::Queue), NoAdapterError> {
    let quirks = DriverQuirks::detect(&adapter.get_info(), &adapter.limits());
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("marchpad"),
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        required_limits: wgpu::Limits {
            max_inter_stage_shader_variables: adapter.limits().max_inter_stage_shader_variables,
            max_storage_textures_per_shader_stage: if quirks.uses_storage_tables { 2 } else { 0 },
            ..wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits())
        },
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    adapter.request_device(&descriptor).await.map_err(|error| NoAdapterError(error.to_string()))
}

/// An adapter with its devices.
pub struct Gpu {
    adapter: wgpu::Adapter,
    pub(super) quirks: DriverQuirks,
    /// Whether this or a sibling has opened a device on the adapter.
    is_adapter_used: Arc<AtomicBool>,
    pub(super) pool: DevicePool,
    test_hooks: TestHooks,
}

impl Gpu {
    /// Renders on dedicated devices, and outputs frames as pixels in CPU memory.
    pub fn new(adapter: wgpu::Adapter) -> Self {
        let quirks = DriverQuirks::detect(&adapter.get_info(), &adapter.limits());
        Self {
            adapter,
            quirks,
            is_adapter_used: Arc::default(),
            pool: DevicePool::new(quirks.needs_device_per_build, Vec::new()),
            test_hooks: TestHooks::default(),
        }
    }

    /// Calls [`Self::new`] with the preferred adapter.
    pub async fn new_headless() -> Result<Self, NoAdapterError> {
        Ok(Self::new(select_adapter(Backends::all()).await?.1))
    }

    /// Renders on the window's device, which allows frames to be output as textures.
    pub fn from_shared_device(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let (device, gpu) = (Device::new(&adapter, device, queue, true), Self::new(adapter));
        let pooled_device = PooledDevice::new(device, None, false, gpu.test_hooks.clone());
        Self { is_adapter_used: Arc::new(true.into()), pool: DevicePool::new(false, vec![pooled_device]), ..gpu }
    }

    /// Returns a `Gpu` on the same adapter that outputs frames as the window's would.
    pub async fn create_window_sibling(&self) -> Result<Self, NoAdapterError> {
        if !should_share_device(&self.adapter) {
            return Ok(self.create_sibling());
        }
        let (device, queue) = open_device(&self.adapter).await?;
        Ok(Self::from_shared_device(self.adapter.clone(), device, queue))
    }

    /// Returns a `Gpu` on the same adapter, with one dedicated device.
    pub fn create_sibling(&self) -> Self {
        Self {
            adapter: self.adapter.clone(),
            quirks: self.quirks,
            is_adapter_used: self.is_adapter_used.clone(),
            pool: DevicePool::new(false, Vec::new()),
            test_hooks: self.test_hooks.clone(),
        }
    }

    /// Returns the adapter's name and graphics API, for display.
    pub fn describe_adapter(&self) -> String {
        let info = self.adapter.get_info();
        let api = match info.backend {
            Backend::Gl => "OpenGL".into(),
            Backend::Dx12 => "DirectX 12".into(),
            other => format!("{other:?}"),
        };
        format!("{} on {api}", info.name)
    }

    pub fn is_cpu(&self) -> bool {
        is_cpu(&self.adapter)
    }

    /// Opens a device now, so that the time of the first build does not include that.
    pub async fn ensure_device(&self) -> Result<(), RenderError> {
        self.lease_device().await.map(drop)
    }

    pub(super) fn has_lost_device(&self) -> bool {
        self.pool.has_lost_device()
    }

    /// Leases a device for the next build.
    pub(super) async fn lease_device(&self) -> Result<DeviceLease, RenderError> {
        self.pool.lease_device(self.open_pooled_device()).await
    }

    async fn open_pooled_device(&self) -> Result<Arc<PooledDevice>, RenderError> {
        let (open_result, thread_name) = DriverQuirks::open_with_named_threads(async || self.create_device().await)
            .await
            .map_err(|error| RenderError::DeviceLost(error.to_string()))?;
        let device = open_result.map_err(|error| RenderError::DeviceLost(error.0))?;
        Ok(PooledDevice::new(device, Some(thread_name), self.pool.is_exclusive, self.test_hooks.clone()))
    }

    async fn create_device(&self) -> Result<Device, NoAdapterError> {
        let backend = self.adapter.get_info().backend;
        let open_on = async |adapter: &wgpu::Adapter| {
            open_device(adapter).await.map(|(device, queue)| Device::new(adapter, device, queue, false))
        };
        if !(self.is_adapter_used.swap(true, Relaxed) && self.quirks.needs_instance_per_device) {
            match open_on(&self.adapter).await {
                Ok(device) => return Ok(device),
                // A driver's reset can invalidate the adapter too.
                Err(error) => log::warn!("could not open a device ({}); retrying on a new instance", error.0),
            }
        }
        open_on(&select_adapter(backend.into()).await?.1).await
    }
}

#[cfg(feature = "test-hooks")]
impl Gpu {
    /// Calls `hook` at the start of each build on a device that is opened later, also by a sibling.
    /// A test blocks in it to simulate a slow compile.
    #[must_use]
    pub fn with_build_hook(mut self, hook: impl Fn(&crate::shader::Program) + Send + Sync + 'static) -> Self {
        self.test_hooks.build_hook = Some(Arc::new(hook));
        self
    }

    /// Applies `transform` to each module that a device opened later compiles, so that a benchmark can isolate a cost.
    #[must_use]
    pub fn with_module_transform(mut self, transform: fn(&mut naga::Module)) -> Self {
        self.test_hooks.module_transform = Some(transform);
        self
    }

    /// The number of open devices, including those of siblings.
    pub fn count_devices(&self) -> usize {
        self.test_hooks.count_devices()
    }

    /// Destroys every device, including those of siblings, to simulate a driver reset.
    pub fn destroy_devices(&self) {
        self.test_hooks.destroy_devices();
    }
}
