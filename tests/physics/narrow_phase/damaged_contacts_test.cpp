#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/simulation.hpp"

#include <limits>

namespace throng::test {
namespace {

using detail::physics::Contact;
using detail::physics::ContactCache;

/// Lets a box and a ball rest on tiles, damages all their cached contacts, and expects them to go on as they would
/// have.
template <class Damage>
void expect_recovery_from(const Damage& damage) {
  Simulation simulation(no_sleep);
  for (const float x : {-2.0F, 2.0F}) simulation.add_static({Shape::box({4, 1, 8})}, {x, -0.5F, 0});
  const std::array bodies{simulation.add_body({.shape = Shape::box(Vec3(1)), .friction = 0}, {-0.5F, 0.5F, 0}),
                          simulation.add_body({.shape = Shape::sphere(0.5F), .friction = 0}, {-0.5F, 0.5F, 2})};
  simulation.run(10);
  for (Contact& contact : simulation.world.resource<ContactCache>().contacts) damage(contact);
  for (const Entity body : bodies) simulation.edit_body(body).velocity = {0.2F, 0, 0};
  simulation.run(15);
  for (const Entity body : bodies) {
    EXPECT_NEAR(simulation.position(body).x, -0.45F, 2e-3F);
    EXPECT_NEAR(simulation.position(body).y, 0.5F, 2e-3F);
  }
}

TEST(DamagedContacts, AreIgnored) {
  for (const std::uint32_t count : {0U, 5U, 0xFFFF'FFFFU})
    expect_recovery_from([&](Contact& contact) { contact.count = count; });
  for (const float value : {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity(), 1e30F}) {
    for (std::size_t field = 0; field < 10; ++field) {
      SCOPED_TRACE(testing::Message() << "field " << field << " is " << value);
      expect_recovery_from([&](Contact& contact) {
        *std::array{&contact.normal.y,         &contact.points[0].position.x, &contact.points[0].gap,
                    contact.forces.data(),     &contact.friction_force.z,     &contact.twist,
                    &contact.rolling_torque.x, contact.first_gaps.data(),     &contact.first_position.y,
                    &contact.first_rotation.w}[field] = value;
      });
    }
  }
}

}  // namespace
}  // namespace throng::test
