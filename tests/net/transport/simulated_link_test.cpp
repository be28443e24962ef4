// The network simulator that the other tests rely on.
#include "net/checks.hpp"

namespace throng::test {
namespace {

TEST(SimulatedLink, DelaysLosesDuplicatesAndReordersAsConfiguredAndIsRepeatable) {
  const auto arrivals = [](std::uint64_t seed, const LinkConditions& conditions) {
    SimulatedLink link({.seed = seed});
    const auto server = link.server_end();
    const auto client = link.client_end(conditions);
    std::vector<int> numbers;
    for (int now = 0; now < 5200; ++now, link.advance(0.001)) {
      if (now < 5000) client->send(0, std::as_bytes(std::span(&now, 1)));
      while (const auto datagram = server->receive()) {
        numbers.push_back(detail::ByteReader(datagram->bytes).read<int>());
        EXPECT_GE(now - numbers.back(), 50);
        EXPECT_LE(now - numbers.back(), conditions.reordering > 0 ? 101 : 51 + 1000 * conditions.jitter);
      }
    }
    return numbers;
  };
  EXPECT_NEAR(static_cast<double>(arrivals(1, {.round_trip = 0.1, .loss = 0.2F}).size()), 4000, 120);
  EXPECT_NEAR(static_cast<double>(arrivals(1, {.round_trip = 0.1, .duplication = 0.1F}).size()), 5500, 100);
  EXPECT_TRUE(std::ranges::is_sorted(arrivals(1, {.round_trip = 0.1})));
  EXPECT_FALSE(std::ranges::is_sorted(arrivals(1, {.round_trip = 0.1, .reordering = 0.1F})));
  const LinkConditions jittery{.round_trip = 0.1, .jitter = 0.02};
  EXPECT_EQ(arrivals(1, jittery), arrivals(1, jittery));
  EXPECT_NE(arrivals(1, jittery), arrivals(2, jittery));
}

TEST(SimulatedLink, ABottleneckSpacesDatagramsOutAndDropsWhatItsQueueCannotHold) {
  SimulatedLink link;
  const auto server = link.server_end();
  const auto client = link.client_end({.bytes_per_second = 100'000, .queue_bytes = 4500});
  for (int i = 0; i < 10; ++i) client->send(0, ByteVector(1000 - client->overhead()));
  std::vector<int> milliseconds;
  for (int now = 0; now < 200; ++now, link.advance(0.001)) {
    while (server->receive()) milliseconds.push_back(now);
  }
  EXPECT_THAT(milliseconds, testing::ElementsAre(10, 20, 30, 40));
}

}  // namespace
}  // namespace throng::test
