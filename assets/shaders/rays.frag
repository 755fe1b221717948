in float depth;
layout(location = 0) out vec4 picture;

// Multiplied by its alpha.
uniform vec4 color;
// How far a ray is drawn towards the eye, so that its hit shows on the surface: at depth one in perspective.
uniform float lift;

void main() {
    picture = color;
    gl_FragDepth = clamp(stored_depth(depth - lift * (depth_range.z > 0.5 ? depth : 1.0)), 0.0, 0.9999999);
}
