// The ground plane, met by each pixel's ray. Lengths on it are in cells of the finest grid.
in vec2 place;
layout(location = 0) out vec4 light;
layout(location = 1) out vec4 shares;

uniform mat3 ground_from_view;
// The eye above the nearest hundredth line; the axes and the middle of the fade from that same line.
uniform vec3 eye;
uniform vec4 axes_and_focus;
// Cells in a unit of view space, the radius of the fade, the strength of the finest lines, a line's width.
uniform vec4 sizes;
uniform vec3 line_color, first_axis_color, second_axis_color;

float lines(vec2 at, vec2 pixel) {
    vec2 cover = clamp(0.5 + 0.5 * sizes.w - abs(fract(at + 0.5) - 0.5) / pixel, 0.0, 1.0);
    // Lines that crowd together fade before they shimmer.
    return max(cover.x, cover.y) * (1.0 - smoothstep(0.04, 0.3, max(pixel.x, pixel.y)));
}

void main() {
    vec2 across = (place * 2.0 - 1.0) * half_size;
    bool perspective = is_perspective();
    vec3 from = eye + ground_from_view * vec3(perspective ? vec2(0.0) : across, 0.0) * sizes.x;
    vec3 along = ground_from_view * vec3(perspective ? across : vec2(0.0), -1.0) * sizes.x;
    float depth = -from.z / along.z;
    vec2 at = from.xy + along.xy * depth, pixel = max(fwidth(at), 1e-9);
    float fade = 1.0 - smoothstep(0.25, 1.0, distance(at, axes_and_focus.zw) / sizes.y);
    if (!(fade > 0.0) || abs(along.z) < 1e-4 * sizes.x || (perspective && depth <= 0.0)) {
        discard;
    }
    float grid = max(lines(at, pixel) * 0.2 * sizes.z, max(lines(at / 10.0, pixel / 10.0) * (0.2 + 0.16 * sizes.z), lines(at / 100.0, pixel / 100.0) * 0.36));
    vec2 on_axis = clamp(0.5 + 0.65 * sizes.w - abs(at - axes_and_focus.xy) / pixel, 0.0, 1.0) * 0.6;
    vec4 color = mix(mix(vec4(line_color, 1.0) * grid, vec4(second_axis_color, 1.0), on_axis.x), vec4(first_axis_color, 1.0), on_axis.y);
    paint(color.rgb / max(color.a, 1e-6), color.a * fade, light, shares);
    // A floor that lies in the ground plane wins over the grid.
    float behind = depth + (abs(depth) + 1.0) * 1e-4 + 1.5 * max(pixel.x, pixel.y) / sizes.x;
    gl_FragDepth = clamp(stored_depth(behind), 0.0, 0.999999);
}
