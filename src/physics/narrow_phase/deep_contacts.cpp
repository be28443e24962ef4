// Finds the clusters of deep contacts with union-find, and limits the depth of each contact.
#include "physics/narrow_phase/deep_contacts.hpp"

#include <throng/core/random.hpp>

#include "physics/narrow_phase/contact_pair.hpp"
#include "physics/solver/solver.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Returns the depth, in metres, at which the solver pushes at `max_push_speed`.
float full_push_depth(const CollisionContext& context) {
  return context.max_push_speed / contact_push_rate(context.duration / static_cast<float>(context.substeps));
}

/// Returns the depth, in metres, beyond which a contact is deep.
float min_deep_depth(const CollisionContext& context) { return std::max(full_push_depth(context) / 8, contact_margin); }

float depth_of(const Contact& contact) { return -least_gap(contact.used_points()); }

/// Whether the two bodies of a contact are mostly inside each other.
bool is_embedded(const CollisionContext& context, const DeepContact& deep) {
  const SolverBody& a = context.bodies[deep.a];
  const SolverBody& b = context.bodies[deep.b];
  return distance_squared(a.centre, b.centre) < square(std::max(a.radius, b.radius)) &&
         2 * depth_of(*deep.contact) > std::min(context.table[a.slot].min_extent, context.table[b.slot].min_extent);
}

/// Makes a contact push along the line between the centres of mass, without friction or torque.
void push_from_centres(const CollisionContext& context, const DeepContact& deep) {
  const SolverBody& a = context.bodies[deep.a];
  const SolverBody& b = context.bodies[deep.b];
  Vec3 offset = b.centre - a.centre;

  // Bodies at the same point are pushed as if each lay a little way off in a direction of its own.
  if (offset == Vec3(0)) offset = Random(b.entity.index()).in_sphere() - Random(a.entity.index()).in_sphere();
  const RigidTransform& frame = context.table[a.slot].shape.pose;
  Contact& contact = *deep.contact;
  contact.normal = inverse_rotate(frame.rotation, normalize_or(offset, Vec3(0, 1, 0)));
  std::fill_n(contact.points.begin(), contact.count, ContactPoint{to_local(frame, b.centre), -depth_of(contact)});
  contact.friction = contact.rolling_limit = 0;

  // It no longer describes the shapes, so it must not be reused.
  contact.shapes = ~contact.shapes;
}

}  // namespace

void find_deep_contacts(const CollisionContext& context, std::span<Contact> contacts,
                        std::span<const ContactLink> links, std::vector<DeepContact>& deep) {
  THRONG_ASSERT(contacts.size() == links.size());
  const auto is_dynamic = [&](std::uint32_t body) { return body != no_index && context.bodies[body].inverse_mass > 0; };
  const float max_gap = -min_deep_depth(context);
  deep.clear();
  for (std::size_t i = 0; i < contacts.size(); ++i) {
    // The first point of a manifold is about the deepest.
    if (contacts[i].points[0].gap < max_gap && is_dynamic(links[i].a) && is_dynamic(links[i].b))
      deep.push_back({&contacts[i], links[i].a, links[i].b});
  }
}

void DeepContactLimiter::limit(const CollisionContext& context, std::span<const DeepContact> contacts) {
  // A body may lie deep in this many others before its contacts grow weaker, which leaves stacks their full strength.
  constexpr float full_shares = 6;

  // A contact of this depth, in metres, still bears many times the weight of its bodies.
  constexpr float min_depth = 0.005F;

  const float full_depth = full_push_depth(context);
  const float deep_depth = min_deep_depth(context);
  find_clusters(context, contacts);
  for (const DeepContact& deep : contacts) {
    const Node& a = nodes_[deep.a];
    const Node& b = nodes_[deep.b];
    const Node& cluster = nodes_[root_of(deep.a)];
    if (cluster.size == 2) continue;
    if (std::min(a.embedded_count, b.embedded_count) >= 2 && is_embedded(context, deep))
      push_from_centres(context, deep);

    const float share =
        std::min(full_shares / static_cast<float>(std::max(a.neighbour_count, b.neighbour_count)), 1.0F);
    const float headroom =
        cluster.spreading_speed < context.max_push_speed ? 1 - cluster.spreading_speed / context.max_push_speed : 0;

    // This depth is safe even if the whole cluster lies in one row.
    const float in_a_row = full_depth * 2 / static_cast<float>(cluster.size);
    const float depth = std::max({full_depth * share * headroom, std::min(in_a_row, deep_depth), min_depth});
    for (ContactPoint& point : deep.contact->points) point.gap = std::max(point.gap, -depth);
  }
  for (const std::uint32_t body : members_) nodes_[body] = {};
  members_.clear();
}

std::uint32_t DeepContactLimiter::root_of(std::uint32_t body) {
  while (nodes_[body].parent != body) body = nodes_[body].parent = nodes_[nodes_[body].parent].parent;
  return body;
}

void DeepContactLimiter::find_clusters(const CollisionContext& context, std::span<const DeepContact> contacts) {
  const std::span<const SolverBody> bodies = context.bodies;
  if (!contacts.empty() && nodes_.size() < bodies.size()) nodes_.resize(bodies.size());
  for (std::size_t i = 0; i < contacts.size();) {
    // Two compounds may have several contacts, which count as one.
    const DeepContact& deep = contacts[i];
    std::uint32_t embedded = 0;
    for (; i < contacts.size() && contacts[i].a == deep.a && contacts[i].b == deep.b; ++i)
      embedded |= is_embedded(context, contacts[i]) ? 1U : 0U;
    for (const std::uint32_t body : {deep.a, deep.b}) {
      nodes_[body].embedded_count += embedded;
      if (nodes_[body].neighbour_count++ != 0) continue;
      nodes_[body].parent = body;
      members_.push_back(body);
    }
    const std::uint32_t root = root_of(deep.a);
    nodes_[root_of(deep.b)].parent = root;
  }
  for (const std::uint32_t body : members_) {
    Node& cluster = nodes_[root_of(body)];
    ++cluster.size;
    cluster.total_velocity += bodies[body].velocity;
  }
  for (const std::uint32_t body : members_) {
    Node& cluster = nodes_[root_of(body)];
    const Vec3 mean = cluster.total_velocity / static_cast<float>(cluster.size);
    cluster.spreading_speed = std::max(cluster.spreading_speed, length(bodies[body].velocity - mean));
  }
}

}  // namespace throng::detail::physics
