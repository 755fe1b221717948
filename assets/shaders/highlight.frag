// Marks selected or hovered geometry: where it shows, and where it is at all.
in vec3 view_position;
out vec4 mask;
uniform Samples scene_depth;
// How many pixels around may hold the depth of this same surface. Zero marks nothing as showing.
uniform int reach;

void main() {
    ivec2 last = size_of(scene_depth) - 1;
    float farthest = 0.0;
    for (int i = 0; i < 9; i++) {
        farthest = max(farthest, texelFetch(scene_depth, clamp(ivec2(gl_FragCoord.xy) + (ivec2(i % 3, i / 3) - 1) * reach, ivec2(0), last), 0).r);
    }
#ifdef GAME_DEPTH
    float shows = float(reach > 0 && stored_depth(-view_position.z - 1e-4 * abs(view_position.z)) <= farthest);
#else
    float shows = float(reach > 0 && stored_depth(-view_position.z) <= farthest + 2e-5);
#endif
    mask = vec4(shows, 1.0, shows, 1.0);
}
