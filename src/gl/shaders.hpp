// The GLSL sources. Each is compiled with a macro of 0 or 1 for every feature. Colours are mixed as they are stored, in
// sRGB, and the light is worked out for each vertex: both keep very many small things cheap.
#pragma once

namespace throng::detail::gl {

inline constexpr const char* vertex_shader = R"glsl(
layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 vertex_colour;
layout(location = 4) in float vertex_tile;
layout(location = 5) in float vertex_occlusion;
layout(location = 6) in vec3 instance_position;
layout(location = 7) in vec3 instance_x;
layout(location = 8) in vec3 instance_y;
layout(location = 9) in vec3 instance_z;
layout(location = 10) in vec4 instance_tint;
layout(location = 11) in int instance_number;

uniform samplerBuffer resident_transforms;
uniform samplerBuffer resident_tints;
uniform vec3 scale;
uniform vec3 normal_scale;
uniform vec4 colour;
uniform vec2 atlas_grid;

centroid out vec4 shaded;
#if SHADOWED
centroid out vec3 sunlit;
out vec3 shadow_place;
#endif
#if DOUBLE_SIDED
centroid out vec3 behind;
#endif
#if TEXTURED
out vec2 uv;
#endif
#if TEXTURED && VOXELS
centroid out vec2 inner_uv;
flat out vec2 tile;
#endif

mat3 facing(vec3 direction) {
  vec3 forward = dot(direction, direction) > 1e-30 ? normalize(direction) : vec3(0, 0, 1);
  vec3 level = vec3(forward.z, 0, -forward.x);
  vec3 side = dot(level, level) > 1e-30 ? normalize(level) : vec3(1, 0, 0);
  return mat3(side, cross(forward, side), forward);
}

// It leans a little toward the sun, so that sides in the shade differ too.
vec3 ambient_on(vec3 normal) {
  return mix(ambient_below, ambient_above, normal.y * 0.5 + 0.5) * (1 + 0.125 * dot(normal.xz, toward_sun.xz));
}

vec3 sun_on(vec3 normal) { return sun * max(dot(normal, toward_sun), 0); }

void main() {
  vec3 place = instance_position;
  vec4 tint = vec4(1);
  mat3 axes = mat3(1);
#if RESIDENT
  vec4 a = texelFetch(resident_transforms, 3 * instance_number);
  vec4 b = texelFetch(resident_transforms, 3 * instance_number + 1);
  vec4 c = texelFetch(resident_transforms, 3 * instance_number + 2);
  axes = mat3(a.xyz, a.w, b.xy, b.zw, c.x);
  place = c.yzw;
#elif TRANSFORMED
  axes = mat3(instance_x, instance_y, instance_z);
#elif DIRECTED
  axes = facing(instance_z);
#endif
#if TINTED && RESIDENT
  tint = texelFetch(resident_tints, instance_number);
#elif TINTED
  tint = instance_tint;
#endif

  // From the eye, so that a world far from its origin stays steady.
  vec3 offset = place - eye;
#if POINTS
  vec4 base = colour * tint;
  vec3 normal = toward_eye;
#elif LINES
  vec4 base = tint;
  offset *= 0.998;
#else
  vec4 base = colour * tint * vertex_colour;
  offset += axes * (vertex_position * scale);
  vec3 normal = vertex_normal * normal_scale;
#if RESIDENT || TRANSFORMED
  normal = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * normal;
#else
  normal = axes * normal;
#endif
  normal *= inversesqrt(max(dot(normal, normal), 1e-36));
#endif
  gl_Position = (DEPTH_ONLY == 1 ? shadow_from_offset : clip_from_offset) * vec4(offset, 1);
#if POINTS
  gl_PointSize = clamp(scale.x * length(axes[0]) * focal_length / gl_Position.w, point_size / 2, point_size);
#endif

#if VOXELS
  base.rgb *= 1 - OCCLUSION_STEP * vertex_occlusion;
#endif
  shaded = base;
#if SHADOWED
  shaded.rgb *= ambient_on(normal);
  sunlit = base.rgb * sun_on(normal);
  vec3 lit_side = DOUBLE_SIDED == 1 && dot(normal, toward_sun) < 0 ? -normal : normal;
  shadow_place = (shadow_from_offset * vec4(offset + lit_side * shadow_lift, 1)).xyz * 0.5 + 0.5;
#elif LIT
  shaded.rgb *= ambient_on(normal) + sun_on(normal);
#endif
#if DOUBLE_SIDED
  behind = base.rgb * (ambient_on(-normal) + sun_on(-normal));
#endif

#if TEXTURED
  uv = vertex_uv;
#endif
#if TEXTURED && VOXELS
  inner_uv = vertex_uv;
  float row = floor((vertex_tile + 0.5) / atlas_grid.x);
  tile = vec2(vertex_tile - row * atlas_grid.x, row);
#endif
}
)glsl";

inline constexpr const char* fragment_shader = R"glsl(
uniform sampler2D image;
uniform sampler2DShadow shadow_map;
uniform vec2 atlas_grid;
uniform float alpha_cutoff;

centroid in vec4 shaded;
#if SHADOWED
centroid in vec3 sunlit;
in vec3 shadow_place;
#endif
#if DOUBLE_SIDED
centroid in vec3 behind;
#endif
#if TEXTURED
in vec2 uv;
#endif
#if TEXTURED && VOXELS
centroid in vec2 inner_uv;
flat in vec2 tile;
#endif
out vec4 pixel;

#if SHADOWED
// Shadows fade out toward the sides of their box.
float sunshine() {
  float sum = 0;
  for (int tap = 0; tap < 4; ++tap) {
    vec2 aside = (vec2(tap & 1, tap >> 1) - 0.5) * shadow_pixel;
    sum += texture(shadow_map, vec3(shadow_place.xy + aside, shadow_place.z));
  }
  vec3 outward = 2 * abs(shadow_place - 0.5);
  return mix(sum / 4, 1, smoothstep(0.9, 1, max(max(outward.x, outward.y), outward.z)));
}
#endif

void main() {
  pixel = shaded;
#if SHADOWED
  pixel.rgb += sunlit * sunshine();
#endif
#if DOUBLE_SIDED
  if (!gl_FrontFacing) pixel.rgb = behind;
#endif
#if TEXTURED && VOXELS
  vec2 within = min(fract(inner_uv), 0.999);
  vec4 texel = textureGrad(image, (tile + within) / atlas_grid, dFdx(uv) / atlas_grid, dFdy(uv) / atlas_grid);
  if (tile.y < atlas_grid.y) pixel *= texel;
#elif TEXTURED
  pixel *= texture(image, uv);
#endif
#if CUT_OUT
  if (pixel.a < alpha_cutoff) discard;
#endif
#if FOGGED
  pixel.rgb = mix(pixel.rgb, horizon, clamp((1 / gl_FragCoord.w - fog_start) * fog_rate, 0, 1));
#endif
#if !BLENDED
  pixel.a = 1;
#endif
}
)glsl";

/// One triangle that covers the picture.
inline constexpr const char* sky_vertex_shader = R"glsl(
out vec3 direction;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1;
  gl_Position = vec4(corner, 0, 1);
  direction = corner.x * picture_right + corner.y * picture_up - toward_eye;
}
)glsl";

inline constexpr const char* sky_fragment_shader = R"glsl(
in vec3 direction;
out vec4 pixel;

void main() {
  float below_zenith = 1 - max(normalize(direction).y, 0);
  pixel = vec4(mix(sky, horizon, below_zenith * below_zenith * below_zenith), 1);
}
)glsl";

/// What holds for a whole frame. `FrameUniforms` has the same layout.
inline constexpr const char* frame_uniforms = R"glsl(
layout(std140) uniform Frame {
  mat4 clip_from_offset;
  mat4 shadow_from_offset;
  vec3 eye;
  float fog_start;
  vec3 toward_eye;
  float fog_rate;
  vec3 toward_sun;
  float shadow_lift;
  vec3 sun;
  float shadow_pixel;
  vec3 ambient_above;
  float focal_length;
  vec3 ambient_below;
  float point_size;
  vec3 sky;
  vec3 horizon;
  vec3 picture_right;
  vec3 picture_up;
};
)glsl";

}  // namespace throng::detail::gl
