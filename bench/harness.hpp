// The benchmark harness. A *race* times several implementations of the same work, its *contenders*. Timings drift on a
// shared machine, so the contenders take turns in each of several rounds, and results are medians over the rounds.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// Does one unit of the work to be timed.
using Contender = std::function<void()>;

/// Does untimed setup, then one unit of the work inside `milliseconds_of`, and returns that time in milliseconds.
using Trial = std::function<double()>;

/// Calls `work` once, and returns the wall-clock time that it took.
[[nodiscard]] double milliseconds_of(const std::function<void()>& work);

struct RaceOptions {
  std::size_t rounds = 11;

  /// A turn repeats its unit of work until this time has passed. With zero, every turn times exactly one unit.
  std::chrono::milliseconds shortest_turn{10};
};

/// The timings of several contenders, which are identified by their index. Constructing it runs them.
class Race {
 public:
  /// In each round, every contender does one unit to warm the caches, and is then timed for one turn.
  explicit Race(const std::vector<Contender>& contenders, const RaceOptions& options = {});

  /// Races work that needs setup each time. In each round, every trial runs twice, and the second time counts.
  [[nodiscard]] static Race of_trials(const std::vector<Trial>& trials, std::size_t rounds = 11);

  /// Returns the median time of one unit of a contender's work.
  [[nodiscard]] double milliseconds(std::size_t contender) const;

  /// Returns the median, over the rounds, of the time of contender `numerator` divided by that of `denominator`.
  [[nodiscard]] double ratio(std::size_t numerator, std::size_t denominator) const;

 private:
  Race() = default;

  std::vector<std::vector<double>> milliseconds_;
};

// Tables are Markdown, so that they can go into the docs as they are.
void print_table_head(std::string_view title, std::initializer_list<std::string_view> columns);
void print_row(const std::vector<std::string>& cells);

/// Formats a number with three significant digits, or as a whole number if it is 100 or more.
[[nodiscard]] std::string figure(double value);

/// Exits with an error that names `what`, unless `agreed`. It checks that contenders gave the same answers.
void require_agreement(bool agreed, std::string_view what);

}  // namespace bench
