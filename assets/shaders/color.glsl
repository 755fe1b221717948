const float PI = 3.14159265;

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

float strongest(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

float weakest(vec3 color) {
    return min(color.r, min(color.g, color.b));
}

vec3 srgb_from_linear(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    return mix(1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, linear * 12.92, lessThan(linear, vec3(0.0031308)));
}

vec3 linear_from_srgb(vec3 srgb) {
    return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

// As the scene's target holds a colour that is to be shown as it is: see `Target::for_scene`.
void paint(vec3 srgb, float alpha, out vec4 light, out vec4 shares) {
    light = vec4(linear_from_srgb(srgb), 1.0) * alpha;
    shares = vec4(alpha, 0.0, 0.0, alpha);
}
