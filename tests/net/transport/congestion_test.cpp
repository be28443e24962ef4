// Congestion control, against the capacity and the queue of a simulated bottleneck.
#include "net/checks.hpp"
#include "net/transport/bottleneck.hpp"

namespace throng::test {
namespace {

TEST(Congestion, ATransferFillsASlowLinkAndNotItsQueue) {
  for (const double rate : {32'000.0, 250'000.0}) {
    // The queue could hold two seconds.
    Bottleneck path({.round_trip = 0.1, .bytes_per_second = rate, .queue_bytes = static_cast<std::size_t>(2 * rate)});
    EXPECT_LT(path.run(3).delay_at(1), 0.5) << rate;
    const Bottleneck::Report report = path.run(12);
    EXPECT_GT(report.goodput, 0.75 * rate - 4000) << rate;
    EXPECT_LT(report.delay_at(0.95), 0.05 + 0.15) << rate;
    EXPECT_EQ(path.server.traffic().packets_lost, 0U) << rate;
  }
}

TEST(Congestion, ATransferBacksOffWhereAShortQueueOverflows) {
  Bottleneck path({.round_trip = 0.1, .bytes_per_second = 250'000, .queue_bytes = 6000});
  EXPECT_GT(path.run(15).goodput, 150'000);
  EXPECT_LT(path.server.traffic().packets_lost, path.server.traffic().packets_sent / 10);
}

TEST(Congestion, RandomLossDoesNotStopATransfer) {
  for (std::uint64_t seed = 0; seed < 2; ++seed) {
    Bottleneck path({.round_trip = 0.1, .jitter = 0.01, .loss = 0.2F}, seed, 1e6);
    EXPECT_GT(path.run(10).goodput, 300'000) << seed;
  }
}

TEST(Congestion, FollowsAPathThatChanges) {
  LinkConditions conditions{.round_trip = 0.05, .bytes_per_second = 200'000, .queue_bytes = 400'000};
  Bottleneck path(conditions);
  path.run(4);
  for (const auto& [round_trip, rate] : {std::pair{0.05, 50'000.0}, {0.25, 200'000.0}}) {
    conditions.round_trip = round_trip;
    conditions.bytes_per_second = rate;
    path.link.set_conditions(conditions);
    path.run(12);
    const Bottleneck::Report report = path.run(4);
    EXPECT_GT(report.goodput, 0.65 * rate);
    EXPECT_LT(report.delay_at(0.95), round_trip / 2 + 0.15);
    EXPECT_LT(path.server.payload_bytes_per_second(), rate);
  }
}

TEST(Congestion, ASilentPeerIsOnlyProbedAndThenServedAgain) {
  Bottleneck path({.round_trip = 0.05}, 0, 200'000);
  path.run(2);
  path.is_client_frozen = true;
  path.run(2);
  const TrafficStats before = path.server.traffic();
  path.run(10);
  EXPECT_LE(path.server.traffic().packets_sent - before.packets_sent, 600U + 11);
  EXPECT_LT(path.server.traffic().bytes_sent - before.bytes_sent, 60'000U);
  path.is_client_frozen = false;
  path.run(3);
  EXPECT_GT(path.run(1).goodput, 150'000);
}

TEST(Congestion, ASmallMessageDoesNotWaitForTheWindow) {
  Bottleneck path({.round_trip = 0.05});
  path.is_saturated = false;
  path.run(1);
  for (int i = 0; i < 100; ++i) path.server.send(ByteVector(1000));
  const std::uint64_t end = path.server.stream().push(ByteVector(100));
  path.run(0.15);
  EXPECT_EQ(path.server.stream().acked_end(), end);
}

}  // namespace
}  // namespace throng::test
