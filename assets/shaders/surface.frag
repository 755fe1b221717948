// A mesh's surface, in each of the shadings. Target::for_scene says what the outputs hold.
flat in uvec2 instance;
layout(location = 0) out vec4 light;
layout(location = 1) out vec4 shares;
layout(location = 2) out vec4 instance_index;

// Whether alpha counts, and the opacity under X-ray.
uniform vec2 opacity;
uniform float lift;
uniform float cut_tint;
// For the observer: what lies outside the main camera's near and far planes is greyed.
uniform vec4 dim_planes[2];
// Whether the plain background is to stay clear in the picture, also behind glass.
uniform bool is_background_clear;
#if !defined(LIGHTS) || !defined(SHADOWS)
uniform mat3 world_from_view;
#endif

#ifdef WEIGHTS
in float weight;

// From blue over green and yellow to red, as animation programs have it.
vec3 heat(float share) {
    vec3 ramp = clamp(vec3(4.0 * share - 2.0, 2.0 - abs(4.0 * share - 2.0), 2.0 - 4.0 * share), 0.0, 1.0);
    return 0.015 + ramp * ramp * mix(0.16, 0.7, min(5.0 * share, 1.0));
}
#endif

#ifdef POLYGON_IDS
uniform int first_triangle;
#endif
#ifdef POLYGON_TABLE
uniform usamplerBuffer polygon_table;
#endif

vec3 bytes_of(uint value) {
    return vec3(uvec3(value, value >> 8, value >> 16) & 255u) / 255.0;
}

vec3 id_color() {
    uint number = instance.y + 1u;
#if defined(POLYGON_IDS) && defined(POLYGON_TABLE)
    number = number * 7919u + texelFetch(polygon_table, gl_PrimitiveID + first_triangle).r;
#elif defined(POLYGON_IDS)
    number = number * 7919u + uint(gl_PrimitiveID + first_triangle);
#endif
    number *= 2654435761u;
    return bytes_of(((number ^ (number >> 15)) & 0x7F7F7Fu) + 0x606060u);
}

// Ten squares each way, redder along u and greener along v, each with a dot near its first corner.
vec3 checker(vec2 uv) {
    vec2 at = uv * 10.0, pixel = max(fwidth(at), 1e-6);
    vec2 wave = clamp((abs(fract(at * 0.5 - 0.25) - 0.5) - 0.25) * 4.0 / pixel, -1.0, 1.0);
    float dot_cover = clamp((0.1 - distance(fract(at), vec2(0.22))) / length(pixel), 0.0, 1.0);
    return mix(vec3(0.25 + 0.7 * fract(floor(at) / 10.0 + 0.01), 0.6) * (0.78 + 0.22 * wave.x * wave.y), vec3(1.0), dot_cover);
}

#ifdef SHOW_OVERHANG
// Not negative on the printer's bed. Its normal points down.
uniform vec4 bed;
// From a ceiling to a wall, and then the colour of the bed.
uniform vec4 ramp[6];

vec3 overhang_color(vec3 normal) {
    float sine = clamp(dot(gl_FrontFacing ? normal : -normal, bed.xyz), 0.0, 1.0);
    float along = 4.0 - asin(sine) / radians(22.5);
    int stop = clamp(int(along), 0, 3);
    bool is_on_bed = sine > 0.999 && dot(bed, vec4(view_position, 1.0)) >= 0.0;
    return (is_on_bed ? ramp[5] : mix(ramp[stop], ramp[stop + 1], along - float(stop))).rgb;
}
#endif

void shade(Surface s, float alpha) {
    Lobes lobes = lobes_of(s);
    vec3 occludable, sum = outgoing_light(s, lobes, occludable);
    float cover = 1.0, painted = 0.0;
#ifdef TRANSMISSION
    vec4 behind = behind_glass(s);
    vec3 through = lobes.transmitted * behind.rgb;
    if (is_background_clear) {
        // Alpha can't tint, so the glass is made to look right on white, and kept solid enough for its highlights.
        float clear = min(weakest(lobes.transmitted), 1.0);
        sum += through + (lobes.transmitted - clear) * behind.a;
        cover = max(1.0 - clear * behind.a, min(strongest(sum), 1.0));
    } else {
        sum += through;
        painted = behind.a * luminance(through) / max(luminance(sum), 1e-6);
    }
#endif
#ifdef SEE_THROUGH
    // Occlusion is known only for what is solid.
    occludable = vec3(0.0);
#endif
    // Half floats end at 65504.
    light = vec4(min(sum, 6e4), cover) * alpha;
    shares = vec4(painted, luminance(occludable) / max(luminance(sum), 1e-6), 1.0 - s.occlusion, cover) * alpha;
}

void main() {
    vec4 color = color_and_alpha();
    float own_alpha = mix(1.0, clamp(color.a, 0.0, 1.0), opacity.x), alpha = opacity.y;
#ifdef SEE_THROUGH
    alpha *= own_alpha;
#endif
#if defined(WEIGHTS)
    color.rgb = heat(clamp(weight, 0.0, 1.0));
#elif defined(CLAY)
    // A mask's map and colours count only for their alpha.
    color.rgb = base_color.rgb;
#endif
    Surface s = read_surface(color.rgb);

#if defined(SHOW_IDS)
    paint(id_color(), alpha, light, shares);
#elif defined(SHOW_FACING)
    vec3 front = world_from_view * s.normal * vec3(0.3, 0.4, 0.35) + vec3(0.4, 0.58, 0.65);
    paint(gl_FrontFacing ? front : vec3(0.55 + 0.4 * abs(dot(s.normal, s.to_eye)), 0.06, 0.06), alpha, light, shares);
#elif defined(SHOW_NORMALS)
    paint(world_from_view * s.normal * 0.5 + 0.5, alpha, light, shares);
#elif defined(SHOW_METALNESS)
    paint(vec3(s.metallic), alpha, light, shares);
#elif defined(SHOW_ROUGHNESS)
    paint(vec3(s.roughness), alpha, light, shares);
#elif defined(SHOW_OCCLUSION)
    paint(vec3(s.occlusion), alpha, light, shares);
#elif defined(SHOW_ALPHA)
    paint(vec3(own_alpha), alpha, light, shares);
#elif defined(SHOW_OVERHANG)
    paint(srgb_from_linear(overhang_color(s.normal) * (0.25 + 0.65 * facing(s.normal, s.to_eye))), alpha, light, shares);
#elif defined(SHOW_UVS) && defined(UVS)
    paint(checker(uvs.xy) * (0.7 + 0.3 * facing(s.normal, s.to_eye)), alpha, light, shares);
#elif defined(UNLIT) || defined(SHOW_EMISSION) || defined(SHOW_VERTEX_COLORS) || defined(PLAIN)
#if defined(SHOW_EMISSION)
    vec3 shown = s.emission;
#elif defined(SHOW_VERTEX_COLORS) && defined(COLORS)
    vec3 shown = vertex_color.rgb;
#elif defined(SHOW_VERTEX_COLORS)
    vec3 shown = vec3(1.0);
#elif defined(PLAIN)
    vec3 shown = s.color * (0.25 + 0.65 * facing(s.normal, s.to_eye)) + s.emission;
#else
    vec3 shown = s.color + s.emission;
#endif
    light = vec4(clamp(shown, 0.0, 1.0), 1.0) * alpha;
    shares = vec4(alpha, 0.0, 0.0, alpha);
#else
    shade(s, alpha);
#endif

#ifdef TINTED
    vec3 srgb = srgb_from_linear(light.rgb / max(light.a, 1e-6));
    if (min(dot(dim_planes[0], vec4(view_position, 1.0)), dot(dim_planes[1], vec4(view_position, 1.0))) < 0.0) {
        paint(vec3(0.3 + 0.16 * luminance(srgb)), light.a, light, shares);
    } else if (!gl_FrontFacing && cut_tint > 0.0) {
        paint(mix(srgb, vec3(0.86, 0.36, 0.24) * (0.55 + 0.45 * strongest(srgb)), cut_tint), light.a, light, shares);
    }
#endif
#ifdef DEPTH_SHADED
    shares.gb = vec2(0.0, 1.0);
#endif
    instance_index = vec4(bytes_of(instance.x + 1u), 1.0);
#if defined(GAME_DEPTH)
    gl_FragDepth = stored_depth(-view_position.z - lift * abs(view_position.z));
#elif defined(LOG_DEPTH)
    // The polygon offset doesn't reach a depth that is set here, so a back gives way to a front on it this way.
    float depth = stored_depth(-view_position.z);
    gl_FragDepth = depth - lift + float(!gl_FrontFacing) * (0.015 * fwidth(depth) + 1e-6);
#endif
#ifdef MASK
    // Last, since no derivative is defined after it.
    if (color.a < alpha_cutoff) {
        discard;
    }
#endif
}
