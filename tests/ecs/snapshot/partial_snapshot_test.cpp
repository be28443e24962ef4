// Partial snapshots, against a plain copy of the values.
#include "ecs/internal/partial_snapshot.hpp"

#include <throng/core/random.hpp>
#include <throng/ecs.hpp>

#include "ecs/components.hpp"

#include <gmock/gmock.h>

#include <map>

namespace throng::test::partial_snapshot {

std::map<Entity, int> numbers_of(const World& world) {
  std::map<Entity, int> numbers;
  world.query<const Number>().each([&](Entity entity, const Number& number) { numbers[entity] = number.value; });
  return numbers;
}

/// The values are few, so that many writes and moves leave a row's bytes as they were.
void make_random_changes(World& world, Random& random) {
  for (std::uint32_t left = random.below(12); left > 0; --left) {
    const std::vector<Entity> all = world.query<With<Number>>().entities();
    const Entity entity = all[random.below(static_cast<std::uint32_t>(all.size()))];
    const Number number{static_cast<int>(random.below(2))};
    switch (random.below(5)) {
      case 0: world.destroy(entity); break;
      case 1: world.spawn(number); break;
      case 2: world.add(entity, Tag{}); break;
      case 3: world.remove<Number>(entity); break;
      default: world.get<Number>(entity) = number;
    }
  }
}

using PartialSnapshotTest = WorldTest;

TEST_F(PartialSnapshotTest, FindsExactlyTheValuesThatARollbackChanged) {
  world.spawn_many(600, Number{0});
  const detail::TypeInfo* type = &detail::type_of<Number>();
  std::size_t differences = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Snapshot confirmed = world.snapshot();
    make_random_changes(world, random);
    std::map<Entity, int> before = numbers_of(world);
    detail::PartialSnapshot partial(world, {&type, 1});

    world.restore(confirmed);
    partial.forget_dead_entities();
    std::erase_if(before, [&](const auto& each) { return !world.alive(each.first); });
    make_random_changes(world, random);

    std::map<Entity, std::pair<int, int>> expected;
    for (const auto& [entity, value] : numbers_of(world)) {
      if (before.contains(entity) && before[entity] != value) expected[entity] = {before[entity], value};
    }
    std::map<Entity, std::pair<int, int>> found;
    partial.for_each_difference(*type, [&](Entity entity, const std::byte* old, const std::byte* value) {
      found[entity] = {reinterpret_cast<const Number*>(old)->value, reinterpret_cast<const Number*>(value)->value};
    });
    ASSERT_EQ(found, expected) << "seed " << seed;
    differences += found.size();
  }
  EXPECT_GT(differences, 100U);
}

}  // namespace throng::test::partial_snapshot
