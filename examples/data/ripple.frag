#version 450
// Rings that spread from a point and fade. ripple.spv is this shader, compiled with
//   glslangValidator -V -g ripple.frag -o ripple.spv

layout(constant_id = 0) const int RINGS = 3;
const int LAST_RING = RINGS - 1;

layout(set = 0, binding = 0) uniform sampler2D water;
layout(push_constant) uniform Drop { vec2 centre; float age; int tint; } drop;

layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;

float height(float reach) {
    float sum = 0.0;
    for (int ring = 0; ring <= LAST_RING; ring++) {
        sum += sin(40.0 * reach - drop.age * float(ring + 1)) * exp(-4.0 * reach);
    }
    return sum;
}

void main() {
    vec2 away = at - drop.centre;
    colour = textureLod(water, at + 0.02 * height(length(away)) * normalize(away), 0.0);
    switch (drop.tint) {
    case -1: colour.rgb = 1.0 - colour.rgb; break;
    case 1: colour.b *= 1.25; break;
    }
}
