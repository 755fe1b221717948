// Builds Embree's robust tree on all cores, casts a table of rays on one, and prints the figures as JSON.
//
//     embree_cast BLOB.ply RAYS.csv 1|4|8|16
//
// The last argument is the number of rays in a packet. It reads only what make_inputs.py writes:
// little-endian x, y, z floats, and triangles.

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

static size_t hits_of_1(RTCScene scene, const Ray *ray) {
    const float *o = ray->origin, *d = ray->direction;
    struct RTCRayHit query = {
        .ray = {.org_x = o[0], .org_y = o[1], .org_z = o[2], .dir_x = d[0], .dir_y = d[1], .dir_z = d[2],
                .tfar = INFINITY, .mask = ~0u},
        .hit = {.geomID = RTC_INVALID_GEOMETRY_ID},
    };
    rtcIntersect1(scene, &query, NULL);
    return query.hit.geomID != RTC_INVALID_GEOMETRY_ID;
}

#define DEFINE_PACKET(N)                                                                                               \
    static size_t hits_of_##N(RTCScene scene, const Ray *rays) {                                                       \
        _Alignas(64) int valid[N];                                                                                     \
        struct RTCRayHit##N query;                                                                                     \
        for (int i = 0; i < N; i++) {                                                                                  \
            const float *o = rays[i].origin, *d = rays[i].direction;                                                   \
            query.ray.org_x[i] = o[0], query.ray.org_y[i] = o[1], query.ray.org_z[i] = o[2];                           \
            query.ray.dir_x[i] = d[0], query.ray.dir_y[i] = d[1], query.ray.dir_z[i] = d[2];                           \
            query.ray.tnear[i] = query.ray.time[i] = 0, query.ray.tfar[i] = INFINITY;                                  \
            query.ray.mask[i] = ~0u, query.ray.flags[i] = 0;                                                           \
            query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID, valid[i] = -1;                                              \
        }                                                                                                              \
        rtcIntersect##N(valid, scene, &query, NULL);                                                                   \
        size_t hits = 0;                                                                                               \
        for (int i = 0; i < N; i++) {                                                                                  \
            hits += query.hit.geomID[i] != RTC_INVALID_GEOMETRY_ID;                                                    \
        }                                                                                                              \
        return hits;                                                                                                   \
    }
DEFINE_PACKET(4)
DEFINE_PACKET(8)
DEFINE_PACKET(16)

int main(int argc, char **argv) {
    require(argc == 4, "usage", "embree_cast BLOB.ply RAYS.csv 1|4|8|16");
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
    size_t count, hit_count = 0, next = 0, width = strtoul(argv[3], NULL, 10);
    require(width == 1 || width == 4 || width == 8 || width == 16, argv[3], "is no width of a packet");
    size_t (*hits)(RTCScene, const Ray *) =
        width == 1 ? hits_of_1 : width == 4 ? hits_of_4 : width == 8 ? hits_of_8 : hits_of_16;
    const Ray *rays = read_rays(argv[2], &count);

    double start = now_ms();
    rtcCommitScene(scene);
    double built = now_ms();
    for (; next + width <= count; next += width) {
        hit_count += hits(scene, rays + next);
    }
    for (; next < count; next++) {
        hit_count += hits_of_1(scene, rays + next);
    }
    double cast = now_ms();

    require(rtcGetDeviceError(device) == RTC_ERROR_NONE, "Embree", "reported an error");
    printf("{\"version\": \"%s\", \"build_ms\": %.3f, \"cast_ms\": %.3f, \"rays\": %zu, \"hits\": %zu}\n",
           RTC_VERSION_STRING, built - start, cast - built, count, hit_count);
    return 0;
}
