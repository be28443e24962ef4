#pragma once

#include <gtest/gtest.h>

#include <atomic>

namespace throng::test {

/// Keeps count of its live instances, and notices being moved by `memcpy`.
class Counted {
 public:
  explicit Counted(std::atomic<int>& live) : live_(&live) { ++*live_; }
  Counted(const Counted& other) : Counted(*other.live_) { EXPECT_TRUE(other.intact()); }
  Counted& operator=(const Counted&) = delete;
  ~Counted() {
    EXPECT_TRUE(intact());
    --*live_;
  }

  [[nodiscard]] bool intact() const { return self_ == this; }

 private:
  std::atomic<int>* live_;
  const Counted* self_ = this;
};

}  // namespace throng::test
