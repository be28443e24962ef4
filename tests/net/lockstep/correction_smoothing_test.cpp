// Smoothed corrections in lockstep. Each test plays one game twice, and the run without smoothing is the oracle.
#include <throng/save.hpp>
#include <throng/transform/transform.hpp>

#include "net/checks.hpp"
#include "net/strategy_game.hpp"
#include "support/files.hpp"

namespace throng::test::strategy {
namespace {

/// Follows the first keep. `jump` moves a hundred times as far as `x`.
struct Banner {
  float x = 0;
  float jump = 0;
  Quat turn{1, Vec3(0)};
};
THRONG_DESCRIBE(Banner, "strategy.Banner", x, jump, turn);

/// A shot, which lies where its player's id says and never moves.
struct Crater {
  ClientId player = 0;
  float x = 0;
};
THRONG_DESCRIBE(Crater, "strategy.Crater", player, x);

/// Depends on the change versions, and on every value that a system has seen.
struct Witness {
  std::uint64_t changes = 0;
  double sum = 0;
};
THRONG_DESCRIBE(Witness, "strategy.Witness", changes, sum);

void follow_keep(Query<const Keep, const Cursor, const Owner> keeps, Query<WorldTransform, Banner> followers) {
  keeps.each([&](const Keep& keep, const Cursor& cursor, const Owner& owner) {
    if (owner.client != 1 || cursor.x == 0) return;
    followers.each([&](WorldTransform& transform, Banner& banner) {
      banner = {keep.x, 100 * keep.x, axis_angle({0, 1, 0}, keep.x / 10)};
      transform = WorldTransform::of({.position = {keep.x, 0, 0}, .rotation = banner.turn});
    });
  });
}

void dig_craters(Events<Bang> bangs, Commands& commands) {
  for (const Bang& bang : bangs) commands.spawn(Crater{bang.player, 1000 * static_cast<float>(bang.player)});
}

void bear_witness(Query<const Banner, Changed<Banner>> changed, Query<const WorldTransform> all, Res<Witness> witness) {
  witness->changes += changed.count();
  all.each([&](const WorldTransform& transform) { witness->sum += transform.position.x; });
}

/// The host walks to and fro, one unit a tick, and the guest mispredicts each turn.
struct Chase {
  explicit Chase(double smoothing_time, const Protocol& protocol = make_protocol())
      : party({.protocol = protocol, .conditions = {.round_trip = 0.2}}) {
    party.world.set_resource(Witness{});
    party.schedule.add("follow", follow_keep).add("dig", dig_craters).add("witness", bear_witness);
    host = &party.add_host();
    guest = &party.join({.smoothing_time = smoothing_time});
  }

  void run_frame() {
    if (frame % 40 == 0) host->client.input<Cursor>().x = std::array{1.0F, -1.0F, 0.0F}[frame / 40 % 3];
    ++frame;
    party.run_frame();
  }

  [[nodiscard]] World& world() const { return *guest->world; }

  template <class T>
  [[nodiscard]] const T& shown(Entity entity) const {
    return world().get<const T>(entity);
  }
  [[nodiscard]] float shown_x() const { return shown<WorldTransform>(mover).position.x; }

  Party party;
  Entity mover = party.world.spawn(LocalTransform{}, WorldTransform{}, Banner{});
  Entity scenery = party.world.spawn(WorldTransform{}, Banner{});
  Peer* host = nullptr;
  Peer* guest = nullptr;
  std::size_t frame = 0;
};

/// Runs until the smoothed game shows its mover well away from the simulated place.
void run_until_offset(Chase& smooth, Chase& rough) {
  while (std::abs(smooth.shown_x() - rough.shown_x()) < 5 && smooth.frame < 200) {
    for (Chase* each : {&smooth, &rough}) each->run_frame();
  }
  ASSERT_LT(smooth.frame, 200U);
}

TEST(CorrectionSmoothing, APartnersTransformGlidesWithNoDeclaration) {
  Chase smooth(ClientOptions().smoothing_time);
  Chase rough(0);
  std::array<float, 2> largest_jump{};
  while (smooth.frame < 360) {
    for (std::size_t i = 0; Chase * each : {&smooth, &rough}) {
      const float before = each->shown_x();
      each->run_frame();
      largest_jump[i] = std::max(largest_jump[i], std::abs(each->shown_x() - before));
      ++i;
    }
    ASSERT_EQ(smooth.world().hash(), rough.world().hash());
    ASSERT_NEAR(glm::length(smooth.shown<WorldTransform>(smooth.mover).x_axis), 1, 1e-5);
    ASSERT_EQ(smooth.shown<WorldTransform>(smooth.scenery), rough.shown<WorldTransform>(rough.scenery));
    ASSERT_EQ(smooth.shown<Banner>(smooth.mover).x, rough.shown<Banner>(rough.mover).x);
  }

  // An offset loses 15% in a frame, and the mover goes one unit of its own.
  EXPECT_GT(largest_jump[1], 20);
  EXPECT_LT(largest_jump[0], 0.16F * largest_jump[1] + 1);
  EXPECT_EQ(smooth.guest->client.stats().desyncs, 0U);
}

TEST(CorrectionSmoothing, ANamedComponentGlidesUnlessItLeaps) {
  const auto largest_offsets = [](std::vector<FieldOptions> fields) {
    Chase smooth(0.1, make_protocol().smooth<Banner>(std::move(fields)));
    Chase rough(0);
    std::pair<float, float> largest;
    while (smooth.frame < 120) {
      for (Chase* each : {&smooth, &rough}) each->run_frame();
      const auto& shown = smooth.shown<Banner>(smooth.mover);
      const auto& simulated = rough.shown<Banner>(rough.mover);
      largest = {std::max(largest.first, std::abs(shown.x - simulated.x)),
                 std::max(largest.second, std::abs(shown.jump - simulated.jump))};
      EXPECT_NEAR(glm::length(shown.turn), 1, 1e-5);
    }
    return largest;
  };
  using testing::Gt;
  using testing::Pair;
  EXPECT_THAT(largest_offsets({}), Pair(Gt(10), Gt(1000)));
  EXPECT_THAT(largest_offsets({{.path = "jump", .leap = 0}}), Pair(Gt(10), 0));
  EXPECT_THAT(largest_offsets({{.path = "jump", .leap = 50}}), Pair(0, 0));
}

TEST(CorrectionSmoothing, NothingThatTheGameDoesBetweenUpdatesSeesAnOffset) {
  const TemporaryFolder folder;
  const Protocol protocol = make_protocol().smooth<Banner>();
  Chase smooth(0.3, protocol);
  Chase rough(0, protocol);
  ASSERT_TRUE(succeeds(smooth.guest->client.record(folder / "game.treplay")));
  float seen = 0;
  Schedule menu;
  menu.add("look", unchecked([&](Query<const Banner> all) { all.each([&](const Banner& each) { seen = each.x; }); }));

  // Each returns something that must not depend on smoothing.
  using Action = std::function<std::uint64_t(World&, Entity)>;
  const std::vector<Action> actions{
      [](World& world, Entity) { return world.hash(); },
      [](World& world, Entity) {
        return std::hash<std::string_view>()(detail::as_text(save_to_bytes(world).value().bytes));
      },
      [&](World& world, Entity) { return diff(world, rough.world()).size(); },
      [&](World& world, Entity) { return menu.run(world, 1), std::bit_cast<std::uint32_t>(seen); },
      [](World& world, Entity) { return world.notify_observers(), 0; },
      [](World& world, Entity) { return world.snapshot() ? 1 : 0; }};
  const std::vector<Action> edits{
      [](World& world, Entity mover) { return world.get<Banner>(mover).jump = 7, 0; },
      [](World& world, Entity mover) { return world.add(mover, Banner{3}), 0; },
      [](World& world, Entity mover) { return world.instantiate(mover).bits(); },
      [](World& world, Entity mover) { return world.destroy(mover), world.spawn(Banner{}).bits(); },
      [](World& world, Entity) { return world.spawn_many(500, LocalTransform{}, WorldTransform{}, Banner{}).size(); }};

  for (Random random(1); smooth.frame < 240;) {
    for (Chase* each : {&smooth, &rough}) each->run_frame();
    const float shown = smooth.shown_x();
    const Action& action = actions[random.below(static_cast<std::uint32_t>(actions.size()))];
    ASSERT_EQ(action(smooth.world(), smooth.mover), action(rough.world(), rough.mover)) << smooth.frame;
    ASSERT_EQ(smooth.shown_x(), shown);

    const Action& edit = edits[random.below(static_cast<std::uint32_t>(edits.size()))];
    const std::array before{smooth.world().snapshot(), rough.world().snapshot()};
    ASSERT_EQ(edit(smooth.world(), smooth.mover), edit(rough.world(), rough.mover));
    ASSERT_EQ(smooth.world().hash(), rough.world().hash()) << smooth.frame;
    smooth.world().restore(before[0]);
    rough.world().restore(before[1]);
  }
  ASSERT_TRUE(succeeds(smooth.guest->client.stop_recording()));
  EXPECT_TRUE(smooth.party.pause_on_one_hash());
  EXPECT_EQ(smooth.guest->client.stats().desyncs, 0U);
}

TEST(CorrectionSmoothing, OfAHordeIsBounded) {
  Chase smooth(0.1);
  Chase rough(0);
  for (Chase* each : {&smooth, &rough}) {
    each->party.world.spawn_many(17'000, LocalTransform{}, WorldTransform{}, Banner{});
    each->party.server.resync();
    each->party.run(1);
  }
  run_until_offset(smooth, rough);
  int with_offset = 0;
  smooth.world().query<const WorldTransform>().each([&](Entity entity, const WorldTransform& shown) {
    with_offset += shown == rough.shown<WorldTransform>(entity) ? 0 : 1;
  });
  EXPECT_EQ(with_offset, 16'384);
}

TEST(CorrectionSmoothing, AHandleThatGoesToAnotherEntityIsNotSmoothed) {
  Chase chase(0.1, make_protocol().smooth<Crater>());
  std::map<Entity, ClientId> diggers;
  int handles_reused = 0;
  while (chase.frame < 240) {
    if (chase.frame % 30 == 0) chase.host->client.input<Cursor>().fire.press();
    if (chase.frame % 30 == 1) chase.guest->client.input<Cursor>().fire.press();
    chase.run_frame();
    chase.world().query<const Crater>().each([&](Entity entity, const Crater& crater) {
      const ClientId before = std::exchange(diggers[entity], crater.player);
      handles_reused += before != 0 && before != crater.player ? 1 : 0;
      EXPECT_EQ(crater.x, 1000 * static_cast<float>(crater.player));
    });
  }
  EXPECT_GT(handles_reused, 3);
}

TEST(CorrectionSmoothing, AnOffsetFadesInRealTimeWhilePaused) {
  Chase smooth(0.5);
  Chase rough(0);
  ASSERT_NO_FATAL_FAILURE(run_until_offset(smooth, rough));
  const auto offset_after = [&](double seconds) {
    for (Chase* each : {&smooth, &rough}) each->party.run(seconds);
    return smooth.shown_x() - rough.shown_x();
  };
  for (Chase* each : {&smooth, &rough}) each->party.server.set_paused(true);
  const float first = offset_after(1);
  const std::uint64_t tick = smooth.guest->tick();
  EXPECT_NEAR(offset_after(0.5) / first, std::exp(-1.0), 0.001);
  EXPECT_EQ(offset_after(6), 0);
  EXPECT_EQ(smooth.guest->tick(), tick);
}

TEST(CorrectionSmoothing, AClientThatClosesLeavesTheSimulatedValues) {
  Chase smooth(0.5);
  Chase rough(0);
  ASSERT_NO_FATAL_FAILURE(run_until_offset(smooth, rough));
  smooth.party.reconnect(*smooth.guest);
  EXPECT_EQ(smooth.shown_x(), rough.shown_x());
}

TEST(CorrectionSmoothing, TheRepairOfADesyncGlidesAndANewWorldSnaps) {
  for (const std::uint32_t predicted_ticks : {0U, 30U}) {
    for (const bool is_announced : {false, true}) {
      Chase chase(0.1, make_protocol(predicted_ticks));
      chase.party.world.get<WorldTransform>(chase.mover).position.x = 100;
      if (is_announced) chase.party.server.resync();
      float largest_jump = 0;
      for (int frame = 0; frame < 180; ++frame) {
        const float before = chase.shown_x();
        chase.party.run_frame();
        largest_jump = std::max(largest_jump, chase.shown_x() - before);
      }
      EXPECT_EQ(chase.shown_x(), 100);
      EXPECT_NEAR(largest_jump, is_announced ? 100 : 100 * (1 - std::exp(-1.0 / 6)), 0.01);
    }
  }
}

TEST(CorrectionSmoothing, TheTicksThatRunBeforeASaveAreCounted) {
  Party party({.protocol = make_protocol(0), .conditions = {.round_trip = 0.1, .jitter = 0.03}});
  Peer& guest = party.join();
  const std::uint64_t first_tick = guest.tick();
  guest.ticks_counted = 0;
  for (int save = 0; save < 3; ++save, party.run(0.5)) party.server.resync();
  EXPECT_EQ(guest.ticks_counted, guest.tick() - first_tick);
}

}  // namespace
}  // namespace throng::test::strategy
