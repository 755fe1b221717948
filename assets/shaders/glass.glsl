#ifdef VOLUME
flat in mat3 mesh_from_view;
#endif

// How far a ray goes inside, in view space.
float path_inside(Surface s, vec3 way) {
#ifdef VOLUME
    return s.thickness / max(length(mesh_from_view * way), 1e-30);
#else
    return 0.0;
#endif
}

// The share of light that is left after so long a path.
vec3 attenuation(float path) {
    return attenuation_distance > 0.0 ? pow(clamp(attenuation_color, 1e-30, 1.0), vec3(path * unit / attenuation_distance)) : vec3(1.0);
}

vec3 refracted(Surface s, float index) {
    return refract(-s.to_eye, faceforward(s.normal, -s.to_eye, s.normal), index > 0.0 ? 1.0 / index : 0.0);
}

// Facets bend light the less, the nearer the index is to that of air.
float transmission_alpha(Surface s) {
    return s.roughness * s.roughness * clamp(2.0 * ior - 2.0, 0.0, 1.0);
}

#ifdef REFRACTION
// What is drawn so far, with the share of it that is plain background; and its nearness: see backdrop.frag.
uniform sampler2D backdrop, backdrop_nearness;

vec2 place_of(vec3 point) {
    return point.xy / (half_size * (is_perspective() ? max(-point.z, 1e-6) : 1.0)) * 0.5 + 0.5;
}

// The ray leaves through a far side that is parallel to the near one, and goes on to what is drawn behind.
vec4 seen_through(Surface s, float index) {
    vec2 size = vec2(textureSize(backdrop, 0));
    vec3 inside = refracted(s, index), exit = view_position + inside * path_inside(s, inside);
    // The tangent of the angle that holds half of the light. A solid has two rough sides that each bend it.
    float spread = s.thickness > 0.0 ? 1.414 * max(index - 1.0, 0.0) * s.roughness * s.roughness : 2.0 * transmission_alpha(s);
    float pixels = size.y / (2.0 * half_size.y), widest = min(spread * pixels, size.y * 0.5);
    float nearness = textureLod(backdrop_nearness, place_of(exit), log2(max(widest * 0.125, 1.0))).r;
    float farthest = is_perspective() ? 100.0 : 2.0;
    float gap = clamp(1.0 / max(nearness, 1e-3) - 1.0 + depth_range.x + exit.z, 0.0, farthest);
    vec3 met = exit - s.to_eye * gap / max(s.to_eye.z, 0.1);
    float travel = gap + 0.5 * distance(exit, view_position);
    float radius = min(spread * travel * pixels / (is_perspective() ? max(-met.z, 1e-6) : 1.0), size.y * 0.5);
    vec2 middle = place_of(met);
    if (radius < 0.25) {
        return textureLod(backdrop, middle, 0.0);
    }
    // A spiral of taps that are spread as GGX spreads light, each as wide as the room between them.
    const float TAPS = 12.0;
    vec4 sum = vec4(0.0);
    for (float tap = 0.5; tap < TAPS; tap++) {
        float away = radius * sqrt(tap / (TAPS - tap)), angle = tap * 2.39996;
        sum += textureLod(backdrop, middle + vec2(cos(angle), sin(angle)) * away / size, log2(max(max(away, radius) * 0.9, 1.0)));
    }
    return sum / TAPS;
}
#endif

vec4 behind_glass(Surface s) {
#if defined(REFRACTION) && defined(DISPERSION)
    // The extension's Abbe number is 20 / dispersion.
    float apart = (ior - 1.0) * 0.025 * dispersion;
    vec4 green = seen_through(s, ior);
    return vec4(seen_through(s, max(ior - apart, 1.0)).r, green.g, seen_through(s, ior + apart).b, green.a);
#elif defined(REFRACTION)
    return seen_through(s, ior);
#else
    return vec4(0.0, 0.0, 0.0, 1.0);
#endif
}
