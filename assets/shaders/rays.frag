in float depth;
layout(location = 0) out vec4 light;
layout(location = 1) out vec4 shares;

// sRGB.
uniform vec4 color;
// How far a ray is drawn towards the eye, so that its hit shows on the surface: at depth one in perspective.
uniform float lift;

void main() {
    paint(color.rgb, color.a, light, shares);
    gl_FragDepth = clamp(stored_depth(depth - lift * (is_perspective() ? depth : 1.0)), 0.0, 0.9999999);
}
