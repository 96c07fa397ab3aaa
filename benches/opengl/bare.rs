//! Draws a Shadertoy shader on bare OpenGL through EGL, with no window and no readback in the timed part. This is the
//! floor for any viewer that runs a shader as written.

use std::{error::Error, ffi::c_void, time::Instant};

use glow::HasContext;
use khronos_egl as egl;

use super::{Size, Timings, compute_median};

const PLATFORM_DEVICE_EXT: egl::Enum = 0x313F;

const VERTEX_SHADER: &str = "#version 300 es
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }";

const FRAGMENT_PREFIX: &str = "#version 300 es
precision highp float;
precision highp int;
#define HW_PERFORMANCE 0
uniform vec3 iResolution;
uniform float iTime, iTimeDelta, iFrameRate;
uniform int iFrame;
uniform vec4 iMouse, iDate;
out vec4 shadertoy_output;
";

const FRAGMENT_SUFFIX: &str = "
void main() {
    vec4 shadertoy_color = vec4(0.0);
    mainImage(shadertoy_color, gl_FragCoord.xy);
    shadertoy_output = vec4(shadertoy_color.rgb, 1.0);
}";

/// Makes an OpenGL 3.3 context current on the first EGL device, for the rest of the process.
fn create_context() -> Result<glow::Context, Box<dyn Error>> {
    type QueryDevices = unsafe extern "system" fn(egl::Int, *mut *mut c_void, *mut egl::Int) -> egl::Boolean;
    // SAFETY: The system's libEGL implements EGL 1.5, and `QueryDevices` is the signature in EGL_EXT_device_enumeration.
    unsafe {
        let egl = &*Box::leak(Box::new(egl::DynamicInstance::<egl::EGL1_5>::load_required()?));
        let query_devices = egl.get_proc_address("eglQueryDevicesEXT").ok_or("EGL has no eglQueryDevicesEXT")?;
        let (mut device, mut device_count) = (std::ptr::null_mut(), 0);
        std::mem::transmute::<extern "system" fn(), QueryDevices>(query_devices)(1, &mut device, &mut device_count);
        if device_count == 0 {
            return Err("EGL has no device".into());
        }
        let display = egl.get_platform_display(PLATFORM_DEVICE_EXT, device, &[egl::ATTRIB_NONE])?;
        egl.initialize(display)?;
        egl.bind_api(egl::OPENGL_API)?;
        let attributes = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &attributes)?.ok_or("EGL has no configuration for OpenGL")?;
        let attributes = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
        egl.make_current(display, None, None, Some(egl.create_context(display, config, None, &attributes)?))?;
        Ok(glow::Context::from_loader_function(|name| {
            egl.get_proc_address(name).map_or(std::ptr::null(), |function| function as *const c_void)
        }))
    }
}

/// Times the compile of `source` up to its first pixel, and `frame_count` frames at 60 a second. Also returns the frame
/// at time 0.
pub fn measure_shader(
    source: &str,
    Size(width, height): Size,
    frame_count: u32,
) -> Result<(Timings, image::RgbaImage), Box<dyn Error>> {
    let gl = create_context()?;
    let mut first_frame = image::RgbaImage::new(width, height);
    let (width, height) = (width as i32, height as i32);
    // SAFETY: The context is current, every object is its own, and `first_frame` has the size that is read.
    unsafe {
        gl.bind_vertex_array(Some(gl.create_vertex_array()?));
        let target = Some(gl.create_renderbuffer()?);
        gl.bind_renderbuffer(glow::RENDERBUFFER, target);
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, width, height);
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::RENDERBUFFER, target);

        let start_time = Instant::now();
        let program = gl.create_program()?;
        let fragment_shader = [FRAGMENT_PREFIX, source, FRAGMENT_SUFFIX].concat();
        for (stage, text) in [(glow::VERTEX_SHADER, VERTEX_SHADER), (glow::FRAGMENT_SHADER, &fragment_shader)] {
            let shader = gl.create_shader(stage)?;
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                return Err(gl.get_shader_info_log(shader).into());
            }
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        if !gl.get_program_link_status(program) {
            return Err(gl.get_program_info_log(program).into());
        }
        gl.use_program(Some(program));
        let find_uniform = |name| gl.get_uniform_location(program, name);
        gl.uniform_3_f32(find_uniform("iResolution").as_ref(), width as f32, height as f32, 1.0);
        gl.uniform_1_f32(find_uniform("iTimeDelta").as_ref(), 1.0 / 60.0);
        gl.uniform_1_f32(find_uniform("iFrameRate").as_ref(), 60.0);
        let [time, frame, date] = ["iTime", "iFrame", "iDate"].map(find_uniform);
        let draw_frame = |index: u32| {
            let start_time = Instant::now();
            gl.uniform_1_f32(time.as_ref(), index as f32 / 60.0);
            gl.uniform_1_i32(frame.as_ref(), index as i32);
            gl.uniform_4_f32(date.as_ref(), 2000.0, 0.0, 1.0, index as f32 / 60.0);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            gl.finish();
            start_time.elapsed().as_secs_f64() * 1e3
        };
        // Many drivers compile at the first draw.
        gl.viewport(0, 0, 1, 1);
        draw_frame(0);
        let compile_ms = start_time.elapsed().as_secs_f64() * 1e3;

        gl.viewport(0, 0, width, height);
        draw_frame(0);
        let pixels = glow::PixelPackData::Slice(Some(&mut first_frame));
        gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, pixels);
        let frame_ms = compute_median((0..frame_count).map(draw_frame));
        let adapter = gl.get_parameter_string(glow::RENDERER);
        let timings = Timings { adapter, check_ms: 0.0, compile_ms, frame_ms, pre_pass: false };
        Ok((timings, image::imageops::flip_vertical(&first_frame)))
    }
}
