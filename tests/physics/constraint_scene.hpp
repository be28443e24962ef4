// Bodies and constraints that are made up, for testing the islands and the constraint graph without a world.
#pragma once

#include <throng/core.hpp>

#include "physics/solver/constraint_graph.hpp"

#include <cstdint>
#include <deque>
#include <vector>

namespace throng::test {

/// Random bodies, of which a tenth are kinematic, with contacts and joints between random pairs. Body 0 is dynamic.
struct ConstraintScene {
  ConstraintScene(std::uint32_t body_count, std::uint32_t contact_count, Random& random) {
    for (std::uint32_t i = 0; i < body_count; ++i) {
      bodies.push_back(
          {.centre = random.in_sphere() * 50.0F, .slot = 3 * i, .angular_weight = i % 10 == 9 ? 0.0F : 1.0F});
    }
    for (std::uint32_t i = 0; i < contact_count; ++i) {
      const std::uint32_t one = random.below(body_count);
      const std::uint32_t other = random.below(body_count);
      add_contact(one, other == one || random.chance(0.2F) ? detail::physics::no_index : other);
      if (random.chance(0.1F) && one != other) add_joint(other, one);
    }
  }

  void add_contact(std::uint32_t a, std::uint32_t b) {
    links.push_back({a, b, nullptr, 0, static_cast<std::uint8_t>(1 + links.size() % 4), false, false});
  }

  void add_joint(std::uint32_t body, std::uint32_t other) {
    Joint& joint = components.emplace_back(Joint{.kind = static_cast<JointKind>(joints.size() % 6)});
    joints.push_back({&joint, {}, body, other, {}, {}, detail::physics::JointTraits::of(joint)});
  }

  [[nodiscard]] detail::physics::Constraints constraints() { return {bodies, {}, links, joints}; }

  std::vector<detail::physics::SolverBody> bodies;
  std::vector<detail::physics::ContactLink> links;
  std::vector<detail::physics::JointLink> joints;
  std::deque<Joint> components;
};

}  // namespace throng::test
