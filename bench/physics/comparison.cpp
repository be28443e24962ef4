// Runs the engines side by side on each scene, checks that they agree, and prints the tables.
#include <throng/core/trace.hpp>
#include <throng/jobs/scheduler.hpp>

#include "../harness.hpp"
#include "peers.hpp"
#include "quality.hpp"
#include "tables.hpp"
#include "throng_engine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <thread>

namespace bench::physics {
namespace {

using namespace throng;
using Row = std::vector<std::string>;

// These return null if the peer was not found, or cannot do the scene's work.
std::unique_ptr<Engine> try_jolt([[maybe_unused]] const Scene& scene) {
#ifdef THRONG_HAVE_JOLT
  return make_jolt_engine(scene);
#else
  return nullptr;
#endif
}

std::unique_ptr<Engine> try_box3d([[maybe_unused]] const Scene& scene) {
#ifdef THRONG_HAVE_BOX3D
  if (scene.work != Work::rollback && scene.work != Work::walk) return make_box3d_engine(scene);
#endif
  return nullptr;
}

/// Sums the time that a scheduler with one thread spends in parallel loops. Each system is an outermost zone, and each
/// of its loops is a zone inside that.
class LoopClock final : public Tracer {
 public:
  void begin_zone(std::string_view /*name*/) override {
    if (++depth_ == 2) start_ = std::chrono::steady_clock::now();
  }
  void end_zone() override {
    if (depth_-- == 2) total_ += std::chrono::steady_clock::now() - start_;
  }

  void reset() { total_ = {}; }
  [[nodiscard]] double milliseconds() const { return total_.count(); }

 private:
  int depth_ = 0;
  std::chrono::steady_clock::time_point start_;
  std::chrono::duration<double, std::milli> total_{0};
};

/// Returns the time that a cache line takes to pass between two threads. It limits what a second thread can gain, and
/// depends on whether their cores share a cache, which on a virtual machine can change from one second to the next.
double core_to_core_nanoseconds() {
  constexpr int passes = 200;
  std::atomic<int> turn = -1;
  const auto play = [&turn](int first) {
    for (int mine = first; mine < passes; mine += 2) {
      for (int spins = 0; turn.load() != mine; ++spins) {
        if (spins > 10'000) std::this_thread::yield();
      }
      ++turn;
    }
  };
  const std::jthread partner([&] {
    turn = 0;
    play(1);
  });
  while (turn.load() < 0) std::this_thread::yield();
  return 1e6 * milliseconds_of([&] { play(0); }) / passes;
}

/// One engine's run through a scene. It does nothing if it has no engine.
struct Run {
  const Scene* scene = nullptr;
  std::unique_ptr<Engine> engine = nullptr;

  /// The total time of the timed steps, and the widest joint gap after any of them, in metres.
  double milliseconds = 0;
  float joint_gap = 0;
  std::vector<float> answers = {};

  void advance(std::uint32_t first_step, std::uint32_t end_step) {
    for (std::uint32_t step = first_step; engine != nullptr && step < end_step; ++step) {
      milliseconds += milliseconds_of([&] { do_work(*engine, *scene, step, answers); });
      joint_gap = std::max(joint_gap, widest_joint_gap(*engine, *scene));
    }
  }

  [[nodiscard]] std::uint64_t throng_hash() const { return static_cast<ThrongEngine&>(*engine).world().hash(); }
};

/// Returns how many of a peer's answers differ from Throng's.
std::size_t count_differences(const Run& ours, const Run& theirs) {
  // Box3D lets a swept shape sink 5 mm into what it hits, which is a long way along a path that hits at a low angle.
  const float tolerance = ours.scene->work == Work::sweeps ? 0.1F : 0.001F;
  std::size_t count = 0;
  for (std::size_t i = 0; i < ours.answers.size(); ++i) {
    if (ours.answers[i] != theirs.answers[i] && !(std::abs(ours.answers[i] - theirs.answers[i]) < tolerance)) ++count;
  }
  return count;
}

/// The runs of all engines through one scene. Constructing it runs them.
class Comparison {
 public:
  explicit Comparison(const SceneRecipe& recipe) : recipe_(&recipe), scene_(recipe.build()) {
    runs_ = {Run{&scene_, std::make_unique<ThrongEngine>(scene_, traced_)}, Run{&scene_, try_jolt(scene_)},
             Run{&scene_, try_box3d(scene_)}};
    if (!is_query(scene_.work)) on_two_ = {&scene_, std::make_unique<ThrongEngine>(scene_, two_threads_)};
    if (!recipe.plain.empty()) {
      plain_scene_ = find_scene(recipe.plain)->build();
      plain_ = {&plain_scene_, std::make_unique<ThrongEngine>(plain_scene_, one_thread_)};
    }
    take_turns();
    if (on_two_.engine != nullptr)
      require_agreement(ours().throng_hash() == on_two_.throng_hash(), "the bodies on one thread and on two");
  }

  [[nodiscard]] Row step_row() const {
    Row row = times();
    row.push_back(figure(ours().milliseconds / on_two_.milliseconds));
    row.push_back(figure(std::reduce(latencies_.begin(), latencies_.end()) / static_cast<double>(latencies_.size())));
    row.push_back(fmt::format("{:.1f}%", 100 * (1 - loop_clock_.milliseconds() / ours().milliseconds)));
    if (plain_.engine != nullptr) row.push_back(figure(ours().milliseconds / plain_.milliseconds));
    return row;
  }

  [[nodiscard]] Row query_row() const {
    Row row = times();
    std::size_t most = 0;
    for (const Run& peer : peers()) {
      if (peer.engine != nullptr) most = std::max(most, count_differences(ours(), peer));
    }
    // The engines have tolerances of up to 5 mm, so a query that grazes a collider may hit it in only one of them.
    require_agreement(most <= scene_.queries.size() / 100, recipe_->name);
    row.push_back(std::to_string(most));
    return row;
  }

  [[nodiscard]] Row error_row() const {
    const auto in_mm = [](float metres) { return figure(1000.0 * metres); };
    const auto penetration = [&](const Run& run) { return in_mm(deepest_penetration(*run.engine, scene_)); };
    const auto drift = [&](const Run& run) { return in_mm(furthest_drift(*run.engine, scene_)); };
    const auto gap = [&](const Run& run) { return in_mm(run.joint_gap); };
    const auto lost = [&](const Run& run) { return std::to_string(count_lost_bodies(*run.engine, scene_)); };
    return {std::string(recipe_->name), for_each_engine(penetration),
            recipe_->stands_still ? for_each_engine(drift) : "", scene_.joints.empty() ? "" : for_each_engine(gap),
            for_each_engine(lost)};
  }

 private:
  [[nodiscard]] const Run& ours() const { return runs_.front(); }
  [[nodiscard]] std::span<const Run> peers() const { return std::span(runs_).subspan(1); }

  /// The machine's speed drifts, and a scene changes as it runs, so the engines take turns of a few steps.
  void take_turns() {
    std::vector<Run*> all{&plain_, &on_two_};
    for (Run& run : runs_) all.push_back(&run);

    // The first step is part of loading the level, and is not timed.
    for (Run* run : all) {
      run->advance(0, 1);
      run->milliseconds = 0;
    }
    loop_clock_.reset();
    const std::uint32_t turn = is_query(scene_.work) ? 2 : 10;
    for (std::uint32_t step = 1; step < recipe_->steps; step += turn) {
      for (Run* run : all) run->advance(step, std::min(step + turn, recipe_->steps));
      if (on_two_.engine != nullptr) latencies_.push_back(core_to_core_nanoseconds());
    }
  }

  /// Returns the scene's name, each engine's mean time, and Throng's time over that of the faster peer.
  [[nodiscard]] Row times() const {
    Row row{std::string(recipe_->name)};
    for (const Run& run : runs_) row.push_back(run.engine ? figure(run.milliseconds / (recipe_->steps - 1)) : "");
    double ratio = 0;
    for (const Run& peer : peers()) {
      if (peer.engine != nullptr) ratio = std::max(ratio, ours().milliseconds / peer.milliseconds);
    }
    row.push_back(ratio > 0 ? figure(ratio) : "");
    return row;
  }

  [[nodiscard]] std::string for_each_engine(const std::function<std::string(const Run&)>& measure) const {
    Row cells;
    for (const Run& run : runs_) cells.push_back(run.engine != nullptr ? measure(run) : "-");
    return fmt::format("{}", fmt::join(cells, "; "));
  }

  const SceneRecipe* recipe_;
  Scene scene_;
  Scene plain_scene_;
  LoopClock loop_clock_;
  Scheduler traced_{{.threads = 1, .tracer = &loop_clock_}};
  Scheduler one_thread_{{.threads = 1}};
  Scheduler two_threads_{{.threads = 2}};

  /// Throng, Jolt and Box3D, each on one thread.
  std::array<Run, 3> runs_;

  /// Throng on two threads, and Throng on one thread with only the plain step.
  Run on_two_;
  Run plain_;

  /// The core-to-core latency after each turn, in nanoseconds.
  std::vector<double> latencies_;
};

}  // namespace

void compare_engines(std::span<const SceneRecipe* const> recipes) {
  std::vector<const SceneRecipe*> steps;
  std::vector<const SceneRecipe*> changes;
  std::vector<const SceneRecipe*> queries;
  for (const SceneRecipe* recipe : recipes) {
    (is_query(recipe->work) ? queries : recipe->plain.empty() ? steps : changes).push_back(recipe);
  }

  if (!steps.empty()) {
    print_table_head("A mean step on one thread, in ms",
                     {"scene", "Throng", "Jolt", "Box3D", "over the faster peer", "speed-up on 2 threads",
                      "core to core, ns", "outside parallel loops"});
    std::vector<Row> errors;
    for (const SceneRecipe* recipe : steps) {
      const Comparison comparison(*recipe);
      print_row(comparison.step_row());
      errors.push_back(comparison.error_row());
    }
    print_table_head("The errors of Throng; Jolt; Box3D",
                     {"scene", "penetration, mm", "drift, mm", "widest joint gap, mm", "bodies lost"});
    for (const Row& row : errors) print_row(row);
  }
  if (!changes.empty()) {
    print_table_head("A rollback or a change, and the step after it, in ms",
                     {"scene", "Throng", "Jolt", "Box3D", "over the faster peer", "speed-up on 2 threads",
                      "core to core, ns", "outside parallel loops", "plain steps"});
    for (const SceneRecipe* recipe : changes) print_row(Comparison(*recipe).step_row());
  }
  if (!queries.empty()) {
    print_table_head("10,000 queries on one thread, in ms",
                     {"scene", "Throng", "Jolt", "Box3D", "over the faster peer", "answers that differ"});
    for (const SceneRecipe* recipe : queries) print_row(Comparison(*recipe).query_row());
  }
}

}  // namespace bench::physics
