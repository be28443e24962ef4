// Smooth motion, and prediction that fits the machine.
#include "net/checks.hpp"
#include "net/lockstep/prediction_budget.hpp"
#include "net/strategy_game.hpp"

namespace throng::test::strategy {
namespace {

TEST(PresentationClock, AdvancesEvenlyOnABadLinkAndCountsItsTicks) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Party party({.protocol = make_protocol(std::array{0U, 6U, 30U}[seed % 3]),
                 .conditions = {.round_trip = 0.15, .jitter = 0.03, .loss = 0.05F},
                 .seed = seed,
                 .frames_per_second = 144});
    Peer& host = party.add_host();
    Peer& guest = party.join();
    const std::uint64_t first_tick = guest.tick();
    guest.ticks_counted = 0;
    constexpr int frames = 3600;
    int uneven_frames = 0;
    for (int frame = 0; frame < frames; ++frame) {
      if (frame % 20 == 0) host.client.input<Cursor>().x += 1;
      const double before = guest.shown_time();
      party.run_frame();
      const double rate = (guest.shown_time() - before) * 144 / 60;
      ASSERT_GE(rate, 0) << "seed " << seed;
      uneven_frames += std::abs(rate - 1) > 0.1 ? 1 : 0;
    }
    EXPECT_LE(uneven_frames, frames / 100) << "seed " << seed;
    EXPECT_EQ(guest.ticks_counted, guest.tick() - first_tick);
  }
}

TEST(PresentationClock, TheJitterBufferFollowsTheLink) {
  Party party({.protocol = make_protocol(0), .conditions = {.round_trip = 0.1}});
  const Peer& guest = party.join();
  const auto buffer_with = [&](double jitter) {
    party.link.set_conditions({.round_trip = 0.1, .jitter = jitter});
    party.run(12);
    return guest.client.stats().jitter_buffer;
  };
  const double calm = buffer_with(0);
  EXPECT_LT(calm, 0.03);
  EXPECT_GT(buffer_with(0.2), calm + 0.03);
  std::ignore = buffer_with(0);
  EXPECT_LT(buffer_with(0), 0.03);
  EXPECT_NEAR(static_cast<double>(party.tick() - guest.tick()), 4, 2);
}

detail::net::PredictionBudget budget_for(double tick_cost, double frame) {
  detail::net::PredictionBudget budget;
  for (int sample = 0; sample < 40; ++sample) {
    // Every tenth tick is interrupted.
    budget.add_tick(sample % 10 == 9 ? 0.05 : tick_cost);
    budget.begin_frame(frame, 30);
  }
  return budget;
}

TEST(PredictionBudget, TheDeepestRollbackFitsInAFrame) {
  for (const double frame : {1.0 / 144, 1.0 / 60}) {
    for (const double cost : {0.0003, 0.001, 0.002, 0.004}) {
      const detail::net::PredictionBudget budget = budget_for(cost, frame);
      EXPECT_LT((budget.max_depth() + 1) * cost, frame);
      EXPECT_GT((budget.depth() + 2) * cost, 0.4 * frame);
      EXPECT_LE(budget.depth(), budget.max_depth());
    }
  }
  EXPECT_EQ(budget_for(0.000'01, 1.0 / 144).depth(), 30U);
  EXPECT_EQ(budget_for(0.012, 1.0 / 60).max_depth(), 0U);
}

TEST(PredictionBudget, SlowFramesDoNotRaiseItButStillLetTheClientCatchUp) {
  EXPECT_EQ(budget_for(0.002, 0.2).depth(), budget_for(0.002, 1.0 / 60).depth());
  EXPECT_GT(budget_for(0.01, 0.2).max_new_ticks(), 12U);
  EXPECT_GT(budget_for(0.01, 1.0 / 60).max_new_ticks(), 1U);
}

TEST(PredictionBudget, TheDefaultDepthEndsOnTheServersHash) {
  Party party({.protocol = make_protocol(fit_to_frame), .conditions = {.round_trip = 0.2, .loss = 0.1F}});
  Peer& host = party.add_host();
  party.join();
  for (int frame = 0; frame < 120; ++frame, party.run_frame()) host.client.input<Cursor>().x += 1;
  EXPECT_TRUE(party.pause_on_one_hash());
}

}  // namespace
}  // namespace throng::test::strategy
