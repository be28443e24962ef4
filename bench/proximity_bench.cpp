#include <throng/spatial.hpp>

#include "benchmarks.hpp"
#include "harness.hpp"
#include "point_sets.hpp"
#include "samples/bullets/target_finder.hpp"

#ifdef THRONG_HAVE_NANOFLANN
#include "nanoflann_peer.hpp"
#endif

#include <algorithm>
#include <cmath>
#include <limits>
#include <list>
#include <memory>

namespace bench {
namespace {

using namespace throng;
using samples::bullets::Method;
using samples::bullets::TargetFinder;

constexpr float any_distance = std::numeric_limits<float>::infinity();

struct Case {
  const char* name;
  PointSet spread;
  std::size_t queries;
  std::size_t points;
  float radius;
};

class Problem {
 public:
  explicit Problem(const Case& shape)
      : points_(shape.spread(shape.points, 1)), queries_(shape.spread(shape.queries, 2)), radius_(shape.radius) {}

  /// The finder, with its memory, is kept from one unit to the next, as a game would keep it.
  Contender contender(Method method) {
    return [this, &hits = new_answer(), finder = std::make_shared<TargetFinder>(method)] {
      finder->build(scheduler_, points_);
      finder->nearest_within(scheduler_, queries_, radii_, hits);
    };
  }

  /// Adds nanoflann to the race, if it is installed.
  void add_peer([[maybe_unused]] std::vector<Contender>& contenders) {
#ifdef THRONG_HAVE_NANOFLANN
    contenders.emplace_back(
        [this, &hits = new_answer()] { NanoflannPeer::build_and_query(points_, queries_, radius_, hits); });
#endif
  }

  /// By distance, because nanoflann breaks ties its own way.
  [[nodiscard]] bool answers_agree() const {
    return std::ranges::all_of(answers_, [&](const std::vector<std::uint32_t>& hits) {
      for (std::size_t i = 0; i < hits.size(); ++i) {
        if (distance_to_hit(hits, i) != distance_to_hit(answers_.front(), i)) return false;
      }
      return true;
    });
  }

 private:
  std::vector<std::uint32_t>& new_answer() { return answers_.emplace_back(queries_.size()); }

  [[nodiscard]] float distance_to_hit(const std::vector<std::uint32_t>& hits, std::size_t query) const {
    return hits[query] == no_hit ? -1 : distance_squared(queries_[query], points_[hits[query]]);
  }

  Scheduler scheduler_{{.threads = 1}};
  std::vector<Vec3> points_;
  std::vector<Vec3> queries_;
  float radius_;
  std::vector<float> radii_ = std::vector<float>(queries_.size(), radius_);
  std::list<std::vector<std::uint32_t>> answers_;
};

/// Prints our time, then the time and the ratio of each rival.
void race_row(const Case& shape, std::initializer_list<Method> baselines) {
  Problem problem(shape);
  std::vector<Contender> contenders{problem.contender(Method::automatic)};
  for (const Method method : baselines) contenders.push_back(problem.contender(method));
  problem.add_peer(contenders);
  const Race race(contenders);
  require_agreement(problem.answers_agree(), shape.name);

  std::vector<std::string> cells{shape.name, figure(race.milliseconds(0))};
  for (std::size_t rival = 1; rival < contenders.size(); ++rival) {
    cells.push_back(figure(race.milliseconds(rival)) + " (" + figure(race.ratio(rival, 0)) + "x)");
  }
  cells.resize(baselines.size() + 3, "not installed");
  print_row(cells);
}

}  // namespace

void proximity() {
  print_table_head("Nearest within a radius: build plus queries on one thread, in ms (and over ours)",
                   {"queries x points", "Throng", "bit grid", "hash grid", "nanoflann"});
  for (const Case& shape : {Case{"disc, r 0.5, 100k x 2k", disc, 100'000, 2'000, 0.5F},
                            Case{"disc, r 0.5, 100k x 20k", disc, 100'000, 20'000, 0.5F},
                            Case{"disc, r 0.5, 100k x 100k", disc, 100'000, 100'000, 0.5F},
                            Case{"disc, r 0.5, 1M x 20k", disc, 1'000'000, 20'000, 0.5F},
                            Case{"disc, r 5, 100k x 2k", disc, 100'000, 2'000, 5},
                            Case{"clusters, r 0.5, 100k x 20k", clusters, 100'000, 20'000, 0.5F},
                            Case{"cube, r 0.5, 100k x 20k", cube, 100'000, 20'000, 0.5F}}) {
    race_row(shape, {Method::bit_grid, Method::hash_grid});
  }

  print_table_head("Nearest at any distance: build plus queries on one thread, in ms (and over ours)",
                   {"queries x points", "Throng", "nanoflann"});
  for (const Case& shape : {Case{"square, 10k x 10k", square, 10'000, 10'000, any_distance},
                            Case{"square, 100k x 100k", square, 100'000, 100'000, any_distance},
                            Case{"cube, 100k x 100k", cube, 100'000, 100'000, any_distance},
                            Case{"clusters, 100k x 100k", clusters, 100'000, 100'000, any_distance}}) {
    race_row(shape, {});
  }
}

}  // namespace bench
