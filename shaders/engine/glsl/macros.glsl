// Predefined macros. A `#version` directive changes the first two.

#define GL_ES 1
#define __VERSION__ 300
#define __FILE__ 0
#define GL_FRAGMENT_PRECISION_HIGH 1
#define GL_OES_standard_derivatives 1
#define HW_PERFORMANCE 0

// GLSL's y axis points up, and the framebuffer's points down.
#define dFdy(value) (-dFdy(value))
#define dFdxFine dFdx
#define dFdxCoarse dFdx
#define dFdyFine dFdy
#define dFdyCoarse dFdy
#define fwidthFine fwidth
#define fwidthCoarse fwidth

#define gl_FrontFacing true
#define gl_FragDepthEXT gl_FragDepth

// The constants of GLSL ES that desktop GLSL lacks.
#define gl_MaxVertexOutputVectors 16
#define gl_MaxFragmentInputVectors 15
