// An equirectangular picture whose levels are blurred for ever rougher surfaces: see render/environment.
uniform sampler2D environment;
uniform mat3 environment_from_view;
// The last level, and what the light is multiplied by.
uniform vec2 environment_scales;

// At a roughness of one, this is what a white matt surface that faces that way sends back.
vec3 environment_light(vec3 direction, float roughness) {
    vec3 way = environment_from_view * direction;
    float across = atan(way.z, way.x + 1e-12) / (2.0 * PI) + 0.5, down = atan(length(way.xz), way.y) / PI;
    float level = environment_scales.x * roughness * (2.0 - roughness);
    return textureLod(environment, vec2(across, down), level).rgb * environment_scales.y;
}
