// Marks the pixels that show a flagged instance, without drawing its mesh again.
out vec4 mask;
uniform Samples instance_indices;
uniform sampler2D flags;

void main() {
    ivec3 bytes = ivec3(texelFetch(instance_indices, ivec2(gl_FragCoord.xy), 0).rgb * 255.0 + 0.5);
    int index = bytes.r | bytes.g << 8 | bytes.b << 16;
    mask = vec4(texelFetch(flags, ivec2(index & 4095, index >> 12), 0).r);
}
