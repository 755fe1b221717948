// The scene's target is read alike with one sample a pixel or several.
#ifdef MULTISAMPLED
#define Samples sampler2DMS
#define SAMPLES 4
#define size_of(samples) textureSize(samples)
#else
#define Samples sampler2D
#define SAMPLES 1
#define size_of(samples) textureSize(samples, 0)
#endif
