// Bakes ragdolls.
#include "physics/ragdoll/ragdoll_baker.hpp"

#include "physics/math.hpp"
#include "physics/ragdoll/ragdoll_plan.hpp"
#include "physics/scene_checks.hpp"

#include <fmt/core.h>

namespace throng::detail::physics {
namespace {

void bake_ragdoll(const RagdollDefinition& definition, Baker& baker) {
  const WorldTransform frame = baker.world_transform();
  const Vec3 scale(length(frame.x_axis), length(frame.y_axis), length(frame.z_axis));
  if (!in_range(scale, 0.999F, 1.001F) || frame.determinant() < 0)
    return baker.fail("a ragdoll cannot be scaled or mirrored; give its bones their final sizes");
  for (std::size_t i = 1; i < definition.bones.size(); ++i) {
    if (const Result<void> checked = check_authored_bone(definition.bones[i]); !checked)
      return baker.fail(fmt::format("bone {}: {}", i, checked.error().message));
  }
  const Result<RagdollPlan> plan = RagdollPlan::of(definition, {}, {});
  if (!plan) return baker.fail(plan.error().message);

  const auto spawn_body = [&](const LocalTransform& transform, const auto&... components) {
    return baker.spawn_at(transform, TransformUse::moving, components...);
  };
  baker.add(plan->spawn(spawn_body, [&](const Joint& joint) { return baker.spawn(joint); }).first);
}

}  // namespace

void add_ragdoll_baker(Bakers& bakers) { bakers.add(TransformUse::fixed, bake_ragdoll); }

}  // namespace throng::detail::physics
