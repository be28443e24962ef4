#include "render/fixture.hpp"
#include "support/simd.hpp"

namespace throng::test {
namespace {

struct Mover {
  float mass;
  Vec3 position;
  Vec3 velocity;
};

struct Extra {};

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// Every layout, in archetypes that end inside blocks.
struct Multitude {
  explicit Multitude(std::size_t threads) : scheduler({.threads = threads}) {
    Random random(7);
    const Shared ball{Model{.shape = BuiltInShape::sphere}};
    for (std::uint32_t number = 0; number < 12'000; ++number) {
      const Vec3 at = random.on_sphere() * std::exp2(random.uniform(1, 12));
      const Vec3 velocity = random.in_sphere();
      WorldTransform placed = WorldTransform::of({at, axis_angle(random.on_sphere(), 2), random.on_sphere() * 2.0F});
      Entity entity;
      switch (number % 4) {
        case 0: entity = world.spawn(Spot{at}), placed = {.position = at}; break;
        case 1: entity = world.spawn(Mover{1, at, velocity}), placed = facing(at, velocity); break;
        case 2: entity = world.spawn(placed, ball, LocalTransform{}); break;
        default: entity = world.spawn(placed, ball);
      }
      world.add(entity, tint_for(number));
      if (random.below(5) == 0) world.add(entity, Extra{});
      truth.push_back(placed);
    }
    stage.add<&Spot::value>({.model = ball.value});
    stage.add<&Mover::position, &Mover::velocity>({.model = ball.value});
  }

  Scheduler scheduler;
  World world{scheduler};
  Stage stage{world};
  std::vector<WorldTransform> truth;
};

bool shows(const Camera& camera, Vec3 point) {
  const std::optional<Vec2> pixel = camera.pixel_of(point);
  const float depth = glm::dot(point - camera.eye, glm::normalize(camera.target - camera.eye));
  return pixel && pixel->x >= 0 && pixel->x <= 1280 && pixel->y >= 0 && pixel->y <= 720 &&
         depth >= camera.near_depth() && depth <= camera.max_depth;
}

bool shows_any_of(const Camera& camera, const WorldTransform& placed, float radius) {
  Random random(3);
  for (int i = 0; i < 12; ++i) {
    if (shows(camera, placed.transform_point(random.on_sphere() * radius))) return true;
  }
  return false;
}

void check_instance(const Camera& camera, const WorldTransform& truth, const Drawn* drawn) {
  const bool is_seen = drawn != nullptr && drawn->batch->instances.seen;
  EXPECT_TRUE(is_seen || !shows_any_of(camera, truth, 0.5F));
  if (!is_seen) return;

  // Nothing is kept that is far outside.
  Camera wider = camera;
  wider.eye += glm::normalize(camera.eye - camera.target) * 12.0F;
  wider.max_depth += 24;
  wider.field_of_view *= 1.02F;
  EXPECT_TRUE(shows(wider, truth.position));

  EXPECT_EQ(drawn->transform.position, truth.position);
  const float depth = glm::dot(truth.position - camera.eye, glm::normalize(camera.target - camera.eye));
  const float size = std::max({glm::length(truth.x_axis), glm::length(truth.y_axis), glm::length(truth.z_axis)});
  const float pixels = size * camera.focal_length() / std::max(depth, 1e-3F);
  if (drawn->batch->geometry == nullptr) {
    EXPECT_LT(pixels, 3);
  } else {
    EXPECT_GT(pixels, 2);
    EXPECT_EQ(drawn->transform, truth);
    EXPECT_EQ(drawn->batch->instances.mirrored, truth.determinant() < 0);
    EXPECT_TRUE(pixels > 10 || drawn->batch->geometry->indices.size() / 3 <= 48);
    EXPECT_TRUE(pixels < 60 || drawn->batch->geometry->indices.size() / 3 > 1000);
  }
}

TEST(Culling, KeepsWhatShowsAndPacksItUnchanged) {
  Multitude crowd(2);
  Random random(1);
  on_every_simd_target([&] {
    const Camera camera{
        .eye = random.on_sphere() * 20.0F, .field_of_view = random.uniform(0.6F, 1.5F), .max_depth = 3000};
    const Frame& frame = crowd.stage.gather(camera);
    const std::map<std::uint32_t, Drawn> drawn = instances_of(frame);
    EXPECT_GT(drawn.size(), 1000);
    EXPECT_LT(drawn.size(), 9000);
    const WorldTransform into_box = frame.shadows.value().placement.inverse();
    for (std::uint32_t number = 0; number < crowd.truth.size() && !testing::Test::HasFailure(); ++number) {
      const auto found = drawn.find(number);
      check_instance(camera, crowd.truth[number], found != drawn.end() ? &found->second : nullptr);
      const bool casts = Box::around(Vec3(0), Vec3(1)).contains(into_box.transform_point(crowd.truth[number].position));
      EXPECT_TRUE(found != drawn.end() || !casts);
    }
  });
}

TEST(Culling, GivesOneOrderOnAnyNumberOfThreadsAndLeavesTheWorldAlone) {
  const auto order_on = [](std::size_t threads) {
    Multitude crowd(threads);
    const std::uint64_t hash = crowd.world.hash();
    std::vector<Colour> order;
    for (const float distance : {9000.0F, 30.0F, 300.0F}) {
      for (const ModelBatch& batch : crowd.stage.gather({.eye = Vec3(distance)}, Moment{order.size(), 0.5F}).batches) {
        for (std::size_t i = 0; i < batch.instances.size(); ++i) order.push_back(batch.instances.tint(i));
      }
    }
    EXPECT_EQ(crowd.world.hash(), hash);
    return order;
  };
  EXPECT_TRUE(order_on(1) == order_on(7));
}

TEST_F(StageTest, OneLookIsOneBatchAcrossArchetypesAndSources) {
  stage.add<&Spot::value>();
  stage.add<&Mover::position>();
  world.spawn_many(3000, Spot{});
  world.spawn_many(5, Spot{}, Extra{});
  world.spawn(Mover{}, Tint{{1, 2, 3}});
  world.spawn(Spot{}, Shared{Model{}}, WorldTransform{.position = {1, 0, 0}});
  world.spawn(Spot{}, Prefab{});
  const Frame& frame = stage.gather(camera);
  ASSERT_EQ(frame.batches.size(), 1);
  EXPECT_THAT(frame.batches[0].instances.positions, testing::AllOf(testing::SizeIs(3007), testing::Each(Vec3(0))));
  EXPECT_EQ(std::ranges::count(frame.batches[0].instances.tints, Colour{}), 3006);

  world.spawn(Spot{}, Shared{Material{.unlit = true}});
  EXPECT_EQ(stage.gather(camera).batches.size(), 2);
}

TEST_F(StageTest, AComponentCanGiveTheTint) {
  stage.add<&Mover::position>({}, [](const Mover& mover) { return Colour{static_cast<std::uint8_t>(mover.mass)}; });
  world.spawn(Mover{.mass = 9, .position = Vec3(0), .velocity = Vec3(0)});
  EXPECT_THAT(stage.gather(camera).batches.at(0).instances.tints, testing::ElementsAre(Colour{9}));
}

TEST_F(StageTest, WhatIsNotFiniteIsLeftOut) {
  stage.add<&Spot::value>();
  for (const float wrong :
       {not_a_number, std::numeric_limits<float>::infinity(), -std::numeric_limits<float>::infinity()}) {
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 place(0);
      place[axis] = wrong;
      world.spawn(Spot{place});
      world.spawn(WorldTransform{.position = place}, Shared{Model{}});
      world.spawn(WorldTransform{.y_axis = place}, Shared{Model{}});
      world.spawn(WorldTransform{}, Shared{Model{.size = place}});
    }
  }
  on_every_simd_target([&] {
    EXPECT_THAT(stage.gather(camera).batches, testing::IsEmpty());
    EXPECT_THAT(stage.gather({.eye = {3, 4, 5}}).batches, testing::IsEmpty());
  });
  EXPECT_TRUE(stage.bounds().empty());
  EXPECT_FALSE(stage.pick(camera, {640, 360}));
}

TEST_F(StageTest, StaticInstancesAreSentAgainOnlyWhenTheyChange) {
  std::vector<Entity> entities(300);
  for (std::uint32_t i = 0; i < 300; ++i) entities[i] = world.spawn(WorldTransform{}, Shared{Model{}}, tint_for(i));
  const Entity ball = world.spawn(WorldTransform{}, Shared{Model{.shape = BuiltInShape::sphere}}, tint_for(999));
  std::shared_ptr<const Residents> last;
  const auto is_sent = [&] {
    const std::map<std::uint32_t, Drawn> drawn = instances_of(stage.gather(camera));
    const auto models = world.query<const WorldTransform, const Tint>();
    EXPECT_EQ(drawn.size(), models.count());
    models.each([&](const WorldTransform& placed, const Tint& tint) {
      EXPECT_EQ(drawn.at(std::bit_cast<std::uint32_t>(tint)).transform, placed);
    });
    const std::shared_ptr<const Residents>& residents = drawn.at(0).batch->instances.residents;
    return std::exchange(last, residents) != residents;
  };
  EXPECT_TRUE(is_sent());
  const Snapshot start = world.snapshot();
  camera.eye.x += 1;
  world.get<WorldTransform>(ball).position.y = 1;
  EXPECT_FALSE(is_sent());
  world.get<WorldTransform>(entities[200]).position.y = 1;
  EXPECT_TRUE(is_sent());
  world.get<Tint>(entities[7]) = tint_for(500);
  EXPECT_TRUE(is_sent());
  world.destroy(entities.back());
  EXPECT_TRUE(is_sent());
  world.destroy(entities[298]);
  world.spawn(WorldTransform{}, Shared{Model{}}, tint_for(501), Extra{});
  EXPECT_TRUE(is_sent());
  world.restore(start);
  EXPECT_TRUE(is_sent());
  EXPECT_FALSE(is_sent());
}

TEST_F(StageTest, AWorldThatIsReplacedLeavesNothingStale) {
  for (const float x : {1.0F, 4.0F}) {
    world = World(scheduler);
    world.spawn(WorldTransform{.position = {x, 0, 0}}, Shared{Model{}});
    EXPECT_EQ(stage.gather(camera).batches.at(0).instances.transform(0).position.x, x);
  }
}

TEST_F(StageTest, ALookThatIsNotSharedIsReported) {
  world.spawn(WorldTransform{}, Model{}, Material{});
  EXPECT_THAT(stage.gather(camera).problems,
              testing::ElementsAre(testing::HasSubstr("Shared{model}"), testing::HasSubstr("Shared{material}")));
}

TEST_F(StageTest, TransparentInstancesComeLastAndFromFarToNear) {
  stage.add<&Spot::value>();
  Random random(1);
  for (int i = 0; i < 700; ++i)
    world.spawn(Spot{random.in_sphere() * 3.0F}, Shared{Material{.colour = {9, 9, 9, 100}}});
  world.spawn(Spot{{0, 0, -50}}, Shared{Material{.colour = {1, 1, 1, 100}}});
  world.spawn(Spot{});
  const Frame& frame = stage.gather(camera);
  ASSERT_EQ(frame.batches.size(), 3);
  EXPECT_FALSE(frame.batches[0].distance);
  EXPECT_EQ(frame.batches[1].distance, 60);
  EXPECT_FALSE(frame.batches[2].material.casts_shadows);
  EXPECT_TRUE(std::ranges::is_sorted(frame.batches[2].instances.positions, {},
                                     [&](Vec3 place) { return -glm::distance(place, camera.eye); }));
}

}  // namespace
}  // namespace throng::test
