// A crush shows as a contact with a kinematic body that is deep, or is about to be, or has a great force. A search
// from there, in the direction of the push, finds what the body is pressed against.
#include "physics/continuous/crush_relief.hpp"

#include "physics/continuous/passed_bodies.hpp"
#include "physics/narrow_phase/contact_pair.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

namespace throng::detail::physics {
namespace {

/// A push is followed through at most this many bodies.
constexpr std::size_t max_chain_length = 64;

// The sine of the angle between the two sides of a wedge. Below the first it crushes, and below the second friction
// could lock a body in it.
constexpr float max_crushing_wedge = 0.25F;
constexpr float max_locking_wedge = 0.85F;

/// A crushed body is left squeezed by this much, in metres, so that friction still holds it between two jaws.
constexpr float max_squeeze = 0.002F;

/// A joint is *strained* if its force would part its bodies at more than this, in m/s². A chain with such a joint is
/// *snagged* if its supports bear so many newtons for each of its kilograms.
constexpr float min_snag_acceleration = 30;

/// Below this speed, in m/s, a pusher counts as standing still.
constexpr float max_still_speed = 1e-3F;

float normal_force(const Contact& contact) {
  return std::accumulate(contact.forces.begin(), contact.forces.end(), 0.0F);
}

/// Whether a contact with a kinematic body may be crushing a dynamic one. `approach` is the distance by which they
/// close in this step. The solver may leave the whole penetration to the other side of the body, so a great force
/// counts too.
bool is_pressing(const Contact& contact, const Proxy& victim, float approach) {
  constexpr float max_depth = 0.01F;
  constexpr float max_acceleration = 100;
  return approach - least_gap(contact.used_points()) > std::min(max_depth, victim.min_extent / 8) ||
         normal_force(contact) > max_acceleration * victim.mass;
}

/// Returns the usable crush of two colliders from a sorted list, or null.
const Crush* find_crush(std::span<const Crush> crushes, const Proxy& victim, Entity pusher) {
  const std::pair key(victim.entity, pusher);
  const auto found = std::ranges::lower_bound(crushes, key, {}, &Crush::key);
  return found != crushes.end() && found->key() == key && found->holds_at(victim.shape.pose.position) ? &*found
                                                                                                      : nullptr;
}

/// The crushes of one step.
class CrushSearch {
 public:
  CrushSearch(const CollisionContext& context, const Constraints& constraints, std::span<const Crush> known)
      : context_(context),
        contacts_(constraints.contacts),
        links_(constraints.links),
        known_(known),
        first_ends_(context.bodies.size(), no_index),
        next_ends_(2 * links_.size()),
        is_support_(links_.size()) {
    for (std::uint32_t end = 0; end < next_ends_.size(); ++end) {
      if (body_at(end) != no_index) next_ends_[end] = std::exchange(first_ends_[body_at(end)], end);
    }
    for (const JointLink& link : constraints.joints) {
      // A joint that can break is left to do so.
      const Joint& joint = *link.joint;
      if (!is_dynamic(link.body) || !is_dynamic(link.other) || joint.kind == JointKind::filter ||
          std::min(joint.break_force, joint.break_torque) < unlimited)
        continue;
      const float inverse_mass = context.bodies[link.body].inverse_mass + context.bodies[link.other].inverse_mass;

      // A limb that is pressed end on folds up, which is no snag.
      const bool can_buckle =
          joint.kind != JointKind::fixed &&
          dot(joint.force, context.bodies[link.other].centre - context.bodies[link.body].centre) < 0;
      const bool is_strained = !can_buckle && length(joint.force) * inverse_mass > min_snag_acceleration;
      joint_ends_.push_back({link.body, link.other, is_strained});
      joint_ends_.push_back({link.other, link.body, is_strained});
    }
    std::ranges::sort(joint_ends_, {}, [](const JointEnd& end) { return std::pair(end.body, end.other); });
  }

  /// Revises one contact that `is_pressing`. Returns its crush, if the next step will need to know of it.
  std::optional<Crush> relieve(std::uint32_t contact) {
    if (is_support_[contact]) return std::nullopt;
    const std::uint32_t end = victim_end_of(contact);
    const Proxy& victim = proxy_at(end);
    const Proxy& pusher = proxy_at(end ^ 1U);
    const Quat& frame = pusher.shape.pose.rotation;
    const auto crush_along = [&](Vec3 push) {
      return Crush{victim.entity, pusher.entity, inverse_rotate(frame, push)};
    };

    // Once the pusher is past the middle, the shortest way out is on its other side. So the first direction is kept.
    const Vec3 push = -normal_from(end);
    if (const Crush* known = find_crush(known_, victim, pusher.entity)) {
      const Vec3 first_push = rotate(frame, glm::normalize(known->normal));
      if (find_wedge(end, first_push) <= (is_stalled(end) ? max_locking_wedge : max_crushing_wedge)) {
        give_way(end, first_push);
        return *known;
      }
      if (dot(push, first_push) < -0.5F) {
        set_push(end, first_push);
        return *known;
      }
    }

    // Of two kinematic jaws, the faster one gives way.
    const float wedge = find_wedge(end, push);
    if (wedge <= max_locking_wedge && speed_at(end, body_at(end ^ 1U), push) + speed_at(end, support_, push) >= 0) {
      const float approach = std::max(closing_speed(end, push), 0.0F) * context_.duration;
      if (!is_pressing(contacts_[contact], victim, approach)) return std::nullopt;
      if (wedge <= max_crushing_wedge) {
        give_way(end, push);
        return crush_along(push);
      }
      if (approach > 0) remove_friction(contact);
    }
    const bool is_deep = least_gap(contacts_[contact].used_points()) < -victim.min_extent / 4;
    return is_deep ? std::optional(crush_along(push)) : std::nullopt;
  }

  /// A pusher that stands still in its victim bears the bodies that are jointed to that, but does not push them out,
  /// as their joints would pull them back in for ever. This comes after all calls of `relieve`.
  void ease_jointed_bodies(std::uint32_t contact) {
    const std::uint32_t victim_end = victim_end_of(contact);
    if (!is_support_[contact] || !is_stalled(victim_end)) return;
    const Entity pusher = entity_at(victim_end ^ 1U);
    chain_.assign(1, body_at(victim_end));
    // NOLINTNEXTLINE(modernize-loop-convert): the chain grows.
    for (std::size_t next = 0; next < chain_.size(); ++next) {
      for (const JointEnd& end : joints_of(chain_[next])) add_to_chain(end.other);
      crushed_bodies_.push_back(chain_[next]);
      const float min_gap = is_held_against(chain_[next], pusher) ? -max_squeeze : 0;
      for (std::uint32_t end = first_ends_[chain_[next]]; end != no_index; end = next_ends_[end]) {
        if (entity_at(end ^ 1U) != pusher) continue;
        for (ContactPoint& point : contacts_[end / 2].points) point.gap = std::max(point.gap, min_gap);
      }
    }
  }

  /// The body indices of those that a pusher has been let into, with repeats.
  [[nodiscard]] std::span<const std::uint32_t> crushed_bodies() const { return crushed_bodies_; }

 private:
  /// A joint between two dynamic bodies, as seen from the first.
  struct JointEnd {
    std::uint32_t body;
    std::uint32_t other;
    bool is_strained;
  };

  // Contact c has the end 2c at its collider a, and the end 2c + 1 at b.
  [[nodiscard]] std::uint32_t& body_at(std::uint32_t end) const {
    return end % 2 == 0 ? links_[end / 2].a : links_[end / 2].b;
  }
  [[nodiscard]] std::uint32_t victim_end_of(std::uint32_t contact) const {
    return 2 * contact + (is_dynamic(links_[contact].a) ? 0 : 1);
  }
  [[nodiscard]] Vec3 normal_from(std::uint32_t end) const {
    const Vec3 normal = links_[end / 2].pose->transform_direction(contacts_[end / 2].normal);
    return end % 2 == 0 ? normal : -normal;
  }

  [[nodiscard]] bool is_dynamic(std::uint32_t body) const {
    return body != no_index && context_.bodies[body].inverse_mass != 0;
  }

  [[nodiscard]] Entity entity_at(std::uint32_t end) const {
    const Contact& contact = contacts_[end / 2];
    return (end % 2 == 0) == (contact.owner_is_a != 0) ? contact.owner : contact.other;
  }
  [[nodiscard]] const Proxy& proxy_at(std::uint32_t end) const {
    return context_.table[context_.table.slot_of(entity_at(end))];
  }

  /// Returns the speed of a collider along `push`, at the centre of the victim.
  [[nodiscard]] float speed_at(std::uint32_t victim_end, std::uint32_t body, Vec3 push) const {
    if (body == no_index) return 0;
    return dot(context_.bodies[body].velocity_at(context_.bodies[body_at(victim_end)].centre), push);
  }

  /// Returns the speed at which the pusher approaches the support that `find_wedge` has found.
  [[nodiscard]] float closing_speed(std::uint32_t victim_end, Vec3 push) const {
    return speed_at(victim_end, body_at(victim_end ^ 1U), push) - speed_at(victim_end, support_, push);
  }

  /// Whether the collider at an end, which is not dynamic, holds the body at the other end against `pusher`.
  [[nodiscard]] bool can_support(std::uint32_t end, Entity pusher) const {
    return entity_at(end) != pusher && proxy_at(end).motion_type != MotionType::character &&
           find_crush(known_, proxy_at(end ^ 1U), entity_at(end)) == nullptr;
  }

  /// Whether a body touches a collider that could hold it against `pusher`.
  [[nodiscard]] bool is_held_against(std::uint32_t body, Entity pusher) const {
    for (std::uint32_t end = first_ends_[body]; end != no_index; end = next_ends_[end]) {
      if (!is_dynamic(body_at(end ^ 1U)) && can_support(end ^ 1U, pusher) && normal_force(contacts_[end / 2]) > 0)
        return true;
    }
    return false;
  }

  /// Whether the contact at an end passes on a push, given the cosine of the angle between that and its normal.
  [[nodiscard]] bool bears_push(std::uint32_t end, float alignment) const {
    return alignment >= (is_dynamic(body_at(end ^ 1U)) ? 0.5F : 0.05F) &&
           least_gap(contacts_[end / 2].used_points()) <= contact_margin;
  }

  [[nodiscard]] std::span<const JointEnd> joints_of(std::uint32_t body) const {
    return std::ranges::equal_range(joint_ends_, body, {}, &JointEnd::body);
  }

  /// Whether a jointed body lies against a pusher that stands still.
  [[nodiscard]] bool is_stalled(std::uint32_t victim_end) const {
    const std::uint32_t victim = body_at(victim_end);
    const std::uint32_t pusher =
        context_.table.layer(ProxyGroup::awake).item_of(context_.table.slot_of(entity_at(victim_end ^ 1U)));
    return !joints_of(victim).empty() &&
           (pusher == no_index ||
            length(context_.bodies[pusher].velocity_at(context_.bodies[victim].centre)) < max_still_speed);
  }

  void add_to_chain(std::uint32_t body) {
    if (chain_.size() < max_chain_length && std::ranges::find(chain_, body) == chain_.end()) chain_.push_back(body);
  }

  /// Follows a push through contacts and joints, to the colliders that cannot yield. Returns the length of what is left
  /// of the unit vector `push` once it slides along all of those, or 0 if the chain is snagged, as a hooked limb cannot
  /// slide.
  float find_wedge(std::uint32_t victim_end, Vec3 push) {
    chain_.assign(1, body_at(victim_end));
    loaded_.clear();
    support_normals_.clear();
    float best_alignment = 0;
    float reaction = 0;
    float mass = 0;
    bool has_strained_joint = false;
    for (std::size_t next = 0; next < chain_.size();) {
      const std::uint32_t body = chain_[next++];
      for (std::uint32_t end = first_ends_[body]; end != no_index; end = next_ends_[end]) {
        const std::uint32_t other = body_at(end ^ 1U);
        const Vec3 normal = normal_from(end);
        const float alignment = dot(normal, push);
        if (end == victim_end || !bears_push(end, alignment)) continue;
        if (is_dynamic(other)) {
          add_to_chain(other);
        } else if (can_support(end ^ 1U, entity_at(victim_end ^ 1U))) {
          support_normals_.push_back(normal);
          reaction += alignment * normal_force(contacts_[end / 2]);
          if (alignment > best_alignment) std::tie(best_alignment, support_) = std::pair(alignment, other);
        } else {
          continue;
        }
        loaded_.push_back(end / 2);
      }
      has_strained_joint |= follow_strained_joints(body);
      mass += context_.table[context_.bodies[body].slot].mass;
    }
    if (has_strained_joint && reaction > min_snag_acceleration * mass) return 0;
    for (int iteration = 0; iteration < 4; ++iteration) {
      for (const Vec3 normal : support_normals_) push -= normal * std::max(dot(push, normal), 0.0F);
    }
    return length(push);
  }

  /// Adds the bodies that pull on this one to the chain. Returns whether there are any.
  bool follow_strained_joints(std::uint32_t body) {
    for (const JointEnd& end : joints_of(body)) {
      if (end.is_strained) add_to_chain(end.other);
    }
    return std::ranges::any_of(joints_of(body), &JointEnd::is_strained);
  }

  /// The forces that friction has built up go too, or they would shoot the body out.
  void remove_friction(std::uint32_t contact) {
    loaded_.push_back(contact);
    for (const std::uint32_t each : loaded_) {
      contacts_[each].friction = contacts_[each].twist = 0;
      contacts_[each].friction_force = Vec3(0);
      contacts_[each].forces = {};
    }
  }

  /// Turns a contact so that it pushes its victim along `push`.
  void set_push(std::uint32_t victim_end, Vec3 push) {
    Contact& contact = contacts_[victim_end / 2];
    contact.normal = inverse_rotate(links_[victim_end / 2].pose->rotation, victim_end % 2 == 0 ? -push : push);

    // The manifold must not be reused.
    contact.shapes = 0;
  }

  /// Lets the pusher pass into the victim. Their contact now moves with the support that `find_wedge` has found, and
  /// leaves the victim room to rise out of that. So do their contacts that push the other way, as with the pieces of a
  /// compound that the pusher has passed.
  void give_way(std::uint32_t victim_end, Vec3 push) {
    crushed_bodies_.push_back(body_at(victim_end));
    float room = 0;
    for (const std::uint32_t each : loaded_) room = std::max(room, -least_gap(contacts_[each].used_points()));

    // A pusher that keeps its distance stays in the link, so that it falls asleep with the victim.
    const std::uint32_t pusher = body_at(victim_end ^ 1U);
    const std::uint32_t frame = std::abs(closing_speed(victim_end, push)) < max_still_speed ? pusher : support_;
    for (std::uint32_t end = first_ends_[body_at(victim_end)]; end != no_index; end = next_ends_[end]) {
      if (end != victim_end &&
          (entity_at(end ^ 1U) != entity_at(victim_end ^ 1U) || dot(normal_from(end), push) <= 0.5F))
        continue;
      set_push(end, push);
      for (ContactPoint& point : std::span(contacts_[end / 2].points).first(links_[end / 2].count))
        point.gap = std::max(point.gap, room - max_squeeze);
      links_[end / 2].restitution = 0;
      body_at(end ^ 1U) = frame;
      is_support_[end / 2] = true;
    }
  }

  const CollisionContext& context_;
  std::span<Contact> contacts_;
  std::span<ContactLink> links_;
  std::span<const Crush> known_;

  // A linked list of contact ends for each body.
  std::vector<std::uint32_t> first_ends_;
  std::vector<std::uint32_t> next_ends_;

  /// These are sorted by their bodies.
  std::vector<JointEnd> joint_ends_;

  /// Whether each contact has been through `give_way`.
  std::vector<bool> is_support_;
  std::vector<std::uint32_t> crushed_bodies_;

  // What `find_wedge` has found: the bodies and the contacts that pass the push on, the normals into the colliders that
  // stop it, and the body index of the one that faces it most squarely.
  std::vector<std::uint32_t> chain_;
  std::vector<std::uint32_t> loaded_;
  std::vector<Vec3> support_normals_;
  std::uint32_t support_ = no_index;
};

/// How a contact bears on a dynamic body.
struct Pressure {
  std::uint32_t body = no_index;

  /// Whether the body has sunk into a static collider, and whether the other collider may be crushing it.
  bool has_sunk = false;
  bool is_pressed = false;
};

Pressure pressure_of(const CollisionContext& context, const Contact& contact, const ContactLink& link,
                     std::span<const Crush> crushes, std::span<const Crush> passed) {
  const auto is_dynamic = [&](std::uint32_t body) {
    return body != no_index && context.bodies[body].inverse_mass != 0;
  };
  if (is_dynamic(link.a) == is_dynamic(link.b)) return {};
  const auto [body, other] = is_dynamic(link.a) ? std::pair(link.a, link.b) : std::pair(link.b, link.a);
  const Proxy& proxy = context.table[context.bodies[body].slot];
  const Entity pusher = contact.owner == proxy.entity ? contact.other : contact.owner;
  if (find_crush(passed, proxy, pusher) != nullptr) return {.body = body, .is_pressed = true};
  if (other == no_index) {
    if (least_gap(contact.used_points()) >= -proxy.min_extent / 8) return {};

    // The static child of a body is kinematic only while it moves.
    return {.body = body, .has_sunk = true, .is_pressed = find_crush(crushes, proxy, pusher) != nullptr};
  }
  if (context.table[context.bodies[other].slot].motion_type != MotionType::kinematic) return {};
  const Vec3 centre = context.bodies[body].centre;
  const Vec3 push = link.pose->transform_direction(body == link.b ? contact.normal : -contact.normal);
  const float advance = dot(context.bodies[other].velocity_at(centre), push) * context.duration;
  const float retreat = dot(context.bodies[body].velocity_at(centre), push) * context.duration;

  // A body that keeps ahead of a fast pusher may be stopped within this step.
  const float approach = advance > proxy.min_extent / 4 ? advance - std::min(retreat, 0.0F) : advance - retreat;
  return {.body = body, .is_pressed = is_pressing(contact, proxy, std::max(approach, 0.0F))};
}

void keep_crushes_of_sleepers(const CollisionContext& context, std::span<const Crush> known, std::vector<Crush>& kept) {
  for (const Crush& crush : known) {
    if (context.table.group_of(crush.victim) == ProxyGroup::asleep &&
        crush.holds_at(context.table.find(crush.victim)->shape.pose.position))
      add_crush(kept, crush);
  }
}

}  // namespace

std::vector<PressedBody> relieve_crushed_bodies(Scheduler& scheduler, const CollisionContext& context,
                                                const Constraints& constraints, std::vector<Crush>& crushes) {
  const std::span<const Contact> contacts = constraints.contacts;
  const std::span<const ContactLink> links = constraints.links;
  const std::vector<Crush> passed = find_passed_bodies(context, crushes);
  for (const Crush& crush : std::exchange(crushes, passed)) add_crush(crushes, crush);
  std::vector<std::uint32_t> pressing_contacts;
  std::vector<PressedBody> pressed_bodies;
  std::mutex mutex;
  scheduler.run_parallel({.name = "find crushes", .count = links.size(), .batch = 1024}, [&](IndexRange range) {
    for (auto contact = static_cast<std::uint32_t>(range.begin); contact < range.end; ++contact) {
      const Pressure pressure = pressure_of(context, contacts[contact], links[contact], crushes, passed);
      if (!pressure.has_sunk && !pressure.is_pressed) continue;
      const std::scoped_lock lock(mutex);
      pressed_bodies.push_back({pressure.body, pressure.is_pressed ? SweepReason::pushed : SweepReason::sunken});
      if (pressure.is_pressed) pressing_contacts.push_back(contact);
    }
  });

  std::vector<Crush> now = passed;
  keep_crushes_of_sleepers(context, crushes, now);
  if (!pressing_contacts.empty()) {
    std::ranges::sort(pressing_contacts);
    CrushSearch search(context, constraints, crushes);
    for (const std::uint32_t contact : pressing_contacts) {
      if (const std::optional<Crush> crush = search.relieve(contact)) add_crush(now, *crush);
    }
    for (const std::uint32_t contact : pressing_contacts) search.ease_jointed_bodies(contact);
    for (const std::uint32_t body : search.crushed_bodies()) pressed_bodies.push_back({body, SweepReason::crushed});
  }
  crushes = std::move(now);
  return pressed_bodies;
}

}  // namespace throng::detail::physics
