// The handshake and the join: versions, protocols, keys and timeouts.
#include "net/checks.hpp"

namespace throng::test {
namespace {

using testing::HasSubstr;
using Kind = ServerEvent::Kind;

TEST(Handshake, TimesOutIfNoServerAnswers) {
  Rig rig;
  rig.add({.timeout = 1}).transport.filter = dropping(Direction::down);
  rig.run(70);
  EXPECT_THAT(rig.players[0].client.reason(), HasSubstr("no server answered within 1 seconds"));
  EXPECT_TRUE(rig.players[0].client.was_lost());
}

TEST(Handshake, AClientKnowsWhetherItWasLostOrSentAway) {
  const NetKey key = NetKey::generate();
  Rig rig({.server = {.key = key, .timeout = 1}});
  const TestClient& refused = rig.join();
  const TestClient& dropped = rig.join({.key = key});
  TestClient& unheard = rig.join({.key = key});
  rig.server.disconnect(dropped.client.id(), "goodbye");
  unheard.transport.filter = dropping(Direction::up);
  rig.run(90);
  for (const TestClient& player : rig.players) EXPECT_EQ(player.client.state(), ClientState::closed);
  EXPECT_FALSE(refused.client.was_lost());
  EXPECT_FALSE(dropped.client.was_lost());
  EXPECT_TRUE(unheard.client.was_lost());
}

TEST(Handshake, ExplainsHowProtocolsDiffer) {
  Rig rig;
  const auto reason_with = [&](const Protocol& protocol) { return rig.join({}, protocol).client.reason(); };
  EXPECT_THAT(reason_with(game_protocol({.version = "2"})), HasSubstr("only the client has version \"2\""));
  EXPECT_THAT(reason_with(game_protocol({.ticks_per_second = 30})), HasSubstr("only the server has 60 ticks a second"));
  EXPECT_THAT(reason_with(game_protocol().replicate<Drift>()),
              HasSubstr("only the client has the component net.Drift"));
  EXPECT_THAT(reason_with(Protocol().replicate<Spot>().message<Note>()),
              testing::AllOf(HasSubstr("net.Spot has other fields or steps"),
                             HasSubstr("only the server has the input net.Pad")));
  ASSERT_EQ(rig.events_of(Kind::refused).size(), 4U);
  EXPECT_THAT(rig.events[0].reason, HasSubstr("version \"2\""));
  EXPECT_THAT(rig.server.clients(), testing::IsEmpty());
}

TEST(Handshake, ExplainsAnotherVersionOfTheWire) {
  Rig rig;
  TestClient& player = rig.add();
  player.transport.filter = [](Direction /*direction*/, ByteVector& bytes) {
    bytes[7] = std::byte{9};
    return true;
  };
  rig.run(10);
  EXPECT_THAT(player.client.reason(), HasSubstr("the server speaks version 9"));
  EXPECT_THAT(rig.events_of(Kind::refused).at(0).reason, HasSubstr("the client version 9"));
}

TEST(Handshake, NeedsTheSameKeyOnBothSides) {
  const NetKey key = NetKey::generate();
  Rig rig({.server = {.key = key}});
  EXPECT_THAT(rig.join().client.reason(), HasSubstr("demands a key"));
  EXPECT_THAT(rig.join({.key = NetKey::generate()}).client.reason(), HasSubstr("refused the key"));
  EXPECT_TRUE(rig.join({.key = key}).is_playing());
  EXPECT_EQ(rig.events_of(Kind::refused).size(), 2U);
  EXPECT_THAT(Rig().join({.key = key}).client.reason(), HasSubstr("refused the key"));
}

TEST(Handshake, ACookieWorksOnlyAtItsAddressForItsClientAndForAWhile) {
  const NetKey key = NetKey::generate();
  const detail::net::ServerHandshake server(key);
  detail::net::ClientHandshake client(key);
  const auto first = server.check_hello(7, client.hello(), 100);
  EXPECT_FALSE(first.client_key);
  ASSERT_TRUE(client.read_challenge(first.reply));
  EXPECT_TRUE(server.check_hello(7, client.hello(), 100).client_key);
  EXPECT_TRUE(server.check_hello(7, client.hello(), 105).client_key);
  EXPECT_FALSE(server.check_hello(7, client.hello(), 106).client_key);
  EXPECT_FALSE(server.check_hello(8, client.hello(), 100).client_key);
  EXPECT_FALSE(detail::net::ServerHandshake(key).check_hello(7, client.hello(), 100).client_key);
  EXPECT_FALSE(detail::net::ClientHandshake(key).read_challenge(first.reply));

  // No hello that is changed or cut short is accepted, and none draws a reply larger than itself.
  for (std::size_t i = 0; i < client.hello().size(); ++i) {
    ByteVector changed(client.hello().begin(), client.hello().end());
    changed[i] ^= std::byte{1};
    ByteVector other_version(client.hello().begin(), client.hello().end());
    other_version[7] = std::byte{9};
    other_version.resize(i);
    for (const detail::Bytes hello : {detail::Bytes(changed), client.hello().first(i), detail::Bytes(other_version)}) {
      const auto verdict = server.check_hello(7, hello, 100);
      EXPECT_FALSE(verdict.client_key) << i;
      EXPECT_LE(verdict.reply.size(), hello.size()) << i;
    }
  }
}

TEST(Handshake, ARefusalOfAnotherHelloIsIgnored) {
  const detail::net::ServerHandshake keyed(NetKey::generate());
  detail::net::ClientHandshake stranger(std::nullopt);
  stranger.read_challenge(keyed.check_hello(1, stranger.hello(), 0).reply);
  const ByteVector refusal = keyed.check_hello(1, stranger.hello(), 0).reply;
  ASSERT_FALSE(stranger.read_response(refusal).value());

  Rig rig;
  TestClient& player = rig.add();
  player.transport.inject_down(refusal);
  EXPECT_TRUE(rig.run_until([&] { return player.is_playing(); }, 60));
}

TEST(Handshake, ClosesAPeerThatItsTransportAnnouncedAndThatSaysNothing) {
  Rig rig;
  TestClient& early = rig.add();
  TestClient& late = rig.add();
  late.is_frozen = true;
  early.transport.inject_up({});
  late.transport.inject_up({});
  rig.run(6 * 60);
  late.is_frozen = false;
  rig.run(60);
  EXPECT_TRUE(early.is_playing());
  EXPECT_EQ(late.client.state(), ClientState::connecting);
}

TEST(Handshake, GivesTheNotesBeforeAWorldIsNeeded) {
  Rig rig({.server = {.notes = {{"level", "harbour"}}}});
  Client client(rig.link.client_end());
  for (int tick = 0; tick < 10; ++tick, rig.run(1)) client.update(tick_time);
  EXPECT_EQ(client.state(), ClientState::greeted);
  EXPECT_EQ(client.server_notes().at("level"), "harbour");
  for (int tick = 0; tick < 61 * 60; ++tick, rig.run(1)) client.update(tick_time);
  EXPECT_THAT(client.reason(), HasSubstr("did not join within 60 seconds"));
}

TEST(Handshake, WaitsForAClientThatLoadsItsLevelInSilence) {
  Rig rig;
  World world(rig.scheduler);
  Client client(rig.link.client_end());
  const auto reaches = [&](ClientState state) {
    return rig.run_until([&] { return client.update(tick_time), client.state() == state; });
  };
  ASSERT_TRUE(reaches(ClientState::greeted));
  rig.run(30 * 60);
  client.join(world, rig.schedule, rig.protocol);
  EXPECT_TRUE(reaches(ClientState::playing)) << client.reason();
}

}  // namespace
}  // namespace throng::test
