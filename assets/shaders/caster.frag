// Leaves a surface's depth in a shadow map. One that lets light through leaves it in only some of the texels.
// Whether alpha counts, and the transmission.
uniform vec2 clearness;

void main() {
#if defined(MASK) || defined(SEE_THROUGH)
    vec4 color = color_and_alpha();
#endif
#ifdef MASK
    if (color.a < alpha_cutoff) {
        discard;
    }
#endif
#ifdef SEE_THROUGH
    // The taps that read the map weigh the four texels of this pattern alike.
    ivec2 texel = ivec2(gl_FragCoord.xy) & 1;
    float threshold = (float(2 * (texel.x ^ texel.y) + texel.y) + 0.5) / 4.0;
    if (mix(1.0, color.a, clearness.x) * (1.0 - clearness.y * luminance(color.rgb)) < threshold) {
        discard;
    }
#endif
}
