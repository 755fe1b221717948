// x and y: the nearest and the farthest depth that the buffer spans. z: 1 in perspective.
uniform vec3 depth_range;

#ifdef GAME_DEPTH
// The view's own near and far, and the buffer's steps between them: none for a reversed float.
uniform vec3 game_depth;

// Tells apart just the depths that a game's buffer would.
float stored_depth(float depth) {
    float near = game_depth.x, far = game_depth.y;
    // Counted from the far plane, where f32 has digits to spare.
    float reversed = clamp((far - depth) / (far - near) * (depth_range.z > 0.5 ? near / depth : 1.0), 0.0, 1.0);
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
    return (depth - near) / (far - near) * (depth_range.z > 0.5 ? far / depth : 1.0);
#endif
}
#endif
