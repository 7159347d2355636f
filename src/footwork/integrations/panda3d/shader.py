"""The shader of `Lighting`, for OpenGL 2.1. Colours are as shown, and not linear."""

VERTEX = """
#version 120
uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelViewMatrix;
uniform mat3 p3d_NormalMatrix;
uniform vec4 p3d_ColorScale;
uniform float z_is_up;
uniform struct { vec4 position; sampler2DShadow shadowMap; mat4 shadowViewMatrix; }
    p3d_LightSource[1];
attribute vec4 p3d_Vertex, p3d_Color;
attribute vec3 p3d_Normal;
attribute vec2 p3d_MultiTexCoord0;
varying vec3 own, own_normal, seen, seen_normal;
varying vec4 color, shadowed;
varying vec2 uv;

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    own = mix(p3d_Vertex.xyz, p3d_Vertex.xzy, z_is_up);
    own_normal = mix(p3d_Normal, p3d_Normal.xzy, z_is_up);
    color = p3d_Color * p3d_ColorScale, uv = p3d_MultiTexCoord0;
    seen = (p3d_ModelViewMatrix * p3d_Vertex).xyz;
    seen_normal = normalize(p3d_NormalMatrix * p3d_Normal);
    // Looked up from a little toward the sun's side, so that a face does not shade itself.
    vec3 lift = seen_normal * sign(dot(seen_normal, p3d_LightSource[0].position.xyz)) * 0.04;
    shadowed = p3d_LightSource[0].shadowViewMatrix * vec4(seen + lift, 1.0);
}
"""
FRAGMENT = """
#version 120
uniform struct { vec4 position; sampler2DShadow shadowMap; mat4 shadowViewMatrix; }
    p3d_LightSource[1];
uniform sampler2D p3d_Texture0, normal_map, finish_map, glow_map, shade_map;
uniform mat4 p3d_ViewMatrix;
uniform vec3 haze, glow;
uniform vec2 finish;  // How metallic, and how rough.
uniform vec3 kept_low, kept_high;  // The axis of a capsule that decoration must not hide.
uniform float grid, has_maps, is_decoration, kept_radius, texel;
varying vec3 own, own_normal, seen, seen_normal;
varying vec4 color, shadowed;
varying vec2 uv;

float sunlit() {
    vec3 place = shadowed.xyz / shadowed.w;
    float lit = 0.0;
    for (float x = -0.6; x < 1.0; x += 1.2)
        for (float y = -0.6; y < 1.0; y += 1.2)
            lit += shadow2D(p3d_LightSource[0].shadowMap, place + vec3(x, y, 0.0) * texel).r;
    vec2 edge = abs(place.xy - 0.5);
    return mix(lit / 4.0, 1.0, smoothstep(0.42, 0.5, max(edge.x, edge.y)));
}

float squares() {
    vec3 way = abs(own_normal);
    vec2 place = way.y > 0.6 ? own.xz : way.x > way.z ? own.zy : own.xy;
    vec2 pixel = fwidth(place) + 1e-6, from_line = abs(fract(place + 0.5) - 0.5);
    vec2 line = 1.0 - smoothstep(vec2(0.0), pixel * 1.2 + 0.003, from_line);
    float check = mod(floor(place.x) + floor(place.y), 2.0) - 0.5;
    float sharp = 1.0 - smoothstep(0.03, 0.3, max(pixel.x, pixel.y));
    return 1.0 + grid * sharp * (0.04 * check - 0.14 * max(line.x, line.y));
}

// The directions in which the texture runs come from how it changes across the screen.
vec3 bumped(vec3 normal, float side) {
    vec3 x = dFdx(seen), y = dFdy(seen), bump = texture2D(normal_map, uv).xyz * 2.0 - 1.0;
    vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
    float hand = sign(uv_x.s * uv_y.t - uv_y.s * uv_x.t) * side;
    vec3 s = x * uv_y.t - y * uv_x.t, t = y * uv_x.s - x * uv_y.s;
    vec3 lean = s * bump.x / max(length(s), 1e-18) + t * bump.y / max(length(t), 1e-18);
    return normalize(normal * max(bump.z, 0.01) + lean * hand);
}

// The sun's reflection by GGX, as a share of what a white matte face would give.
float highlight(vec3 normal, vec3 eye, vec3 to_sun, float roughness) {
    vec3 between = normalize(eye + to_sun);
    float width = pow(max(roughness, 0.15), 4.0), facing = max(dot(normal, between), 0.0);
    float spread = facing * facing * (width - 1.0) + 1.0, slant = max(dot(to_sun, between), 0.3);
    return width / (spread * spread * 4.0 * slant * slant);
}

bool hides_capsule() {
    vec3 ray = normalize(seen), low = (p3d_ViewMatrix * vec4(kept_low, 1.0)).xyz;
    vec3 axis = (p3d_ViewMatrix * vec4(kept_high - kept_low, 0.0)).xyz, across = cross(ray, axis);
    float along = -dot(cross(ray, low), across) / max(dot(across, across), 1e-9);
    vec3 nearest = low + axis * clamp(along, 0.0, 1.0);
    bool is_nearer = length(seen) < dot(nearest, ray) - kept_radius;
    return is_nearer && length(cross(ray, nearest)) < kept_radius;
}

void main() {
    float side = gl_FrontFacing ? 1.0 : -1.0, open = 1.0;
    vec3 normal = normalize(seen_normal) * side, eye = normalize(-seen), glowing = glow;
    vec2 own_finish = finish;
    if (has_maps > 0.0) {
        normal = bumped(normal, side), open = texture2D(shade_map, uv).r;
        own_finish *= texture2D(finish_map, uv).bg;
        glowing *= pow(texture2D(glow_map, uv).rgb, vec3(2.2));
    }
    vec3 sky = (p3d_ViewMatrix * vec4(0.0, 0.0, 1.0, 0.0)).xyz;
    vec3 to_sun = normalize(p3d_LightSource[0].position.xyz);
    float sun = dot(normal, to_sun), metal = own_finish.x;
    // Indoors there is no sun, so the rest of the light must tell faces apart too.
    vec3 light = mix(vec3(0.36, 0.32, 0.3), vec3(0.42, 0.47, 0.58), 0.5 + 0.5 * dot(normal, sky));
    light = (light + 0.07 * sun + 0.16 * max(dot(normal, eye), 0.0)) * open;
    vec3 sunlight = vec3(0.8, 0.7, 0.52) * max(sun, 0.0) * sunlit();
    vec4 paint = color * texture2D(p3d_Texture0, uv);
    // Walls are cool and ground is warm, so that one stands out against the other.
    paint.rgb *= mix(vec3(1.0), vec3(0.8, 0.92, 1.12), grid * step(abs(own_normal.y), 0.6));
    vec3 base = pow(paint.rgb * squares(), vec3(2.2));
    vec3 shade = base * pow(light + sunlight * (1.0 - metal), vec3(1.3)) + glowing;
    shade += mix(vec3(0.04), base, metal) * sunlight * highlight(normal, eye, to_sun, own_finish.y);
    // White in the sun would be brighter than the screen, and lose its texture.
    shade = min(shade, 0.6) + 0.4 * (1.0 - exp(min(0.6 - shade, 0.0) / 0.4));
    shade = pow(shade, vec3(1.0 / 2.2));
    if (is_decoration > 0.0 && hides_capsule()) discard;
    gl_FragColor = vec4(mix(haze, shade, exp(-length(seen) / 170.0)), paint.a);
}
"""
