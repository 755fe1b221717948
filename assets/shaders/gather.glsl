// Reads a pixel of the scene's target, with its occlusion and what lies behind all that is drawn.
in vec2 place;
uniform Samples lights, shares, depths;
// sRGB multiplied by alpha, at the top and at the bottom.
uniform vec4 background[2];
uniform float background_blur;

#ifdef OCCLUSION
uniform sampler2D visibilities;
uniform int shrink;

// From those of the four nearest values that are for about this depth.
vec3 visibility_at(ivec2 pixel) {
    float depth = view_depth(texelFetch(depths, pixel, 0).r);
    ivec2 size = textureSize(visibilities, 0);
    vec2 at = vec2(pixel - shrink / 2) / float(shrink);
    vec4 sum = vec4(1e-6);
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        vec4 other = texelFetch(visibilities, clamp(ivec2(floor(at)) + corner, ivec2(0), size - 1), 0);
        vec2 nearness = 1.0 - abs(fract(at) - vec2(corner));
        sum += vec4(other.rgb, 1.0) * nearness.x * nearness.y * likeness(depth, other.a, 8.0 / float(size.y));
    }
    return sum.rgb / sum.a;
}
#endif

#ifdef DEPTH_SHADING
// In pixels.
uniform int depth_shading_reach;

// Eye-dome lighting: the farther a point lies behind its neighbours in the picture, the darker it is.
float depth_shade(ivec2 pixel) {
    ivec2 size = size_of(depths);
    float depth = view_depth(texelFetch(depths, pixel, 0).r), sum = 0.0;
    float reach = 2.0 * half_size.y * (is_perspective() ? depth : 1.0) * float(depth_shading_reach) / float(size.y);
    for (int i = 0; i < 9; i++) {
        ivec2 other = clamp(pixel + (ivec2(i % 3, i / 3) - 1) * depth_shading_reach, ivec2(0), size - 1);
        sum += log2(1.0 + max(depth - view_depth(texelFetch(depths, other, 0).r), 0.0) / reach);
    }
    return mix(0.08, 1.0, exp2(-0.16 * sum));
}
#endif

#ifdef GROUND_SHADOW
uniform sampler2D ground;
// To the texture's coordinates and the height above it.
uniform mat4 ground_from_view;
#endif

// The ground is under all else and seen only from above, so its shadow falls on the background.
float ground_shadow() {
#ifdef GROUND_SHADOW
    vec3 from = (ground_from_view * vec4(view_point(place, 0.0), 1.0)).xyz;
    vec3 along = mat3(ground_from_view) * (view_point(place, 1.0) - view_point(place, 0.0));
    vec2 at = from.xy - along.xy * from.z / min(along.z, -1e-20);
    if (along.z < -1e-4 * length(along) && (from.z > 0.0 || !is_perspective()) && at == clamp(at, 0.0, 1.0)) {
        return textureLod(ground, at, 0.0).r;
    }
#endif
    return 0.0;
}

// Linear and multiplied by alpha. `painted` is the part of that alpha whose colour is to be shown as it is.
vec4 gathered(out float painted) {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 light = vec4(0.0), share = light;
#ifdef DRAWN_ON
    for (int i = 0; i < SAMPLES; i++) {
        light += texelFetch(lights, pixel, i) / float(SAMPLES);
    }
    // Two opposite samples tell these well enough.
    share = texelFetch(shares, pixel, 0) + texelFetch(shares, pixel, SAMPLES - 1);
    share /= max(share.a, 1e-6);
#endif
    painted = share.r * light.a;
#ifdef OCCLUSION
    if (share.g > 0.0) {
        // A map of occlusion tells of the same corners, so only the darker of the two counts.
        vec3 open = visibility_at(pixel);
        light.rgb *= mix(vec3(1.0), max(open, min(open / max(1.0 - share.b, 1e-3), 1.0)), share.g);
    }
#endif
#ifdef DEPTH_SHADING
    if (share.g == 0.0 && share.b > 0.4) {
        light.rgb *= depth_shade(pixel);
    }
#endif
#ifdef ENVIRONMENT_BEHIND
    vec3 away = -to_eye_from(view_point(place, 1.0));
    light += vec4(environment_light(away, background_blur) * (1.0 - ground_shadow()), 1.0) * (1.0 - light.a);
#endif
    return light;
}

// sRGB multiplied by alpha.
vec4 plain_background() {
    // The shadow dims light, and this is about how sRGB encodes that.
    float shade = 1.0 - sqrt(1.0 - ground_shadow());
    return mix(mix(background[1], background[0], place.y), vec4(0.0, 0.0, 0.0, 1.0), shade);
}
