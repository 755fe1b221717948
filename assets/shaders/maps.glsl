// A material's textures. Each `..._MAP` that is defined is its number among the `MAPS` that a draw has.
#if MAPS > 0 || defined(UVS)
in vec4 uvs;
#endif
#ifdef COLORS
centroid in vec4 vertex_color;
#endif

#if MAPS > 0
#define MAPS_ON_UNITS (MAPS < OWN_UNITS ? MAPS : OWN_UNITS)
uniform sampler2D maps[MAPS_ON_UNITS];
// For each map, two rows that take a coordinate set to its own. The first's w chooses the set.
uniform vec4 map_rows[2 * MAPS];

vec2 uv_of(int map) {
    vec3 uv = vec3(map_rows[2 * map].w > 0.5 ? uvs.zw : uvs.xy, 1.0);
    return vec2(dot(map_rows[2 * map].xyz, uv), dot(map_rows[2 * map + 1].xyz, uv));
}

#if MAPS > OWN_UNITS
// The maps for which no texture unit is left are the layers of one.
uniform sampler2DArray stacked_maps;
// For each of them and each way: 0 to repeat, 1 to clamp, 2 to mirror; then its size if it is not to be smoothed.
uniform vec4 stacked_samplers[MAPS - OWN_UNITS];

vec4 stacked_texel(int layer) {
    vec2 uv = uv_of(layer + OWN_UNITS), edge = 0.5 / vec2(textureSize(stacked_maps, 0));
    vec4 reading = stacked_samplers[layer];
    vec2 at = reading.z > 0.0 ? (floor(uv * reading.zw) + 0.5) / reading.zw : uv;
    at = mix(at, 1.0 - abs(mod(at, 2.0) - 1.0), equal(reading.xy, vec2(2.0)));
    at = mix(at, clamp(at, edge, 1.0 - edge), greaterThan(reading.xy, vec2(0.0)));
    return textureGrad(stacked_maps, vec3(at, layer), dFdx(uv), dFdy(uv));
}

#define TEXEL(map) (map < OWN_UNITS ? texture(maps[map % OWN_UNITS], uv_of(map)) : stacked_texel(max(map - OWN_UNITS, 0)))
#else
#define TEXEL(map) texture(maps[map], uv_of(map))
#endif
#endif

uniform vec4 base_color;
uniform float alpha_cutoff;

vec4 color_and_alpha() {
    vec4 color = base_color;
#ifdef COLORS
    color *= vertex_color;
#endif
#if defined(BASE_COLOR_MAP) && defined(MASK)
    // The picker tests the full-size image under its magnification filter, so this does too.
    color *= vec4(TEXEL(BASE_COLOR_MAP).rgb, textureLod(maps[BASE_COLOR_MAP], uv_of(BASE_COLOR_MAP), 0.0).a);
#elif defined(BASE_COLOR_MAP)
    color *= TEXEL(BASE_COLOR_MAP);
#endif
    return color;
}
