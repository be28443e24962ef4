#include "physics/proxy.hpp"

#include "physics/mass.hpp"
#include "physics/stamp.hpp"

namespace throng::detail::physics {
namespace {

Vec3 scale_of(const WorldTransform& transform) {
  return {length(transform.x_axis), length(transform.y_axis), length(transform.z_axis)};
}

/// In the world's space.
LocalTransform placement_of(Entity entity, const ColliderLookups& lookups) {
  const LocalTransform* local = lookups.locals.try_get(entity);
  const Entity holder = lookups.holder_of(entity);
  if (local != nullptr && !holder) return *local;
  if (local != nullptr && lookups.bodies.has(entity)) {
    const WorldTransform parent = lookups.current_transform(holder);
    return {parent.transform_point(local->position), rotation_of(parent) * local->rotation,
            scale_of(parent) * local->scale};
  }
  if (const WorldTransform* world = lookups.worlds.try_get(entity))
    return {world->position, rotation_of(*world), scale_of(*world)};
  return local != nullptr ? *local : LocalTransform{};
}

std::optional<FaultKind> fault_of(const Collider& collider, const LocalTransform& place, bool has_voxels) {
  if (!lies_within(place.position, -furthest_position, furthest_position) || !is_rotation(place.rotation) ||
      !is_tame(place.scale))
    return FaultKind::placement;
  if (!is_sound(collider.shape, collider.shape.size * glm::abs(place.scale)) ||
      (collider.shape.kind == ShapeKind::voxels && !has_voxels))
    return FaultKind::shape;
  if (!lies_within(collider.friction, 0, 1e6F) || !lies_within(collider.restitution, 0, 1)) return FaultKind::material;
  return std::nullopt;
}

void measure(Proxy& proxy) {
  Form own = proxy.form;
  own.pose = {};
  proxy.reach = own.is_surface() ? huge : 0;
  proxy.thickness = huge;
  for (std::uint32_t index = 0; index < own.piece_count(); ++index) {
    const Convex piece = own.piece(index);
    proxy.reach = std::max(proxy.reach, length(piece.pose.position) + piece.outer_radius());
    proxy.thickness = std::min(proxy.thickness, piece.inner_radius());
    proxy.has_round_piece = proxy.has_round_piece || piece.is_round();
  }
}

std::optional<FaultKind> become_body(Proxy& proxy, const RigidBody& body, float density) {
  const Moments moments = moments_of(proxy.form);
  if (body.kind == BodyKind::dynamic) {
    if (proxy.form.is_surface()) return FaultKind::dynamic_surface;
    const float mass = body.mass != 0 ? body.mass : density * moments.volume;
    if (!lies_within(mass, min_body_mass, max_body_mass) || !lies_within(body.linear_damping, 0, huge) ||
        !lies_within(body.angular_damping, 0, huge) || !lies_within(body.gravity_scale, -1e6F, 1e6F))
      return FaultKind::mass;
    proxy.mass = mass;
    proxy.inertia_root = root_of(inertia_of(moments)) * std::sqrt(mass);
  }
  proxy.role = body.kind == BodyKind::dynamic ? Role::dynamic : Role::kinematic;
  proxy.group = body.is_asleep() ? Group::asleep : Group::awake;
  proxy.sleep_key = body.sleep_key;
  proxy.centre = moments.centre;
  return std::nullopt;
}

std::optional<FaultKind> become_character(Proxy& proxy, const Character& character) {
  const bool is_round = proxy.form.kind == ShapeKind::capsule || proxy.form.kind == ShapeKind::sphere;
  if (!is_round || !lies_within(character.max_slope, 0, pi / 2) || !lies_within(character.step_height, 0, 1e3F) ||
      !lies_within(character.gravity_scale, -1e6F, 1e6F) || !lies_within(character.mass, 0, max_body_mass) ||
      !(character.strength >= 0))
    return FaultKind::character;
  proxy.role = Role::character;
  proxy.group = Group::awake;
  proxy.ground = character.ground;
  return std::nullopt;
}

std::optional<FaultKind> take_role(Proxy& proxy, float density, const ColliderLookups& lookups) {
  const RigidBody* body = lookups.bodies.try_get(proxy.entity);
  const Character* character = lookups.characters.try_get(proxy.entity);
  if (body == nullptr && character == nullptr) return std::nullopt;
  if (!lookups.locals.has(proxy.entity)) return FaultKind::no_transform;
  if (character == nullptr) return become_body(proxy, *body, density);
  if (body != nullptr || lookups.holder_of(proxy.entity)) return FaultKind::character;
  return become_character(proxy, *character);
}

std::uint64_t stamp_of(const Proxy& proxy, const RigidBody* body) {
  const std::uint64_t still =
      Stamp::of(proxy.entity, proxy.shape_stamp, proxy.form.pose.position, proxy.form.pose.rotation, proxy.friction,
                proxy.layers, proxy.collides_with, proxy.is_trigger, proxy.reports_contacts);
  if (proxy.group == Group::fixed) return still;
  const auto of_push = [](const RigidBody::Push& push) {
    return Stamp::of(push.through_centre, push.through_origin, push.turning);
  };
  return Stamp::of(still, proxy.mass, body->velocity, body->angular_velocity, body->gravity_scale, body->can_turn,
                   body->can_sleep, of_push(body->force), of_push(body->impulse),
                   proxy.voxels != nullptr ? proxy.voxels->world.hash() : 0);
}

}  // namespace

WorldTransform ColliderLookups::current_transform(Entity entity) const {
  const auto own = [&](Entity each) {
    const LocalTransform* local = locals.try_get(each);
    return local != nullptr ? WorldTransform::of(*local) : worlds.get(each);
  };
  WorldTransform whole = own(entity);
  for (Entity above = holder_of(entity); above; above = holder_of(above)) whole = own(above) * whole;
  return whole;
}

std::uint32_t ColliderLookups::bodies_above(Entity entity) const {
  std::uint32_t count = 0;
  for (Entity above = holder_of(entity); above; above = holder_of(above)) count += bodies.has(above) ? 1U : 0U;
  return count;
}

bool ColliderLookups::is_within(Entity entity, Entity ancestor) const {
  while (entity && entity != ancestor) entity = holder_of(entity);
  return entity == ancestor;
}

Proxy Proxy::of(Entity entity, const ColliderLookups& lookups) {
  const Collider& collider = lookups.colliders.get(entity);
  const LocalTransform place = placement_of(entity, lookups);
  const Voxels* voxels = collider.shape.kind == ShapeKind::voxels ? lookups.voxels.try_get(entity) : nullptr;
  Proxy proxy{.entity = entity, .fault = fault_of(collider, place, voxels != nullptr)};
  if (proxy.fault) return proxy;

  proxy.group = Group::fixed;
  proxy.is_trigger = collider.is_trigger;
  proxy.reports_contacts = collider.reports_contacts;
  proxy.layers = collider.layers;
  proxy.collides_with = collider.collides_with;
  proxy.friction = collider.friction;
  proxy.restitution = collider.restitution;
  proxy.geometry = collider.shape.geometry;
  if (voxels != nullptr) proxy.voxels = std::make_unique<Voxels>(*voxels);

  proxy.form = Form::of(collider.shape, {});
  proxy.form.size *= glm::abs(place.scale);
  proxy.form.voxels = proxy.voxels.get();
  proxy.move_to({place.position, place.rotation});
  measure(proxy);
  proxy.shape_stamp = Stamp::of(static_cast<std::uint32_t>(proxy.form.kind), proxy.form.size,
                                voxels != nullptr ? voxels->table.hash() : proxy.geometry.hash());

  proxy.fault = take_role(proxy, collider.density, lookups);
  if (proxy.group != Group::awake) proxy.stamp = stamp_of(proxy, lookups.bodies.try_get(entity));
  return proxy;
}

Quat rotation_of(const WorldTransform& transform) {
  const Vec3 y = unit_or(transform.y_axis, Vec3(0, 1, 0));
  const Vec3 x = unit_or(cross(y, transform.z_axis), perpendicular(y));
  const Vec3 z = cross(x, y);

  // Each row is the quaternion times four times one of its own parts. The largest is the most exact.
  const std::array<Quat, 4> multiples{{{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                       {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                       {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                                       {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}}};
  return unit(std::ranges::max(multiples, {}, norm_squared));
}

}  // namespace throng::detail::physics
