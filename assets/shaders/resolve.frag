// Colours are averaged over a pixel's samples. Indices and depths can't be, so the first stands for all.
layout(location = 0) out vec4 picture;
layout(location = 1) out vec4 instance_index;
uniform sampler2DMS colors, instance_indices, depths;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    picture = (texelFetch(colors, pixel, 0) + texelFetch(colors, pixel, 1) + texelFetch(colors, pixel, 2) + texelFetch(colors, pixel, 3)) * 0.25;
    instance_index = texelFetch(instance_indices, pixel, 0);
    gl_FragDepth = texelFetch(depths, pixel, 0).r;
}
