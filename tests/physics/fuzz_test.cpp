// The physics fuzzer: a random level under random edits gives the same hashes on any threads and SIMD target, and
// whatever has happened to its caches. A build with assertions also validates the caches in every step.
// THRONG_TEST_SEEDS multiplies the number of seeds.
#include <throng/save.hpp>

#include "core/internal/assert.hpp"
#include "physics/random_level.hpp"
#include "physics/simulation.hpp"

#include <cstdlib>
#include <deque>
#include <string>

namespace throng::test {
namespace {

std::uint64_t fuzz_seeds(std::uint64_t usual) {
  const char* factor = std::getenv("THRONG_TEST_SEEDS");
  return usual * (factor != nullptr ? std::stoull(factor) : 1);
}

TEST(PhysicsFuzz, ThreadsSimdTargetsAndRollbacksChangeNoHash) {
  Schedule schedule;
  add_physics(schedule);
  add_transform_propagation(schedule);
  for (std::uint64_t seed = 0; seed < fuzz_seeds(1); ++seed) {
    const Verification result = verify(
        {.ticks = 200, .threads = 3}, [&](World& world) { populate_random_level(world, seed); },
        [&](World& world, std::uint64_t now) {
          edit_random_level(world, seed, now);
          schedule.run(world, tick);
        });
    ASSERT_FALSE(result.divergence) << "seed " << seed << ": " << result.divergence->text();
    EXPECT_TRUE(result.uncompared.empty());
  }
}

/// A world that takes detours between its steps, none of which may change its future.
class Wanderer {
 public:
  explicit Wanderer(std::uint64_t seed) : seed_(seed), random_(seed, 1, 1) { populate_random_level(sim.world, seed); }

  /// Arrives at the end of tick `now`, from the end of the tick before.
  void advance(std::uint64_t now) {
    history_.push_back(sim.world.snapshot());
    if (history_.size() > 12) history_.pop_front();
    std::uint64_t from = now;
    switch (random_.below(40)) {
      case 0: reload(); break;
      case 1: sim.world.set_resource(ColliderIndex()); break;
      case 2:
      case 3:
        // Another future, as after a wrong prediction, leaves the caches with what this one never has.
        for (std::uint64_t ahead = 0; ahead < 6; ++ahead) step(seed_ + 1000, now + ahead);
        sim.world.restore(history_.back());
        break;
      case 4:
        history_.resize(1 + random_.below(static_cast<std::uint32_t>(history_.size())));
        from = tick_of_restored(history_.back());
        history_.clear();
        break;
      default: break;
    }
    for (; from <= now; ++from) step(seed_, from);
  }

  Simulation sim{{}, 3};

 private:
  void step(std::uint64_t seed, std::uint64_t now) {
    if (random_.chance(0.1F)) index_colliders(sim.world);
    edit_random_level(sim.world, seed, now);
    if (random_.chance(0.1F)) index_colliders(sim.world);
    sim.run(1);
  }

  std::uint64_t tick_of_restored(const Snapshot& snapshot) {
    sim.world.restore(snapshot);
    const Time* time = sim.world.try_resource<Time>();
    return time != nullptr ? time->tick : 0;
  }

  void reload() {
    const SavedWorld saved = SavedWorld::read(save_to_bytes(sim.world).value().bytes).value();
    history_.clear();
    sim.world = World(sim.scheduler);
    EXPECT_THAT(load_world(sim.world, saved).value().losses, testing::IsEmpty());
  }

  std::uint64_t seed_;
  Random random_;
  std::deque<Snapshot> history_;
};

ColliderHit probe(World& world, Random random) {
  const Ray ray{random.in_sphere() * 8.0F + Vec3(0, 9, 0), random.in_sphere() - Vec3(0, 2, 0)};
  return world.resource<ColliderIndex>().sweep({Shape::sphere(0.3F), {ray.origin}, ray.direction});
}

TEST(PhysicsFuzz, DetoursLoadsAndLostCachesChangeNoHashAndNoQuery) {
  std::size_t most_asleep = 0;
  std::size_t contacts = 0;
  std::size_t triggers = 0;
  for (std::uint64_t seed = 0; seed < fuzz_seeds(detail::assertions_are_on ? 3 : 30); ++seed) {
    Simulation reference;
    populate_random_level(reference.world, seed);
    Wanderer wanderer(seed);
    World& other = wanderer.sim.world;
    for (std::uint64_t now = 0; now < 400; ++now) {
      edit_random_level(reference.world, seed, now);
      reference.run(1);
      wanderer.advance(now);
      ASSERT_EQ(other.hash(), reference.world.hash())
          << "seed " << seed << ", tick " << now << ": " << diff(reference.world, other).front().text();
      ASSERT_TRUE(probe(other, Random(seed, now)) == probe(reference.world, Random(seed, now)))
          << "seed " << seed << ", tick " << now;
      most_asleep = std::max(most_asleep, physics_stats(reference.world).sleeping_bodies);
    }
    for (const PhysicsFault& fault : reference.faults) ASSERT_NE(fault.kind, FaultKind::motion) << "seed " << seed;
    contacts += reference.contacts.size();
    triggers += reference.triggers.size();
  }
  EXPECT_GT(most_asleep, 10);
  EXPECT_GT(contacts, 100);
  EXPECT_GT(triggers, 10);
}

}  // namespace
}  // namespace throng::test
