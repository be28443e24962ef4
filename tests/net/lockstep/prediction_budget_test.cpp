// What a lockstep client allows itself before it has measured a tick, and when rollbacks have a cost of their own.
#include "net/lockstep/prediction_budget.hpp"

#include "net/lockstep/presentation_clock.hpp"

#include <gtest/gtest.h>

namespace throng::test {
namespace {

TEST(PredictionBudget, RunsOneTickUntilOneHasBeenMeasured) {
  detail::net::PredictionBudget budget;
  budget.begin_frame(1.0 / 60, 30);
  EXPECT_EQ(budget.max_depth(), 0U);
  EXPECT_EQ(budget.max_new_ticks(), 1U);
}

TEST(PredictionBudget, LeavesRoomForTheRollbackItselfAndRecoversWithoutAnother) {
  constexpr double frame = 1.0 / 60;
  detail::net::PredictionBudget budget;
  const auto measure = [&](double tick, double rollback) {
    for (int sample = 0; sample < 40; ++sample) {
      budget.add_tick(tick);
      if (rollback > 0) budget.add_rollback(rollback);
      budget.begin_frame(frame, 30);
    }
  };
  measure(0.001, 0.006);
  EXPECT_GT(budget.depth(), 0U);
  EXPECT_LT(0.006 + (budget.max_depth() + 1) * 0.001, frame);
  measure(0.001, 0.02);
  EXPECT_EQ(budget.max_depth(), 0U);
  measure(0.000'1, 0);
  EXPECT_EQ(budget.depth(), 30U);
}

TEST(PresentationClock, TheJitterBufferKeepsItsLengthInSecondsAtAnySpeed) {
  detail::net::JitterBuffer buffer;
  for (int frame = 0; frame < 2; ++frame) buffer.add(0.125);
  EXPECT_EQ(buffer.depth(240) - buffer.depth(80), 20);
}

}  // namespace
}  // namespace throng::test
