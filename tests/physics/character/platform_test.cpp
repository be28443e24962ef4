// Characters on moving ground. The oracle is Galilean invariance: the same scene at rest.
#include "physics/character/characters.hpp"
#include "physics/solver_state.hpp"

#include <functional>

namespace throng::test {
namespace {

using detail::physics::solver_state_of;

enum class LiftKind : std::uint8_t { separate_bodies, compound, animated, static_children, written_transform };

/// A floor at y = 0, with a kerb and a wall along +x, a wall along +z, and a low ceiling over the far corner.
class Lift {
 public:
  Lift(Simulation& sim, LiftKind kind) : sim_(sim), kind_(kind) {
    const std::vector<ShapePart> parts{{Shape::box({12, 0.2F, 12}), {{0, -0.1F, 0}}},
                                       {Shape::box({2, 0.3F, 12}), {{3, 0.15F, 0}}},
                                       {Shape::box({0.1F, 4, 12}), {{4, 2, 0}}},
                                       {Shape::box({12, 4, 0.1F}), {{0, 2, 3}}},
                                       {Shape::box({3, 0.1F, 3}), {{3, 2.4F, 2}}}};
    const RigidBody body{.kind = kind == LiftKind::animated ? BodyKind::animated : BodyKind::kinematic};
    if (kind == LiftKind::written_transform) {
      movers_ = {sim.add_static({Shape::compound(parts).value()}, Vec3(0))};
    } else if (kind == LiftKind::compound) {
      movers_ = {sim.add_body({Shape::compound(parts).value()}, Vec3(0), body)};
    } else if (kind == LiftKind::static_children) {
      movers_ = {sim.world.spawn(Collider{.layers = 0}, body, LocalTransform{}, WorldTransform{})};
      for (const ShapePart& part : parts) {
        const LocalTransform local{.position = part.placement.position};
        sim.world.set_parent(sim.world.spawn(Collider{part.shape}, local, WorldTransform{}), movers_[0]);
      }
    } else {
      for (const ShapePart& part : parts) movers_.push_back(sim.add_body({part.shape}, part.placement.position, body));
    }
    start_ = sim.position(movers_[0]);
  }

  /// Runs one step, and returns how far the floor has come in all.
  Vec3 step(Vec3 velocity) {
    for (const Entity mover : movers_) {
      if (kind_ == LiftKind::animated || kind_ == LiftKind::written_transform) {
        sim_.world.get<LocalTransform>(mover).position += velocity * tick;
      } else {
        sim_.edit_body(mover).velocity = velocity;
      }
    }
    sim_.run(1);
    return sim_.position(movers_[0]) - start_;
  }

 private:
  Simulation& sim_;
  LiftKind kind_;
  std::vector<Entity> movers_;
  Vec3 start_{0};
};

/// It stands, jumps, runs up the kerb into the corner, jumps at the ceiling, and comes back with a running jump.
void tour_the_lift(Character& character, int step) {
  character.walk = step < 50 ? Vec3(0) : step < 130 ? Vec3(4, 0, 2.5F) : Vec3(-4, 0, -1);
  if (step == 5 || step == 110 || step == 165) character.jump = 3.1F;
}

struct RiderSample {
  Vec3 position;
  bool is_grounded;
};

void expect_same_ride(std::span<const RiderSample> moving, std::span<const RiderSample> still, float tolerance) {
  ASSERT_EQ(moving.size(), still.size());
  for (std::size_t i = 0; i < still.size(); ++i) {
    ASSERT_TRUE(is_near(moving[i].position, still[i].position, tolerance)) << "sample " << i;
    ASSERT_EQ(moving[i].is_grounded, still[i].is_grounded) << "sample " << i;
  }
}

TEST(Platforms, AJumpInASinkingLiftLastsAsLongAsOnTheGround) {
  Simulation sim;
  Lift lift(sim, LiftKind::compound);
  const Entity rider = spawn_character(sim, Vec3(0));
  sim.run(2);
  lift.step({0, -3, 0});
  sim.world.get<Character>(rider).jump = 3;
  float air_time = 0;
  do {
    lift.step({0, -3, 0});
    air_time += tick;
  } while (!is_grounded(sim, rider) && air_time < 2);
  EXPECT_NEAR(air_time, 2 * 3 / g, tick);
}

TEST(Platforms, ASteadyLiftIsLikeStillGround) {
  const auto ride = [](LiftKind kind, Vec3 velocity) {
    Simulation sim;
    Lift lift(sim, kind);
    const Entity rider = spawn_character(sim, Vec3(0));
    sim.run(2);
    std::vector<RiderSample> samples;
    for (int step = 0; step < 215; ++step) {
      tour_the_lift(sim.world.get<Character>(rider), step);
      const Vec3 floor = lift.step(velocity);
      samples.push_back({feet_of(sim, rider) - floor, is_grounded(sim, rider)});
    }
    return samples;
  };
  const std::vector<RiderSample> still = ride(LiftKind::compound, Vec3(0));
  EXPECT_TRUE(is_near(still[129].position, {3.54F, still[129].position.y, 2.54F}, 0.01F));
  EXPECT_GT(still[129].position.y, 0.29F);
  for (const LiftKind kind :
       {LiftKind::separate_bodies, LiftKind::compound, LiftKind::animated, LiftKind::static_children}) {
    for (const Vec3 velocity : {Vec3(0, -3, 0), Vec3(0, 40, 0), Vec3(-25, 0, 6), Vec3(20, -30, 10), Vec3(90, 150, 0)}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(kind) << ": " << velocity.x << " " << velocity.y);
      expect_same_ride(ride(kind, velocity), still, 0.02F);
    }
  }
}

TEST(Platforms, ATurntableIsLikeStillGround) {
  const auto ride = [](float spin, Vec3 velocity) {
    Simulation sim;
    const Entity table = sim.add_body({Shape::box({20, 1, 20})}, {0, -0.5F, 0}, {.kind = BodyKind::kinematic});
    const Entity rider = spawn_character(sim, {3, 0, 0});
    sim.run(2);
    sim.edit_body(table).velocity = velocity;
    sim.edit_body(table).angular_velocity = {0, spin, 0};
    std::vector<RiderSample> samples;
    for (int step = 0; step < 150; ++step) {
      const Quat facing = axis_angle({0, 1, 0}, spin * tick * static_cast<float>(step + 1));
      sim.world.get<Character>(rider).walk = rotate(facing, step < 70 ? Vec3(0) : Vec3(-3, 0, 1));
      if (step == 5 || step == 80) sim.world.get<Character>(rider).jump = 4.1F;
      sim.run(1);
      const RigidTransform pose{sim.position(table), sim.transform(table).rotation};
      samples.push_back({pose.inverse().transform_point(sim.position(rider)), is_grounded(sim, rider)});
    }
    return samples;
  };
  for (const float spin : {0.3F, -2.0F}) {
    for (const Vec3 velocity : {Vec3(0), Vec3(7, -5, 0)})
      expect_same_ride(ride(spin, velocity), ride(0, Vec3(0)), 0.01F);
  }
}

TEST(Platforms, AJumpOffATurntableGoesStraight) {
  Simulation sim;
  sim.add_static({Shape::box({99, 1, 99})}, {0, -2, 0});
  sim.add_body({Shape::cylinder(2, 1)}, {0, -0.5F, 0}, {.kind = BodyKind::kinematic, .angular_velocity = {0, 2, 0}});
  const Entity rider = spawn_character(sim, {1.9F, 0, 0});
  sim.run(3);
  sim.world.get<Character>(rider).jump = 5;
  sim.world.get<Character>(rider).walk = {4, 0, 0};
  sim.run(10);
  const Vec3 velocity = sim.world.get<Character>(rider).velocity;
  sim.run(30);
  EXPECT_GT(-velocity.z, 3.5F);
  EXPECT_TRUE(is_near(sim.world.get<Character>(rider).velocity, velocity - Vec3(0, 30 * tick * g, 0), 1e-3F));
}

TEST(Platforms, CratesAndOtherCharactersRideAlong) {
  const auto ride = [](Vec3 velocity) {
    Simulation sim(no_sleep);
    const Entity deck =
        sim.add_body({Shape::box({30, 1, 30})}, {0, -0.5F, 0}, {.kind = BodyKind::kinematic, .velocity = velocity});
    const auto add_rider = [&](Vec3 position, Vec3 walk) {
      return spawn_character(sim, position, {.walk = walk, .velocity = velocity, .ground_velocity = velocity});
    };
    sim.add_body({Shape::box({2, 1, 2})}, {0, 0.5F, 0}, {.velocity = velocity, .mass = 200});
    sim.add_body({}, {6, 0.5F, -5}, {.velocity = velocity, .mass = 20, .can_turn = false});
    const std::array riders{add_rider({0, 1, 0}, Vec3(0)),     add_rider({0, 0, 5}, Vec3(0)),
                            add_rider({0, 1.81F, 5}, Vec3(0)), add_rider({4, 0, -5}, {2, 0, 0}),
                            add_rider({-8, 0, 0}, {2, 0, 0}),  add_rider({-6, 0, 0}, Vec3(0))};
    std::vector<RiderSample> samples;
    for (int step = 0; step < 90; ++step) {
      for (const Entity jumper : {riders[0], riders[2]}) sim.world.get<Character>(jumper).jump = step == 20 ? 3.1F : 0;
      sim.run(1);
      for (const Entity rider : riders)
        samples.push_back({sim.position(rider) - sim.position(deck), is_grounded(sim, rider)});
    }
    EXPECT_EQ(sim.world.get<Character>(riders[2]).ground, riders[1]);
    return samples;
  };
  const std::vector<RiderSample> still = ride(Vec3(0));
  for (const Vec3 velocity : {Vec3(0, 10, 0), Vec3(0, -10, 0), Vec3(-30, 5, 0), Vec3(12, 0, 3)}) {
    SCOPED_TRACE(testing::Message() << velocity.x << " " << velocity.y);
    expect_same_ride(ride(velocity), still, 0.03F);
  }
}

TEST(Platforms, AThinLiftCatchesAFallingCharacterAtAnySpeed) {
  for (const float speed : {2.0F, 30.0F, 60.0F, 170.0F, 900.0F}) {
    Simulation sim;
    const Entity lift = sim.add_body({Shape::box({4, 0.05F, 4})}, {0, -0.3F * speed, 0},
                                     {.kind = BodyKind::kinematic, .velocity = {0, speed, 0}});
    const Entity rider = spawn_character(sim, Vec3(0));
    sim.run(30);
    EXPECT_EQ(sim.world.get<Character>(rider).ground, lift);
    EXPECT_TRUE(is_near(feet_of(sim, rider), sim.position(lift) + Vec3(0, 0.025F, 0), 2e-3F));
    EXPECT_TRUE(is_near(sim.world.get<Character>(rider).ground_velocity, {0, speed, 0}, 1e-2F));
  }
}

TEST(Platforms, AThinWallSweepsACharacterAlongAtAnySpeed) {
  for (const bool is_child : {false, true}) {
    for (const float speed : {7.0F, 130.0F, 700.0F}) {
      Simulation sim;
      sim.add_floor();
      const Collider wall{Shape::box({0.05F, 3, 4})};
      const Entity root =
          sim.world.spawn(is_child ? Collider{.layers = 0} : wall, RigidBody{.kind = BodyKind::animated},
                          LocalTransform{.position = {-1, 1.5F, 0}}, WorldTransform{});
      if (is_child) sim.world.set_parent(sim.world.spawn(wall, LocalTransform{}, WorldTransform{}), root);
      const Entity walker = spawn_character(sim, Vec3(0));
      sim.run(2);
      for (int step = 0; step < 7; ++step) {
        sim.world.get<LocalTransform>(root).position.x += speed * tick;
        sim.run(1);
      }
      EXPECT_TRUE(is_near(feet_of(sim, walker), {sim.position(root).x + 0.435F, 0, 0}, 0.01F)) << speed;
    }
  }
}

TEST(Platforms, AStaticWallSweepsARiderOff) {
  Simulation sim;
  sim.add_body({Shape::box({100, 1, 8})}, {0, -0.5F, 0}, {.kind = BodyKind::kinematic, .velocity = {60, 0, 0}});
  sim.add_static({Shape::box({0.1F, 4, 8})}, {10, 2.1F, 0});
  const Entity rider = spawn_character(sim, Vec3(0));
  sim.run(30);
  EXPECT_TRUE(is_near(feet_of(sim, rider), {9.54F, 0, 0}, 2e-3F));
}

TEST(Platforms, ACharacterFromAnOldSaveKeepsRiding) {
  Simulation sim;
  const Entity deck =
      sim.add_body({Shape::box({8, 1, 8})}, {1, -0.5F, 0}, {.kind = BodyKind::kinematic, .velocity = {6, 0, 0}});
  const Entity rider = spawn_character(sim, Vec3(0), {.ground = deck});
  solver_state_of(sim.world.get<Character>(rider)).foothold_in_ground = {-1, 0.5F, 0};
  EXPECT_TRUE(stays_grounded(sim, rider, 10));
  EXPECT_TRUE(is_near(feet_of(sim, rider), {1, 0, 0}, 1e-3F));
}

TEST(Platforms, DamagedStateNeverMovesACharacterFar) {
  for (const float bad : {std::numeric_limits<float>::quiet_NaN(), unlimited, 1e30F, -1e9F}) {
    for (int field = 0; field < 8; ++field) {
      Simulation sim;
      sim.add_floor();
      const Entity rider = spawn_character(sim, Vec3(0));
      sim.run(2);
      Character& character = sim.world.get<Character>(rider);
      if (field % 4 == 0) solver_state_of(character).ground_pose = {Vec3(bad)};
      if (field % 4 == 1) solver_state_of(character).ground_pose = {Vec3(0), Quat(bad, Vec3(bad))};
      if (field % 4 == 2) character.ground_velocity = Vec3(bad);
      if (field % 4 == 3) character.foothold = Vec3(bad);
      if (field >= 4) character.ground = {};
      EXPECT_TRUE(stays_grounded(sim, rider, 3)) << bad << " " << field;
      EXPECT_TRUE(is_near(feet_of(sim, rider), Vec3(0), 2e-3F)) << bad << " " << field;
    }
  }
}

TEST(Platforms, AClientThatIsNotToldTheGroundMovesAsTheServerDoes) {
  const auto compare = [](const auto& build) {
    std::array<Simulation, 2> sims;
    std::array<std::function<void()>, 2> steps{build(sims[0]), build(sims[1])};
    const Entity rider = spawn_character(sims[0], Vec3(0));
    ASSERT_EQ(spawn_character(sims[1], Vec3(0)), rider);
    for (Simulation& sim : sims) sim.run(2);
    int grounded_steps = 0;
    for (int step = 0; step < 215; ++step) {
      Character& predicted = sims[1].world.get<Character>(rider);
      predicted.ground = {};
      solver_state_of(predicted).foothold_in_ground = {1, 2, 3};
      ASSERT_EQ(predicted.is_grounded(), is_grounded(sims[0], rider));
      grounded_steps += predicted.is_grounded() ? 1 : 0;
      for (std::size_t i = 0; i < 2; ++i) {
        tour_the_lift(sims[i].world.get<Character>(rider), step);
        steps[i]();
      }
      ASSERT_EQ(sims[1].position(rider), sims[0].position(rider)) << step;
      const Character& server = sims[0].world.get<Character>(rider);
      const Character& client = sims[1].world.get<Character>(rider);
      ASSERT_EQ(std::tie(client.velocity, client.ground_velocity, client.ground, client.foothold),
                std::tie(server.velocity, server.ground_velocity, server.ground, server.foothold));
    }
    EXPECT_GT(grounded_steps, 80);
  };
  for (const LiftKind kind : {LiftKind::separate_bodies, LiftKind::compound, LiftKind::animated,
                              LiftKind::static_children, LiftKind::written_transform}) {
    for (const Vec3 velocity : {Vec3(0), Vec3(2, -1, 1)}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(kind) << ": " << velocity.x);
      compare([&](Simulation& sim) { return [lift = Lift(sim, kind), velocity]() mutable { lift.step(velocity); }; });
    }
  }
  compare([](Simulation& sim) {
    for (int i = 0; i < 144; ++i) sim.add_static({}, Vec3(i % 12 - 5, -0.5F, i / 12 - 5));
    return [&sim] { sim.run(1); };
  });
  compare([](Simulation& sim) {
    sim.add_voxel_floor();
    return [&sim] { sim.run(1); };
  });
  compare([](Simulation& sim) {
    sim.add_body({Shape::box({30, 1, 30})}, {1, -0.5F, 0},
                 {.kind = BodyKind::kinematic, .velocity = {0, -0.1F, 50}, .angular_velocity = {0, 1, 0}});
    sim.add_static({Shape::box({3, 1, 3})}, {0, -9, 0});
    return [&sim] { sim.run(1); };
  });
  compare([](Simulation& sim) {
    sim.add_static({Shape::box({99, 1, 99})}, {0, -1.5F, 0});
    sim.add_body({.shape = Shape::box({20, 1, 20}), .friction = 0}, {0, -0.5F, 0}, {.velocity = {1, 0, 0}});
    return [&sim] { sim.run(1); };
  });
}

}  // namespace
}  // namespace throng::test
