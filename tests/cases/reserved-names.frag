// Expected (51, 102, 153). These names are free in GLSL, and reserved or predeclared in WGSL.
struct array { float let, fn, self, _; };
float override = 0.2;

float select(float loop, float alias, float f32, float vec3f) { return loop + alias + f32 + vec3f; }

void mainImage(out vec4 var, in vec2 ref) {
    array target = array(override, 0.1, 0.1, step(0.0, ref.x));
    float __hidden = 0.2, bitcast = 0.1, operand = 0.1, diagnostic = 0.2, enable = select(__hidden, bitcast, operand, diagnostic);
    var = vec4(target.let, target.let + target.fn + target.self, enable, 1.0) * target._;
}
