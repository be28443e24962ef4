// The validator of the constraint graph.
#include "core/internal/assert.hpp"
#include "physics/solver/constraint_graph.hpp"

#include <algorithm>
#include <functional>

namespace throng::detail::physics {
namespace {

bool is_strictly_increasing(std::span<const std::uint32_t> values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

/// Whether `region` is the lowest common ancestor of two leaves, of which either may be 0 for none. It walks up the
/// tree, so that it does not share a mistake with `RegionTree::common_region`.
bool is_lowest_region(std::uint32_t region, std::uint32_t one, std::uint32_t other) {
  if (one == 0 || other == 0) return region == std::max(one, other);
  while (one != other) {
    one /= 2;
    other /= 2;
  }
  return region == one;
}

template <class Block>
void verify_no_shared_body(const Block& block, const Region& region) {
  std::vector<std::uint32_t> written_bodies(block.write_a.begin(), block.write_a.end());
  written_bodies.insert(written_bodies.end(), block.write_b.begin(), block.write_b.end());
  std::erase(written_bodies, region.dummy_state);
  std::ranges::sort(written_bodies);
  THRONG_VERIFY(is_strictly_increasing(written_bodies));
}

}  // namespace

void ConstraintGraph::validate(const Constraints& constraints) const {
  validate_bodies(constraints.bodies);
  std::size_t contact_count = 0;
  std::size_t joint_count = 0;
  for (std::uint32_t index = 0; index < region_count(); ++index) {
    const Region& each = regions_[index];
    THRONG_VERIFY(is_strictly_increasing(each.contacts) && is_strictly_increasing(each.joint_links));
    for (const std::uint32_t contact : each.contacts) {
      THRONG_VERIFY(contact < constraints.links.size());
      const ContactLink& link = constraints.links[contact];
      THRONG_VERIFY(is_lowest_region(index, location_of(link.a).leaf, location_of(link.b).leaf));
    }
    for (const std::uint32_t joint : each.joint_links) {
      THRONG_VERIFY(joint < constraints.joints.size());
      const JointLink& link = constraints.joints[joint];
      THRONG_VERIFY(is_lowest_region(index, location_of(link.body).leaf, location_of(link.other).leaf));
    }
    contact_count += each.contacts.size();
    joint_count += each.joint_links.size();
  }
  THRONG_VERIFY(contact_count == constraints.links.size() && joint_count == constraints.joints.size());
  for (std::uint32_t index = 1; index < region_count(); ++index) {
    validate_contact_blocks(regions_[index], constraints.links);
    validate_joint_blocks(regions_[index], constraints.joints);
  }
}

void ConstraintGraph::validate_bodies(std::span<const SolverBody> bodies) const {
  std::size_t body_count = 0;
  std::uint32_t last_state = 0;
  for (std::uint32_t index = 0; index < region_count(); ++index) {
    const Region& each = regions_[index];
    THRONG_VERIFY(each.first_state > last_state && each.dummy_state == each.first_state + each.bodies.size());
    for (std::uint32_t state = each.first_state; const std::uint32_t body : each.bodies) {
      THRONG_VERIFY(body < bodies.size() && locations_[body].state == state && locations_[body].leaf == index);
      THRONG_VERIFY(bodies[body].angular_weight != 0 ? index >= tree_.leaf_count() : index == 0);
      ++state;
    }
    body_count += each.bodies.size();
    last_state = each.dummy_state;
  }
  THRONG_VERIFY(body_count == bodies.size() && last_state < state_count());
}

template <class Block>
void ConstraintGraph::validate_lane(const Region& region, const Block& block, std::size_t lane, std::uint32_t a,
                                    std::uint32_t b) const {
  const auto written_state = [&](std::uint32_t body) {
    return location_of(body).leaf != 0 ? state_of(body) : region.dummy_state;
  };
  THRONG_VERIFY(block.read_a[lane] == state_of(a) && block.read_b[lane] == state_of(b));
  THRONG_VERIFY(block.write_a[lane] == written_state(a) && block.write_b[lane] == written_state(b));
}

void ConstraintGraph::validate_contact_blocks(const Region& region, std::span<const ContactLink> links) const {
  std::vector<std::uint32_t> contacts_in_lanes;
  for (const ContactBlock& block : region.blocks()) {
    for (std::size_t lane = 0; lane < block_lanes; ++lane) {
      const std::uint32_t contact = block.contacts[lane];
      if (contact == no_index) {
        validate_lane(region, block, lane, no_index, no_index);
        continue;
      }
      THRONG_VERIFY(contact < links.size());
      const ContactLink& link = links[contact];
      validate_lane(region, block, lane, link.a, link.b);
      THRONG_VERIFY(link.count <= block.point_count && (link.restitution == 0 || block.has_restitution));
      contacts_in_lanes.push_back(contact);
    }
    verify_no_shared_body(block, region);
  }
  std::ranges::sort(contacts_in_lanes);
  THRONG_VERIFY(contacts_in_lanes == region.contacts);
}

void ConstraintGraph::validate_joint_blocks(const Region& region, std::span<const JointLink> links) const {
  std::vector<std::uint32_t> joints_in_lanes;
  for (const JointBlock& block : region.joint_blocks()) {
    for (std::size_t lane = 0; lane < block_lanes; ++lane) {
      const std::uint32_t joint = block.joints[lane];
      if (joint == no_index) {
        validate_lane(region, block, lane, no_index, no_index);
        continue;
      }
      THRONG_VERIFY(joint < links.size() && (lane == 0 || block.joints[lane - 1] != no_index));
      const JointLink& link = links[joint];
      validate_lane(region, block, lane, link.other, link.body);
      const JointTraits traits = JointTraits::of(*link.joint);
      THRONG_VERIFY(traits.layout == block.layout && (traits.features & block.features) == traits.features);
      joints_in_lanes.push_back(joint);
    }
    verify_no_shared_body(block, region);
  }
  std::vector<std::uint32_t> solved = region.joint_links;
  std::erase_if(solved,
                [&](std::uint32_t joint) { return JointTraits::of(*links[joint].joint).layout == JointLayout::none; });
  std::ranges::sort(joints_in_lanes);
  THRONG_VERIFY(joints_in_lanes == solved);
}

}  // namespace throng::detail::physics
