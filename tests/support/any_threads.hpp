#pragma once

#include <throng/jobs/scheduler.hpp>

#include <gtest/gtest.h>

#include <cstddef>

namespace throng::test {

/// For tests that must pass on each of `thread_counts()`.
class AnyThreads : public testing::TestWithParam<std::size_t> {
 protected:
  Scheduler scheduler{{.threads = GetParam()}};
};

inline auto thread_counts() { return testing::Values(1, 2, 5); }

}  // namespace throng::test
