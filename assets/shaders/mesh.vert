// View space is relative to the eye and measured in `unit`s (see render/projection.rs), so f32 holds it anywhere.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv0;
layout(location = 3) in vec2 uv1;
layout(location = 4) in vec4 color;
#ifdef TABLED
// See render/gpu/instance_table.rs.
layout(location = 8) in uint index;
uniform isamplerBuffer instance_table;
uniform mat3 view_from_table;
uniform ivec3 eye_cell;
uniform vec3 eye_rest;
#else
// The rows of view_from_mesh, then the instance's index and its node's number.
layout(location = 5) in vec4 row0;
layout(location = 6) in vec4 row1;
layout(location = 7) in vec4 row2;
layout(location = 8) in uvec2 identity;
#endif
#ifdef WEIGHTS
layout(location = 9) in float joint_weight;
out float weight;
#endif
#ifdef TANGENTS
layout(location = 10) in vec4 tangent;
out vec4 view_tangent;
#endif

uniform vec3 mesh_center;
uniform mat4 clip_from_view;
// Near, far and section. Each keeps the side where it is not negative.
uniform vec4 planes[3];
uniform float point_size;
// How far lines are drawn towards the eye, as a share of the depth buffer's range.
uniform float lift;

out float gl_ClipDistance[3];
out vec3 view_position;
flat out uvec2 instance;
#ifdef NORMALS
out vec3 view_normal;
#endif
#ifdef VOLUME
flat out mat3 mesh_from_view;
#endif
#if MAPS > 0 || defined(UVS)
out vec4 uvs;
#endif
#ifdef COLORS
centroid out vec4 vertex_color;
#endif

#ifdef HEIGHTS
// The lowest and the highest plane, each facing the other, and the colours between them in sRGB.
uniform vec4 height_ends[2];
uniform vec4 height_ramp[5];

vec4 height_color(vec4 placed) {
    float above = dot(height_ends[0], placed), span = above + dot(height_ends[1], placed);
    float along = span > 0.0 ? clamp(above / span, 0.0, 1.0) * 4.0 : 2.0;
    int stop = min(int(along), 3);
    vec3 srgb = mix(height_ramp[stop], height_ramp[stop + 1], along - float(stop)).rgb;
    return vec4(pow((srgb + 0.055) / 1.055, vec3(2.4)), 1.0);
}
#endif

void main() {
#ifdef TABLED
    mat3x4 rows;
    for (int i = 0; i < 3; i++) {
        rows[i] = intBitsToFloat(texelFetch(instance_table, 4 * int(index) + i));
    }
    ivec4 cell = texelFetch(instance_table, 4 * int(index) + 3);
    for (int i = 0; i < 3; i++) {
        rows[i].w = float(cell[i] - eye_cell[i]) / 536870912.0 + (rows[i].w - eye_rest[i]);
    }
    rows *= transpose(view_from_table);
    vec4 row0 = rows[0], row1 = rows[1], row2 = rows[2];
    uvec2 identity = uvec2(index, cell.w);
#endif
    vec4 local = vec4(position - mesh_center, 1.0);
    vec4 placed = vec4(dot(row0, local), dot(row1, local), dot(row2, local), 1.0);
    for (int i = 0; i < 3; i++) {
        gl_ClipDistance[i] = dot(planes[i], placed);
    }
    view_position = placed.xyz;
    instance = identity;
    gl_Position = clip_from_view * placed;
    gl_Position.z -= lift * gl_Position.w;
    gl_PointSize = point_size;
    float size = max(max(length(row0.xyz), length(row1.xyz)), max(length(row2.xyz), 1e-30));
    vec3 x = row0.xyz / size, y = row1.xyz / size, z = row2.xyz / size;
    // The cofactor matrix turns normals, also where there is no inverse. Its sign is mended for mirrors.
    mat3 cofactors = mat3(cross(y, z), cross(z, x), cross(x, y));
    float volume = dot(x, cofactors[0]), side = volume < -1e-6 * length(x) * length(y) * length(z) ? -1.0 : 1.0;
#ifdef NORMALS
    vec3 turned = normal * cofactors;
    view_normal = turned * side / max(length(turned), 1e-30);
#endif
#ifdef TANGENTS
    vec3 along = tangent.xyz * mat3(x, y, z);
    view_tangent = vec4(along / max(length(along), 1e-30), tangent.w * side);
#endif
#ifdef VOLUME
    mesh_from_view = cofactors / (max(abs(volume), 1e-9) * size);
#endif
#ifdef WEIGHTS
    weight = joint_weight;
#endif
#if MAPS > 0 || defined(UVS)
    uvs = vec4(uv0, uv1);
#endif
#if defined(COLORS) && defined(HEIGHTS)
    vertex_color = height_color(placed);
#elif defined(COLORS)
    vertex_color = color;
#endif
}
