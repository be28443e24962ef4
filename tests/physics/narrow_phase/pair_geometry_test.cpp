// The shortcuts that the narrow phase takes from a pair's geometry, against the general collision of two shapes.
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/narrow_phase/contact_pair.hpp"
#include "physics/simulation.hpp"

#include <algorithm>
#include <vector>

namespace throng::test {
namespace {

/// Returns the least separation that `collide_shapes` finds within the contact margin, or infinity.
float general_separation(const Shape& one, const RigidTransform& pose_of_one, const Shape& other,
                         const RigidTransform& pose_of_other) {
  namespace physics = detail::physics;
  physics::Scratch scratch;
  std::vector<physics::ReducedManifold> manifolds;
  physics::collide_shapes(physics::TransformedShape::of(one, pose_of_one),
                          physics::TransformedShape::of(other, pose_of_other), pose_of_one.inverse() * pose_of_other,
                          physics::contact_margin, scratch, manifolds);
  float least = physics::infinity;
  for (const physics::ReducedManifold& manifold : manifolds)
    least = std::min(least, physics::least_gap(std::span(manifold.points).first(manifold.count)));
  return least;
}

TEST(PairGeometry, ShortcutsLoseNoContactAndChangeNoSeparation) {
  Random random(5);
  Simulation sim(no_gravity);
  std::vector<std::pair<Entity, float>> expected;
  for (int i = 0; i < 300; ++i) {
    Shape large = random_shape(random, 2);
    large.size *= 4.0F;
    const Shape small = random_shape(random, 3);
    const RigidTransform at{12.0F * Vec3(glm::ivec3(i % 7 - 3, i / 49 - 3, i / 7 % 7 - 3)), random_rotation(random)};
    const Vec3 offset = 3.5F * random.in_sphere();
    const RigidTransform near{at.position + offset, random_rotation(random)};
    i % 2 == 0 ? sim.add_static({large}, at.position, at.rotation)
               : sim.add_body({large}, at.position, {}, at.rotation);
    expected.emplace_back(sim.add_body({small}, near.position, {}, near.rotation),
                          general_separation(large, at, small, near));
  }
  sim.schedule.run(sim.world, 1e-4F);

  const std::vector<detail::physics::Contact>& contacts = sim.world.resource<detail::physics::ContactCache>().contacts;
  EXPECT_THAT(contacts.size(), testing::AllOf(testing::Gt(50U), testing::Lt(250U)));
  for (const auto& [body, separation] : expected) {
    const auto contact = std::ranges::find_if(contacts, [wanted = body](const detail::physics::Contact& each) {
      return each.owner == wanted || each.other == wanted;
    });
    ASSERT_EQ(contact != contacts.end(), separation <= detail::physics::contact_margin) << body.index();
    if (contact == contacts.end()) continue;
    EXPECT_NEAR(detail::physics::least_gap(contact->used_points()), separation, 1e-3F) << body.index();
  }
}

}  // namespace
}  // namespace throng::test
