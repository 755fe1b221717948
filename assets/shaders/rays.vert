// w is 1, or 0 for the dot that a miss doesn't have.
layout(location = 0) in vec4 position;

uniform mat4 view_from_rays, clip_from_view;
uniform float point_size;

out float gl_ClipDistance[3];
out float depth;

void main() {
    vec4 placed = view_from_rays * vec4(position.xyz, 1.0);
    depth = -placed.z;
    gl_Position = clip_from_view * placed;
    // Rays reach out of the depths that the scene spans, so only the eye cuts them.
    gl_Position.z = 0.0;
    for (int i = 0; i < 3; i++) {
        gl_ClipDistance[i] = gl_Position.w * position.w - 1e-6;
    }
    gl_PointSize = point_size;
}
