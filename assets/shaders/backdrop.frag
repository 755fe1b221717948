// A copy of what is drawn so far, for glass to show. Its alpha is the share that is plain background.
layout(location = 0) out vec4 backdrop;
// It falls with the depth, to zero where there is nothing, so that it can be averaged.
layout(location = 1) out float nearness;

void main() {
    float painted;
    vec4 light = gathered(painted), plain = plain_background();
    vec3 behind = linear_from_srgb(plain.rgb / max(plain.a, 1e-6)) * plain.a;
    float is_open = background[0].a < 1.0 ? 1.0 - plain.a : 1.0;
    backdrop = vec4(min(light.rgb + behind * (1.0 - light.a), 6e4), (1.0 - light.a) * is_open);
    float stored = 1.0;
#ifdef DRAWN_ON
    stored = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
#endif
    nearness = stored < 1.0 ? 1.0 / (1.0 + view_depth(stored) - depth_range.x) : 0.0;
}
