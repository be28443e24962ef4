// Keeps bodies that lie deep inside each other from being thrown apart, as when several are spawned at one point.
//
// The solver pushes the two bodies of a contact apart at up to `max_push_speed`. Along a row of bodies those speeds add
// up, and one relaxing iteration cannot take them out again. So a body shares that speed among its deep contacts, and a
// *cluster*, which is a set of bodies that deep contacts connect, is pushed less the faster it already spreads. The
// push is in proportion to the depth, so it is the depth that is limited.
//
// Where several bodies are mostly inside each other, the ways out of their pairs also contradict each other, and wedge
// them apart. Those contacts push along the line between the centres instead, so that plain expansion satisfies all.
//
// overcrowding.hpp bounds the number of such contacts in a large crowd.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/narrow_phase/contact_cache.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

struct ContactLink;

/// A deep contact between two dynamic bodies, and their body indices.
struct DeepContact {
  Contact* contact;
  std::uint32_t a;
  std::uint32_t b;
};

/// Replaces `deep` with the deep ones among some contacts, each of which has a link.
void find_deep_contacts(const CollisionContext& context, std::span<Contact> contacts,
                        std::span<const ContactLink> links, std::vector<DeepContact>& deep);

class DeepContactLimiter {
 public:
  /// Limits the depths of `contacts`, which are all the deep ones of a step, in order. Its time depends only on their
  /// number.
  void limit(const CollisionContext& context, std::span<const DeepContact> contacts);

 private:
  /// A body in a union-find forest. The last three members describe a cluster, and are used only at its root.
  struct Node {
    std::uint32_t parent = 0;

    /// The number of bodies that it has deep contacts with, and of those that are mostly inside it.
    std::uint32_t neighbour_count = 0;
    std::uint32_t embedded_count = 0;

    std::uint32_t size = 0;
    Vec3 total_velocity{0};
    float spreading_speed = 0;
  };

  [[nodiscard]] std::uint32_t root_of(std::uint32_t body);
  void find_clusters(const CollisionContext& context, std::span<const DeepContact> contacts);

  /// A node for each body index. Between calls they are all blank.
  std::vector<Node> nodes_;

  /// The bodies that have a deep contact.
  std::vector<std::uint32_t> members_;
};

}  // namespace throng::detail::physics
