// glTF's layers, from the top: coat, sheen, then a metal or else a dielectric over a body that scatters or transmits.
// Each gets just the light that those above it let through, so that none is gained or lost.

uniform float exposure;

// The shares of even light that each part sends to the eye.
struct Lobes {
    float coat;
    vec3 sheen;
    // What reaches the base.
    float base;
    vec3 specular, diffuse, translucent, transmitted;
    // What the facets' Fresnel term is multiplied by, and the film's that replaces it.
    vec3 dielectric_gain, metal_gain, film;
    float roughness, coat_roughness;
    // Along the grain and across it.
    vec2 alpha;
};

Lobes lobes_of(Surface s) {
    Lobes lobes = Lobes(0.0, vec3(0.0), 1.0, vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec3(1.0), vec3(1.0), vec3(0.0), 0.0, 0.0, vec2(0.0));
    float seen = facing(s.normal, s.to_eye);
    lobes.roughness = filtered_roughness(s.roughness, s.normal);
    lobes.alpha = vec2(lobes.roughness * lobes.roughness);
#ifdef ANISOTROPY
    lobes.alpha.x = mix(lobes.alpha.y, 1.0, s.anisotropy * s.anisotropy);
#endif
#ifdef CLEARCOAT
    lobes.coat_roughness = filtered_roughness(s.coat_roughness, s.coat_normal);
    lobes.coat = s.clearcoat * specular_albedo(vec3(0.04), 1.0, albedo_terms(facing(s.coat_normal, s.to_eye), s.coat_roughness)).r;
    lobes.base = 1.0 - lobes.coat;
#endif
#ifdef SHEEN
    lobes.sheen = s.sheen_color * albedo_terms(seen, s.sheen_roughness).z;
    float under_sheen = max(1.0 - strongest(lobes.sheen), 0.0);
    lobes.sheen *= lobes.base;
    lobes.base *= under_sheen;
#endif
    vec3 terms = albedo_terms(seen, sqrt(0.5 * (lobes.alpha.x + lobes.alpha.y))), metal_f0 = min(s.color, 1.0);
    vec3 dielectric = specular_albedo(s.f0, s.f90, terms), metal = specular_albedo(metal_f0, 1.0, terms);
    lobes.dielectric_gain = further_bounces(s.f0, s.f90, terms) * (1.0 - s.metallic);
    lobes.metal_gain = further_bounces(metal_f0, 1.0, terms) * s.metallic;
#ifdef IRIDESCENCE
    float filmed = s.film_thickness > 0.0 ? s.iridescence : 0.0;
    vec3 on_dielectric = film_reflectance(seen, s.f0, s.film_thickness), on_metal = film_reflectance(seen, metal_f0, s.film_thickness);
    dielectric = mix(dielectric, on_dielectric, filmed);
    metal = mix(metal, on_metal, filmed);
    lobes.film = filmed * mix(on_dielectric, on_metal, s.metallic) / (terms.x + terms.y);
    lobes.dielectric_gain *= 1.0 - filmed;
    lobes.metal_gain *= 1.0 - filmed;
#endif
    float reflected = strongest(dielectric), body = max(1.0 - reflected, 0.0) * (1.0 - s.metallic) * lobes.base;
    lobes.specular = mix(dielectric, metal, s.metallic) * lobes.base;
    lobes.diffuse = s.color * body;
#ifdef DIFFUSE_TRANSMISSION
    lobes.translucent = s.diffuse_transmission_color * attenuation(path_inside(s, s.normal)) * body * s.diffuse_transmission;
    lobes.diffuse *= 1.0 - s.diffuse_transmission;
#endif
#ifdef TRANSMISSION
    vec3 tint = s.color * attenuation(path_inside(s, refracted(s, ior)));
    lobes.transmitted = tint * body * s.transmission;
    lobes.diffuse *= 1.0 - s.transmission;
    lobes.translucent *= 1.0 - s.transmission;
    if (s.thickness > 0.0) {
        // A solid's far side sends some of the light back, to and fro.
        vec3 echo = min(tint, 1.0) * reflected;
        lobes.transmitted *= (1.0 - reflected) / max(1.0 - echo * echo, 1e-4);
        lobes.specular += lobes.transmitted * echo;
    }
#endif
    return lobes;
}

vec3 mirrored_environment(Surface s, vec3 normal, float roughness) {
    // The rougher a surface, the more its reflection leans from the mirror's direction towards the normal.
    float alpha = roughness * roughness;
    vec3 way = mix(normal, reflect(-s.to_eye, normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha));
    return environment_light(way, roughness);
}

vec3 specular_environment(Surface s, Lobes lobes) {
#ifdef ANISOTROPY
    // A brushed surface is a row of smoother ones, tilted along the grain by GGX's distribution of slopes.
    const float TAPS = 16.0;
    float stretch = sqrt(max(lobes.alpha.x * lobes.alpha.x - lobes.alpha.y * lobes.alpha.y, 0.0));
    float roughness = sqrt(max(lobes.alpha.y, stretch / TAPS));
    vec4 sum = vec4(mirrored_environment(s, s.normal, roughness), 1.0) * 1e-3;
    for (float tap = 0.5; tap < TAPS; tap++) {
        float share = tap / TAPS * 2.0 - 1.0;
        vec3 tilted = s.normal + s.grain * stretch * share * inversesqrt(1.0 - share * share), facet = normalize(tilted);
        // Each counts by how much of it the eye sees, and by how much of its reflection clears the surface.
        float rise = max(dot(reflect(-s.to_eye, facet), s.normal), 0.0);
        float clear = 2.0 * rise / (rise + sqrt(mix(rise * rise, 1.0, lobes.alpha.x * lobes.alpha.x)) + 1e-6);
        sum += vec4(mirrored_environment(s, facet, roughness), 1.0) * max(dot(tilted, s.to_eye), 0.0) * clear;
    }
    return sum.rgb / sum.a;
#else
    return mirrored_environment(s, s.normal, lobes.roughness);
#endif
}

// The map leaves a cone about the normal open. A rough surface loses as much as a matt one, and a mirror nothing until
// its reflection leaves that cone.
float specular_occlusion(Surface s, float roughness) {
#ifdef OCCLUSION_MAP
    float seen = facing(s.normal, s.to_eye), inside = smoothstep(-0.25, 0.25, seen * seen - (1.0 - s.occlusion));
    return mix(max(inside * min(4.0 * s.occlusion, 1.0), s.occlusion * s.occlusion), s.occlusion, roughness);
#else
    return 1.0;
#endif
}

// `occludable` is the part of it that nearby things would keep away. A mirror would show them instead.
vec3 ambient_light(Surface s, Lobes lobes, out vec3 occludable) {
    vec3 glossy = lobes.specular * specular_environment(s, lobes) * specular_occlusion(s, s.roughness);
#ifdef NORMAL_MAP
    // A bump's side sees only part of the sky, around the direction halfway to the surface's own normal. For the rest
    // it sees the surface.
    float open = 0.5 + 0.5 * dot(s.normal, s.smooth_normal);
    vec3 matt = environment_light(s.normal + s.smooth_normal * (1.0 - open), 1.0);
    matt *= open / (1.0 - min(lobes.diffuse + lobes.specular, 0.999) * (1.0 - open));
#else
    vec3 matt = environment_light(s.normal, 1.0);
#endif
    occludable = lobes.diffuse * matt;
#ifdef SHEEN
    vec3 towards = mix(reflect(-s.to_eye, s.normal), s.normal, s.sheen_roughness);
    occludable += lobes.sheen * environment_light(towards, mix(0.5, 1.0, s.sheen_roughness));
#endif
    occludable *= s.occlusion;
    vec3 light = occludable + glossy;
    occludable += glossy * min(2.0 * s.roughness, 1.0);
#ifdef DIFFUSE_TRANSMISSION
    light += lobes.translucent * environment_light(-s.normal, 1.0) * s.occlusion;
#endif
#ifdef CLEARCOAT
    light += lobes.coat * mirrored_environment(s, s.coat_normal, lobes.coat_roughness) * specular_occlusion(s, s.coat_roughness);
#endif
    return light;
}

#ifdef LIGHTS
mat3 frame_about(vec3 normal, vec3 grain) {
    vec3 across = unit_or(cross(normal, grain), grain);
    return mat3(cross(across, normal), across, normal);
}

// What is sent to the eye for each lux from this direction.
vec3 response(Surface s, Lobes lobes, vec3 to_light) {
    mat3 frame = frame_about(s.normal, s.grain);
    vec3 light = to_light * frame, eye = s.to_eye * frame, halfway = unit_or(to_light + s.to_eye, s.normal), sum = vec3(0.0);
    float square_on = clamp(dot(s.to_eye, halfway), 0.0, 1.0);
    if (light.z > 0.0) {
        vec3 fresnel = schlick(s.f0, s.f90, square_on) * lobes.dielectric_gain + schlick(min(s.color, 1.0), 1.0, square_on) * lobes.metal_gain;
        sum = lobes.diffuse / PI + (fresnel + lobes.film) * lobes.base * ggx(light, eye, lobes.alpha);
#ifdef SHEEN
        sum += s.sheen_color * (1.0 - lobes.coat) * sheen(light.z, facing(s.normal, s.to_eye), dot(s.normal, halfway), s.sheen_roughness);
#endif
    } else if (light.z < 0.0) {
        sum = lobes.translucent / PI;
#ifdef TRANSMISSION
        sum += lobes.transmitted * ggx(vec3(light.xy, -light.z), eye, vec2(transmission_alpha(s)));
#endif
    }
    sum *= abs(light.z);
#ifdef CLEARCOAT
    frame = frame_about(s.coat_normal, s.grain);
    light = to_light * frame;
    if (light.z > 0.0) {
        sum += s.clearcoat * schlick(vec3(0.04), 1.0, square_on) * ggx(light, s.to_eye * frame, vec2(lobes.coat_roughness * lobes.coat_roughness)) * light.z;
    }
#endif
    return sum;
}
#endif

// All but what comes through glass, as exposed.
vec3 outgoing_light(Surface s, Lobes lobes, out vec3 occludable) {
    vec3 own = s.emission * (1.0 - lobes.coat);
#ifdef LIGHTS
    for (int light = 0; light < light_count; light++) {
        vec3 to_light, lux = illuminance(light, view_position, s.smooth_normal, to_light);
        own += lux * response(s, lobes, to_light);
    }
#endif
    return ambient_light(s, lobes, occludable) + own * exposure;
}
