// Solver state in public components is closed to games, and described as the fields that files hold.
#include "physics/simulation.hpp"

#include <type_traits>

namespace throng::test {
namespace {

static_assert(std::is_aggregate_v<RigidBody> && std::is_trivially_copyable_v<RigidBody>);
static_assert(!std::is_aggregate_v<decltype(RigidBody::solver_state)>);

template <class Component, class Value>
bool is_described_as(std::string_view name) {
  const detail::Description& description = detail::description_of<Component>;
  for (const auto& each : description.fields) {
    if (each.name == name) return description.is_whole && each.type == &detail::description_of<Value>;
  }
  return false;
}

TEST(SolverState, IsDescribedAsFieldsOfItsComponent) {
  EXPECT_TRUE((is_described_as<RigidBody, float>("rest_time")));
  EXPECT_TRUE((is_described_as<RigidBody, std::uint64_t>("sleep_key")));
  EXPECT_TRUE((is_described_as<Joint, Quat>("rest_rotation")));
  EXPECT_TRUE((is_described_as<Joint, std::array<float, 9>>("loads")));
  EXPECT_TRUE((is_described_as<Character, Vec3>("foothold_in_ground")));
}

}  // namespace
}  // namespace throng::test
