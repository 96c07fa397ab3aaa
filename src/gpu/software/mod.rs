//! Every workaround for Mesa's CPU drivers: lavapipe on Vulkan, and llvmpipe on OpenGL.
//!
//! The rest of `gpu` asks [`DriverQuirks`], and never inspects the driver's name. The IR transforms that the workarounds
//! apply are in `shader/ir/`.

#[cfg(not(target_arch = "wasm32"))]
mod driver_threads;
mod limits;

use glam::UVec2;
use wgpu::{AdapterInfo, Backend, DeviceType};

use crate::shader::{self, Diagnostic, Optimizations, Pass};

/// The workarounds that a driver needs. The default is none.
///
/// Associated constants and functions are harmless on other drivers, so they apply to all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct DriverQuirks {
    /// The driver compiles at the first draw and blocks its device meanwhile, so each build needs a device of its own.
    /// OpenGL is excluded, because all its devices share one context.
    pub needs_device_per_build: bool,
    /// Lavapipe's devices on one instance read each other's resource lists without synchronization, which can crash
    /// (`lp_scene_is_resource_referenced`).
    pub needs_instance_per_device: bool,
    /// The driver reads uniforms slowly, so the vertex stage passes them to the fragment stage as varyings.
    pub uses_uniform_varyings: bool,
    /// The driver reads sampled textures slowly, so the tables of a pruned scene are storage textures.
    pub uses_storage_tables: bool,
    is_mesa: bool,
}

impl DriverQuirks {
    /// The number of loop iterations per pixel after which the driver silently ends every loop.
    pub const MAX_LOOP_ITERATIONS: u32 = 65_535;
    /// The driver distributes work among its threads in squares of this size, in pixels.
    pub const RASTER_TILE_SIZE: u32 = 64;
    /// The size of a texture that is bound in place of a missing one. See [`Self::avoid_power_of_two`].
    pub const PLACEHOLDER_TEXTURE_SIZE: UVec2 = UVec2::splat(3);

    /// `limits` are those of the device that will use the quirks, or of the adapter before one is open.
    pub fn detect(info: &AdapterInfo, limits: &wgpu::Limits) -> Self {
        let is_cpu = info.device_type == DeviceType::Cpu;
        // Lavapipe reports this name too.
        let is_mesa = info.name.starts_with("llvmpipe");
        Self {
            needs_device_per_build: is_cpu && info.backend != Backend::Gl,
            needs_instance_per_device: is_cpu && info.backend == Backend::Vulkan,
            uses_uniform_varyings: is_mesa && limits.max_inter_stage_shader_variables >= shader::VARYING_COUNT,
            uses_storage_tables: is_mesa && info.backend == Backend::Vulkan,
            is_mesa,
        }
    }

    /// Enlarges `size` to odd lengths above 1. The driver recompiles a shader when the length of a texture that it
    /// reads changes to or from a power of two.
    pub fn avoid_power_of_two(size: UVec2) -> UVec2 {
        size.map(|length| (length + 1) | 1)
    }

    /// Calls `open_device` so that the threads that the driver starts for the device can be found later. Returns its
    /// result and the name of those threads.
    pub async fn open_with_named_threads<T: Send>(
        open_device: impl AsyncFnOnce() -> T + Send,
    ) -> std::io::Result<(T, String)> {
        #[cfg(not(target_arch = "wasm32"))]
        return driver_threads::run_on_named_thread(|| pollster::block_on(open_device()));
        #[cfg(target_arch = "wasm32")]
        Ok((open_device().await, String::new()))
    }

    /// Returns the cost of reading a texel of a pruned scene's tables, in arithmetic instructions.
    pub fn get_texel_cost(self) -> usize {
        if self.is_mesa && !self.uses_storage_tables { 200 } else { 60 }
    }

    /// Rejects a module that the driver would accept, but render incorrectly or compile for minutes.
    pub fn validate_module(self, module: &naga::Module) -> Result<(), Diagnostic> {
        if self.is_mesa { limits::validate_module(module) } else { Ok(()) }
    }

    /// Optimizes the module of `pass` for the driver, unless the result would exceed the driver's limits.
    pub fn optimize_module(self, module: naga::Module, pass: Pass) -> naga::Module {
        let max_unguarded_iterations = match pass {
            Pass::Image | Pass::ImageWithPrePass => 256,
            // These passes skip the rest of the pixel, its march included, by exhausting the loop budget.
            Pass::LipschitzCheck | Pass::PrePass => 16,
            _ => return module,
        };
        let optimizations = Optimizations { max_unguarded_iterations, restructures_loops: self.is_mesa };
        let optimized = shader::optimize_module(&module, optimizations);
        optimized.filter(|optimized| self.validate_module(optimized).is_ok()).unwrap_or(module)
    }

    /// Rewrites `module` to a form that the driver compiles and runs faster, with the same output. Returns the WGSL of
    /// `vertex_with_uniforms` if the module now needs that vertex stage.
    pub fn transform_module(self, module: &mut naga::Module) -> Option<String> {
        if self.is_mesa {
            shader::break_loop_chains(module);
        }
        if self.uses_storage_tables {
            shader::convert_scene_tables_to_storage(module);
        }
        self.uses_uniform_varyings.then(|| shader::convert_uniforms_to_varyings(module))
    }

    /// Returns a blend state that has no effect on the output, if one shortens compilation: without blending, the
    /// driver compiles a second, slightly faster variant of the shader.
    pub fn get_fast_compile_blend(self) -> Option<wgpu::BlendState> {
        self.is_mesa.then_some(wgpu::BlendState::REPLACE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detect_quirks(name: &str, device_type: DeviceType, backend: Backend, varying_count: u32) -> DriverQuirks {
        let info = AdapterInfo { name: name.into(), ..AdapterInfo::new(device_type, backend) };
        DriverQuirks::detect(
            &info,
            &wgpu::Limits { max_inter_stage_shader_variables: varying_count, ..Default::default() },
        )
    }

    #[test]
    fn a_hardware_driver_has_no_quirks() {
        for backend in [Backend::Vulkan, Backend::Gl, Backend::Metal, Backend::Dx12] {
            assert_eq!(
                detect_quirks("AMD Radeon (RADV)", DeviceType::DiscreteGpu, backend, 31),
                DriverQuirks::default()
            );
        }
    }

    #[test]
    fn quirks_of_a_cpu_driver_depend_on_its_backend_and_varying_limit() {
        let detect_flags = |name, backend, varying_count| {
            let quirks = detect_quirks(name, DeviceType::Cpu, backend, varying_count);
            [quirks.needs_device_per_build, quirks.needs_instance_per_device, quirks.uses_uniform_varyings]
        };
        assert_eq!(detect_flags("llvmpipe (LLVM 15)", Backend::Vulkan, 31), [true, true, true]);
        assert_eq!(detect_flags("llvmpipe (LLVM 15)", Backend::Vulkan, 15), [true, true, false]);
        assert_eq!(detect_flags("llvmpipe (LLVM 15)", Backend::Gl, 31), [false, false, true]);
        assert_eq!(detect_flags("Microsoft Basic Render Driver", Backend::Dx12, 31), [true, false, false]);
    }
}
