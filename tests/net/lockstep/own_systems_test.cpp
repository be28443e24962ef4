// Systems that only one peer has, and that change nothing.
#include "net/checks.hpp"
#include "net/strategy_game.hpp"
#include "support/files.hpp"

#include <memory>

namespace throng::test::strategy {
namespace {

/// A local that can be neither saved nor copied.
struct OpenLog {
  std::unique_ptr<int> file;
};

/// A component whose `shade` each peer may choose.
struct Paint {
  int coat = 0;
  int shade = 0;
};
THRONG_DESCRIBE(Paint, "strategy.Paint", unhashed(shade), coat);

enum class Listener : std::uint8_t { plain, with_local, fixed_step, conditional, other_schedule, added_late };
constexpr std::array all_listeners{Listener::plain,       Listener::with_local,     Listener::fixed_step,
                                   Listener::conditional, Listener::other_schedule, Listener::added_late};

/// One peer's schedules, with a system of its own that counts the bangs.
struct OwnSchedules {
  explicit OwnSchedules(Listener listener) : kind(listener) {
    switch (kind) {
      case Listener::plain: listen_in(game); break;
      case Listener::with_local:
        listen_in(game);
        game.add("tally", [](Events<Bang> bangs, Local<std::uint64_t> sum) { *sum += 1 + bangs.size(); });
        break;
      case Listener::fixed_step: listen_in(game.add_group("slow", {.fixed_step = 0.4F})); break;
      case Listener::conditional:
        listen_in(game);
        game.run_if("listen", [](Local<int> runs, Events<Wall> /*walls*/) { return ++*runs % 7 != 0; });
        break;
      case Listener::other_schedule: listen_in(menu); break;
      case Listener::added_late: break;
    }
  }

  void listen_in(SystemGroup group) {
    group.add("listen", unchecked([this](Events<Bang> bangs) { heard += bangs.size(); }));
  }

  void between_updates(World& world, int frame) {
    if (kind == Listener::other_schedule && frame % 5 == 0) menu.run(world, 0.1F);
    if (kind == Listener::added_late && frame == 33) listen_in(game);
  }

  Listener kind;
  Schedule game = make_schedule();
  Schedule menu;
  std::size_t heard = 0;
};

/// A game in which the server or the first client has the listener. The second client joins in the middle.
struct UnevenGame {
  UnevenGame(Listener listener, bool server_listens)
      : own(listener),
        is_on_server(server_listens),
        server(worlds[0], is_on_server ? own.game : plain, make_protocol(), link.server_end()) {
    first.join(worlds[1], is_on_server ? plain : own.game, make_protocol());
  }

  void run(int frames, bool is_firing) {
    for (; frames > 0; --frames, ++frame) {
      link.advance(1.0 / 60);
      server.update(1.0 / 60);
      for (Client* client : {&first, &second}) {
        if (is_firing && client->state() == ClientState::playing && frame % 9 == 0)
          client->input<Cursor>().fire.press();
        client->update(1.0 / 60);
      }
      own.between_updates(worlds[is_on_server ? 0 : 1], frame);
    }
  }

  Scheduler scheduler{{.threads = 1}};
  std::array<World, 3> worlds{World(scheduler), World(scheduler), World(scheduler)};
  const Schedule plain = make_schedule();
  OwnSchedules own;
  bool is_on_server;
  SimulatedLink link;
  Server server;
  Client first{link.client_end({.round_trip = 0.1, .loss = 0.05F})};
  Client second{link.client_end({.round_trip = 0.05})};
  int frame = 0;
};

void expect_replay_ends_on(const std::string& path, const Schedule& schedule, const World& expected) {
  World world(expected.scheduler());
  Result<ReplayPlayer> player = ReplayPlayer::start(ReplayFile::open(path).value(), world, schedule, make_protocol());
  ASSERT_TRUE(succeeds(player));
  while (!player->is_at_end()) ASSERT_TRUE(succeeds(player->step()));
  EXPECT_EQ(world.hash(), expected.hash());
}

TEST(OwnSystems, AListenerThatOnePeerHasCausesNoDesync) {
  for (const Listener listener : all_listeners) {
    for (const bool is_on_server : {true, false}) {
      SCOPED_TRACE(fmt::format("listener {}, on the server: {}", static_cast<int>(listener), is_on_server));
      const TemporaryFolder folder;
      UnevenGame game(listener, is_on_server);
      game.run(70, true);
      ASSERT_TRUE(succeeds(game.server.record(folder / "game.treplay")));
      game.second.join(game.worlds[2], game.plain, make_protocol());
      game.run(110, true);
      game.server.set_paused(true);
      game.run(60, false);
      EXPECT_GT(game.own.heard, 10U);
      for (const Client* client : {&game.first, &game.second}) {
        ASSERT_EQ(client->state(), ClientState::playing) << client->reason();
        EXPECT_EQ(client->stats().desyncs, 0U);
        EXPECT_EQ(client->stats().confirmed_hash, game.worlds[0].hash());
      }
      EXPECT_EQ(game.worlds[1].hash(), game.worlds[0].hash());

      // The player of the replay has the listener exactly if the recorder lacked it.
      ASSERT_TRUE(succeeds(game.server.stop_recording()));
      const OwnSchedules player(listener);
      expect_replay_ends_on(folder / "game.treplay", is_on_server ? game.plain : player.game, game.worlds[0]);
    }
  }
}

TEST(OwnSystems, AListenersLocalNeedNotBeSavedOrCopied) {
  UnevenGame game(Listener::plain, true);
  game.own.game.add("log", [](Events<Bang> /*bangs*/, Local<OpenLog> /*log*/) {});
  game.run(120, true);
  EXPECT_EQ(game.first.state(), ClientState::playing) << game.first.reason();
  EXPECT_GT(game.first.stats().confirmed_tick, 60U);
  EXPECT_EQ(game.first.stats().desyncs, 0U);
}

TEST(OwnSystems, AReportNamesOnlyWhatTheHashCovers) {
  Party party({.conditions = {.round_trip = 0.1}});
  const Entity first = party.world.spawn(Paint{});
  const Entity second = party.world.spawn(Paint{});
  party.schedule.add("count", [](Local<int> runs, Res<const NetRole> role) { *runs += role->client == 0 ? 1 : 2; });
  party.schedule.add("paint", [](Query<Paint> all, Res<const NetRole> role) {
    all.each([&](Paint& paint) { paint.shade = static_cast<int>(role->client); });
  });
  const Peer& guest = party.join();
  ASSERT_NE(guest.world->get<const Paint>(first).shade, party.world.get<const Paint>(first).shade);
  ASSERT_EQ(guest.client.stats().desyncs, 0U);

  party.world.get<Paint>(second).coat = 2;
  ASSERT_TRUE(party.run_until([&] { return !guest.reports.empty(); }));
  ASSERT_EQ(guest.reports[0].differences.size(), 1U);
  const Difference& difference = guest.reports[0].differences[0];
  EXPECT_EQ(std::tuple(difference.entity, difference.field), std::tuple(second, "coat"));
}

}  // namespace
}  // namespace throng::test::strategy
