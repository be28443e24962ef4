// The work of a step, a snapshot and a restore follows what is awake and what has changed. These tests count it.
#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/simulation.hpp"
#include "physics/workspace.hpp"

namespace throng::test {
namespace {

using detail::physics::ChangeTracker;

std::span<const detail::TypeInfo* const> watch_transforms(const detail::Archetype& /*archetype*/) {
  return detail::physics::watched_types<LocalTransform>();
}

TEST(LevelSize, ATrackerListsOnlyTheChunksThatARestoreChanges) {
  Simulation sim;
  const auto spawned = sim.world.spawn_many(10'000, LocalTransform{});
  const std::vector<Entity> all(spawned.begin(), spawned.end());
  ChangeTracker tracker(watch_transforms);
  const auto look = [&] {
    std::ignore = sim.world.mark();
    return tracker.look(sim.world.query<With<LocalTransform>>());
  };
  EXPECT_EQ(look().changed, all);
  const Snapshot before = sim.world.snapshot();
  sim.world.get<LocalTransform>(all[300]).position.x = 1;
  sim.world.destroy(all.back());
  EXPECT_THAT(look().displaced, testing::ElementsAre(all.back()));
  EXPECT_THAT(look().changed, testing::IsEmpty());

  sim.world.restore(before);
  const std::vector<Entity> changed = look().changed;
  EXPECT_THAT(changed, testing::IsSupersetOf({all[300], all.back()}));
  EXPECT_LE(changed.size(), 2 * 128);
}

TEST(LevelSize, TheIndexKeepsItsMemoryThroughARestore) {
  Simulation sim;
  sim.add_floor();
  sim.run(1);
  const auto proxies = [&] {
    return detail::physics::Workspace::of(sim.world.resource<ColliderIndex>()).table.slot_count();
  };
  sim.world.restore(sim.world.snapshot());
  EXPECT_EQ(proxies(), 1);
}

TEST(LevelSize, WakingOneSleeperRewritesOnePageOfContacts) {
  Simulation sim({.sleep_time = 0.05F});
  sim.add_floor();
  std::vector<Entity> crates(400);
  for (std::size_t i = 0; i < crates.size(); ++i) crates[i] = sim.add_body({}, Vec3(2 * (i % 20), 0.5F, 2 * (i / 20)));
  sim.run(12);
  const auto& cache = sim.world.resource<detail::physics::ContactCache>();
  const std::vector<detail::physics::ContactPage> before = cache.pages;
  ASSERT_EQ(before.size(), 7);
  EXPECT_THAT(cache.contacts, testing::IsEmpty());

  sim.edit_body(crates[200]).wake();
  sim.run(1);
  EXPECT_EQ(cache.contacts.size(), 1);
  for (std::size_t page = 0; page < before.size(); ++page)
    EXPECT_EQ(cache.pages[page].contacts.get() != before[page].contacts.get(), page == crates[200].index() / 64);

  for (const Entity crate : crates) sim.world.destroy(crate);
  sim.run(1);
  for (const auto& page : cache.pages) EXPECT_FALSE(page.contacts);
}

}  // namespace
}  // namespace throng::test
