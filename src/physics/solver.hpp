#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/contact_rows.hpp"
#include "physics/joint_rows.hpp"
#include "physics/regions.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A joint of which at least one end is an awake, dynamic body.
struct JointLink {
  Joint* joint;

  // Movers, or `no_index` for what stands still.
  std::uint32_t body;
  std::uint32_t other;
  RigidTransform body_pose;
  RigidTransform other_pose;
};

struct Constraints {
  std::span<const Mover> movers;
  std::span<Contact> contacts;
  std::span<ContactLink> links;
  std::span<const JointLink> joints;
};

/// Works out how the movers move in one step. Nothing in it outlasts the step but its memory.
///
/// Each mover has a *seat* in its arrays, and those of one leaf lie together.
class Solver {
 public:
  void solve(Scheduler& scheduler, const StepRules& rules, const Constraints& constraints);

  [[nodiscard]] const Motion& motion_of(std::size_t mover) const { return motions_[places_[mover].seat]; }
  [[nodiscard]] const Motion& travel_of(std::size_t mover) const { return travels_[places_[mover].seat]; }

 private:
  struct Place {
    std::uint32_t seat = 0;

    /// 0 if it cannot be pushed. Any region may then read it.
    std::uint32_t leaf = 0;
  };

  /// What a substep adds to a motion, and what share of it is kept.
  struct Drive {
    Vec3 linear;
    float linear_share;
    Vec3 angular;
    float angular_share;
  };

  /// Region 0 has the movers that cannot be pushed.
  struct alignas(64) Region {
    std::vector<std::uint32_t> movers;
    std::uint32_t first_seat = 0;

    /// Where what cannot be pushed is written.
    std::uint32_t spare_seat = 0;
    std::vector<std::uint32_t> contacts;
    std::vector<std::uint32_t> joint_links;

    /// It only grows. The first `block_count` are in use.
    std::vector<ContactBlock> room;
    std::size_t block_count = 0;
    std::vector<JointRows> joints;
    std::vector<std::uint8_t> colours;

    [[nodiscard]] std::span<ContactBlock> blocks() { return {room.data(), block_count}; }
  };

  [[nodiscard]] Place place_of(std::uint32_t mover) const { return mover != no_index ? places_[mover] : Place{}; }
  void seat_movers(std::span<const Mover> movers);
  void share_out(const Constraints& constraints);
  void load_movers(const Region& region, std::span<const Mover> movers, float substep);
  void fill_blocks(Region& region, std::span<const ContactLink> links);
  void add_joints(Region& region, const Constraints& constraints, float substep);
  void accelerate(const Region& region);
  void advance(const Region& region, float substep);

  Regions tree_;
  std::vector<Region> regions_;
  std::vector<Place> places_;

  // By seat.
  std::vector<Inertia> inertias_;
  std::vector<Motion> motions_;
  std::vector<Motion> first_motions_;
  std::vector<Motion> travels_;
  std::vector<Drive> drives_;

  /// What each motion would be without this substep's contacts.
  std::vector<Motion> baselines_;

  /// A bit for each colour that a region has given to a contact of the body.
  std::vector<std::uint64_t> colours_in_use_;
};

}  // namespace throng::detail::physics
