// x and y: the nearest and the farthest depth that the buffer spans. z: 1 in perspective.
uniform vec3 depth_range;

// What the depth buffer holds for a depth along the view axis.
float stored_depth(float depth) {
    float near = depth_range.x, far = depth_range.y;
#ifdef LOG_DEPTH
    return log2(max(depth, near) / near) / log2(far / near);
#else
    return (depth - near) / (far - near) * (depth_range.z > 0.5 ? far / depth : 1.0);
#endif
}
