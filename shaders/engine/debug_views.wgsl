// The X-ray views, which replace the pixel's color. `gpu/xray_view.rs` has their legends.

fn marchpad_get_display_color(color: vec3f) -> vec3f {
    marchpad_is_march_finished = true;
    let termination = marchpad_get_termination();
    let is_surface = termination == marchpad_hit || termination == marchpad_started_inside || marchpad_is_2d;
    let normal = marchpad_compute_normal(marchpad_get_final_sample().xyz);
    let slice_color =
        marchpad_compute_slice_color(select(0.02, 0.25 + 0.2 * dot(normal, vec3f(-0.4, 0.8, -0.45)), is_surface));
    let depth_gray = marchpad_compute_depth_gray();
    let miss_color = vec3f(0.03, 0.035, 0.05);
    // The values of `XrayView`: 1 is steps, 2 normals, 3 depth and 4 slice.
    switch marchpad_xray.view {
        case 1u: {
            let heat = marchpad_compute_heat_color(log2(f32(max(marchpad_record.step_count, 1u))) / 8.0);
            return select(heat, vec3f(0.0, 1.0, 0.9), termination == marchpad_out_of_steps);
        }
        case 2u: {
            return select(miss_color, 0.5 + 0.5 * normal, is_surface);
        }
        case 3u: {
            return select(miss_color, vec3f(depth_gray), is_surface);
        }
        default: {
            return slice_color;
        }
    }
}

// Nearer is lighter. Contour lines show depth changes that are too small to see in the gray level.
fn marchpad_compute_depth_gray() -> f32 {
    let octaves = log2(max(marchpad_get_march_depth(), 1e-6));
    let contours = 16.0 * octaves;
    let pixel_width = max(fwidth(contours), 1e-3);
    let contour =
        (1.0 - smoothstep(0.0, pixel_width, abs(fract(contours) - 0.5))) * (1.0 - smoothstep(0.2, 0.5, pixel_width));
    return (1.0 - 0.85 * saturate(octaves / 8.0)) * (1.0 - 0.3 * contour);
}

// From black through purple, red and orange to pale yellow.
fn marchpad_compute_heat_color(fraction: f32) -> vec3f {
    let ramp_position = 4.0 * fraction;
    var heat = mix(vec3f(0.0, 0.0, 0.05), vec3f(0.25, 0.05, 0.45), saturate(ramp_position));
    heat = mix(heat, vec3f(0.75, 0.2, 0.35), saturate(ramp_position - 1.0));
    heat = mix(heat, vec3f(1.0, 0.6, 0.05), saturate(ramp_position - 2.0));
    return mix(heat, vec3f(1.0, 1.0, 0.75), saturate(ramp_position - 3.0));
}

// The distance field on the slice plane. Shapes in front of it are translucent, and where the plane is not visible, the
// result is `gray`.
fn marchpad_compute_slice_color(gray: f32) -> vec3f {
    let eye = marchpad_record.first_step.xyz;
    let plane_depth = dot(marchpad_xray.origin - eye, marchpad_xray.plane_u)
        / dot(marchpad_get_ray_direction(), marchpad_xray.plane_u);
    let is_visible = marchpad_is_2d || (plane_depth > 0.0 && plane_depth < 1e4);
    let plane_point = select(eye, eye + plane_depth * marchpad_get_ray_direction(), is_visible && !marchpad_is_2d);
    let scene_distance = marchpad_evaluate_field(plane_point);
    let pixel_width = max(length(vec2f(dpdx(scene_distance), dpdy(scene_distance))),
        select(0.01, 0.07, marchpad_is_2d) * marchpad_xray.contour_interval);
    let is_behind =
        marchpad_get_termination() == marchpad_hit && marchpad_get_march_depth() < plane_depth && scene_distance > 0.0;
    let contour_color = marchpad_bands(scene_distance, marchpad_xray.contour_interval, pixel_width);
    return select(vec3f(gray), mix(contour_color, vec3f(gray), select(0.0, 0.45, is_behind)), is_visible);
}
