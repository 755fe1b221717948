in vec2 place;
out vec4 picture;
uniform sampler2D finished;

void main() {
    picture = texture(finished, place);
}
