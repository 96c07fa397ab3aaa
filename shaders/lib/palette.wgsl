// Colours from one number. Each is 0..1 as a colour picker shows it, ready to return from `paint` or `pixel`.

/// Inigo Quilez's cosine palette: each channel is a wave about `middle`, with `rate` cycles for each unit of `t`.
fn palette(t: f32, middle: vec3f, swing: vec3f, rate: vec3f, phase: vec3f) -> vec3f {
    return saturate(middle + swing * cos(6.2831853 * fract(rate * t + phase)));
}

/// Soft red, green and blue in turn, and round again for each unit of `t`.
fn rainbow(t: f32) -> vec3f {
    return palette(t, vec3f(0.6), vec3f(0.38), vec3f(1.0), vec3f(0.0, 2.0, 1.0) / 3.0);
}

/// A smooth run through three colours, at `t` of 0, 0.5 and 1.
fn ramp(t: f32, low: vec3f, middle: vec3f, high: vec3f) -> vec3f {
    let x = saturate(t);
    return saturate(mix(low, high, x) + 4.0 * x * (1.0 - x) * (middle - 0.5 * (low + high)));
}

/// From deep violet at 0, through coral, to pale gold at 1.
fn sunset(t: f32) -> vec3f {
    return ramp(t, vec3f(0.14, 0.08, 0.34), vec3f(0.88, 0.33, 0.4), vec3f(1.0, 0.9, 0.55));
}

/// From navy at 0, through teal, to foam at 1.
fn ocean(t: f32) -> vec3f {
    return ramp(t, vec3f(0.02, 0.08, 0.24), vec3f(0.1, 0.58, 0.66), vec3f(0.86, 0.98, 0.92));
}

/// A colour from its `hue`, in turns from red, and its `saturation` and `value` in 0..1.
fn hsv(hue: f32, saturation: f32, value: f32) -> vec3f {
    let turns_away = abs(fract(hue - vec3f(0.0, 1.0, 2.0) / 3.0 + 0.5) - 0.5);
    return value * (1.0 - saturation * saturate(6.0 * turns_away - 1.0));
}
