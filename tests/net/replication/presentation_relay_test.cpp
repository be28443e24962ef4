// With replication, each client hears each presentation event once, and only those that it may know of.
#include "net/replication/presentation_relay.hpp"
#include "net/checks.hpp"

#include <numeric>

namespace throng::test {
namespace {

/// Both the server and the jumper's own client send this.
struct Jumped {
  Entity hero = {};
  ClientId player = 0;
  std::uint32_t number = 0;
};
THRONG_DESCRIBE(Jumped, "net.Jumped", hero, player, number);

/// Only the server sends this.
struct Bang {
  Entity source = {};
  Entity victim = {};
  std::uint64_t tick = 0;
};
THRONG_DESCRIBE(Bang, "net.Bang", source, victim, tick);

/// A game whose clients keep all that they hear. Client `n` is at index `n - 1`.
class NoisyGame {
 public:
  struct Listener {
    Listener(Scheduler& scheduler, std::unique_ptr<Transport> end) : world(scheduler), client(std::move(end)) {}

    World world;
    Client client;

    /// For each `EventTiming`, the numbers of each player's jumps.
    std::array<std::map<ClientId, std::vector<std::uint32_t>>, 2> jumps = {};
    std::vector<Bang> bangs = {};
  };

  explicit NoisyGame(const LinkConditions& conditions, std::uint64_t seed = 0) : link({.seed = seed}) {
    schedule.add("cheer",
                 [](Query<const Hero, const Pad, const Owner, Without<Interpolated>> heroes, Commands& commands) {
                   heroes.each([&](Entity self, const Hero& hero, const Pad& pad, const Owner& owner) {
                     for (std::uint32_t i = pad.jump.count; i > 0; --i)
                       commands.send(Jumped{self, owner.client, hero.jumps - i});
                   });
                 });
    schedule.add("script", unchecked([this](Commands& commands) {
                   if (script_) std::exchange(script_, nullptr)(commands);
                 }));
    schedule.run_if("script", has_authority);
    for (ClientId id = 1; id <= 2; ++id) {
      Listener& listener = listeners.emplace_back(scheduler, link.client_end(conditions));
      listener.client.join(listener.world, schedule, protocol);
      for (int tick = 0; tick < 600 && !hero_of(listener.world, id); ++tick) run(1);
    }
    run(60);
  }

  /// Runs one tick, in which the server runs `script`.
  void run_script(std::function<void(Commands&)> script) {
    script_ = std::move(script);
    run(1);
  }

  void run(int ticks) {
    for (; ticks > 0; --ticks) {
      link.advance(tick_time);
      server.update(tick_time);
      for (Listener& listener : listeners) update(listener);
    }
  }

  [[nodiscard]] Entity copy_of(Entity entity, const Listener& listener) const {
    return listener.client.find(world.get<Replicated>(entity).id);
  }

  Scheduler scheduler{{.threads = 1}};
  World world{scheduler};
  Schedule schedule = game_schedule();
  Protocol protocol = game_protocol().event<Jumped>().event<Bang>();
  SimulatedLink link;
  Server server{world, schedule, protocol, link.server_end()};
  std::deque<Listener> listeners;

 private:
  static void update(Listener& listener) {
    listener.client.update(tick_time);
    for (const EventTiming timing : {EventTiming::predicted, EventTiming::confirmed}) {
      for (const Jumped& jumped : listener.client.events<Jumped>(timing))
        listener.jumps[static_cast<std::size_t>(timing)][jumped.player].push_back(jumped.number);
    }
    std::ranges::copy(listener.client.events<Bang>(), std::back_inserter(listener.bangs));
  }

  std::function<void(Commands&)> script_;
};

TEST(PresentationRelay, EveryJumpIsHeardOnceThroughLossesAndRollbacks) {
  for (std::uint64_t seed = 0; seed < random_games / 2; ++seed) {
    Random random(seed);
    NoisyGame game(bad_link(random, seed % 2 == 0), seed);
    for (int tick = 0; tick < 240; ++tick, game.run(1)) {
      for (NoisyGame::Listener& listener : game.listeners) {
        if (random.chance(0.1F)) listener.client.input<Pad>().jump.press();
      }
      if (random.chance(0.1F)) ++game.world.get<Hero>(hero_of(game.world, 1)).hits;
    }
    game.run(180);
    EXPECT_GT(game.listeners[0].client.stats().rollbacks, 5U);
    for (ClientId player = 1; player <= 2; ++player) {
      std::vector<std::uint32_t> all(hero_in(game.world, player).jumps);
      std::iota(all.begin(), all.end(), 0U);
      ASSERT_GT(all.size(), 10U);
      for (NoisyGame::Listener& listener : game.listeners) {
        for (auto& heard : listener.jumps) ASSERT_EQ(heard[player], all) << "seed " << seed;
      }
    }
  }
}

TEST(PresentationRelay, AJumperHearsItAtOnceAndAPartnerWhenTheJumpIsShown) {
  NoisyGame game({.round_trip = 0.2});
  NoisyGame::Listener& jumper = game.listeners[0];
  NoisyGame::Listener& partner = game.listeners[1];
  jumper.client.input<Pad>().jump.press();
  game.run(1);
  EXPECT_EQ(jumper.jumps[0][1].size(), 1U);
  EXPECT_TRUE(jumper.jumps[1].empty());
  for (int tick = 0; tick < 60 && partner.jumps[0].empty(); ++tick) game.run(1);
  EXPECT_EQ(hero_in(partner.world).jumps, 0U);
  game.run(3);
  EXPECT_EQ(hero_in(partner.world).jumps, 1U);
}

TEST(PresentationRelay, AClientLearnsNothingOfWhatIsNotRelevant) {
  NoisyGame game({.round_trip = 0.1});
  game.server.set_relevant(2, {});
  const Entity sniper = game.world.spawn(Spot{}, Replicated{});
  game.run(30);
  const Entity sniper_copy = game.copy_of(sniper, game.listeners[0]);
  game.run_script([&](Commands& commands) {
    commands.send(Bang{.source = sniper, .tick = 1});
    commands.send(Bang{.source = sniper, .victim = hero_of(game.world, 2), .tick = 2});
    commands.send(Bang{.tick = 3});
  });

  // The debris takes the index of the destroyed entity.
  game.run_script([&](Commands& commands) {
    commands.destroy(sniper);
    commands.spawn(Spot{}, Replicated{});
    commands.send(Bang{.source = sniper, .tick = 4});
  });
  game.server.set_all_relevant(2);
  game.run(60);

  using testing::FieldsAre;
  const auto& [first, second] = std::tie(game.listeners[0], game.listeners[1]);
  EXPECT_THAT(first.bangs, testing::ElementsAre(FieldsAre(sniper_copy, Entity(), 1),
                                                FieldsAre(sniper_copy, hero_of(first.world, 2), 2),
                                                FieldsAre(Entity(), Entity(), 3), FieldsAre(sniper_copy, Entity(), 4)));
  EXPECT_THAT(second.bangs,
              testing::ElementsAre(FieldsAre(Entity(), hero_of(second.world, 2), 2), FieldsAre(Entity(), Entity(), 3)));
}

TEST(PresentationRelay, AnEventAboutANewEntityComesWithItsCopy) {
  for (int wait = 0; wait < 3; ++wait) {
    NoisyGame game({.round_trip = 0.1});
    game.server.set_relevant(1, {});
    game.server.set_relevant(2, {});
    game.run(wait);
    const Entity spawned = game.world.spawn(Sheet{}, Replicated{});
    game.run_script([&](Commands& commands) { commands.send(Bang{spawned}); });
    game.server.set_relevant(1, {&spawned, 1});
    game.run(60);
    ASSERT_EQ(game.listeners[0].bangs.size(), 1U);
    EXPECT_TRUE(game.listeners[0].world.has<Sheet>(game.listeners[0].bangs[0].source));
    EXPECT_TRUE(game.listeners[1].bangs.empty());
  }
}

TEST(PresentationRelay, AFloodOfEventsKeepsToTheBudget) {
  NoisyGame game({.round_trip = 0.1});
  const std::uint64_t before = game.server.traffic(1).bytes_sent;
  for (int tick = 0; tick < 300; ++tick) {
    game.run_script([](Commands& commands) {
      for (std::uint64_t i = 0; i < 50; ++i) commands.send(Bang{.tick = ~i});
    });
  }
  EXPECT_LT(game.server.traffic(1).bytes_sent - before, 5 * ServerOptions().bytes_per_second);
  EXPECT_GT(game.listeners[0].bangs.size(), 2000U);
  EXPECT_EQ(game.listeners[0].client.state(), ClientState::playing);
}

TEST(PresentationRelay, AnEventWithTheWrongWordsIsRefused) {
  namespace net = detail::net;
  const net::Schema schema(Protocol().event<Bang>());
  for (std::size_t type = 0; type < 2; ++type) {
    for (std::size_t words = 0; words < 8; ++words) {
      net::BitWriter out;
      net::write_tick(out, 5);
      out.write_bool(false);
      net::write_value(out, {type, net::WordVector(words)});
      net::BitReader in(out.bytes());
      net::PresentationInbox(schema).receive(in);
      EXPECT_EQ(in.has_failed(), type != 0 || words != 6);
    }
  }
}

}  // namespace
}  // namespace throng::test
