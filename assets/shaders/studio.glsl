// A photographer's studio, as formulas: a backdrop that is brighter above the horizon, and three soft boxes that
// move with the camera, so that no side of a model is ever in the dark.
uniform vec3 world_up;

const vec3 BOX_DIRECTIONS[3] = vec3[](vec3(-0.48, 0.64, 0.6), vec3(0.8, 0.1, 0.5916), vec3(0.25, 0.6, -0.76));
const vec3 BOX_POWERS[3] = vec3[](vec3(0.74, 0.72, 0.68), vec3(0.15, 0.16, 0.18), vec3(0.26, 0.26, 0.27));

vec3 backdrop(vec3 direction, float blur) {
    float height = dot(direction, world_up);
    return mix(vec3(0.19, 0.185, 0.18), vec3(0.4, 0.41, 0.43), smoothstep(-blur, blur, height));
}

vec3 studio_diffuse(vec3 normal) {
    vec3 light = backdrop(normal, 1.1);
    for (int i = 0; i < 3; i++) {
        // The boxes are wide, so their light wraps a little round the edge.
        light += BOX_POWERS[i] * max(dot(normal, BOX_DIRECTIONS[i]) + 0.15, 0.0) / 1.15;
    }
    return light;
}

vec3 studio_specular(vec3 mirrored, float roughness) {
    float spread = roughness * roughness;
    // A glow along the horizon gives flat metal something to mirror.
    float height = dot(mirrored, world_up) / (0.45 + spread);
    vec3 light = backdrop(mirrored, 0.06 + 1.1 * spread) + 0.4 * (1.0 - 0.6 * roughness) * exp(-height * height);
    // Each box is a lobe that widens with roughness while its power stays the same.
    float sharpness = 1.0 / (0.022 + 0.55 * spread * spread + 0.1 * spread);
    for (int i = 0; i < 3; i++) {
        float away = (1.0 - dot(mirrored, BOX_DIRECTIONS[i])) * sharpness;
        light += BOX_POWERS[i] * sharpness * 0.55 * exp(-mix(away * away, away, roughness));
    }
    return light;
}

// Khronos PBR Neutral: base colours come out as they are, and only highlights are compressed.
vec3 tone_mapped(vec3 color) {
    const float KNEE = 0.76;
    float darkest = min(color.r, min(color.g, color.b));
    color -= darkest < 0.08 ? darkest - darkest * darkest / 0.16 : 0.04;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= KNEE) {
        return color;
    }
    float compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(compressed), color * compressed / peak, 1.0 / (0.15 * (peak - compressed) + 1.0));
}
