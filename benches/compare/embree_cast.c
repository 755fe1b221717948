// Builds Embree's robust tree on all cores, casts a table of rays on one, and prints the figures as JSON.
//
//     embree_cast BLOB.ply RAYS.csv
//
// It reads only what make_inputs.py writes: little-endian x, y, z floats, and triangles.

#include <embree4/rtcore.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

typedef struct {
    float origin[3], direction[3];
} Ray;

static void require(int holds, const char *subject, const char *problem) {
    if (!holds) {
        fprintf(stderr, "%s: %s\n", subject, problem);
        exit(1);
    }
}

static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static RTCGeometry read_mesh(RTCDevice device, const char *path) {
    FILE *file = fopen(path, "rb");
    require(file != NULL, path, "can't be opened");
    size_t vertices = 0, faces = 0;
    char line[256];
    while (fgets(line, sizeof line, file) && strcmp(line, "end_header\n") != 0) {
        sscanf(line, "element vertex %zu", &vertices);
        sscanf(line, "element face %zu", &faces);
    }
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *positions = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, vertices);
    unsigned *corners = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, faces);
    require(faces > 0 && positions && corners, path, "has no mesh that fits in memory");
    require(fread(positions, 12, vertices, file) == vertices, path, "ends among its vertices");
    for (size_t face = 0; face < faces; face++) {
        require(fgetc(file) == 3 && fread(corners + 3 * face, 12, 1, file) == 1, path, "has a bad face");
    }
    fclose(file);
    rtcCommitGeometry(mesh);
    return mesh;
}

static Ray *read_rays(const char *path, size_t *count) {
    FILE *file = fopen(path, "r");
    require(file != NULL, path, "can't be opened");
    Ray *rays = NULL, ray;
    size_t room = 0;
    float *o = ray.origin, *d = ray.direction;
    for (*count = 0; fscanf(file, "%f,%f,%f,%f,%f,%f", o, o + 1, o + 2, d, d + 1, d + 2) == 6; rays[(*count)++] = ray) {
        if (*count == room) {
            room = 2 * room + 1024;
            rays = realloc(rays, room * sizeof ray);
            require(rays != NULL, path, "doesn't fit in memory");
        }
    }
    require(feof(file), path, "has a row that isn't six numbers");
    fclose(file);
    return rays;
}

static int hits(RTCScene scene, const Ray *ray) {
    const float *o = ray->origin, *d = ray->direction;
    struct RTCRayHit query = {
        .ray = {.org_x = o[0], .org_y = o[1], .org_z = o[2], .dir_x = d[0], .dir_y = d[1], .dir_z = d[2],
                .tfar = INFINITY, .mask = ~0u},
        .hit = {.geomID = RTC_INVALID_GEOMETRY_ID},
    };
    rtcIntersect1(scene, &query, NULL);
    return query.hit.geomID != RTC_INVALID_GEOMETRY_ID;
}

int main(int argc, char **argv) {
    require(argc == 3, "usage", "embree_cast BLOB.ply RAYS.csv");
#ifdef __SSE2__
    // Embree's manual asks for flush-to-zero and denormals-are-zero, for speed.
    _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
    // The threads start here, outside the timing.
    RTCDevice device = rtcNewDevice("start_threads=1");
    require(device != NULL, "Embree", "has no device");
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    rtcAttachGeometry(scene, read_mesh(device, argv[1]));
    size_t count, hit_count = 0;
    const Ray *rays = read_rays(argv[2], &count);

    double start = now_ms();
    rtcCommitScene(scene);
    double built = now_ms();
    for (size_t i = 0; i < count; i++) {
        hit_count += hits(scene, rays + i);
    }
    double cast = now_ms();

    require(rtcGetDeviceError(device) == RTC_ERROR_NONE, "Embree", "reported an error");
    printf("{\"version\": \"%s\", \"build_ms\": %.3f, \"cast_ms\": %.3f, \"rays\": %zu, \"hits\": %zu}\n",
           RTC_VERSION_STRING, built - start, cast - built, count, hit_count);
    return 0;
}
