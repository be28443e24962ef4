// Acks and the bookkeeping of the reliable stream, each against a simple model.
#include "net/checks.hpp"
#include "net/strategy_game.hpp"
#include "net/transport/ack_bitfield.hpp"
#include "net/transport/reliable_stream.hpp"

#include <set>

namespace throng::test {
namespace {

namespace net = detail::net;

TEST(ByteRangeSet, MatchesAnArrayOfFlags) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    net::ByteRangeSet ranges;
    std::array<bool, 121> model{};
    for (int round = 0; round < 100; ++round) {
      const std::uint32_t begin = random.below(100);
      const std::span bytes = std::span(model).subspan(begin, random.below(12));
      const net::ByteRange range{begin, begin + bytes.size()};
      ASSERT_EQ(ranges.has(range), std::ranges::count(bytes, false) == 0);
      if (random.chance(0.5F)) continue;
      ranges.add(range);
      std::ranges::fill(bytes, true);
      ASSERT_EQ(ranges.contiguous_end(), static_cast<std::uint64_t>(std::ranges::find(model, false) - model.begin()));
    }
  }
}

TEST(AckBitfield, RemembersExactlyThe65NewestPackets) {
  Random random(1);
  net::AckBitfield acks;
  std::set<std::uint32_t> received;
  for (int round = 0; round < 1000; ++round) {
    // Mostly near the newest packet, but sometimes beyond the bitfield in either direction.
    const std::uint32_t reach = random.chance(0.1F) ? 80 : 4;
    const std::uint32_t sequence = std::max(acks.newest, 200U) - reach + random.below(2 * reach + 1);
    acks.add(sequence);
    received.insert(sequence);
    ASSERT_EQ(acks.newest, *received.rbegin());
    for (std::uint32_t age = 0; age < 70; ++age)
      ASSERT_EQ(acks.has(acks.newest - age), age <= 64 && received.contains(acks.newest - age)) << round << " " << age;
  }
}

TEST(ReliableStream, DeliversMessagesOfEverySizeOnceAndInOrder) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    net::ReliableSender sender(4000);
    net::ReliableReceiver receiver(4000);
    std::deque<ByteVector> expected;
    for (int round = 0; round < 100 || !expected.empty(); ++round) {
      ASSERT_LT(round, 10'000);
      if (round < 100) {
        const std::size_t size = random.chance(0.8F) ? random.below(130) : (128U << 7 * random.below(2)) - 1;
        sender.push(expected.emplace_back(size + random.below(2), static_cast<std::byte>(round)));
      }
      const net::ByteRange range = sender.take(random.below(1200), 3);
      if (range.size() == 0) continue;
      const bool arrives = random.chance(0.7F);
      ASSERT_TRUE(!arrives || receiver.add(range.begin, sender.at(range)));
      arrives&& random.chance(0.8F) ? sender.on_acked(range) : sender.on_lost(range);
      for (; const auto message = receiver.pop(); expected.pop_front())
        ASSERT_TRUE(std::ranges::equal(*message, expected.at(0)));
    }
  }
}

TEST(ReliableStream, ALostPacketDoesNotHoldUpLockstepFrames) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    strategy::Party party({.protocol = strategy::make_protocol(0),
                           .conditions = {.round_trip = 0.15, .jitter = 0.03, .loss = 0.05F},
                           .seed = seed,
                           .frames_per_second = 144});
    strategy::Peer& host = party.add_host();
    strategy::Peer& guest = party.join();
    const TrafficStats before = party.server.traffic(guest.client.id());
    const std::uint64_t sent_up = guest.client.stats().traffic.packets_sent;
    double deepest = 0;
    for (int frame = 0; frame < 20 * 144; ++frame, party.run_frame()) {
      host.client.input<strategy::Cursor>().x += 0.37F;
      deepest = std::max(deepest, guest.client.stats().jitter_buffer);
    }
    EXPECT_LT(deepest, 0.1) << "seed " << seed;

    // Each side sends one packet a tick, and none that only acks.
    const TrafficStats after = party.server.traffic(guest.client.id());
    EXPECT_LT(after.packets_sent - before.packets_sent, 20 * 61U);
    EXPECT_LT(guest.client.stats().traffic.packets_sent - sent_up, 20 * 61U);
    EXPECT_LT(8 * (after.bytes_sent - before.bytes_sent) / 20, 62'500U);
  }
}

}  // namespace
}  // namespace throng::test
