// Entry point for a Shadertoy shader that defines `mainImage` as a macro, as code-golfed shaders do.

void main() {
    vec4 marchpad_out;
    vec2 marchpad_pixel_position = gl_FragCoord.xy;
    mainImage(marchpad_out, marchpad_pixel_position);
    gl_FragColor = marchpad_out;
}
