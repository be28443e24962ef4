#include "progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace app {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds quiet_start{500};
constexpr std::chrono::milliseconds interval{100};
constexpr std::uint64_t width = 30;

}  // namespace

ProgressBar::ProgressBar(std::string label, std::uint64_t total)
    : label_(std::move(label)),
      total_(total),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_drawing_(Clock::now() + quiet_start) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(std::uint64_t done) {
  if (!on_terminal_ || Clock::now() < next_drawing_) return;
  next_drawing_ = Clock::now() + interval;
  drawn_ = true;
  const std::uint64_t filled = width * done / total_;
  fmt::print(stderr, "\r{} [{:#<{}}{:.<{}}] {}/{}\x1b[K", label_, "", filled, "", width - filled, done, total_);
}

}  // namespace app
