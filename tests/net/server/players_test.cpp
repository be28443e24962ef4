// Local players, returning players and spectators.
#include "net/checks.hpp"
#include "net/strategy_game.hpp"
#include "support/files.hpp"

namespace throng::test::strategy {
namespace {

constexpr LinkConditions dead_link{.loss = 1};

TEST(LocalPlayer, PlaysAloneWithNoSocketAndItsInputActsInTheNextTick) {
  Scheduler scheduler({.threads = 1});
  World world(scheduler);
  const Schedule schedule = make_schedule();
  Server server(world, schedule, make_protocol());
  Client player = server.add_local_player().value();
  const auto run_tick = [&] { return std::pair{server.update(tick_time), player.update(tick_time)}; };
  EXPECT_EQ(run_tick(), std::pair(1U, 1U));
  EXPECT_EQ(server.events()[0].client, player.id());

  player.input<Cursor>() = {.x = 2, .fire = {1}};
  ASSERT_TRUE(succeeds(player.order(Build{5})));
  run_tick();
  EXPECT_EQ(keep_of(world, player.id()).value().x, 2);
  EXPECT_EQ(player.events<Wall>(), (std::vector<Wall>{{1, 5, 1}}));
  EXPECT_EQ(player.events<Bang>(EventTiming::confirmed).size(), 1U);
  run_tick();
  EXPECT_THAT(player.events<Bang>(), testing::IsEmpty());

  ASSERT_TRUE(succeeds(player.set_paused(true)));
  EXPECT_EQ(run_tick(), std::pair(0U, 0U));
  EXPECT_TRUE(player.pace().is_paused);
}

TEST(LocalPlayer, ExchangesMessagesAndIsReplicatedToGuests) {
  Rig rig;
  Client host = rig.server.add_local_player().value();
  const TestClient& guest = rig.join();
  const Entity hero = hero_of(rig.world, host.id());
  EXPECT_EQ(host.find(rig.world.get<Replicated>(hero).id), hero);
  host.input<Pad>().jump.press();
  ASSERT_TRUE(succeeds(host.send(Note{1, "up", hero})));
  ASSERT_TRUE(succeeds(rig.server.send_to_all(Note{2, "down"})));
  rig.run(30);
  host.update(tick_time);
  EXPECT_EQ(rig.notes.at(0).from, host.id());
  EXPECT_EQ(rig.notes.at(0).message.about, hero);
  EXPECT_EQ(host.messages<Note>().at(0).text, "down");
  EXPECT_EQ(guest.world.get<Hero>(rig.copy_of(hero, guest)).jumps, 1U);
}

TEST(LocalPlayer, AndItsServerCanEndInEitherOrder) {
  std::optional<Party> party(std::in_place, PartyOptions{.server = {.max_clients = 1}});
  party->add_host();
  EXPECT_TRUE(fails_with(party->server.add_local_player(), {"full"}));
  party->run(0.1);
  party->peers.clear();
  party->run(0.1);
  EXPECT_EQ(keep_of(party->world, 1).value().departures, 1U);

  Client survivor = party->server.add_local_player(1).value();
  party->run(0.1);
  EXPECT_EQ(keep_of(party->world, 1).value().returns, 1U);
  party.reset();
  survivor.update(tick_time);
  EXPECT_EQ(survivor.reason(), "the server has shut down");
  EXPECT_TRUE(fails_with(survivor.order(Build{}), {"shut down"}));
}

TEST(ReturningPlayer, KeepsTheirPlaceAndGetsTheirEntitiesBack) {
  Party party({.server = {.max_clients = 1, .timeout = 1}, .conditions = {.round_trip = 0.1}});
  Peer& player = party.join({.timeout = 1});
  party.link.set_conditions(dead_link);
  ASSERT_TRUE(succeeds(player.client.order(Build{1})));
  party.run(2);
  ASSERT_TRUE(player.client.was_lost());
  EXPECT_THAT(party.join().client.reason(), testing::HasSubstr("full"));
  party.peers.pop_back();

  party.reconnect(player);
  ASSERT_TRUE(succeeds(player.client.order(Build{2})));
  party.run(2);
  ASSERT_TRUE(party.pause_on_one_hash());
  EXPECT_EQ(player.client.id(), 1);
  EXPECT_EQ(party.world.query<With<Keep>>().count(), 1U);
  EXPECT_EQ(keep_of(party.world, 1).value().departures, 1U);
  EXPECT_EQ(keep_of(party.world, 1).value().returns, 1U);
  EXPECT_THAT(walls_of(party.world),
              testing::ElementsAre(testing::Field(&Wall::cell, 1), testing::Field(&Wall::cell, 2)));
  EXPECT_TRUE(party.events_of(ServerEvent::Kind::joined).back().is_returning);
}

TEST(ReturningPlayer, LosesTheirPlaceAfterTheWindow) {
  Party party({.server = {.max_clients = 1, .timeout = 1, .reconnect_window = 2}});
  Peer& player = party.join();
  party.link.set_conditions(dead_link);
  party.run(4);
  EXPECT_TRUE(party.join().is_playing());
  party.reconnect(player);
  party.run(1);
  EXPECT_THAT(player.client.reason(), testing::HasSubstr("full"));
}

TEST(ReturningPlayer, NeedsTheTokenWhichAKickRevokes) {
  Party party;
  const Peer& first = party.join();
  EXPECT_THAT(party.join({.reconnect_token = NetKey::generate()}).client.reason(), testing::HasSubstr("token"));
  EXPECT_TRUE(first.is_playing());

  Peer& second = party.join({.reconnect_token = first.client.reconnect_token()});
  EXPECT_EQ(second.client.id(), first.client.id());
  EXPECT_EQ(first.client.reason(), "the player has connected again");
  EXPECT_EQ(keep_of(party.world, 1).value().departures, 0U);

  party.server.disconnect(1, "cheating");
  party.run(0.1);
  EXPECT_FALSE(second.client.was_lost());
  party.reconnect(second);
  party.run(1);
  EXPECT_THAT(second.client.reason(), testing::HasSubstr("token"));
}

TEST(ReturningPlayer, JoinsAfreshIfTheGameHasDestroyedTheirEntities) {
  for (const NetMode mode : {NetMode::replicated, NetMode::inputs_only}) {
    Rig rig({.protocol = {.mode = mode}, .server = {.timeout = 1}});
    const Entity gone = rig.world.spawn(Spot{}, Replicated{});
    TestClient& player = rig.join();
    player.is_frozen = true;
    rig.run(90);
    ASSERT_FALSE(hero_of(rig.world, 1));
    rig.world.destroy(gone);
    player.is_frozen = false;
    player.client.reconnect(std::make_unique<InterceptingTransport>(rig.link.client_end()));
    rig.run(90);
    EXPECT_EQ(player.client.id(), 1);
    EXPECT_EQ(player.world.query<With<Replicated>>().single(), player.hero());
  }
}

TEST(ReturningPlayer, ResumesASavedGameOnANewServer) {
  Party earlier({.conditions = {.round_trip = 0.2}});
  earlier.add_host();
  Peer& guest = earlier.join();

  // The order has run, but the guest has not heard of that yet.
  ASSERT_TRUE(succeeds(guest.client.order(Build{1})));
  ASSERT_TRUE(earlier.run_until([&] { return !walls_of(earlier.world).empty(); }));

  World world(earlier.scheduler);
  ASSERT_TRUE(load_world(world, SavedWorld::read(save_to_bytes(earlier.world)->bytes).value()));
  SimulatedLink link;
  Server server(world, earlier.schedule, make_protocol(), link.server_end(),
                {.max_clients = 2, .reconnect_records = earlier.server.reconnect_records()});
  const Client host = server.add_local_player(1).value();
  EXPECT_TRUE(fails_with(server.add_local_player(), {"full"}));
  guest.client.reconnect(link.client_end());
  ASSERT_TRUE(succeeds(guest.client.order(Build{2})));
  for (int tick = 0; tick < 120; ++tick) {
    link.advance(tick_time);
    server.update(tick_time);
    guest.client.update(tick_time);
  }
  EXPECT_EQ(world.query<With<Keep>>().count(), 2U);
  EXPECT_EQ(keep_of(world, 1).value().departures, 0U);
  EXPECT_EQ(keep_of(*guest.world, 2).value().returns, 1U);
  EXPECT_EQ(walls_of(world).size(), 2U);
}

TEST(Spectator, TakesNoPlaceAndIsUnknownToSystems) {
  Party party({.server = {.max_clients = 1, .max_spectators = 1}, .conditions = {.round_trip = 0.1}});
  Peer& spectator = party.join({.is_spectator = true});
  Peer& player = party.join();
  spectator.client.input<Cursor>().x = player.client.input<Cursor>().x = 1;
  party.run(1);
  ASSERT_TRUE(party.pause_on_one_hash());
  EXPECT_EQ(party.world.query<With<Keep>>().count(), 1U);
  EXPECT_TRUE(party.events.at(0).is_spectator);
  EXPECT_EQ(spectator.client.stats().rollbacks, 0U);
  EXPECT_THAT(party.join({.is_spectator = true}).client.reason(), testing::HasSubstr("1 spectators"));

  EXPECT_THAT(Party().join({.is_spectator = true}).client.reason(), testing::HasSubstr("no spectators"));
}

TEST(ReturningPlayer, WhoIsAwayCanBeDropped) {
  Party party({.server = {.max_clients = 1, .timeout = 1}});
  party.join();
  party.link.set_conditions(dead_link);
  party.run(2);
  party.server.disconnect(1, "gone for too long");
  EXPECT_THAT(party.server.reconnect_records(), testing::IsEmpty());
  EXPECT_TRUE(party.join().is_playing());
}

TEST(LocalPlayer, JoinsALevelThatAlreadyHasEntitiesForIt) {
  Party party;
  party.world.spawn(Owner{1});
  const Client player = party.server.add_local_player(1).value();
  party.run(0.1);
  EXPECT_EQ(keep_of(party.world, 1).value().returns, 0U);
}

}  // namespace
}  // namespace throng::test::strategy
