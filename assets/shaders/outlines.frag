// Draws the outlines from the mask, and smooths the edges of a picture that had one sample a pixel.
in vec2 place;
out vec4 picture;
// The mask's channels: the selection where it shows and anywhere, then the same for the hover.
uniform sampler2D scene, mask;
uniform vec3 accent;
// How strongly the inside of the selection and of the hover is tinted.
uniform vec2 fills;
uniform vec2 line_width;

vec4 painted(vec4 under, vec3 color, float strength) {
    return mix(under, vec4(color, 1.0), clamp(strength, 0.0, 1.0));
}

void main() {
    vec4 drawn = texelFetch(scene, ivec2(gl_FragCoord.xy), 0);
#ifdef SMOOTH_EDGES
    // Blurring along an edge, and not across it, takes out its steps.
    vec2 pixel = 1.0 / vec2(textureSize(scene, 0));
    vec4 corners;
    for (int i = 0; i < 4; i++) {
        corners[i] = dot(texture(scene, place + (vec2(i & 1, i >> 1) - 0.5) * pixel), vec4(0.3, 0.5, 0.2, 0.5));
    }
    vec2 along = vec2(dot(corners, vec4(1.0, 1.0, -1.0, -1.0)), dot(corners, vec4(-1.0, 1.0, -1.0, 1.0)));
    vec2 reach = along / max(length(along), 1e-3) * pixel * 0.9;
    drawn = mix(drawn, (texture(scene, place + reach) + texture(scene, place - reach)) * 0.5, smoothstep(0.1, 0.3, length(along)) * 0.8);
#endif
    picture = drawn;
#ifdef OUTLINES
    const vec2 TAPS[4] = vec2[](vec2(0.92, 0.38), vec2(0.38, 0.92), vec2(-0.38, 0.92), vec2(-0.92, 0.38));
    vec4 inside = texelFetch(mask, ivec2(gl_FragCoord.xy), 0), around = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        around += texture(mask, place + TAPS[i] * line_width) + texture(mask, place - TAPS[i] * line_width);
    }
    // The share of the taps that fall inside varies smoothly across an edge, which anti-aliases the line.
    around /= 8.0;
    vec4 edge = clamp(min(around * 3.2, (1.0 - around) * 3.2), 0.0, 1.0);
    vec3 pale = mix(accent, vec3(1.0), 0.7);
    // Darkening the rim first keeps the line visible on a surface of its own colour.
    picture.rgb *= 1.0 - 0.45 * min(around.r * (1.0 - around.r) * 12.0, 1.0);
    picture = painted(picture, pale, max(max(edge.b * 0.9, edge.a * 0.25), inside.b * fills.y));
    picture = painted(picture, accent, max(max(edge.r, edge.g * 0.4), max(inside.r, inside.g * 0.3) * fills.x));
#endif
}
