// Times physics on a voxel island, without a baseline: each kind of shape, characters, sleeping bodies and queries.
#include <throng/core.hpp>
#include <throng/physics.hpp>
#include <throng/voxel/island.hpp>

#include "../harness.hpp"
#include "tables.hpp"

#include <fmt/core.h>

#include <functional>
#include <vector>

namespace bench::physics {
namespace {

using namespace throng;

/// A physics world whose terrain is the generated voxel island.
struct Island {
  explicit Island(bool can_sleep) {
    world.set_resource(PhysicsSettings{.can_sleep = can_sleep});
    terrain = world.spawn(Voxels{generate_island(scheduler)}, Collider{Shape::voxels()});
    add_physics(schedule);
  }

  /// Returns spawn position `index`, above the terrain. The positions form layers of 100 x 100, `spacing` metres apart.
  [[nodiscard]] Vec3 place(int index, float spacing = 1.5F) const {
    const Vec3 cell(Int3(index % 100 - 50, index / 10'000, index / 100 % 100 - 50));
    const Ray down{cell * spacing + Vec3(0.3F, 500, 0.3F), {0, -1, 0}};
    const BlockHit hit = world.get<Voxels>(terrain).world.cast(down);
    return down.at(hit ? hit.time : 500) + Vec3(0, 1.5F + cell.y * spacing, 0);
  }

  void drop(const Shape& shape, int count) {
    for (int i = 0; i < count; ++i) world.spawn(Collider{shape}, RigidBody{}, LocalTransform{.position = place(i)});
  }

  void run(int steps) {
    for (int step = 0; step < steps; ++step) schedule.run(world, 1.0F / 60);
  }

  Scheduler scheduler{{.threads = 1}};
  World world{scheduler};
  Schedule schedule;
  Entity terrain;
};

Shape pebble() {
  Random random(1);
  std::vector<Vec3> points(16);
  for (Vec3& point : points) point = random.on_sphere() * 0.5F;
  return *Shape::hull(points);
}

void print_time(const std::string& what, int units, const std::function<void()>& work) {
  print_row({what, figure(milliseconds_of(work) / units)});
}

void time_debris() {
  for (const auto& [name, shape] : {std::pair{"spheres", Shape::sphere(0.4F)},
                                    {"boxes", Shape::box(Vec3(0.8F))},
                                    {"capsules", Shape::capsule(0.25F, 1)},
                                    {"hulls of 16 corners", pebble()}}) {
    Island island(false);
    island.drop(shape, 10'000);
    print_time(fmt::format("10,000 {} fall on it", name), 120, [&] { island.run(120); });
  }
}

void time_characters() {
  Island island(true);
  for (int i = 0; i < 10'000; i += 10) {
    const Vec2 way = Random(1, 0, static_cast<std::uint64_t>(i)).on_circle();
    island.world.spawn(Collider{Shape::capsule(0.4F, 1.8F)},
                       Character{.walk = {3 * way.x, 0, 3 * way.y}, .step_height = 1},
                       LocalTransform{.position = island.place(i)});
  }
  print_time("1,000 characters walk on it", 120, [&] { island.run(120); });
}

template <class Question, class Answer = ColliderHit, class Make, class Ask>
void time_queries(const std::string& name, const Island& island, const Make& make, const Ask& ask) {
  std::vector<Question> questions(10'000);
  for (int i = 0; Question & question : questions) {
    const Vec3 direction = Random(2, 0, static_cast<std::uint64_t>(i)).on_sphere();
    question = make(Ray{island.place(i++) + Vec3(0, 1, 0), direction});
  }
  std::vector<Answer> hits(questions.size());
  print_time("10,000 " + name, 1, [&] { ask(questions, hits); });
}

void time_sleepers_and_queries() {
  Island island(true);
  island.drop(Shape::box(Vec3(0.8F)), 10'000);
  island.run(600);
  std::vector<Entity> restless;
  island.world.query<const RigidBody>().each([&](Entity entity, const RigidBody& body) {
    if (!body.is_asleep()) restless.push_back(entity);
  });
  island.world.destroy(restless);
  island.world.spawn(Collider{}, RigidBody{.gravity_scale = 0, .can_sleep = false},
                     LocalTransform{.position = {0, 300, 0}});
  island.run(1);
  print_time("those of 10,000 boxes that have fallen asleep", 120, [&] { island.run(120); });
  print_time("the same, with a block edited in each step", 60, [&] {
    for (int i = 0; i < 60; ++i) {
      island.world.get<Voxels>(island.terrain).world.set({i, 200, 0}, Block::cube());
      island.run(1);
    }
  });

  const auto& index = island.world.resource<ColliderIndex>();
  time_queries<RayCast>(
      "rays of 100 m among those", island, [](const Ray& ray) { return RayCast{ray, 100}; },
      [&](const auto& questions, std::span<ColliderHit> hits) { index.cast(island.scheduler, questions, hits); });
  time_queries<ShapeSweep>(
      "spheres swept 10 m", island,
      [](const Ray& ray) { return ShapeSweep{Shape::sphere(0.3F), {ray.origin}, ray.direction, 10}; },
      [&](const auto& questions, std::span<ColliderHit> hits) { index.sweep(island.scheduler, questions, hits); });
  time_queries<ClosestPointQuery, ClosestPoint>(
      "closest points", island, [](const Ray& ray) { return ClosestPointQuery{ray.origin}; },
      [&](const auto& questions, std::span<ClosestPoint> hits) {
        index.closest_point(island.scheduler, questions, hits);
      });
}

}  // namespace

void time_voxel_island() {
  print_table_head("With an island of 600,000 blocks, on one thread", {"what", "ms"});
  time_debris();
  time_characters();
  time_sleepers_and_queries();
}

}  // namespace bench::physics
