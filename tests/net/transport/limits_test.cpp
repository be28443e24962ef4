// A server drops a misbehaving peer, and the other clients are not affected.
#include "net/checks.hpp"
#include "net/transport/connector.hpp"
#include "net/transport/listener.hpp"

namespace throng::test {
namespace {

using testing::HasSubstr;
using Kind = ServerEvent::Kind;

/// Returns why the server dropped the client that misbehaved, and checks that a second client is not affected.
std::string drop_reason_for(const std::function<void(Rig& rig, TestClient& offender)>& misbehave, int ticks = 200) {
  Rig rig({.server = {.timeout = 2}, .conditions = {.round_trip = 0.1}});
  TestClient& offender = rig.add();
  offender.transport.intercept_plaintext();
  TestClient& other = rig.join();
  Random random(1);
  for (int tick = 0; tick < ticks; ++tick, rig.run(1)) {
    misbehave(rig, offender);
    randomise_input(other.pad(), random);
  }
  EXPECT_EQ(rig.server.clients(), std::vector{other.client.id()});
  EXPECT_EQ(other.client.stats().rollbacks, 0U);
  EXPECT_FALSE(hero_of(other.world, offender.client.id()));
  const std::vector<ServerEvent> left = rig.events_of(Kind::left);
  return left.size() == 1 ? left[0].reason : "not one has left";
}

TEST(Limits, PeersThatStartToConnectAndFallSilentLockNobodyOut) {
  const NetKey key = NetKey::generate();

  // They stop after the first hello, after the hello with the cookie, or once they have been greeted.
  for (const int updates : {1, 2, 4}) {
    Rig rig({.server = {.key = key, .max_clients = 2}});
    const TestClient& playing = rig.join({.key = key});
    std::deque<Client> silent;
    for (int i = 0; i < 97; ++i) silent.emplace_back(rig.link.client_end(), ClientOptions{.key = key});
    for (int i = 0; i < updates; ++i, rig.run(1)) {
      for (Client& client : silent) client.update(tick_time);
    }
    const TestClient& newcomer = rig.add({.key = key});
    EXPECT_TRUE(rig.run_until([&] { return newcomer.is_playing(); }, 30)) << updates << newcomer.client.reason();
    rig.run(6 * 60);
    EXPECT_TRUE(playing.is_playing());
    EXPECT_EQ(rig.events_of(Kind::refused).empty(), updates == 1);
  }
}

TEST(Limits, AFloodOfRefusalsIsCountedAndNotListed) {
  Rig rig({.server = {.key = NetKey::generate()}});
  std::deque<Client> strangers;
  for (int i = 0; i < 200; ++i) strangers.emplace_back(rig.link.client_end({.round_trip = 0.3}));
  for (int tick = 0; tick < 120; ++tick, rig.run(1)) {
    if (tick >= 60) continue;
    for (Client& client : strangers) client.update(tick_time);
  }
  for (const Client& client : strangers) EXPECT_THAT(client.reason(), HasSubstr("demands a key"));
  EXPECT_THAT(rig.events.size(), testing::AllOf(testing::Gt(20U), testing::Le(25U)));
  EXPECT_THAT(rig.events.back().reason, HasSubstr("more peers were refused, the last because its key"));
}

TEST(Limits, JunkFromAClientsAddressDoesNotEndItsConnection) {
  Rig rig;
  TestClient& player = rig.join();
  ByteVector junk(1000, static_cast<std::byte>(detail::net::DatagramType::sealed));
  const detail::net::ClientHandshake other(std::nullopt);
  for (int tick = 0; tick < 70; ++tick, rig.run(1)) {
    for (int i = 0; i < 100; ++i) player.transport.inject_up(junk);
    player.transport.inject_up(other.hello());
    player.transport.inject_down(junk);
  }
  EXPECT_TRUE(player.is_playing()) << player.client.reason();
  EXPECT_EQ(rig.events.size(), 1U);
}

TEST(Limits, APeerThatFloodsIsDropped) {
  for (const auto& [count, size] : {std::pair{3000, 1U}, {600, 1000U}}) {
    SimulatedLink link;
    detail::net::Listener listener(link.server_end(), {}, {});
    detail::net::Connector flooder(link.client_end(), std::nullopt, 10);
    for (int tick = 0; tick < 10; ++tick) {
      while (flooder.receive()) {
      }
      flooder.advance(tick_time);
      for (int i = 0; tick == 5 && i < count; ++i) flooder.connection()->send(ByteVector(size));
      flooder.flush();
      listener.advance(tick_time);
      while (listener.receive()) {
      }
    }
    EXPECT_THAT(flooder.close_reason().value_or(""), HasSubstr("more than 2500 packets or 500000 bytes a second"));
  }
}

TEST(Limits, AClientThatAcksNothingDoesNotFillTheServersMemory) {
  const Note note{.text = std::string(60'000, 'x')};
  const auto overload = [&](Rig& rig, TestClient& offender) {
    offender.transport.filter = dropping(Direction::down);
    for (int i = 0; i < 5 && rig.server.clients().size() == 2; ++i)
      std::ignore = rig.server.send(offender.client.id(), note);
  };
  EXPECT_THAT(drop_reason_for(overload, 100), HasSubstr("bytes behind"));
}

TEST(Limits, AMalformedOrSilentClientIsDroppedAlone) {
  EXPECT_THAT(drop_reason_for([](Rig&, TestClient& offender) { offender.is_frozen = true; }),
              HasSubstr("silent for 2 seconds"));
  EXPECT_THAT(drop_reason_for([](Rig&, TestClient& offender) {
                offender.transport.filter = [](Direction direction, ByteVector& bytes) {
                  if (direction == Direction::up) bytes.assign(30, std::byte{0});
                  return true;
                };
              }),
              HasSubstr("malformed"));
  EXPECT_THAT(drop_reason_for(
                  [](Rig& rig, TestClient& offender) { rig.server.disconnect(offender.client.id(), "no swearing"); }),
              HasSubstr("no swearing"));
}

TEST(Limits, NoDatagramIsOver1200BytesWhateverTheTransportAllows) {
  Rig rig({.link = {.mtu = 9000}});
  rig.world.spawn_many(2000, Sheet{.a = 4}, Replicated{});
  TestClient& player = rig.add();
  std::size_t largest = 0;
  player.transport.filter = [&](Direction /*direction*/, ByteVector& bytes) {
    largest = std::max(largest, bytes.size());
    return true;
  };
  ASSERT_TRUE(succeeds(player.client.send(Note{.text = std::string(20'000, 'x')})));
  rig.run(60);
  EXPECT_THAT(largest, testing::AllOf(testing::Gt(1100U), testing::Le(1200U)));
}

TEST(Limits, AFullServerSaysSoUntilSomebodyLeaves) {
  Rig rig({.server = {.max_clients = 2}});
  rig.join();
  rig.join();
  EXPECT_THAT(rig.join().client.reason(), HasSubstr("full"));
  rig.players.pop_front();
  EXPECT_EQ(rig.join().client.id(), 3);
  EXPECT_THAT(rig.events_of(Kind::left).at(0).reason, HasSubstr("has left"));
}

TEST(Limits, ATransportThatRemembersSendersIsToldToCloseThoseThatNeverShakeHands) {
  /// Each of its senders sends one stray datagram.
  struct TableTransport : Transport {
    void send(Peer /*peer*/, std::span<const std::byte> /*bytes*/) override {}
    std::optional<Datagram> receive() override {
      if (senders == 1500) return std::nullopt;
      table.insert(++senders);
      return Datagram{senders, stray};
    }
    void close(Peer peer) override { table.erase(peer); }
    [[nodiscard]] std::size_t max_datagram() const override { return 1000; }
    [[nodiscard]] std::size_t overhead() const override { return 0; }

    std::array<std::byte, 8> stray{};
    Peer senders = 0;
    std::set<Peer> table;
  };
  Rig rig;
  World world(rig.scheduler);
  auto transport = std::make_unique<TableTransport>();
  const std::set<Transport::Peer>& table = transport->table;
  Server server(world, rig.schedule, rig.protocol, std::move(transport));
  server.update(0.25);
  EXPECT_EQ(table.size(), 1024U);
  for (int update = 0; update < 21; ++update) server.update(0.25);
  EXPECT_THAT(table, testing::IsEmpty());
}

}  // namespace
}  // namespace throng::test
