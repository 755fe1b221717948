// What each point's light from the environment is multiplied by, and the depth that this is for.
out vec4 visibility;
uniform Samples depths, scene_light, shares;
// The scene's pixels in one of these.
uniform int shrink;
// How far the depth buffer is searched.
uniform float reach;

// How many lines through a pixel are searched, and in how many steps each way. As constants they would have the loops
// unrolled, which a software driver takes long to compile.
uniform int slices, steps;

// Where nothing is drawn, w is zero.
vec4 point_at(ivec2 pixel, ivec2 size) {
    float stored = texelFetch(depths, clamp(pixel, ivec2(0), size - 1), 0).r;
    bool is_drawn = stored < 1.0 && all(greaterThanEqual(pixel, ivec2(0))) && all(lessThan(pixel, size));
    return vec4(view_point((vec2(pixel) + 0.5) / vec2(size), view_depth(stored)), is_drawn);
}

// To the neighbour that is likelier to be on the same surface.
vec3 tangent_at(vec3 point, ivec2 pixel, ivec2 way, ivec2 size) {
    vec3 ahead = point_at(pixel + way, size).xyz - point, behind = point - point_at(pixel - way, size).xyz;
    return normalize(abs(ahead.z) < abs(behind.z) ? ahead : behind);
}

// The sector of a direction. One below the surface lies at the end on its `side`.
uint sector(vec3 way, vec3 normal, vec3 tangent, float side) {
    float sine = dot(way, normal) > 0.0 ? dot(way, tangent) * inversesqrt(dot(way, way)) : side;
    return uint(clamp(16.5 + 16.0 * sine * abs(sine), 0.0, 32.0));
}

uint below(uint sector) {
    return sector > 31u ? 0xFFFFFFFFu : (1u << sector) - 1u;
}

float bits_in(uint bits) {
    bits -= (bits >> 1) & 0x55555555u;
    bits = (bits & 0x33333333u) + ((bits >> 2) & 0x33333333u);
    return float((((bits + (bits >> 4)) & 0x0F0F0F0Fu) * 0x01010101u) >> 24);
}

// The share of its surroundings that nothing within `reach` hides from a point, going by the depth buffer. Along a few
// lines through the pixel, each surface that is met hides a range of 32 sectors that hold equal shares of the light.
// `met` gains the light of those surfaces, however far off, times the shares that they hide, which its w counts.
float nearby_visibility(vec3 point, vec3 normal, ivec2 pixel, ivec2 size, float brightest, inout vec4 met) {
    vec3 to_eye = to_eye_from(point);
    // Each pixel of a 4 by 4 block takes other lines and steps, and the blur puts them together.
    int turn = (int(gl_FragCoord.x) & 3) * 4 + (int(gl_FragCoord.y) & 3);
    float nearest = 1.5 * float(shrink), growth = pow(max(0.3 * float(size.y) / nearest, 1.0), 1.0 / float(steps));
    float first = nearest * pow(growth, float(turn * 7 & 15) / 16.0), hidden = 0.0;
    for (int slice = 0; slice < slices; slice++) {
        float angle = (float(slice) + float(turn) / 16.0) * PI / float(slices), away = first;
        vec2 line = vec2(cos(angle), sin(angle));
        vec3 axis = normalize(cross(to_eye, vec3(line, 0.0)));
        vec3 upright = normalize(normal - axis * dot(normal, axis)), tangent = cross(axis, upright);
        uint sectors = 0u, near_sectors = 0u;
        for (int tap = 0; tap < 2 * steps; tap++) {
            float side = float(tap & 1) * 2.0 - 1.0;
            ivec2 there = pixel + ivec2(round(line * side * away));
            away *= side > 0.0 ? growth : 1.0;
            vec4 other = point_at(there, size);
            vec3 front = other.xyz - point;
            // How thick a thing is doesn't show, so it counts as a little thicker than it is far to the side.
            vec3 back = front - to_eye * 1.5 * length(cross(front, to_eye));
            // A rounded step strays from the line, which must not lift a flat surface over itself.
            bool is_above = other.w > 0.0 && dot(front, normal) > 0.05 * length(front);
            uint own = is_above ? below(sector(front, upright, tangent, side)) ^ below(sector(back, upright, tangent, side)) : 0u;
            near_sectors |= length(front) < reach ? own : 0u;
#ifdef LIGHTS
            vec3 light = min(texelFetch(scene_light, clamp(there, ivec2(0), size - 1), 0).rgb, brightest);
            met += vec4(light, 1.0) * bits_in(own & ~sectors) / float(32 * slices);
            sectors |= own;
#endif
        }
        hidden += bits_in(near_sectors);
    }
    return 1.0 - hidden / float(32 * slices);
}

// The share of the environment's light that no shadow keeps off, and the share that it would be of even light.
vec4 distant_visibility(vec3 point, vec3 normal) {
    vec4 seen = vec4(1e-20), whole = seen;
#if defined(LIGHTS) && defined(SHADOWS)
    for (int sun = 0; sun < light_count; sun++) {
        vec3 to_sun = -light_row(sun, 1).xyz;
        float cosine = dot(normal, to_sun);
        if (cosine > 0.0) {
            vec4 light = vec4(light_row(sun, 2).rgb, light_row(sun, 3).x) * cosine;
            whole += light;
            seen += light * unshadowed(sun, point, normal, to_sun);
        }
    }
#endif
    return seen / whole;
}

void main() {
    ivec2 size = size_of(depths), pixel = min(ivec2(gl_FragCoord.xy) * shrink + shrink / 2, size - 1);
    vec4 middle = point_at(pixel, size);
    visibility = vec4(1.0, 1.0, 1.0, 1e9);
    if (middle.w == 0.0) {
        return;
    }
    vec3 point = middle.xyz;
    vec3 normal = normalize(cross(tangent_at(point, pixel, ivec2(shrink, 0), size), tangent_at(point, pixel, ivec2(0, shrink), size)));
    vec3 received = environment_light(normal, 1.0) + 1e-20;
    vec3 own = min(texelFetch(scene_light, pixel, 0).rgb * texelFetch(shares, pixel, 0).g, 0.98 * received);
    // Where the picture doesn't show what hides the surroundings, that is taken to be as bright as this point.
    vec4 met = vec4(own, 1.0) * 0.03;
    vec4 open = distant_visibility(point, normal) * nearby_visibility(point, normal, pixel, size, 3.0 * strongest(received), met);
    // It sends its light on, less what it loses itself in the same corner.
    vec3 bounced = met.rgb / met.w * open.a / (received - own * (1.0 - open.a));
    visibility = vec4(open.rgb + (1.0 - open.a) * min(bounced, 4.0), -point.z);
}
