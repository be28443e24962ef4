// Trigger events, against overlaps that are worked out from the poses.
#include "physics/simulation.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace throng::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

Collider trigger_of(const Shape& shape) { return {.shape = shape, .is_trigger = true}; }

/// Spheres of which some are triggers, which are added, moved, stopped and destroyed at random.
class SphereCrowd {
 public:
  SphereCrowd(std::uint64_t seed, float share_of_triggers) : random_(seed), share_of_triggers_(share_of_triggers) {
    for (int i = 0; i < 40; ++i) add();
  }

  void change() {
    const auto chosen = spheres_.begin() + random_.below(static_cast<std::uint32_t>(spheres_.size()));
    const std::uint32_t action = random_.below(4);
    if (action == 0) {
      sim.world.destroy(*chosen);
      spheres_.erase(chosen);
      add();
    } else if (action == 1) {
      sim.world.get<LocalTransform>(*chosen).position = 3.0F * random_.in_sphere();
    } else if (sim.world.has<RigidBody>(*chosen)) {
      sim.edit_body(*chosen).velocity = action == 2 ? 4.0F * random_.in_sphere() : Vec3(0);
    }
  }

  [[nodiscard]] std::set<std::pair<Entity, Entity>> overlaps() const {
    const auto is_trigger = [&](Entity entity) { return sim.world.get<Collider>(entity).is_trigger; };
    std::set<std::pair<Entity, Entity>> pairs;
    for (const Entity trigger : spheres_) {
      for (const Entity visitor : spheres_) {
        if (is_trigger(trigger) && !is_trigger(visitor) &&
            (sim.world.has<RigidBody>(trigger) || sim.world.has<RigidBody>(visitor)) &&
            glm::length(sim.position(trigger) - sim.position(visitor)) <= 2)
          pairs.emplace(trigger, visitor);
      }
    }
    return pairs;
  }

  Simulation sim{{.sleep_time = 0}, 2};

 private:
  void add() {
    const Collider collider{.shape = Shape::sphere(1), .is_trigger = random_.chance(share_of_triggers_)};
    const Vec3 position = 3.0F * random_.in_sphere();
    spheres_.push_back(random_.chance(0.3F) ? sim.add_static(collider, position)
                                            : sim.add_body(collider, position, {.kind = BodyKind::kinematic}));
  }

  Random random_;
  float share_of_triggers_;
  std::vector<Entity> spheres_;
};

TEST(Triggers, TheEventsAddUpToTheOverlapsAtTheEndOfEachStep) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    SphereCrowd crowd(seed, seed % 2 == 0 ? 0.08F : 0.5F);
    std::set<std::pair<Entity, Entity>> begun;
    for (int step = 0; step < 100; ++step) {
      crowd.change();
      crowd.sim.run(1);
      const auto pair_of = [](const TriggerEvent& event) { return std::pair(event.trigger, event.visitor); };
      ASSERT_TRUE(std::ranges::is_sorted(crowd.sim.triggers, {}, pair_of));
      for (const TriggerEvent& event : std::exchange(crowd.sim.triggers, {}))
        ASSERT_TRUE(event.phase == TouchPhase::began ? begun.insert(pair_of(event)).second
                                                     : begun.erase(pair_of(event)) == 1);
      ASSERT_EQ(begun, crowd.overlaps()) << seed << " " << step;
    }
    EXPECT_GT(physics_stats(crowd.sim.world).sleeping_bodies, 5);
  }
}

TEST(Triggers, PassingRightThroughBeginsAndEndsButTeleportingDoesNot) {
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    Random random(seed);
    Simulation sim(no_gravity);
    const float speed = random.uniform(20, seed % 2 == 0 ? 100 : max_body_speed);
    const Vec3 start(-0.15F - speed * tick * random.uniform(0, 2), 0, 0);
    const RigidBody flying{.kind = seed % 3 == 0 ? BodyKind::kinematic : BodyKind::dynamic, .velocity = {speed, 0, 0}};
    const Collider gate = trigger_of(Shape::box({0.1F, 4, 4}));
    const bool trigger_moves = seed % 4 >= 2;
    const Entity trigger = trigger_moves ? sim.add_body(gate, start, flying) : sim.add_static(gate, Vec3(0));
    const auto add_ball = [&](Vec3 offset) {
      const Collider ball{Shape::sphere(0.05F)};
      if (!trigger_moves) return sim.add_body(ball, start + offset, flying);
      return seed % 5 == 0 ? sim.add_static(ball, offset) : sim.add_body(ball, offset);
    };
    const Entity ball = add_ball(Vec3(0));
    add_ball({0, 2.06F, 0});
    sim.run(5);
    EXPECT_THAT(std::exchange(sim.triggers, {}),
                ElementsAre(FieldsAre(TouchPhase::began, trigger, ball), FieldsAre(TouchPhase::ended, trigger, ball)))
        << seed;

    sim.world.get<LocalTransform>(trigger_moves ? trigger : ball).position.x = -100;
    sim.run(1);
    EXPECT_THAT(sim.triggers, testing::IsEmpty()) << seed;
  }
}

TEST(Triggers, ASwingingTriggerDetectsASleepingBody) {
  Simulation sim({.gravity = Vec3(0)});
  const Entity ball = sim.add_body({Shape::sphere(0.05F)}, {1.2F, 0, -0.6F});
  const Entity sword = sim.add_body(trigger_of(Shape::box({4, 0.1F, 0.02F})), Vec3(0), {.kind = BodyKind::kinematic});
  sim.run(40);
  sim.edit_body(sword).angular_velocity.y = 60;
  sim.run(1);
  EXPECT_THAT(sim.triggers,
              ElementsAre(FieldsAre(TouchPhase::began, sword, ball), FieldsAre(TouchPhase::ended, sword, ball)));
  EXPECT_TRUE(sim.body(ball).is_asleep());
}

TEST(Triggers, ACharacterIsDetectedInTheStepInWhichItEntersOrPasses) {
  Simulation sim;
  sim.add_floor();
  const Entity near = sim.add_static(trigger_of(Shape::box({1, 4, 4})), {0.85F, 0, 0});
  const Entity far = sim.add_static(trigger_of(Shape::box({0.1F, 4, 4})), {3, 0, 0});
  const Entity hero = sim.world.spawn(Collider{Shape::capsule(0.3F, 1.8F)}, Character{.walk = {6, 0, 0}},
                                      LocalTransform{.position = {0, 0.91F, 0}});
  sim.run(1);
  EXPECT_THAT(std::exchange(sim.triggers, {}), ElementsAre(FieldsAre(TouchPhase::began, near, hero)));
  sim.world.get<Character>(hero).walk.x = 300;
  sim.run(1);
  EXPECT_THAT(sim.triggers,
              ElementsAre(FieldsAre(TouchPhase::ended, near, hero), FieldsAre(TouchPhase::began, far, hero),
                          FieldsAre(TouchPhase::ended, far, hero)));
}

TEST(Triggers, ASleepingMeshIsDetectedByAStaticTriggerThatComesAndMoves) {
  Simulation sim;
  const Entity mesh =
      sim.add_body({grid_mesh(2, 1, [](float, float) { return 0.0F; })}, Vec3(0), {.kind = BodyKind::kinematic});
  sim.run(40);
  ASSERT_TRUE(sim.body(mesh).is_asleep());
  const Entity trigger = sim.add_static(trigger_of(Shape::sphere(1)), Vec3(0));
  sim.run(3);
  EXPECT_THAT(std::exchange(sim.triggers, {}), ElementsAre(FieldsAre(TouchPhase::began, trigger, mesh)));
  sim.world.get<LocalTransform>(trigger).position.y = 5;
  sim.run(3);
  EXPECT_THAT(sim.triggers, ElementsAre(FieldsAre(TouchPhase::ended, trigger, mesh)));
}

}  // namespace
}  // namespace throng::test
