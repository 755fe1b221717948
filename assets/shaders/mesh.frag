in vec3 view_position;
flat in uvec2 instance;
#ifdef NORMALS
in vec3 view_normal;
#endif
#ifdef COLORS
centroid in vec4 vertex_color;
#endif
#ifdef WEIGHTS
in float weight;

// From blue over green and yellow to red, as animation programs have it.
vec3 heat(float share) {
    vec3 ramp = clamp(vec3(4.0 * share - 2.0, 2.0 - abs(4.0 * share - 2.0), 2.0 - 4.0 * share), 0.0, 1.0);
    return 0.015 + ramp * ramp * mix(0.16, 0.7, min(5.0 * share, 1.0));
}
#endif

// Encoded as sRGB, then multiplied by alpha.
layout(location = 0) out vec4 picture;
layout(location = 1) out vec4 instance_index;

uniform vec4 base_color;
// Metallic, roughness, normal scale, occlusion strength.
uniform vec4 finish;
// The alpha cutoff, whether alpha blends, the transmission, and the opacity under X-ray.
uniform vec4 opacity;
uniform vec3 emissive;
uniform float cut_tint;
uniform float lift;
// For the observer: what lies outside the main camera's near and far planes is greyed.
uniform vec4 dim_planes[2];
uniform mat3 world_from_view;

#ifdef MAPS
in vec4 uvs;
uniform sampler2D base_map, finish_map, normal_map, occlusion_map, emissive_map;
// For each map, two rows that take a coordinate set to its own. The first's w chooses the set.
uniform vec4 map_rows[10];

vec2 uv_of(int map) {
    vec3 uv = vec3(map_rows[2 * map].w > 0.5 ? uvs.zw : uvs.xy, 1.0);
    return vec2(dot(map_rows[2 * map].xyz, uv), dot(map_rows[2 * map + 1].xyz, uv));
}
#endif

#ifdef POLYGON_IDS
uniform usamplerBuffer polygon_table;
// The draw's first triangle, and whether there is a table.
uniform ivec2 polygon_lookup;
#endif

#ifdef LIGHTS
// For each light: position and range; direction and kind; radiance; the cone's scale and offset.
uniform vec4 lights[32];
uniform int light_count;
uniform float unit;

vec3 punctual(vec3 normal, vec3 to_eye, vec3 diffuse, vec3 mirror, float roughness) {
    vec3 sum = vec3(0.0);
    float alpha2 = pow(max(roughness, 0.05), 4.0);
    for (int i = 0; i < light_count; i++) {
        vec4 place = lights[4 * i], aim = lights[4 * i + 1], cone = lights[4 * i + 3];
        vec3 to_light = -aim.xyz, radiance = lights[4 * i + 2].rgb;
        if (aim.w > 0.5) {
            float away = distance(place.xyz, view_position) * unit;
            to_light = normalize(place.xyz - view_position);
            float inside = clamp(dot(aim.xyz, -to_light) * cone.x + cone.y, 0.0, 1.0);
            radiance *= inside * inside * clamp(1.0 - pow(away / place.w, 4.0), 0.0, 1.0) / max(away * away, 1e-12);
        }
        vec3 halfway = normalize(to_light + to_eye);
        float lit = max(dot(normal, to_light), 0.0), seen = max(dot(normal, to_eye), 1e-4), facing = dot(normal, halfway);
        float facets = alpha2 / pow(facing * facing * (alpha2 - 1.0) + 1.0, 2.0);
        float unshadowed = 1.0 / ((lit + sqrt(alpha2 + (1.0 - alpha2) * lit * lit)) * (seen + sqrt(alpha2 + (1.0 - alpha2) * seen * seen)));
        vec3 fresnel = mix(mirror, vec3(1.0), pow(1.0 - clamp(dot(to_eye, halfway), 0.0, 1.0), 5.0));
        sum += radiance * lit * ((1.0 - fresnel) * diffuse + fresnel * facets * unshadowed) / 3.14159265;
    }
    return sum;
}
#endif

vec3 srgb(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, linear * 12.92, lessThan(linear, vec3(0.0031308)));
}

vec3 bytes_of(uint value) {
    return vec3(uvec3(value, value >> 8, value >> 16) & 255u) / 255.0;
}

// On the side that we see.
vec3 shading_normal(vec3 to_eye) {
#ifdef LOOSE
    vec3 normal = to_eye;
#else
    vec3 along_x = dFdx(view_position), along_y = dFdy(view_position);
    float pixel = max(length(along_x), 1e-30);
    along_x /= pixel;
    along_y /= pixel;
    vec3 across = cross(along_x, along_y);
    vec3 normal = dot(across, across) > 0.0 ? normalize(across) : to_eye;
#endif
#ifdef NORMALS
    if (dot(view_normal, view_normal) > 1e-6) {
        // A file's normals may point against its winding, so the side comes from the geometry.
        normal = normalize(view_normal) * (dot(view_normal, normal) < -0.05 ? -1.0 : 1.0);
    }
#endif
#if defined(NORMAL_MAP) && !defined(LOOSE)
    vec2 uv = uv_of(2), uv_x = dFdx(uv), uv_y = dFdy(uv);
    float winding = uv_x.x * uv_y.y - uv_y.x * uv_x.y < 0.0 ? -1.0 : 1.0;
    vec3 tangent = (along_x * uv_y.y - along_y * uv_x.y) * winding, down = (along_y * uv_x.x - along_x * uv_y.x) * winding;
    tangent -= normal * dot(normal, tangent);
    vec3 bump = texture(normal_map, uv).xyz * 2.0 - 1.0;
    if (dot(tangent, tangent) > 1e-30) {
        tangent = normalize(tangent);
        // glTF's green points up the image, against v.
        vec3 up = cross(normal, tangent) * (dot(cross(normal, tangent), down) > 0.0 ? -1.0 : 1.0);
        normal = normalize((tangent * bump.x + up * bump.y) * finish.z * (gl_FrontFacing ? 1.0 : -1.0) + normal * max(bump.z, 1e-3));
    }
#endif
    return normal;
}

vec3 lit(vec3 color, vec3 normal, vec3 to_eye) {
    float metallic = finish.x, roughness = finish.y, open = 1.0;
    vec3 glow = emissive;
#ifdef FINISH_MAP
    vec3 texel = texture(finish_map, uv_of(1)).rgb;
    metallic *= texel.b;
    roughness *= texel.g;
#endif
#ifdef OCCLUSION_MAP
    open = mix(1.0, texture(occlusion_map, uv_of(3)).r, finish.w);
#endif
#ifdef EMISSIVE_MAP
    glow *= texture(emissive_map, uv_of(4)).rgb;
#endif
    vec3 mirror = mix(vec3(0.04), color, metallic), diffuse = color * (1.0 - metallic) * (1.0 - opacity.z);
    float grazing = 1.0 - clamp(dot(normal, to_eye), 0.0, 1.0), squared = grazing * grazing;
    vec3 reflected = mix(mirror, max(vec3(1.0 - roughness), mirror), squared * squared * grazing);
    vec3 toward = normalize(mix(reflect(-to_eye, normal), normal, roughness * roughness * 0.7));
    vec3 light = ((1.0 - reflected) * diffuse * studio_diffuse(normal) + reflected * studio_specular(toward, roughness)) * open;
#ifdef LIGHTS
    light = light * 0.25 + punctual(normal, to_eye, diffuse, mirror, roughness);
#endif
    return tone_mapped(light + glow);
}

void main() {
    vec3 to_eye = depth_range.z > 0.5 ? normalize(-view_position) : vec3(0.0, 0.0, 1.0);
    vec4 color = base_color;
#ifdef COLORS
    color *= vertex_color;
#endif
#if defined(BASE_MAP) && defined(MASK)
    // The picker tests the full-size image under its magnification filter, so this does too.
    color *= vec4(texture(base_map, uv_of(0)).rgb, textureLod(base_map, uv_of(0), 0.0).a);
#elif defined(BASE_MAP)
    color *= texture(base_map, uv_of(0));
#endif
    float alpha = mix(1.0, clamp(color.a, 0.0, 1.0), opacity.y) * opacity.w;
    float cover = alpha * (1.0 - opacity.z * (1.0 - finish.x) * (0.6 + 0.3 * dot(color.rgb, vec3(0.2126, 0.7152, 0.0722))));

#if defined(IDS)
    uint number = instance.y + 1u;
#ifdef POLYGON_IDS
    int triangle = gl_PrimitiveID + polygon_lookup.x;
    number = number * 7919u + (polygon_lookup.y == 1 ? texelFetch(polygon_table, triangle).r : uint(triangle));
#endif
    number *= 2654435761u;
    vec3 shown = bytes_of(((number ^ (number >> 15)) & 0x7F7F7Fu) + 0x606060u);
#elif defined(SHOW_NORMALS)
    vec3 normal = shading_normal(to_eye);
    vec3 shown = gl_FrontFacing ? world_from_view * normal * vec3(0.3, 0.4, 0.35) + vec3(0.4, 0.58, 0.65) : vec3(0.55 + 0.4 * abs(dot(normal, to_eye)), 0.06, 0.06);
#elif defined(UNLIT)
    vec3 shown = srgb(color.rgb);
#elif defined(WEIGHTS)
    vec3 shown = srgb(lit(heat(clamp(weight, 0.0, 1.0)), shading_normal(to_eye), to_eye));
#elif defined(CLAY)
    vec3 shown = srgb(lit(vec3(0.36, 0.29, 0.24), shading_normal(to_eye), to_eye));
#else
    vec3 shown = srgb(lit(color.rgb, shading_normal(to_eye), to_eye));
#endif

#ifdef MASK
    if (color.a < opacity.x) {
        discard;
    }
#endif
    if (!gl_FrontFacing) {
        shown = mix(shown, vec3(0.86, 0.36, 0.24) * (0.55 + 0.45 * max(shown.r, max(shown.g, shown.b))), cut_tint);
    }
    if (min(dot(dim_planes[0], vec4(view_position, 1.0)), dot(dim_planes[1], vec4(view_position, 1.0))) < 0.0) {
        shown = vec3(0.3 + 0.16 * dot(shown, vec3(0.3, 0.6, 0.1)));
    }
    picture = vec4(shown * alpha, cover);
    instance_index = vec4(bytes_of(instance.x + 1u), 1.0);
#if defined(GAME_DEPTH)
    gl_FragDepth = stored_depth(-view_position.z - lift * abs(view_position.z));
#elif defined(LOG_DEPTH)
    // The polygon offset doesn't reach a depth that is set here, so a back gives way to a front on it this way.
    float depth = stored_depth(-view_position.z);
    gl_FragDepth = depth - lift + float(!gl_FrontFacing) * (0.015 * fwidth(depth) + 1e-6);
#endif
}
