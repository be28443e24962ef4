// Measures the server's time and the bandwidth for each client, with replication and with lockstep.
#include "benchmarks.hpp"
#include "harness.hpp"
#include "samples/arena/arena.hpp"
#include "samples/bullets/bullets.hpp"
#include "samples/match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace bench {
namespace {

using namespace throng;

/// Returns a link for each client. Round trips vary from 30 to 150 ms, so that the clients do not all acknowledge the
/// same baselines for delta compression.
std::vector<LinkConditions> varied_links(std::size_t clients, float loss) {
  Random random(1);
  std::vector<LinkConditions> links(clients);
  for (LinkConditions& link : links) link = {.round_trip = random.uniform(0.03F, 0.15F), .jitter = 0.01, .loss = loss};
  return links;
}

struct TimedMatch {
  TimedMatch(const samples::Sample& sample, std::span<const LinkConditions> links, std::size_t threads = 1)
      : scheduler({.threads = threads}), simulation(sample, scheduler, 1), match(sample, simulation, 1, links) {
    std::ignore = network_milliseconds(60);
  }

  /// Runs `frames` frames, and returns the mean time that the server spends on a tick outside the game's systems.
  double network_milliseconds(int frames) {
    std::vector<SystemTime> times;
    const RunOptions options{.times = &times};
    double sum = 0;
    for (int frame = 0; frame < frames; ++frame) {
      sum += milliseconds_of([&] { match.step_server(options); });
      for (const SystemTime& time : times) sum -= 1000 * time.seconds;
      match.step_clients();
    }
    return sum / frames;
  }

  std::string kilobits_down() {
    const std::vector<samples::Stat> stats = match.finish();
    const auto value_of = [&](const char* name) { return std::ranges::find(stats, name, &samples::Stat::name)->value; };
    require_agreement(std::get<bool>(value_of("converged")), "a server and its clients");
    return figure(std::get<float>(value_of("down_kbit_per_client")));
  }

  Scheduler scheduler;
  samples::Simulation simulation;
  samples::Match match;
};

void time_replication(float loss) {
  const samples::arena::Arena arena;
  TimedMatch one(arena, varied_links(1, loss));
  TimedMatch many(arena, varied_links(64, loss));
  TimedMatch threaded(arena, varied_links(64, loss), 2);
  const Race race =
      Race::of_trials({[&] { return one.network_milliseconds(30); }, [&] { return many.network_milliseconds(30); },
                       [&] { return threaded.network_milliseconds(30); }});
  print_row({fmt::format("{:.0f}%", 100 * loss), figure(race.milliseconds(0)), figure(race.milliseconds(1)),
             figure(race.ratio(1, 0)) + "x", figure(race.milliseconds(2)), one.kilobits_down(), many.kilobits_down()});
}

}  // namespace

void network() {
  print_table_head("Replicating the arena",
                   {"loss", "1 client, ms a tick", "64 clients, ms a tick", "ratio", "64 on 2 threads, ms a tick",
                    "kbit/s down, of 1", "kbit/s down, each of 64"});
  for (const float loss : {0.0F, 0.02F, 0.2F}) time_replication(loss);

  print_table_head("One client of the arena, with no loss", {"round trip, ms", "kbit/s down"});
  for (const int round_trip : {0, 100, 200, 300}) {
    const samples::arena::Arena arena;
    TimedMatch timed(arena, std::array{LinkConditions{.round_trip = round_trip / 1000.0}});
    std::ignore = timed.network_milliseconds(1140);
    print_row({std::to_string(round_trip), timed.kilobits_down()});
  }

  print_table_head("Inputs only, with two clients", {"bullets", "kbit/s down, each", "server, ms a tick"});
  for (const std::uint32_t bullets : {1000U, 100'000U}) {
    const samples::bullets::BulletStorm storm({.bullets = bullets});
    TimedMatch timed(storm, varied_links(2, 0));
    const double milliseconds = timed.network_milliseconds(300);
    print_row({std::to_string(bullets), timed.kilobits_down(), figure(milliseconds)});
  }
}

}  // namespace bench
