// Height fields: as a value that is edited, saved and sent, and as ground that must behave like the equal mesh.
#include <throng/save.hpp>
#include <throng/scene/drawable.hpp>

#include "net/encoding/value_codec.hpp"
#include "physics/shapes/height_field_shape.hpp"
#include "physics/simulation.hpp"
#include "support/files.hpp"

#include <climits>
#include <cmath>

namespace throng::test {
namespace {

namespace inner = detail::physics;

/// The same data as a height field, in plain lists.
struct PlainField {
  Int2 cells;
  std::vector<float> heights = std::vector<float>(static_cast<std::size_t>((cells.x + 1) * (cells.y + 1)));
  std::vector<bool> holes = std::vector<bool>(heights.size());

  [[nodiscard]] std::size_t index(int x, int z) const { return static_cast<unsigned>(z * (cells.x + 1) + x); }
};

Int2 random_below(Random& random, Int2 bound) {
  const std::uint32_t x = random.below(static_cast<std::uint32_t>(bound.x));
  return {x, random.below(static_cast<std::uint32_t>(bound.y))};
}

void edit_both(Random& random, HeightField& field, PlainField& plain) {
  const bool edits_holes = random.chance(0.4F);
  const Int2 size = plain.cells + (edits_holes ? 0 : 1);
  const Int2 first = random_below(random, size);
  const Int2 count = random_below(random, glm::min(size - first, Int2(5))) + 1;
  const bool are_open = random.chance(0.6F);
  std::vector<float> heights;
  for (int i = 0; i < count.x * count.y; ++i) {
    const std::size_t index = plain.index(first.x + i % count.x, first.y + i / count.x);
    if (edits_holes) plain.holes[index] = are_open;
    if (!edits_holes) plain.heights[index] = heights.emplace_back(random.uniform(-1, 1));
  }
  ASSERT_TRUE(
      succeeds(edits_holes ? field.set_holes(first, count, are_open) : field.set_heights(first, count, heights)));
}

/// Returns rolling hills with some rough patches and holes.
HeightField rough_field(Random& random, Int2 cells, const HeightFieldOptions& options) {
  PlainField plain{cells};
  for (int z = 0; z <= cells.y; ++z) {
    for (int x = 0; x <= cells.x; ++x)
      plain.heights[plain.index(x, z)] =
          std::sin(0.2F * static_cast<float>(x)) * std::cos(0.3F * static_cast<float>(z));
  }
  HeightField field = HeightField::of(cells, plain.heights, options).value();
  for (int edit = 0; edit < 25; ++edit) edit_both(random, field, plain);
  return field;
}

/// Adds a flat field of 1 m cells at y = 0, from -20 to 20.
Entity add_flat_field(Simulation& sim, const HeightFieldOptions& options = {}) {
  return sim.world.spawn(HeightField::of({40, 40}, {}, options).value(), Collider{Shape::height_field()},
                         LocalTransform{.position = {-20, 0, -20}});
}

TEST(HeightFields, EditsMatchPlainListsAndLeaveCopiesAlone) {
  Random random(1);
  for (const Int2 cells : {Int2(1, 1), Int2(16, 16), Int2(17, 33), Int2(70, 3)}) {
    HeightField field = HeightField::of(cells).value();
    const HeightField copy = field;
    PlainField plain{cells};
    for (int edit = 0; edit < 150; ++edit) edit_both(random, field, plain);

    HeightField direct = HeightField::of(cells, plain.heights).value();
    for (int z = 0; z <= cells.y; ++z) {
      for (int x = 0; x <= cells.x; ++x) {
        ASSERT_EQ(field.height({x, z}), plain.heights[plain.index(x, z)]);
        ASSERT_EQ(copy.height({x, z}), 0);
        ASSERT_EQ(field.is_hole({x, z}), plain.holes[plain.index(x, z)] || x == cells.x || z == cells.y);
        ASSERT_TRUE(!plain.holes[plain.index(x, z)] || direct.set_hole({x, z}));
      }
    }
    EXPECT_EQ(field, direct);
    EXPECT_NE(field, copy);
    EXPECT_EQ(inner::height_field_from_bytes(inner::bytes_of_height_field(field)).value(), field);
  }
}

TEST(HeightFields, BadInputFailsAndChangesNothing) {
  const std::array three{0.0F, 1.0F, 2.0F};
  EXPECT_TRUE(fails_with(HeightField::of({0, 4}), {"from 1 to 4096"}));
  EXPECT_TRUE(fails_with(HeightField::of({4, INT_MAX}), {"from 1 to 4096"}));
  EXPECT_TRUE(fails_with(HeightField::of({1, 1}, three), {"need 4 heights"}));
  EXPECT_TRUE(fails_with(HeightField::of({1, 1}, {}, {.cell_size = 0}), {"cell size"}));
  EXPECT_TRUE(fails_with(HeightField::of({1, 1}, {}, {.thickness = NAN}), {"thickness"}));

  HeightField field = HeightField::of({4, 4}).value();
  const HeightField before = field;
  EXPECT_TRUE(fails_with(field.set_height({1, 1}, NAN), {"not finite"}));
  EXPECT_TRUE(fails_with(field.set_heights({3, 0}, {3, 1}, three), {"not within"}));
  EXPECT_TRUE(fails_with(field.set_heights({0, 0}, {2, 1}, three), {"need 2 heights"}));
  EXPECT_TRUE(fails_with(field.set_holes({1, 1}, {INT_MAX, 1}), {"not within"}));
  EXPECT_TRUE(fails_with(field.set_hole({4, 0}), {"not within"}));
  EXPECT_TRUE(fails_with(HeightField().set_height({0, 0}, 1), {"not within"}));
  EXPECT_TRUE(succeeds(field.set_height({4, 4}, -0.0F)));
  EXPECT_EQ(field, before);
  EXPECT_FALSE(field.height({5, 0}) || field.height_at({NAN, 0, 1}) || HeightField().height_at(Vec3(0)));
  EXPECT_EQ(field.to_mesh({3, -9}, Int2(INT_MAX)).indices.size(), 4 * 6);

  std::vector<std::byte> bytes = inner::bytes_of_height_field(field);
  for (std::size_t size = 1; size < bytes.size(); ++size)
    EXPECT_FALSE(inner::height_field_from_bytes(std::span(bytes).first(size)));
  std::ranges::fill(std::span(bytes).subspan(20, 4), std::byte{0xFF});
  EXPECT_TRUE(fails_with(inner::height_field_from_bytes(bytes), {"damaged"}));
}

TEST(HeightFields, QueriesAgreeWithTheEqualMesh) {
  Random random(2);
  for (const Vec3 scale : {Vec3(1), Vec3(-1.5F, 0.7F, 1), Vec3(0.5F, -3, -1)}) {
    const HeightField field = rough_field(random, {70, 37}, {.cell_size = 0.5F});
    ASSERT_TRUE(succeeds(check_mesh(field.to_mesh())));
    const LocalTransform transform{random.in_sphere(), random_rotation(random), scale};
    Simulation terrain;
    Simulation mesh;
    terrain.world.spawn(field, Collider{Shape::height_field()}, transform);
    mesh.world.spawn(Collider{Shape::mesh(field.to_mesh()).value()}, transform);
    const ColliderIndex& found = index_colliders(terrain.world);
    const ColliderIndex& expected = index_colliders(mesh.world);
    const auto random_point = [&] {
      const Vec3 local = field.bounds().centre() + random.in_sphere() * Vec3(22, 2, 12);
      return WorldTransform::of(transform).transform_point(local);
    };
    for (int i = 0; i < 300; ++i) {
      const Vec3 from = random_point();
      const Vec3 direction = glm::normalize(random_point() - from);
      const auto expect_same = [](const ColliderHit& one, const ColliderHit& other) {
        EXPECT_NEAR(std::min(one.time, 1e3F), std::min(other.time, 1e3F), 5e-3);
      };
      expect_same(found.cast(RayCast{{from, direction}}), expected.cast(RayCast{{from, direction}}));
      const ShapeSweep sweep{random_shape(random, 4), {from, random_rotation(random)}, direction};
      expect_same(found.sweep(sweep), expected.sweep(sweep));
      EXPECT_NEAR(found.closest_point({from}).distance, expected.closest_point({from}).distance, 1e-4);
      std::vector<Entity> in_terrain;
      std::vector<Entity> in_mesh;
      found.all_overlapping({sweep.shape, sweep.start}, in_terrain);
      expected.all_overlapping({sweep.shape, sweep.start}, in_mesh);
      EXPECT_EQ(in_terrain.size(), in_mesh.size());
    }
  }
}

TEST(HeightFields, HeightAtIsWhereARayFromAboveLands) {
  Random random(3);
  const HeightField field = rough_field(random, {20, 20}, {.cell_size = 2});
  Simulation sim;
  sim.world.spawn(Collider{Shape::mesh(field.to_mesh()).value()});
  const ColliderIndex& colliders = index_colliders(sim.world);
  for (int i = 0; i < 500; ++i) {
    const Vec3 from = Vec3(20, 10, 20) + random.in_sphere() * Vec3(25, 0, 25);
    const ColliderHit hit = colliders.cast(RayCast{{from, {0, -1, 0}}});
    EXPECT_NEAR(field.height_at(from).value_or(99), hit ? hit.point.y : 99, 1e-4);
  }
}

TEST(HeightFields, BodiesComeToRestOnTheSurface) {
  Random random(4);
  std::vector<float> heights;
  for (int i = 0; i < 41 * 41; ++i) {
    const Vec2 at = Vec2(Int2(i % 41, i / 41) - 20) / 2.0F;
    heights.push_back(0.05F * glm::dot(at, at) + 0.1F * std::sin(2 * at.x) * std::sin(at.y));
  }
  const HeightField field = HeightField::of({40, 40}, heights, {.cell_size = 0.5F}).value();
  Simulation sim;
  sim.world.spawn(field, Collider{Shape::height_field()});
  for (int i = 0; i < 16; ++i) {
    const Shape shape = random_shape(random);
    sim.add_body({shape}, Vec3(6, 4, 6) + Vec3(Int3(i % 4, 0, i / 4)) * 2.5F, {.angular_damping = 2},
                 random_rotation(random));
  }
  sim.run(900);
  EXPECT_LT(physics_stats(sim.world).penetration, 0.01F);
  sim.world.query<const LocalTransform, const RigidBody>().each([&](const LocalTransform& at, const RigidBody& body) {
    EXPECT_GT(at.position.y, field.height_at(at.position).value());
    EXPECT_LT(glm::length(body.velocity), 0.1F);
  });
}

TEST(HeightFields, AnEditWakesOnlyTheSleepersThatItTouches) {
  Simulation sim;
  const Entity terrain = add_flat_field(sim);
  const Entity dropped = sim.add_body({Shape::box(Vec3(0.5F))}, {0.5F, 0.25F, 0.5F});
  const Entity buried = sim.add_body({}, {-10, 0.5F, -10});
  const Entity spared = sim.add_body({}, {4, 0.5F, 4});
  sim.run(60);
  ASSERT_EQ(physics_stats(sim.world).awake_bodies, 0);

  auto& field = sim.world.get<HeightField>(terrain);
  ASSERT_TRUE(succeeds(field.set_hole({20, 20})));
  ASSERT_TRUE(succeeds(field.set_heights({7, 7}, {7, 7}, std::vector(49, 5.0F))));
  sim.run(1);
  EXPECT_TRUE(sim.body(spared).is_asleep());
  sim.run(240);
  EXPECT_LT(sim.position(dropped).y, -50);
  EXPECT_TRUE(is_near(sim.position(buried), {-10, 5.5F, -10}, 0.02F));
}

TEST(HeightFields, ABallThatRollsIntoAHoleDoesNotComeBackUp) {
  Simulation sim;
  ASSERT_TRUE(succeeds(sim.world.get<HeightField>(add_flat_field(sim)).set_holes({20, 19}, {3, 2})));
  const Entity ball = sim.add_body({Shape::sphere(0.2F)}, {-1, 0.2F, 0.3F}, {.velocity = {4, 0, 0}});
  sim.run(240);
  EXPECT_LT(sim.position(ball).y, -25);
}

TEST(HeightFields, OnlyTheSolidLayerPushesThingsUp) {
  Simulation sim;
  add_flat_field(sim, {.thickness = 2});
  sim.add_static({Shape::box({30, 1, 30})}, {0, -5.5F, 0});
  const Entity in_cave = sim.add_body({}, {0, -4, 0});
  const Entity in_ground = sim.add_body({}, {3, -1.5F, 0});
  const Entity pebble = sim.add_body({Shape::sphere(0.03F)}, {-3, -1.5F, 0});
  const Entity hero =
      sim.world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{}, LocalTransform{.position = {6, -1, 0}});
  sim.run(180);
  EXPECT_NEAR(sim.position(in_cave).y, -4.5F, 5e-3);
  EXPECT_NEAR(sim.position(in_ground).y, 0.5F, 5e-3);
  EXPECT_NEAR(sim.position(pebble).y, 0.03F, 5e-3);
  EXPECT_NEAR(sim.position(hero).y, 0.91F, 0.01);
}

TEST(HeightFields, AKinematicFieldCarriesBodiesAndADynamicOneIsAFault) {
  Simulation sim;
  const Entity terrain = add_flat_field(sim);
  sim.world.add(terrain, RigidBody{.kind = BodyKind::kinematic, .velocity = {1, 0.5F, 0}});
  const Entity box = sim.add_body({}, {0, 0.5F, 0}, {.velocity = {1, 0.5F, 0}});
  sim.world.spawn(HeightField(), Collider{Shape::height_field()});
  sim.run(120);
  EXPECT_TRUE(is_near(sim.position(box), {2, 1.5F, 0}, 0.02F));
  EXPECT_TRUE(sim.faults.empty());

  sim.edit_body(terrain).kind = BodyKind::dynamic;
  sim.add_static({Shape::height_field()}, Vec3(0));
  sim.run(1);
  EXPECT_THAT(sim.faults, testing::UnorderedElementsAre(testing::Field(&PhysicsFault::kind, FaultKind::dynamic_surface),
                                                        testing::Field(&PhysicsFault::kind, FaultKind::shape)));
}

TEST(HeightFields, RewindingAndLoadingRepeatTheSameSteps) {
  const TemporaryFolder folder;
  const std::string path = folder.write("terrain.throng", "");
  Simulation sim({.sleep_speed = 0.3F, .sleep_time = 0.1F});
  const Entity terrain = add_flat_field(sim);
  Random random(5);
  for (int i = 0; i < 12; ++i) sim.add_body({random_shape(random)}, Vec3(Int3(i % 4, 1, i / 4)) * Vec3(3, 1, 3));
  const auto run_with_edits = [&](std::uint64_t seed) {
    Random edits(seed);
    for (int edit = 0; edit < 20; ++edit) {
      auto& field = sim.world.get<HeightField>(terrain);
      const Int2 at = random_below(edits, {10, 10}) + 20;
      EXPECT_TRUE(edit % 5 == 0 ? field.set_hole(at) : field.set_height(at, edits.uniform(-0.5F, 0.5F)));
      sim.run(4);
    }
    return sim.world.hash();
  };
  run_with_edits(1);
  const auto snapshot = sim.world.snapshot();
  ASSERT_TRUE(succeeds(save_world(sim.world, path)));
  const std::uint64_t expected = run_with_edits(2);
  sim.world.restore(snapshot);
  EXPECT_EQ(run_with_edits(2), expected);
  sim.world = World(sim.scheduler);
  ASSERT_TRUE(succeeds(load_world(sim.world, path)));
  EXPECT_EQ(run_with_edits(2), expected);
}

TEST(HeightFields, ReplicationCarriesTheWholeFieldAndAnEditChangesOneWord) {
  Random random(6);
  HeightField field = rough_field(random, {30, 20}, {.cell_size = 3, .thickness = 1});
  const detail::net::ValueCodec codec(detail::type_of<HeightField>(), {});
  detail::net::WordVector before;
  detail::net::WordVector after;
  codec.encode(&field, nullptr, before);
  ASSERT_TRUE(succeeds(field.set_height({16, 16}, 9)));
  codec.encode(&field, nullptr, after);
  HeightField received;
  ASSERT_TRUE(codec.decode(after, nullptr, &received));
  EXPECT_EQ(received, field);
  ASSERT_EQ(before.size(), after.size());
  std::size_t changed = 0;
  for (std::size_t i = 0; i < after.size(); ++i) changed += before[i] != after[i] ? 1U : 0U;
  EXPECT_EQ(changed, 1);
}

TEST(HeightFields, AreWrittenInScenes) {
  Simulation sim;
  Bakers bakers;
  add_physics_bakers(bakers);
  const auto bake = [&](const std::string& terrain) {
    return Scene::read(
        sim.scheduler,
        R"({"objects": {"hill": {"components": {"throng.Model": {}, "throng.HeightFieldShape": )" + terrain + "}}}}",
        "level.json", {.bakers = &bakers});
  };
  EXPECT_TRUE(fails_with(bake(R"({"heights": [[0, 1]]})"), {"level.json:1", "two rows"}));
  EXPECT_TRUE(fails_with(bake(R"({"heights": [[0, 1], [0]]})"), {"row 1"}));
  EXPECT_TRUE(fails_with(bake(R"({"heights": [[0, 1], [0, 0]], "holes": [[1, 0]]})"), {"hole (1, 0)"}));
  const Result<Scene> scene = bake(R"({"heights": [[0, 1, 2], [0, 1, 2]], "holes": [[0, 0]], "cell_size": 4})");
  ASSERT_TRUE(succeeds(scene));
  const Entity hill = scene->spawn(sim.world).find("hill");
  const ColliderIndex& colliders = index_colliders(sim.world);
  EXPECT_FALSE(colliders.cast(RayCast{{{2, 9, 1}, {0, -1, 0}}}));
  EXPECT_NEAR(colliders.cast(RayCast{{{6, 9, 1}, {0, -1, 0}}}).point.y, 1.5F, 1e-5);
  EXPECT_EQ(sim.world.get<Shared<Model>>(hill).value.mesh->indices.size(), 6);
}

}  // namespace
}  // namespace throng::test
