// What a material's properties and maps come to at one point. render/material.rs names the uniforms.
in vec3 view_position;
#ifdef NORMALS
in vec3 view_normal;
#endif
#ifdef TANGENTS
in vec4 view_tangent;
#endif

uniform float metallic, roughness, normal_scale, occlusion_strength, ior;
uniform vec3 emission;
uniform float specular, glossiness;
uniform vec3 specular_color, glossy_specular;
uniform float transmission, thickness, attenuation_distance, dispersion, diffuse_transmission;
uniform vec3 attenuation_color, diffuse_transmission_color;
uniform float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
uniform vec3 sheen_color;
uniform float sheen_roughness;
uniform float iridescence, iridescence_ior, iridescence_thinnest, iridescence_thickest;
uniform float anisotropy, anisotropy_rotation;

struct Surface {
    vec3 to_eye;
    // Without any map, then with the base's and with the coat's. All are on the side that we see.
    vec3 smooth_normal, normal, coat_normal;
    vec3 color, emission;
    float metallic, roughness, occlusion;
    // What the dielectric part reflects head on, and at a grazing angle.
    vec3 f0;
    float f90;
    float transmission, thickness, diffuse_transmission;
    vec3 diffuse_transmission_color;
    float clearcoat, coat_roughness;
    vec3 sheen_color;
    float sheen_roughness;
    // The film's thickness is in nanometres.
    float iridescence, film_thickness;
    // Highlights stretch along the grain.
    float anisotropy;
    vec3 grain;
};

#if defined(NORMAL_MAP)
#define TANGENT_UV uv_of(NORMAL_MAP)
#elif defined(CLEARCOAT_NORMAL_MAP)
#define TANGENT_UV uv_of(CLEARCOAT_NORMAL_MAP)
#elif defined(ANISOTROPY_MAP)
#define TANGENT_UV uv_of(ANISOTROPY_MAP)
#elif defined(ANISOTROPY) && defined(UVS)
#define TANGENT_UV uvs.xy
#endif

vec3 unit_or(vec3 vector, vec3 otherwise) {
    return dot(vector, vector) > 1e-30 ? normalize(vector) : otherwise;
}

// Tangent, bitangent and normal. On a back face all three are reversed.
mat3 tangent_frame(vec3 to_eye) {
#ifdef LOOSE
    float side = 1.0;
    vec3 along_x = vec3(0.0), along_y = vec3(0.0), normal = to_eye;
#else
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 along_x = dFdx(view_position), along_y = dFdy(view_position);
    float pixel = max(length(along_x), 1e-30);
    along_x /= pixel;
    along_y /= pixel;
    vec3 normal = unit_or(cross(along_x, along_y), to_eye) * side;
#endif
#ifdef NORMALS
    normal = dot(view_normal, view_normal) > 1e-6 ? normalize(view_normal) : normal;
#endif
    vec4 tangent = vec4(0.0, 0.0, 0.0, 1.0);
#ifdef TANGENT_UV
    // A flat face's tangent follows from its coordinates alone. glTF's bitangent points up the image, against v.
    vec2 uv_x = dFdx(TANGENT_UV), uv_y = dFdy(TANGENT_UV);
    float winding = uv_x.x * uv_y.y - uv_y.x * uv_x.y < 0.0 ? -1.0 : 1.0;
    vec3 right = (along_x * uv_y.y - along_y * uv_x.y) * winding, down = (along_y * uv_x.x - along_x * uv_y.x) * winding;
    tangent = vec4(right, dot(cross(normal, right), down) > 0.0 ? -1.0 : 1.0);
#endif
#ifdef TANGENTS
    tangent = dot(view_tangent.xyz, view_tangent.xyz) > 1e-6 ? view_tangent : tangent;
#endif
    vec3 level = normalize(cross(abs(normal.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), normal));
    vec3 along = unit_or(tangent.xyz - normal * dot(normal, tangent.xyz), level);
    return mat3(along, cross(normal, along) * (tangent.w < 0.0 ? -1.0 : 1.0), normal) * side;
}

vec3 bumped(mat3 frame, vec4 texel, float scale) {
    vec3 bump = texel.xyz * 2.0 - 1.0;
    return normalize(frame * vec3(bump.xy * scale, max(bump.z, 1e-3)));
}

void read_base(inout Surface s, mat3 frame) {
#ifdef METALLIC_ROUGHNESS_MAP
    vec4 finish = TEXEL(METALLIC_ROUGHNESS_MAP);
    s.metallic *= finish.b;
    s.roughness *= finish.g;
#endif
#ifdef NORMAL_MAP
    s.normal = bumped(frame, TEXEL(NORMAL_MAP), normal_scale);
#endif
#ifdef OCCLUSION_MAP
    s.occlusion = mix(1.0, TEXEL(OCCLUSION_MAP).r, occlusion_strength);
#endif
#ifdef EMISSIVE_MAP
    s.emission *= TEXEL(EMISSIVE_MAP).rgb;
#endif
}

void read_reflectance(inout Surface s) {
    float head_on = (ior - 1.0) * (ior - 1.0) / ((ior + 1.0) * (ior + 1.0)), strength = 1.0;
    vec3 tint = vec3(1.0);
#ifdef SPECULAR
    strength = specular;
    tint = specular_color;
#endif
#ifdef SPECULAR_MAP
    strength *= TEXEL(SPECULAR_MAP).a;
#endif
#ifdef SPECULAR_COLOR_MAP
    tint *= TEXEL(SPECULAR_COLOR_MAP).rgb;
#endif
    s.f0 = min(head_on * tint, 1.0) * strength;
    // With the index of air there is no boundary to reflect, at any angle.
    s.f90 = strength * min(head_on * 50.0, 1.0);
#ifdef SPECULAR_GLOSSINESS
    vec4 glossy = vec4(glossy_specular, glossiness);
#ifdef SPECULAR_GLOSSINESS_MAP
    glossy *= TEXEL(SPECULAR_GLOSSINESS_MAP);
#endif
    s.f0 = min(glossy.rgb, 1.0);
    s.f90 = 1.0;
    s.roughness = 1.0 - glossy.a;
#endif
}

void read_transmission(inout Surface s) {
#ifdef TRANSMISSION_MAP
    s.transmission *= TEXEL(TRANSMISSION_MAP).r;
#endif
#ifdef THICKNESS_MAP
    s.thickness *= TEXEL(THICKNESS_MAP).g;
#endif
#ifdef DIFFUSE_TRANSMISSION_MAP
    s.diffuse_transmission *= TEXEL(DIFFUSE_TRANSMISSION_MAP).a;
#endif
#ifdef DIFFUSE_TRANSMISSION_COLOR_MAP
    s.diffuse_transmission_color *= TEXEL(DIFFUSE_TRANSMISSION_COLOR_MAP).rgb;
#endif
}

void read_layers(inout Surface s, mat3 frame) {
#ifdef CLEARCOAT_MAP
    s.clearcoat *= TEXEL(CLEARCOAT_MAP).r;
#endif
#ifdef CLEARCOAT_ROUGHNESS_MAP
    s.coat_roughness *= TEXEL(CLEARCOAT_ROUGHNESS_MAP).g;
#endif
#ifdef CLEARCOAT_NORMAL_MAP
    s.coat_normal = bumped(frame, TEXEL(CLEARCOAT_NORMAL_MAP), clearcoat_normal_scale);
#endif
#ifdef SHEEN_COLOR_MAP
    s.sheen_color *= TEXEL(SHEEN_COLOR_MAP).rgb;
#endif
#ifdef SHEEN_ROUGHNESS_MAP
    s.sheen_roughness *= TEXEL(SHEEN_ROUGHNESS_MAP).a;
#endif
#ifdef IRIDESCENCE_MAP
    s.iridescence *= TEXEL(IRIDESCENCE_MAP).r;
#endif
#ifdef IRIDESCENCE_THICKNESS_MAP
    s.film_thickness = mix(iridescence_thinnest, iridescence_thickest, TEXEL(IRIDESCENCE_THICKNESS_MAP).g);
#endif
#ifdef ANISOTROPY
    vec2 way = vec2(1.0, 0.0), turn = vec2(cos(anisotropy_rotation), sin(anisotropy_rotation));
#ifdef ANISOTROPY_MAP
    vec3 brushing = TEXEL(ANISOTROPY_MAP).rgb;
    way = brushing.rg * 2.0 - 1.0;
    s.anisotropy *= brushing.b;
#endif
    vec3 grain = frame * vec3(mat2(turn.x, turn.y, -turn.y, turn.x) * way, 0.0);
    s.grain = unit_or(grain - s.normal * dot(grain, s.normal), frame[0]);
#endif
}

Surface read_surface(vec3 color) {
    vec3 to_eye = to_eye_from(view_position);
    mat3 frame = tangent_frame(to_eye);
    Surface s = Surface(
        to_eye, frame[2], frame[2], frame[2], color, emission, metallic, roughness, 1.0, vec3(0.0), 0.0,
        transmission, thickness, diffuse_transmission, diffuse_transmission_color, clearcoat, clearcoat_roughness,
        sheen_color, sheen_roughness, iridescence, iridescence_thickest, anisotropy, frame[0]
    );
    read_base(s, frame);
    read_reflectance(s);
    read_transmission(s);
    read_layers(s, frame);
    return s;
}
