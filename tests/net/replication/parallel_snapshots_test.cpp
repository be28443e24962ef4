// The server prepares its clients' packets in parallel.
#include "net/checks.hpp"

namespace throng::test {
namespace {

/// Plays a game, and returns the plaintext of every packet that each client receives.
std::vector<std::vector<ByteVector>> packets_with_threads(std::size_t threads) {
  std::vector<std::vector<ByteVector>> packets(6);
  Rig rig({.server = {.bytes_per_second = 8000}, .threads = threads});
  Random random(1);
  for (int i = 0; i < 200; ++i) rig.world.spawn(Spot{}, Drift{random.in_sphere()}, Replicated{});
  for (std::size_t i = 0; i < packets.size(); ++i) {
    // Clients with equal links have equal baselines, and so share encodings.
    rig.conditions = {.round_trip = i < 3 ? 0.05 : 0.15, .loss = i == 5 ? 0.2F : 0};
    TestClient& player = rig.add();
    player.transport.intercept_plaintext();
    player.transport.filter = [&received = packets[i], &client = player.client](Direction direction,
                                                                                ByteVector& bytes) {
      // What comes earlier has a random reconnect token.
      if (direction == Direction::down && client.stats().confirmed_tick > 90) received.push_back(bytes);
      return true;
    };
  }
  for (int tick = 0; tick < 180; ++tick, rig.run(1)) {
    for (TestClient& player : rig.players) randomise_input(player.pad(), random);
  }
  return packets;
}

TEST(Replication, SendsTheSameBytesOnAnyThreadCount) {
  const std::vector<std::vector<ByteVector>> expected = packets_with_threads(1);
  for (const std::vector<ByteVector>& received : expected) ASSERT_GT(received.size(), 15U);
  EXPECT_TRUE(packets_with_threads(4) == expected);
}

}  // namespace
}  // namespace throng::test
