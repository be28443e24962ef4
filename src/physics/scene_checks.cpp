// The step's own validation decides what is a fault. These checks explain it, and fall back on its general message.
//
// A scene that release 1.0 baked must still bake. So what is no fault fails only if it involves a field that 1.0
// lacked.
#include "physics/scene_checks.hpp"

#include "physics/joints/joint_definition.hpp"
#include "physics/systems.hpp"

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>
#include <string>
#include <string_view>

namespace throng::detail::physics {
namespace {

struct NamedNumber {
  std::string_view name;
  float value;
};

Result<void> check_not_negative(std::initializer_list<NamedNumber> numbers) {
  for (const auto& [name, value] : numbers) {
    if (value < 0) return failure(fmt::format("\"{}\" is {}, and cannot be negative", name, value));
  }
  return {};
}

std::string written_in_degrees(NamedNumber angle) {
  return fmt::format("\"{}\" is {}, but is in radians; for that many degrees, write {:.4g}", angle.name, angle.value,
                     angle.value * pi / 180);
}

std::string general_message(FaultKind kind) { return std::string(PhysicsFault{{}, kind}.text()); }

Result<void> check_joint_ranges(const Joint& joint) {
  if (joint.lower > joint.upper)
    return failure(fmt::format(R"("lower" is {}, which is above "upper", {})", joint.lower, joint.upper));
  if (joint.axis == Vec3(0)) return failure(R"("axis" is [0, 0, 0], and needs a direction)");
  return check_not_negative({{"motor_strength", joint.motor_strength},
                             {"spring_frequency", joint.spring_frequency},
                             {"spring_damping", joint.spring_damping},
                             {"swing_limit", joint.swing_limit},
                             {"drive.frequency", joint.drive.frequency},
                             {"drive.damping", joint.drive.damping},
                             {"drive.strength", joint.drive.strength},
                             {"break_force", joint.break_force},
                             {"break_torque", joint.break_torque}});
}

/// Fails for a field that is set, but that cannot work with the joint's kind or its other fields.
Result<void> check_joint_uses_its_fields(const Joint& joint) {
  const bool is_ball = joint.kind == JointKind::ball;
  const bool is_free = joint.kind != JointKind::fixed && joint.kind != JointKind::filter;
  const bool has_target_rotation = joint.drive.target_rotation != JointDrive().target_rotation;
  if (!is_free && joint.drive.frequency > 0)
    return failure(R"(a fixed joint, which is the default "kind", has no drive, and neither has a filter joint)");
  if (!is_ball && joint.swing_limit != unlimited)
    return failure(R"(only a ball joint has a "swing_limit"; the other kinds have "lower" and "upper")");
  if (!is_ball && joint.motor_velocity != Vec3(0))
    return failure(R"(only a ball joint has a "motor_velocity"; the other kinds have "motor_speed")");
  if (!is_ball && has_target_rotation)
    return failure(R"(only a ball joint's drive has a "target_rotation"; the other kinds have "target")");
  if (is_ball && joint.drive.target != 0)
    return failure(R"(a ball joint's drive has "target_rotation" in place of "target")");
  if (joint.motor_velocity != Vec3(0) && joint.motor_strength == 0)
    return failure(R"(its motor does nothing without a "motor_strength")");
  if ((joint.drive.target != 0 || has_target_rotation) && joint.drive.frequency == 0)
    return failure(R"(its drive does nothing without a "frequency")");
  if (joint.break_force == 0 || joint.break_torque == 0)
    return failure(R"(a "break_force" or "break_torque" of 0 breaks at once; leave it out for a joint that holds)");
  return {};
}

/// A scene writes rotations in degrees, so it is easy to write a joint's angles in them too.
Result<void> check_within_a_turn(std::initializer_list<NamedNumber> angles) {
  for (const NamedNumber angle : angles) {
    if (std::abs(angle.value) > 2 * pi && std::abs(angle.value) != unlimited) return failure(written_in_degrees(angle));
  }
  return {};
}

/// A hinge can count turns, so only the angles of a cone can be known to be wrong.
Result<void> check_joint_angles(const Joint& joint) {
  if (joint.swing_limit == unlimited) return {};
  return check_within_a_turn({{"swing_limit", joint.swing_limit}, {"lower", joint.lower}, {"upper", joint.upper}});
}

/// Checks a joint's own fields, and not its two ends.
Result<void> check_authored_joint(const Joint& joint) {
  if (!is_valid(joint)) {
    if (Result<void> cause = check_joint_ranges(joint); !cause) return cause;
    return failure(general_message(FaultKind::joint));
  }
  return check_joint_uses_its_fields(joint).and_then([&] { return check_joint_angles(joint); });
}

Result<void> check_joint_ends(Entity entity, const Joint& joint, const ColliderLookups& lookups) {
  const Entity body = joint.body ? joint.body : entity;
  if (body == joint.other)
    return failure(R"(a joint's two ends are the same object; for the world, leave "other" out)");
  if (!lookups.colliders.has(body))
    return failure(R"(both ends of a joint need a Collider, and its "body", by default this object, has none)");
  if (joint.other && !lookups.colliders.has(joint.other))
    return failure(R"(both ends of a joint need a Collider, and its "other" has none; for the world, leave that out)");
  return {};
}

std::string explain_shape_fault(Entity entity, const ColliderLookups& lookups) {
  const Shape& shape = lookups.colliders.get(entity).shape;
  const auto needs = [](std::string_view kind, std::string_view component) {
    return fmt::format(R"(its shape has the kind "{}", so the object needs a throng.{})", kind, component);
  };
  if (shape.kind == ShapeKind::hull && !shape.geometry) return needs("hull", "HullShape");
  if (shape.kind == ShapeKind::compound && !shape.geometry) return needs("compound", "CompoundShape");
  if (shape.kind == ShapeKind::mesh && !shape.geometry) return needs("mesh", "MeshShape");
  if (shape.kind == ShapeKind::voxels && !lookups.voxels.has(entity)) return needs("voxels", "Voxels");
  if (shape.kind == ShapeKind::height_field && !lookups.height_fields.has(entity))
    return needs("height_field", "HeightFieldShape");
  const Result<void> checked =
      Shape{shape.kind, shape.size * glm::abs(lookups.world_placement(entity).scale), shape.geometry}.check();
  return checked ? general_message(FaultKind::shape) : "with the object's scale, " + checked.error().message;
}

Result<void> check_material(const Collider& collider) {
  if (collider.restitution > 1)
    return failure(fmt::format(R"("restitution" is {}, and must be from 0 to 1)", collider.restitution));
  return check_not_negative({{"friction", collider.friction},
                             {"restitution", collider.restitution},
                             {"rolling_resistance", collider.rolling_resistance}});
}

Result<void> check_mass(const Collider& collider, const RigidBody& body) {
  return check_not_negative({{"mass", body.mass},
                             {"density", body.mass == 0 ? collider.density : 0},
                             {"linear_damping", body.linear_damping},
                             {"angular_damping", body.angular_damping}});
}

Result<void> check_character(const Collider& collider, const Character& character, bool has_body) {
  if (has_body) return failure("a character cannot also have a throng.RigidBody");
  if (collider.shape.kind != ShapeKind::capsule && collider.shape.kind != ShapeKind::sphere)
    return failure(R"(a character's shape must have the kind "capsule")");
  if (character.max_slope > pi / 2) return failure(written_in_degrees({"max_slope", character.max_slope}));
  return check_not_negative({{"max_slope", character.max_slope},
                             {"step_height", character.step_height},
                             {"mass", character.mass},
                             {"strength", character.strength}});
}

Result<void> check_collider(Entity entity, const ColliderLookups& lookups) {
  const Collider& collider = lookups.colliders.get(entity);
  const RigidBody* body = lookups.bodies.try_get(entity);
  const std::optional<FaultKind> fault = Proxy::of(entity, lookups).fault;
  if (!fault) {
    if (body == nullptr || body->kind != BodyKind::animated) return {};
    if (body->velocity == Vec3(0) && body->angular_velocity == Vec3(0)) return {};
    return failure(R"(an animated body follows its transform; to move it by its velocities, make it "kinematic")");
  }
  if (fault == FaultKind::shape) return failure(explain_shape_fault(entity, lookups));
  Result<void> cause;
  if (fault == FaultKind::material) cause = check_material(collider);
  if (fault == FaultKind::mass) cause = check_mass(collider, *body);
  if (fault == FaultKind::character) cause = check_character(collider, lookups.characters.get(entity), body != nullptr);
  if (!cause) return cause;
  return failure(general_message(*fault));
}

void check_physics(const ColliderSources& sources, Query<const Joint> joints, Query<const Ragdoll> ragdolls,
                   BodiesWithoutCollider without_collider, Commands& commands) {
  const auto report = [&](Entity entity, const Result<void>& checked) {
    if (!checked) commands.send(BakeError{entity, checked.error().message});
  };
  for (const Entity entity : sources.all.entities()) report(entity, check_collider(entity, sources.lookups));
  ragdolls.each([&](Entity entity, const Ragdoll& ragdoll) {
    if (ragdoll.parts.empty()) report(entity, failure("a scene makes a ragdoll with a throng.RagdollDefinition"));
    if (sources.lookups.bodies.has(entity) && !sources.all.contains(entity))
      report(entity,
             failure(R"(a ragdoll's own object is not a body; write the RigidBody as its definition's "body")"));
  });
  without_collider.each([&](Entity entity) { report(entity, failure(general_message(FaultKind::no_collider))); });
  joints.each([&](Entity entity, const Joint& joint) {
    report(entity, check_authored_joint(joint));
    report(entity, check_joint_ends(entity, joint, sources.lookups));
  });
}

}  // namespace

Result<void> check_authored_bone(const Bone& bone) {
  if (bone.joint == JointKind::fixed && (bone.lower != -unlimited || bone.upper != unlimited))
    return failure("a fixed joint has no limits");
  if (Result<void> checked = check_within_a_turn({{"lower", bone.lower}, {"upper", bone.upper}}); !checked)
    return checked;
  return check_authored_joint(
      {.kind = bone.joint, .lower = bone.lower, .upper = bone.upper, .swing_limit = bone.swing_limit});
}

void add_scene_checks(Bakers& bakers) { bakers.systems().add("check physics", system_with_sources<check_physics>); }

}  // namespace throng::detail::physics
