#include "physics/narrow_phase/convex_proxy.hpp"
#include "physics/shapes/transformed_shape.hpp"
#include "physics/simulation.hpp"

namespace throng::test {
namespace {

constexpr std::uint32_t fly_by_seeds = 200;

/// Returns the point of a shape that lies furthest along a unit direction, by trying every vertex.
Vec3 outermost_point(const Shape& shape, const RigidTransform& pose, Vec3 direction) {
  const auto placed = detail::physics::TransformedShape::of(shape, pose);
  Vec3 best = pose.position - 100.0F * direction;
  for (std::uint32_t index = 0; index < placed.piece_count(); ++index) {
    const detail::physics::ConvexProxy convex(placed.piece(index));
    for (const Vec3 vertex : convex.vertices()) {
      const Vec3 point = vertex + direction * convex.radius();
      if (glm::dot(point - best, direction) > 0) best = point;
    }
  }
  return best;
}

Shape cube_mesh() {
  const std::vector<std::uint32_t> indices{0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                           2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
  return Shape::mesh(corners_of_box(Vec3(1), Vec3(0.5F)), indices).value();
}

/// A random body in free flight, and a random obstacle that is placed beside its path.
class FlyBy {
 public:
  static constexpr int steps = 8;

  explicit FlyBy(std::uint32_t seed) : random_(seed), shape_(random_shape(random_)) {
    shape_.size *= random_.uniform(0.2F, 1);
    heading_ = random_.on_sphere();
    side_ = glm::normalize(glm::cross(heading_, random_.on_sphere()));
    body_.velocity = heading_ * std::array{1.0F, 3.0F, 8.0F, 20.0F, 60.0F, 300.0F}[random_.below(6)];
    if (random_.below(2) == 0) body_.angular_velocity = 10.0F * random_.in_sphere();
    rotation_ = random_rotation(random_);

    // Gravity bends the path away from the obstacle's side.
    settings_.gravity = g * glm::normalize(heading_ * random_.uniform(-1, 1) - side_ * random_.uniform(0, 0.2F));
    Simulation alone(settings_);
    const Entity entity = launch(alone);
    for (RigidTransform& pose : path_) {
      pose = {alone.position(entity), alone.transform(entity).rotation};
      alone.run(1);
    }
  }

  /// Flies the body past an obstacle whose outermost point is `clearance` metres beyond all of its path. Returns how
  /// far from the end of its free flight the body ends.
  float deflection(float clearance) {
    Vec3 closest = -1000.0F * side_;
    float time = 0;
    for (int sample = 0; sample <= 8 * steps; ++sample) {
      const auto step = static_cast<std::size_t>(std::min(sample / 8, steps - 1));
      const float fraction = static_cast<float>(sample) / 8 - static_cast<float>(step);
      const RigidTransform pose{glm::mix(path_[step].position, path_[step + 1].position, fraction),
                                slerp(path_[step].rotation, path_[step + 1].rotation, fraction)};
      const Vec3 point = outermost_point(shape_, pose, side_);

      // Of points that reach about as far, the obstacle stands beside one in the middle of the flight.
      const float reach = glm::dot(point - closest, side_);
      if (reach > 0) closest += side_ * reach;
      if (reach > -0.002F && sample <= 5 * steps) {
        closest = point - side_ * std::min(reach, 0.0F);
        time = static_cast<float>(sample) / 8 * tick;
      }
    }
    Simulation simulation(settings_);
    add_obstacle(simulation, closest + side_ * clearance, time);
    const Entity entity = launch(simulation);
    simulation.run(steps);
    return glm::distance(simulation.position(entity), path_.back().position);
  }

 private:
  Entity launch(Simulation& simulation) const {
    return simulation.add_body({.shape = shape_, .restitution = 0.5F}, Vec3(0), body_, rotation_);
  }

  /// Adds an obstacle whose nearest point is at `tip` after `time` seconds.
  void add_obstacle(Simulation& simulation, Vec3 tip, float time) {
    const Quat rotation = random_rotation(random_);
    const std::uint32_t kind = random_.below(4);
    const std::uint32_t motion = random_.below(kind < 2 ? 3 : 2);
    const Vec3 velocity = motion != 0 ? heading_ * random_.uniform(-10, 0) : Vec3(0);
    const Shape shape = kind < 2 ? random_shape(random_) : kind == 2 ? cube_mesh() : Shape::voxels();
    const Vec3 offset = kind < 2
                            ? outermost_point(shape, {Vec3(0), rotation}, -side_)
                            : outermost_point(Shape::box(Vec3(1)), {rotate(rotation, Vec3(0.5F)), rotation}, -side_);
    const Entity obstacle = simulation.add_static({shape}, tip - offset - velocity * time, rotation);
    if (kind == 3) {
      VoxelWorld blocks;
      blocks.set({0, 0, 0}, Block::cube());
      simulation.world.add(obstacle, Voxels{blocks});
    }
    if (motion == 0) return;
    RigidBody body;
    body.kind = motion == 1 ? BodyKind::kinematic : BodyKind::dynamic;
    body.velocity = velocity;
    body.gravity_scale = 0;
    simulation.world.add(obstacle, body);
  }

  Random random_;
  Shape shape_;
  Vec3 heading_{0};
  Vec3 side_{0};
  RigidBody body_;
  Quat rotation_{1, Vec3(0)};
  PhysicsSettings settings_ = no_sleep;
  std::array<RigidTransform, steps + 1> path_{};
};

TEST(NearMiss, ABallFallsPastTheEdgeOfABox) {
  for (int phase = 0; phase < 10; ++phase) {
    Simulation simulation;
    simulation.add_static({Shape::box(Vec3(1))}, {-0.5F, -0.5F, 0});
    const Entity ball = simulation.add_body({Shape::sphere(0.11F)}, {0.12F, 3 + 0.013F * static_cast<float>(phase), 0});
    simulation.run(70);
    EXPECT_EQ(simulation.position(ball).x, 0.12F);
    EXPECT_NEAR(simulation.body(ball).velocity.y, -g * 70 * tick, 1e-3F);
  }
}

TEST(NearMiss, AnyShapePassesAnyOtherAtAnySpeed) {
  for (std::uint32_t seed = 0; seed < fly_by_seeds; ++seed) EXPECT_LT(FlyBy(seed).deflection(0.003F), 1e-4F) << seed;
}

TEST(NearMiss, ARollingBallPassesAPillarOfTheVoxelsThatItRollsOn) {
  for (const float speed : {2.0F, 6.0F, 15.0F}) {
    Simulation simulation;
    simulation.blocks(simulation.add_voxel_floor()).set({0, 0, 0}, Block::cube());
    const Entity ball = simulation.add_body({.shape = Shape::sphere(0.2F), .friction = 0}, {-1, 0.2F, -0.204F},
                                            {.velocity = {speed, 0, 0}});
    simulation.run(80);
    EXPECT_NEAR(simulation.position(ball).z, -0.204F, 1e-4F) << speed;
  }
}

TEST(NearMiss, AGlancingBallLeavesAlongTheNormalAtTheImpact) {
  for (int phase = 0; phase < 10; ++phase) {
    // The ball meets the edge when the normal is 60 degrees from its path, and keeps the velocity across that normal.
    const Vec3 normal(std::sqrt(0.75F), 0.5F, 0);
    const Vec3 velocity(0, -8, 0);
    Simulation simulation(no_gravity);
    simulation.add_static({.shape = Shape::box(Vec3(1)), .friction = 0}, {-0.5F, -0.5F, 0});
    const Entity ball = simulation.add_body(
        {Shape::sphere(0.2F)}, {0.2F * normal.x, 0.5F + 0.013F * static_cast<float>(phase), 0}, {.velocity = velocity});
    simulation.run(10);
    EXPECT_TRUE(is_near(simulation.body(ball).velocity, velocity - normal * glm::dot(velocity, normal), 1)) << phase;
  }
}

TEST(NearMiss, RealHitsAreCaughtBeforeTheyGoDeep) {
  for (std::uint32_t seed = 0; seed < fly_by_seeds / 4; ++seed) {
    Random random(seed);
    Simulation simulation(no_gravity);
    const Entity obstacle = simulation.add_static({random_shape(random, 4)}, Vec3(0), random_rotation(random));
    if (seed % 2 == 0) simulation.world.add(obstacle, RigidBody{});
    const Vec3 heading = random.on_sphere();
    const Vec3 velocity = heading * random.uniform(2, 8);
    const Vec3 start = 0.2F * random.in_sphere() - 2.0F * heading;
    const Entity body =
        simulation.add_body({random_shape(random, 4)}, start, {.velocity = velocity}, random_rotation(random));
    float deepest = 0;
    for (int step = 0; step < 60 && simulation.body(body).velocity == velocity; ++step) {
      simulation.run(1);
      deepest = std::max(deepest, physics_stats(simulation.world).penetration);
    }
    EXPECT_NE(simulation.body(body).velocity, velocity) << seed;
    EXPECT_LT(deepest, 0.01F) << seed;
  }
}

TEST(NearMiss, ABoxThatLandsOnTheNextTileDoesNotSinkIn) {
  for (int phase = 0; phase < 20; ++phase) {
    Simulation simulation;
    for (int tile = -2; tile < 12; ++tile)
      simulation.add_static({.shape = Shape::box(Vec3(1)), .friction = 0}, {static_cast<float>(tile), -0.5F, 0});
    const Entity box = simulation.add_body({Shape::box(Vec3(0.2F))}, {0.05F * static_cast<float>(phase), 0.43F, 0},
                                           {.velocity = {20, -3, 0}});
    for (int step = 0; step < 20; ++step) {
      simulation.run(1);
      EXPECT_GT(simulation.position(box).y, 0.09F) << phase;
    }
    EXPECT_NEAR(simulation.body(box).velocity.x, 20, 0.01F) << phase;
  }
}

}  // namespace
}  // namespace throng::test
