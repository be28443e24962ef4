#include "benchmarks.hpp"
#include "harness.hpp"
#include "samples/bullets/bullets.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

namespace bench {
namespace {

using samples::bullets::BulletStorm;
using samples::bullets::Method;
using samples::bullets::Settings;

class Storm {
 public:
  Storm(const Settings& settings, std::size_t threads)
      : scheduler_({.threads = threads}), simulation_(BulletStorm(settings), scheduler_, 1) {}

  /// Steps through `frames` frames as one unit.
  Contender contender(int frames) {
    return [this, frames] {
      for (int frame = 0; frame < frames; ++frame) simulation_.step();
    };
  }

  [[nodiscard]] std::uint64_t hash() const { return simulation_.world.hash(); }

 private:
  throng::Scheduler scheduler_;
  samples::Simulation simulation_;
};

double peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

}  // namespace

// The storm changes as it runs, so all contenders must be timed on the same frames: one unit in each turn.
void bullet_frame() {
  constexpr int frames = 15;
  Storm ours({}, 1);
  Storm two_threads({}, 2);
  Storm bit_grid({.method = Method::bit_grid}, 1);
  Storm hash_grid({.method = Method::hash_grid}, 1);
  const Race race({ours.contender(frames), two_threads.contender(frames), bit_grid.contender(frames),
                   hash_grid.contender(frames)},
                  {.rounds = 21, .shortest_turn = {}});
  require_agreement(ours.hash() == two_threads.hash() && ours.hash() == bit_grid.hash() && ours.hash() == hash_grid.hash(),
                    "the bullet storm's hash");

  print_table_head("A whole frame of 100,000 bullets and 2,000 enemies", {"method", "threads", "ms", "over the first"});
  const auto row = [&](std::size_t contender, const char* method, const char* threads) {
    print_row({method, threads, figure(race.milliseconds(contender) / frames), figure(race.ratio(contender, 0))});
  };
  row(0, "auto", "1");
  row(1, "auto", "2");
  row(2, "bit-grid", "1");
  row(3, "hash-grid", "1");
}

void bullet_scale() {
  constexpr int frames = 5;
  constexpr Settings million{.bullets = 1'000'000, .enemies = 20'000};
  constexpr Settings ten_million{.bullets = 10'000'000, .enemies = 20'000};

  print_table_head("A whole frame with 20,000 enemies",
                   {"threads", "1M bullets, ms", "10M bullets, ms", "ratio", "peak bytes a bullet"});
  for (const std::size_t threads : {1U, 2U}) {
    Storm small(million, threads);
    Storm large(ten_million, threads);
    const Race race({small.contender(frames), large.contender(frames)}, {.rounds = 21, .shortest_turn = {}});
    print_row({fmt::to_string(threads), figure(race.milliseconds(0) / frames), figure(race.milliseconds(1) / frames),
               figure(race.ratio(1, 0)), figure(peak_resident_bytes() / (million.bullets + ten_million.bullets))});
  }
}

}  // namespace bench
