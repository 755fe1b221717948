// Turns the scene's light into the picture's sRGB, multiplied by alpha.
out vec4 picture;

// Khronos PBR Neutral: base colours come out as they are, and only highlights are compressed.
vec3 neutral(vec3 color) {
    const float KNEE = 0.76;
    float darkest = weakest(color);
    color -= darkest < 0.08 ? darkest - darkest * darkest / 0.16 : 0.04;
    float peak = max(strongest(color), KNEE);
    float compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(compressed), color * compressed / peak, 1.0 / (0.15 * (peak - compressed) + 1.0));
}

void main() {
    float painted;
    vec4 light = gathered(painted);
    picture = vec4(0.0);
    if (light.a > 0.0) {
        vec3 color = light.rgb / light.a;
#ifdef NEUTRAL
        color = mix(neutral(color), min(color, 1.0), painted / light.a);
#endif
        picture = vec4(srgb_from_linear(color), 1.0) * light.a;
    }
    if (light.a < 1.0) {
        picture += plain_background() * (1.0 - light.a);
    }
}
