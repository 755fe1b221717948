// x and y: the nearest and the farthest depth that the buffer spans. z: 1 in perspective.
uniform vec3 depth_range;
// Half the picture's width and height: at depth one in perspective.
uniform vec2 half_size;

bool is_perspective() {
    return depth_range.z > 0.5;
}

// `place` runs from 0 to 1 across the picture.
vec3 view_point(vec2 place, float depth) {
    return vec3((place * 2.0 - 1.0) * half_size * (is_perspective() ? depth : 1.0), -depth);
}

vec3 to_eye_from(vec3 point) {
    return is_perspective() ? normalize(-point) : vec3(0.0, 0.0, 1.0);
}

// The depth along the view axis for what an ordinary buffer holds.
float view_depth(float stored) {
    float near = depth_range.x, far = depth_range.y;
#ifdef LOG_DEPTH
    return near * exp2(stored * log2(far / near));
#else
    return is_perspective() ? near * far / mix(far, near, stored) : mix(near, far, stored);
#endif
}

#ifdef GAME_DEPTH
// The view's own near and far, and the buffer's steps between them: none for a reversed float.
uniform vec3 game_depth;

// Tells apart just the depths that a game's buffer would.
float stored_depth(float depth) {
    float near = game_depth.x, far = game_depth.y;
    // Counted from the far plane, where f32 has digits to spare.
    float reversed = clamp((far - depth) / (far - near) * (is_perspective() ? near / depth : 1.0), 0.0, 1.0);
    if (game_depth.z > 0.0) {
        // The last step stays short of 1, which the buffer is cleared to.
        return 1.0 - (roundEven(reversed * game_depth.z) + 1.0) / (game_depth.z + 1.0);
    }
    // Floats are ordered as their bits are, so this turns the order round and loses none.
    return uintBitsToFloat(0x40000000u - max(floatBitsToUint(reversed), 0x00800001u));
}
#else
// What the depth buffer holds for a depth along the view axis.
float stored_depth(float depth) {
    float near = depth_range.x, far = depth_range.y;
#ifdef LOG_DEPTH
    return log2(max(depth, near) / near) / log2(far / near);
#else
    return (depth - near) / (far - near) * (is_perspective() ? far / depth : 1.0);
#endif
}
#endif

float picture_height(float depth) {
    return 2.0 * half_size.y * (is_perspective() ? depth : 1.0);
}

// From one for the same depth down to nearly zero for depths that are `share` of the picture's height apart.
float likeness(float depth, float other, float share) {
    return max(1.0 - abs(depth - other) / (picture_height(depth) * share), 1e-4);
}
