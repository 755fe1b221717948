// By the cosine of the view and the roughness: see render/lighting/albedos.rs.
uniform sampler2D albedos;

vec3 albedo_terms(float cosine, float roughness) {
    float side = float(textureSize(albedos, 0).x);
    return textureLod(albedos, (vec2(sqrt(cosine), roughness) * (side - 1.0) + 0.5) / side, 0.0).rgb;
}

vec3 schlick(vec3 f0, float f90, float cosine) {
    float grazing = 1.0 - cosine, squared = grazing * grazing;
    return mix(f0, vec3(f90), squared * squared * grazing);
}

// Light that one facet would send into another comes out after all: this makes up for it.
vec3 further_bounces(vec3 f0, float f90, vec3 terms) {
    return 1.0 / (1.0 - mix(f0, vec3(f90), 1.0 / 21.0) * (1.0 - terms.x - terms.y));
}

// The share of even light that facets reflect.
vec3 specular_albedo(vec3 f0, float f90, vec3 terms) {
    return (f0 * terms.x + f90 * terms.y) * further_bounces(f0, f90, terms);
}

float facing(vec3 normal, vec3 to_eye) {
    return clamp(abs(dot(normal, to_eye)), 1e-3, 1.0);
}

// A pixel sees a curved surface's normals spread, as if it were rougher. This keeps highlights from flickering.
float filtered_roughness(float roughness, vec3 normal) {
    vec3 across = dFdx(normal), up = dFdy(normal);
    float alpha = roughness * roughness, spread = min((dot(across, across) + dot(up, up)) / 24.0, 0.01);
    return min(sqrt(sqrt(alpha * alpha + spread)), 1.0);
}

// GGX with Smith's height-correlated masking, without Fresnel. Directions are along the grain, across it and out.
float ggx(vec3 to_light, vec3 to_eye, vec2 alpha) {
    alpha = max(alpha, 2e-3);
    vec3 halfway = (to_light + to_eye) / max(length(to_light + to_eye), 1e-6), stretched = vec3(halfway.xy / alpha, halfway.z);
    float spread = max(dot(stretched, stretched), 1e-6), seen = max(abs(to_eye.z), 1e-3);
    float masking = to_light.z * length(vec3(to_eye.xy * alpha, seen)) + seen * length(vec3(to_light.xy * alpha, to_light.z));
    return 0.5 / (PI * alpha.x * alpha.y * spread * spread * masking);
}

// The "Charlie" distribution of fibres with Ashikhmin's masking. render/lighting/albedos.rs has the same.
float sheen(float lit, float seen, float halfway, float roughness) {
    float sharpness = 1.0 / max(roughness * roughness, 5e-3);
    float fibres = (2.0 + sharpness) * pow(max(1.0 - halfway * halfway, 1e-6), sharpness * 0.5) / (2.0 * PI);
    return fibres / (4.0 * (lit + seen - lit * seen));
}
