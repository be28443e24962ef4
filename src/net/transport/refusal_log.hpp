// Reports refused peers at a rate that a flood cannot raise.
#pragma once

#include "net/transport/token_bucket.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace throng::detail::net {

/// Keeps up to 20 reasons at once and two a second, and counts the rest.
class RefusalLog {
 public:
  void advance(double seconds) {
    budget_.refill(seconds);
    if (unreported_ > 0 && !budget_.is_empty()) {
      add(fmt::format("{} more peers were refused, the last because {}", unreported_, last_unreported_));
      unreported_ = 0;
    }
  }

  void add(std::string reason) {
    if (budget_.is_empty()) {
      ++unreported_;
      last_unreported_ = std::move(reason);
    } else {
      budget_.consume(1);
      reasons_.push_back(std::move(reason));
    }
  }

  /// A client repeats its hello until the refusal arrives, and should be reported only once.
  void add_once(std::uint64_t hello_id, std::string reason) {
    if (std::ranges::find(recent_hellos_, hello_id) != recent_hellos_.end()) return;
    recent_hellos_[next_hello_++ % recent_hellos_.size()] = hello_id;
    add(std::move(reason));
  }

  [[nodiscard]] std::vector<std::string> take() { return std::exchange(reasons_, {}); }

 private:
  TokenBucket budget_{2, 10};
  std::vector<std::string> reasons_;
  std::uint64_t unreported_ = 0;
  std::string last_unreported_;
  std::array<std::uint64_t, 32> recent_hellos_{};
  std::size_t next_hello_ = 0;
};

}  // namespace throng::detail::net
