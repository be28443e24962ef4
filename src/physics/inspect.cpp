#include <throng/physics/inspect.hpp>
#include <throng/physics/joint.hpp>

#include "physics/memory.hpp"
#include "physics/solid.hpp"
#include "physics/surface.hpp"
#include "physics/systems.hpp"

#include <algorithm>
#include <vector>

namespace throng {
namespace detail::physics {
namespace {

Colour colour_of(const Proxy& proxy) {
  if (proxy.is_trigger) return {255, 220, 40};
  if (proxy.role == Role::fixed) return {170, 170, 170};
  if (proxy.role != Role::dynamic) return {70, 150, 255};
  return proxy.group == Group::awake ? Colour{60, 230, 90} : Colour{170, 110, 60};
}

void draw_piece(const Convex& piece, Colour colour, const DebugDraw& draw, std::vector<LineEnd>& lines) {
  const Solid solid(piece);
  if (piece.is_round()) {
    draw.capsule(solid.corners().front(), solid.corners().back(), piece.radius, colour);
    return;
  }
  for (const HullEdge edge : solid.edges()) {
    for (const std::uint8_t corner : {edge.from, edge.to}) lines.push_back({solid.corners()[corner], colour});
  }
}

void draw_collider(const Proxy& proxy, const DebugDraw& draw, std::vector<LineEnd>& lines) {
  const Form& form = proxy.form;
  const Colour colour = colour_of(proxy);
  for (std::uint32_t index = 0; index < form.piece_count(); ++index) draw_piece(form.piece(index), colour, draw, lines);
  if (form.kind == ShapeKind::voxels) {
    const CellBox cells = form.voxels->world.bounds();
    if (!cells.empty())
      draw.box({Vec3(cells.min) * form.size, (Vec3(cells.max) + 1.0F) * form.size}, form.pose, colour);
  }
  if (form.kind != ShapeKind::mesh) return;
  for (std::uint32_t index = 0; index < form.geometry->triangles.size() && lines.size() < 2 * max_debug_lines;
       ++index) {
    const Facet facet = facet_of(form, index);
    for (const std::size_t corner : {0U, 1U, 1U, 2U, 2U, 0U})
      lines.push_back({form.pose.transform_point(facet.corners[corner]), colour});
  }
}

/// Null stands for the world. None for what is dead, or has no collider.
std::optional<RigidTransform> pose_of(Entity entity, const ColliderLookups& lookups) {
  if (!entity) return RigidTransform{};
  return lookups.colliders.has(entity) ? std::optional(Proxy::of(entity, lookups).form.pose) : std::nullopt;
}

void draw_contact(const Contact& contact, const ColliderLookups& lookups, const DebugDraw& draw) {
  constexpr Colour red{255, 70, 60};
  const std::optional<RigidTransform> pose = pose_of(contact.owner_is_a != 0 ? contact.owner : contact.other, lookups);
  if (!pose) return;
  for (const ContactPoint& point : contact.used_points()) {
    draw.cross(pose->transform_point(point.position), 0.03F, red);
    draw.line(pose->transform_point(point.position), pose->transform_point(point.position + contact.normal * 0.2F),
              red);
  }
}

void draw_joint(Entity holder, const Joint& joint, const ColliderLookups& lookups, const DebugDraw& draw) {
  constexpr Colour violet{230, 110, 255};
  const std::optional<RigidTransform> body = pose_of(joint.body ? joint.body : holder, lookups);
  const std::optional<RigidTransform> other = pose_of(joint.other, lookups);
  if (!body || !other) return;
  const Vec3 anchor = body->transform_point(joint.anchor);
  const Vec3 other_anchor =
      joint.attached || joint.kind == JointKind::distance ? other->transform_point(joint.other_anchor) : anchor;
  draw.cross(anchor, 0.1F, violet);
  draw.line(body->position, anchor, violet);
  draw.line(anchor, other_anchor, violet);
  if (joint.other) draw.line(other_anchor, other->position, violet);
  if (joint.kind == JointKind::hinge || joint.kind == JointKind::slider)
    draw.arrow(anchor, anchor + body->transform_direction(unit_or(joint.axis, Vec3(0))) * 0.5F, violet);
}

std::span<const Contact> contacts_of(const World& world) {
  const auto* memory = world.try_resource<Memory>();
  return memory != nullptr ? memory->contacts : std::span<const Contact>();
}

}  // namespace
}  // namespace detail::physics

using namespace detail::physics;

PhysicsStats physics_stats(const World& world) {
  PhysicsStats stats{.contacts = contacts_of(world).size()};
  world.query<const RigidBody>().each(
      [&](const RigidBody& body) { ++(body.is_asleep() ? stats.sleeping_bodies : stats.awake_bodies); });
  for (const Contact& contact : contacts_of(world)) {
    for (const ContactPoint& point : contact.used_points()) stats.penetration = std::max(stats.penetration, -point.gap);
  }
  return stats;
}

void draw_physics(const World& world, const DebugDraw& draw, const PhysicsDrawOptions& what) {
  if (!draw) return;
  const ColliderLookups lookups = lookups_of(world);
  if (what.colliders) {
    std::vector<LineEnd> lines;
    world.query<With<Collider>>().each([&](Entity entity) {
      if (const Proxy proxy = Proxy::of(entity, lookups); proxy.group != Group::left_out)
        draw_collider(proxy, draw, lines);
    });
    draw.lines(lines);
  }
  for (const Contact& contact : what.contacts ? contacts_of(world) : std::span<const Contact>())
    draw_contact(contact, lookups, draw);
  if (what.joints)
    world.query<const Joint>().each(
        [&](Entity holder, const Joint& joint) { draw_joint(holder, joint, lookups, draw); });
}

}  // namespace throng
