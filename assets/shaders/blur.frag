// Averages the visibility over each 4 by 4 block of pixels, as far as they are on the same surface.
out vec4 smoothed;
uniform sampler2D visibilities;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), size = textureSize(visibilities, 0);
    smoothed = texelFetch(visibilities, pixel, 0);
    if (smoothed.a > 1e8) {
        return;
    }
    vec4 sum = vec4(0.0);
    // The bound is always 16, but keeps the loop from being unrolled.
    for (int i = 0; i < min(16, size.x * size.y + 15); i++) {
        vec4 other = texelFetch(visibilities, clamp(pixel + ivec2(i & 3, i >> 2) - 2, ivec2(0), size - 1), 0);
        sum += vec4(other.rgb, 1.0) * likeness(smoothed.a, other.a, 16.0 / float(size.y));
    }
    smoothed.rgb = sum.rgb / sum.a;
}
