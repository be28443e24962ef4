// A single-player game against a schedule that is run directly.
#include "samples/solo_game.hpp"

#include "samples/arena/arena.hpp"
#include "samples/siege/siege.hpp"

#include <gtest/gtest.h>

namespace samples {
namespace {

using namespace throng;

TEST(SoloGame, WithNoPlayerItRunsAsTheBareScheduleDoes) {
  const arena::Arena replicated({.enemies = 50});
  const siege::Siege lockstep({.raiders = 50, .bullets = 50});
  for (const Sample* sample : std::initializer_list<const Sample*>{&replicated, &lockstep}) {
    Scheduler scheduler({.threads = 1});
    Simulation bare(*sample, scheduler, 3);
    Simulation served(*sample, scheduler, 3);
    for (int server = 0; server < 2; ++server) {
      SoloGame solo(*sample, served);
      for (int tick = 0; tick < 20; ++tick) {
        bare.step();
        solo.step(std::nullopt);
        ASSERT_EQ(served.world.hash(), bare.world.hash()) << sample->name() << ", tick " << tick;
      }
    }
  }
}

TEST(SoloGame, ARewoundGameRepeatsItselfAsThePlayerComesAndGoes) {
  const siege::Siege sample({.raiders = 20, .bullets = 20});
  Scheduler scheduler({.threads = 1});
  Simulation game(sample, scheduler, 1);
  Random random(7);
  std::vector<std::optional<Gamepad>> gamepads;
  std::vector<Snapshot> snapshots;
  std::optional<SoloGame> solo(std::in_place, sample, game);
  for (int tick = 0; tick < 12; ++tick) {
    snapshots.push_back(game.world.snapshot());
    const Gamepad gamepad{.walk = random.on_circle(), .fires = true, .throws = tick == 5};
    solo->step(gamepads.emplace_back(tick % 4 != 3 ? std::optional(gamepad) : std::nullopt));
  }
  const std::uint64_t hash = game.world.hash();
  for (std::size_t from = 0; from < snapshots.size(); ++from) {
    solo.reset();
    game.world.restore(snapshots[from]);
    solo.emplace(sample, game);
    for (const std::optional<Gamepad>& gamepad : std::span(gamepads).subspan(from)) solo->step(gamepad);
    EXPECT_EQ(game.world.hash(), hash) << "from tick " << from;
  }
}

}  // namespace
}  // namespace samples
