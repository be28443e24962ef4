// The bones of a human figure, and the limits of its joints.
#include "samples/bodies/humanoid.hpp"

namespace samples::bodies {

using namespace throng;

RagdollDefinition humanoid() {
  constexpr std::uint32_t pelvis = 0;
  constexpr std::uint32_t chest = 1;
  RagdollDefinition figure{.body = {.angular_damping = 1}};
  std::vector<Bone>& bones = figure.bones;
  const auto add_ball = [&](std::uint32_t parent, Vec3 from, Vec3 to, float radius, float swing) {
    bones.push_back({.parent = parent,
                     .from = from,
                     .to = to,
                     .radius = radius,
                     .lower = -0.5F,
                     .upper = 0.5F,
                     .swing_limit = swing});
  };

  // An elbow or a knee continues the last bone, and bends only one way.
  const auto add_hinge = [&](Vec3 to, float radius, Vec3 axis) {
    const auto parent = static_cast<std::uint32_t>(bones.size() - 1);
    bones.push_back({.parent = parent,
                     .from = bones.back().to,
                     .to = to,
                     .radius = radius,
                     .joint = JointKind::hinge,
                     .axis = axis,
                     .lower = 0,
                     .upper = 2.3F});
  };

  bones.push_back({.from = {0, 0.98F, 0}, .to = {0, 1.08F, 0}, .radius = 0.14F});
  add_ball(pelvis, {0, 1.18F, 0}, {0, 1.36F, 0}, 0.16F, 0.6F);
  add_ball(chest, {0, 1.62F, 0}, {0, 1.69F, 0}, 0.11F, 0.7F);
  for (const float side : {-1.0F, 1.0F}) {
    add_ball(chest, {0.2F * side, 1.43F, 0}, {0.48F * side, 1.43F, 0}, 0.06F, 1.5F);
    add_hinge({0.78F * side, 1.43F, 0}, 0.05F, {0, -side, 0});
    add_ball(pelvis, {0.1F * side, 0.9F, 0}, {0.1F * side, 0.5F, 0}, 0.08F, 1.1F);
    add_hinge({0.1F * side, 0.07F, 0}, 0.065F, {1, 0, 0});
  }
  return figure;
}

}  // namespace samples::bodies
