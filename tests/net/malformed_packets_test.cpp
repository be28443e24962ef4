// Runs the fuzz target on the packets of real games and on corrupted ones, and writes its seed corpus.
#include "net/checks.hpp"
#include "net/fuzz_seeds.hpp"
#include "net/fuzz_target.hpp"
#include "net/lockstep/desync.hpp"
#include "net/strategy_game.hpp"
#include "support/files.hpp"

namespace throng::test {
namespace {

/// Plays a game in which the fuzzer's server and client exchange all that they send, as screened inputs.
class FuzzedMatch {
 public:
  explicit FuzzedMatch(NetMode mode)
      : server(fuzzer.server(mode)),
        client(fuzzer.client(mode)),
        to_server_(mode == NetMode::replicated ? FuzzTarget::replicated_server : FuzzTarget::lockstep_server),
        to_client_(mode == NetMode::replicated ? FuzzTarget::replicated_client : FuzzTarget::lockstep_client) {
    using enum FuzzOpening;
    seeds = {fuzz_input(to_server_, client.sent, false, greeted), fuzz_input(to_client_, server.sent, false, none),
             fuzz_input(to_client_, {server.sent.begin() + 1, server.sent.end()}, false, greeted)};
    client.sent.clear();
  }

  void run(int ticks) {
    for (; ticks > 0; --ticks) {
      relay(to_server_, client.sent, server);
      FuzzRecords timely = server.sent;
      for (FuzzRecord& record : timely) {
        if (record.kind == FuzzRecord::Kind::payload) record.kind = FuzzRecord::Kind::timely_payload;
      }
      relay(to_client_, timely, client);
    }
  }

  /// Runs each seed again, whole and with a few bits changed.
  void corrupt() {
    Random random(1);
    for (const std::string& seed : seeds) {
      fuzzer.run(seed);
      for (int round = 0; round < 8; ++round) {
        std::string changed = seed;
        const std::uint32_t offset = random.below(static_cast<std::uint32_t>(seed.size()));
        changed[offset] = static_cast<char>(changed[offset] ^ 1 << random.below(8));
        fuzzer.run(changed);
      }
    }
  }

  NetFuzzer fuzzer;
  FuzzedServer& server;
  FuzzedClient& client;
  std::vector<std::string> seeds;

 private:
  template <class Session>
  void relay(FuzzTarget target, const FuzzRecords& records, Session& receiver) {
    if (records.empty()) return receiver.update({});
    const auto is_save = [](const FuzzRecord& record) {
      return record.kind == FuzzRecord::Kind::message &&
             record.bytes[0] == static_cast<std::byte>(detail::net::MessageType::save);
    };
    fuzzer.run(seeds.emplace_back(fuzz_input(target, records, std::ranges::none_of(records, is_save))));
  }

  FuzzTarget to_server_;
  FuzzTarget to_client_;
};

TEST(Packets, OfAReplicatedGameReachTheHandlersAndMayBeCorrupted) {
  FuzzedMatch match(NetMode::replicated);
  Client& client = match.client.client;
  for (int round = 0; round < 10; ++round, match.run(5)) {
    client.input<Pad>().walk.x += 1;
    if (round == 3) client.input<Pad>().jump.press();
    if (round == 4) client.input<Pad>().fire.press();
    std::ignore = match.server.server.send_to_all(Note{.text = "down"});
    std::ignore = client.send(Note{.text = "up", .about = hero_of(match.client.world, 1)});
    std::ignore = client.order(strategy::Build{7});
  }
  EXPECT_EQ(match.server.world.get<Hero>(hero_of(match.server.world, 1)).jumps, 1U);
  EXPECT_EQ((match.client.world.query<With<Replicated>, Without<Shot>>().count()), 6U);
  write_fuzz_seeds("replicated", match.seeds);
  match.corrupt();
}

TEST(Packets, OfALockstepGameReachTheHandlersAndMayBeCorrupted) {
  FuzzedMatch match(NetMode::inputs_only);
  Client& client = match.client.client;
  const auto units = match.server.world.query<strategy::Unit>().entities();
  for (std::uint32_t round = 0; round < 6; ++round, match.run(5)) {
    client.input<strategy::Cursor>().x += 1;
    std::ignore = client.order(strategy::Build{round});
    std::ignore = client.order(strategy::March{{units.begin(), units.end()}, 1});
    std::ignore = match.server.server.send_to_all(Note{.text = "down"});
  }
  match.server.world.get<strategy::Unit>(units[0]).x += 1;
  match.run(50);
  ASSERT_TRUE(succeeds(client.set_paused(true)));
  match.run(15);
  EXPECT_EQ(strategy::walls_of(match.client.world).size(), 6U);
  EXPECT_EQ(client.stats().desyncs, 1U);
  EXPECT_TRUE(client.pace().is_paused);
  EXPECT_GE(client.stats().confirmed_tick, 72U);

  // The server searches only ticks that it has run, and most of the fuzzer's games are younger than this one.
  detail::net::BitWriter notice = detail::net::DesyncNotice{0, 3, {1, 2, 3}}.write();
  match.seeds.push_back(
      fuzz_input(FuzzTarget::lockstep_server, {{{}, {notice.bytes().begin(), notice.bytes().end()}}}));
  write_fuzz_seeds("lockstep", match.seeds);
  match.corrupt();
}

TEST(Packets, MayBeCorruptedInTheHandshakeOrInTheirHeaders) {
  NetFuzzer fuzzer;
  Random random(1);
  std::vector<std::string> seeds;
  for (std::uint32_t round = 0; round < 100; ++round) {
    const auto any = [&](std::uint32_t bound) { return static_cast<std::byte>(random.below(bound)); };
    fuzzer.run(seeds.emplace_back(fuzz_input(FuzzTarget::handshake, {{{}, {any(4), any(90), any(256)}}})));

    // An ack, and a range of the stream.
    detail::net::BitWriter packet;
    packet.write_bool(false);
    packet.write_varint(round % 4, 14);
    packet.write_bits(0, 1 + 8);
    packet.write_varint(3);
    packet.write_varint(round % 5, 16);
    packet.write_bytes(ByteVector{any(4), any(256), any(256)});
    FuzzRecords packets(2, {{}, {packet.bytes().begin(), packet.bytes().end()}});
    packets[1].bytes[round % packet.size()] ^= any(256);
    fuzzer.run(seeds.emplace_back(fuzz_input(FuzzTarget::packets, packets)));
  }
  write_fuzz_seeds("transport", seeds);
}

// The fuzz target's games have one client each, so this checks that a second one is not disturbed.
TEST(Packets, ThatAreCorruptedDisturbNoOtherClient) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    Rig rig(
        {.protocol = {.mode = round % 2 == 0 ? NetMode::replicated : NetMode::inputs_only, .ticks_per_snapshot = 1}});
    spawn_one_of_each(rig.world);
    const TestClient& bystander = rig.add();
    TestClient& player = rig.add();
    player.transport.intercept_plaintext();
    player.transport.filter = [&](Direction /*direction*/, ByteVector& packet) {
      if (!random.chance(0.1F)) return true;
      const std::uint32_t offset = random.below(static_cast<std::uint32_t>(packet.size()));
      packet[offset] ^= static_cast<std::byte>(random.below(256));
      return true;
    };
    for (int tick = 0; tick < 20; ++tick, rig.run(1)) {
      randomise_input(player.pad(), random);
      std::ignore = player.client.send(Note{.text = "up", .about = player.hero()});
    }
    EXPECT_TRUE(bystander.is_playing()) << round;
    EXPECT_EQ(bystander.client.stats().desyncs, 0U) << round;
  }
}

}  // namespace
}  // namespace throng::test
