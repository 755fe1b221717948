#ifdef IRIDESCENCE
// Interference in a thin film, by Belcour and Barla's method, which KHR_materials_iridescence prescribes.

// The colour of two waves whose paths differ by so many nanometres. Each bell of the eye's response over wave numbers
// becomes a damped cosine: each has its area, its middle and its variance.
vec3 fringes(float path, vec3 shift) {
    const mat3 RGB_FROM_XYZ = mat3(3.2405, -0.9693, 0.0556, -1.5371, 1.8760, -0.2040, -0.4985, 0.0416, 1.0572);
    const vec4 AREAS = vec4(0.8466, 1.0002, 1.0011, 0.1539);
    const vec4 MIDDLES = vec4(1.6810, 1.7953, 2.2084, 2.2399), VARIANCES = vec4(4.3278, 9.3046, 6.6121, 4.5282) * 1e-3;
    float phase = 2.0 * PI * path * 1e-3;
    vec4 bells = AREAS * cos(MIDDLES * phase + shift.xyzx) * exp(-VARIANCES * phase * phase);
    return RGB_FROM_XYZ * vec3(bells.x + bells.w, bells.y, bells.z);
}

// What a film reflects together with a base that would reflect `base_f0` head on.
vec3 film_reflectance(float cosine, vec3 base_f0, float nanometres) {
    // A film that thins away takes its index with it.
    float index = mix(1.0, iridescence_ior, smoothstep(0.0, 0.03, nanometres));
    float inside = sqrt(max(1.0 - (1.0 - cosine * cosine) / (index * index), 0.0));
    vec3 root = sqrt(min(base_f0, 0.9999)), base_index = (1.0 + root) / (1.0 - root);
    float top_ratio = (index - 1.0) / (index + 1.0);
    vec3 bottom_ratio = (base_index - index) / (base_index + index);
    float top = schlick(vec3(top_ratio * top_ratio), 1.0, cosine).r;
    vec3 bottom = schlick(bottom_ratio * bottom_ratio, 1.0, inside);
    // A wave turns over where it meets something denser.
    vec3 shift = PI * (1.0 + vec3(lessThan(base_index, vec3(index))));
    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999), echoes = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    vec3 sum = top + echoes, amplitude = echoes - (1.0 - top);
    for (float order = 1.0; order <= 2.0; order++) {
        amplitude *= sqrt(round_trip);
        sum += 2.0 * amplitude * fringes(order * 2.0 * index * nanometres * inside, order * shift);
    }
    return clamp(sum, 0.0, 1.0);
}
#endif
