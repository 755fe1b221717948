// An equirectangular picture whose levels are blurred for ever rougher surfaces: see render/environment.
uniform sampler2D environment;
uniform mat3 environment_from_view;
// The last level, and what the light is multiplied by.
uniform vec2 environment_scales;

// atan(y, x) in whole turns, to a twentieth of a texel of the widest panorama, with less work than the built-in.
float turns(float y, float x) {
    float ratio = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-20), squared = ratio * ratio;
    float angle = ratio * (0.9992150 + squared * (-0.3211819 + squared * (0.1462766 - squared * 0.0389929))) / (2.0 * PI);
    angle = abs(y) > abs(x) ? 0.25 - angle : angle;
    angle = x < 0.0 ? 0.5 - angle : angle;
    return y < 0.0 ? -angle : angle;
}

// At a roughness of one, this is what a white matt surface that faces that way sends back.
vec3 environment_light(vec3 direction, float roughness) {
    vec3 way = environment_from_view * direction;
    float across = turns(way.z, way.x) + 0.5, down = 2.0 * turns(length(way.xz), way.y);
    float level = environment_scales.x * roughness * (2.0 - roughness);
    return textureLod(environment, vec2(across, down), level).rgb * environment_scales.y;
}
