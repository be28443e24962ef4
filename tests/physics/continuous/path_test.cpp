// The bounds and the impacts of paths, against samples of their poses.
#include "physics/continuous/path.hpp"

#include "physics/narrow_phase/segment_distance.hpp"
#include "physics/simulation.hpp"

namespace throng::test {
namespace {

namespace sweeps = detail::physics;

/// A capsule of 1 m with a radius of 0.1 m, on a random path.
struct ThrownCapsule {
  explicit ThrownCapsule(Random& random) {
    const RigidTransform start{0.7F * random.in_sphere(), random_rotation(random)};
    proxy.shape = sweeps::TransformedShape::of(Shape::capsule(0.1F, 1), start);
    proxy.bounds = proxy.shape.bounds();
    proxy.max_extent = 0.5F;
    proxy.min_extent = 0.1F;
    const Quat turn = axis_angle(random.on_sphere(), sweeps::square(random.uniform(0, 1.3F)));
    path = sweeps::Path(proxy, {.centre = start.position, .rotation = start.rotation},
                        {start.position + random.in_sphere(), turn * start.rotation});
  }

  [[nodiscard]] sweeps::Segment axis_at(float time) const {
    const RigidTransform pose = path.pose_at(time);
    return {pose.transform_point({0, -0.4F, 0}), pose.transform_direction({0, 0.8F, 0})};
  }

  sweeps::Proxy proxy;
  sweeps::Path path;
};

TEST(Paths, TheBoundsHoldEveryPose) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const ThrownCapsule capsule(random);
    const Box bounds = capsule.path.bounds().expanded(1e-4F - 0.1F);
    for (int sample = 0; sample <= 10; ++sample) {
      const sweeps::Segment axis = capsule.axis_at(static_cast<float>(sample) / 10);
      for (const Vec3 end : {axis.at(0), axis.at(1)}) ASSERT_TRUE(bounds.overlaps({end, end})) << round;
    }
  }
}

TEST(Paths, CapsulesThatCrossHaveAnImpactAndThoseThatStayApartHaveNone) {
  Random random(2);
  sweeps::Scratch scratch;
  int crossings = 0;
  for (int round = 0; round < 600; ++round) {
    const ThrownCapsule one(random);
    const ThrownCapsule other(random);
    const auto distance_at = [&](float time) {
      return sweeps::closest_to_segment(one.axis_at(time), other.axis_at(time)).distance;
    };
    if (distance_at(0) < 0.25F) continue;
    float least = distance_at(0);
    for (int sample = 1; sample <= 40; ++sample) least = std::min(least, distance_at(static_cast<float>(sample) / 40));
    if (sweeps::in_range(least, 0.06F, 0.25F)) continue;
    crossings += least < 0.06F ? 1 : 0;
    EXPECT_EQ(sweeps::find_impact(one.path, other.path, true, scratch).has_value(), least < 0.06F) << round;
  }
  EXPECT_GT(crossings, 20);
}

}  // namespace
}  // namespace throng::test
