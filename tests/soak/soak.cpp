// Plays the siege with bots for a long time, and keeps rewinding it. Every replayed tick must end on the hash that it
// had, and the memory in use must not grow.
// Usage: soak TICKS [RAIDERS BULLETS]
#include "samples/siege/siege.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <deque>

namespace {

using namespace throng;

constexpr std::uint64_t ticks_between_marks = 8;
constexpr std::size_t marks_kept = 8;
constexpr float chance_of_a_rollback = 0.01F;

struct Mark {
  Snapshot snapshot;
  std::uint64_t tick;
  std::uint64_t hash;
};

long peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

class Soak {
 public:
  explicit Soak(const samples::Sample& sample) : game_(sample, scheduler_, 1) {}

  /// Returns false if a replay went another way.
  bool run_to(std::uint64_t last_tick) {
    while (tick() < last_tick) {
      if (tick() % ticks_between_marks == 0) marks_.push_back({world().snapshot(), tick(), world().hash()});
      if (marks_.size() > marks_kept) marks_.pop_front();
      game_.step();
      if (random_.chance(chance_of_a_rollback) && !replays()) return false;
    }
    return true;
  }

  [[nodiscard]] World& world() { return game_.world; }
  [[nodiscard]] std::uint64_t tick() const { return game_.world.resource<Time>().tick; }

  std::uint64_t rollbacks = 0;
  std::uint64_t replayed_ticks = 0;

 private:
  /// From a random mark back to the present.
  bool replays() {
    const std::uint64_t present = tick();
    const std::uint64_t hash = world().hash();
    const std::size_t first = random_.below(static_cast<std::uint32_t>(marks_.size()));
    world().restore(marks_[first].snapshot);
    ++rollbacks;
    for (std::size_t next = first; tick() < present; ++replayed_ticks) {
      if (next < marks_.size() && marks_[next].tick == tick()) {
        if (marks_[next].hash != world().hash()) return false;
        ++next;
      }
      game_.step();
    }
    return world().hash() == hash;
  }

  Scheduler scheduler_;
  samples::Simulation game_;
  std::deque<Mark> marks_;
  Random random_{2};
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a wrong number may end it
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::uint64_t ticks = std::stoull(arguments.at(0));
  samples::siege::Settings settings;
  if (arguments.size() > 1) settings = {std::stoul(arguments.at(1)), std::stoul(arguments.at(2))};
  const samples::siege::Siege sample(settings);
  Soak soak(sample);

  constexpr std::uint64_t parts = 10;
  std::vector<long> peaks;
  for (std::uint64_t part = 1; part <= parts; ++part) {
    if (!soak.run_to(ticks * part / parts)) {
      fmt::print("FAILED: a replay differs by tick {}\n", soak.tick());
      return 1;
    }
    peaks.push_back(peak_mebibytes());
    fmt::print("tick {}: round {}, {} rollbacks, {} ticks replayed, at most {} MiB, hash {:016x}\n", soak.tick(),
               std::get<std::uint64_t>(sample.stats(soak.world()).front().value), soak.rollbacks, soak.replayed_ticks,
               peaks.back(), soak.world().hash());
    std::fflush(stdout);
  }

  // A short run has not yet seen its busiest tick, and a sanitizer holds on to what is freed.
  constexpr std::uint64_t ticks_to_level_off = 50'000;
  const bool has_grown = ticks >= ticks_to_level_off && peaks.back() > peaks[2] + peaks[2] / 20;
  if (has_grown) fmt::print("FAILED: the memory grew by more than 5% after the first three tenths\n");
  return has_grown ? 1 : 0;
}
