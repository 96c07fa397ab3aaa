// Maps a signed distance to a color: orange inside, blue outside, with a contour line every `contour_interval` and a
// white outline. `pixel_width` is the change in distance across one pixel.
fn marchpad_bands(signed_distance: f32, contour_interval: f32, pixel_width: f32) -> vec3f {
    let base_color = select(vec3f(0.13, 0.25, 0.42), vec3f(0.95, 0.56, 0.2), signed_distance < 0.0);
    let contour_distance = abs(signed_distance - contour_interval * round(signed_distance / contour_interval));
    let contour = (1.0 - smoothstep(0.0, 1.5 * pixel_width, contour_distance))
        * (1.0 - smoothstep(0.2 * contour_interval, 0.5 * contour_interval, pixel_width));
    let field_color = base_color * (0.45 + 0.55 * exp(-0.2 * abs(signed_distance) / contour_interval)) + 0.14 * contour;
    let outline = (1.0 - smoothstep(pixel_width, 2.0 * pixel_width, abs(signed_distance)))
        * (1.0 - smoothstep(contour_interval, 4.0 * contour_interval, pixel_width));
    return mix(field_color, vec3f(1.0), outline);
}
