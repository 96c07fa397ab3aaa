// Prepended to every GLSL shader. A `marchpad_x` function with a trivial body is a stub, which the translation replaces
// with `glsl_x` from the WGSL files in this directory. glslang passes only `const` parameters by value.

struct marchpad_sampler { int id; };

vec4 marchpad_frag() { return vec4(0); }
void marchpad_write_color(const vec4 color) {}
// Returns the width, the height, 1, and the number of mipmap levels.
vec4 marchpad_texture_size(const int id) { return vec4(0); }
vec4 marchpad_texture(const int id, const vec2 uv, const vec2 dx, const vec2 dy) { return vec4(0); }

vec4 marchpad_coord = marchpad_frag();
int marchpad_loop;
int marchpad_case;

vec4 marchpad_rgba(const vec4 color) { return color; }
vec4 marchpad_rgba(const vec3 color) { return vec4(color, 1.0); }
vec4 marchpad_rgba(const vec2 color) { return vec4(color, 0.0, 1.0); }
vec4 marchpad_rgba(const float color) { return vec4(color, 0.0, 0.0, 1.0); }
