// A length in view space, in the world.
uniform float unit;

#ifdef LIGHTS
// Four texels for each light, then four for each tile of the shadow atlas: see render/lighting/lights.rs.
uniform sampler2D lights;
uniform int light_count;

vec4 light_row(int item, int row) {
    return texelFetch(lights, ivec2((item & 255) * 4 + row, item >> 8), 0);
}

#ifdef SHADOWS
uniform sampler2DShadow shadows;
// The tiles along a side of the atlas, and the texels along a side of each.
uniform ivec2 shadow_tiles;
uniform mat3 world_from_view;

float unshadowed(int tile, vec3 point, vec3 normal, vec3 to_light) {
    int item = light_count + tile;
    mat4 rows = mat4(light_row(item, 0), light_row(item, 1), light_row(item, 2), light_row(item, 3));
    // The point is lifted off its surface by more than the texels that are read can stray from it.
    float texels = float(shadow_tiles.y), texel = 2.0 * dot(rows[3], vec4(point, 1.0)) / (length(rows[0].xyz) * texels);
    vec3 lifted = point + (normal * sign(dot(normal, to_light)) * 2.0 + to_light) * texel;
    vec4 clip = vec4(lifted, 1.0) * rows;
    vec3 at = clip.xyz / max(clip.w, 1e-20) * 0.5 + 0.5;
    vec2 corner = vec2(tile % shadow_tiles.x, tile / shadow_tiles.x) * texels;
    vec2 middle = corner + clamp(at.xy * texels, 1.5, texels - 1.5);
    float sum = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 tap = (middle + vec2(i & 1, i >> 1) - 0.5) / (texels * float(shadow_tiles.x));
        sum += textureLod(shadows, vec3(tap, min(at.z, 1.0)), 0.0);
    }
    return sum * 0.25;
}

// In the order +X, -X, +Y, -Y, +Z, -Z.
int cube_face(vec3 way) {
    vec3 size = abs(way);
    return size.x >= max(size.y, size.z) ? int(way.x < 0.0) : size.y >= size.z ? 2 + int(way.y < 0.0) : 4 + int(way.z < 0.0);
}
#endif

// What a surface that faced this light would receive.
vec3 illuminance(int light, vec3 point, vec3 normal, out vec3 to_light) {
    vec4 place = light_row(light, 0), aim = light_row(light, 1), power = light_row(light, 2), cone = light_row(light, 3);
    to_light = -aim.xyz;
    bool is_sun = place.w == 0.0;
    if (!is_sun) {
        float away = distance(place.xyz, point) * unit, reach = min(away / place.w, 1.0);
        to_light = (place.xyz - point) / max(distance(place.xyz, point), 1e-30);
        float inside = clamp(dot(aim.xyz, -to_light) * cone.x + cone.y, 0.0, 1.0);
        power.rgb *= inside * inside * (1.0 - reach * reach * reach * reach) / max(away * away, 1e-12);
    }
#ifdef SHADOWS
    if (aim.w > 0.0 && strongest(power.rgb) > 0.0) {
        int cascade = int(-point.z > cone.z) + int(-point.z > cone.w);
        int own = aim.w == 1.0 ? 0 : is_sun ? cascade : cube_face(world_from_view * -to_light);
        power.rgb *= unshadowed(int(power.w) + own, point, normal, to_light);
    }
#endif
    return power.rgb;
}
#endif
