// Times drift on a shared machine, so contenders take turns, and a ratio is the median over the rounds.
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

/// Prepares, does one unit of the work inside `milliseconds_of`, and returns that time.
using Trial = std::function<double()>;

[[nodiscard]] double milliseconds_of(const std::function<void()>& work);

struct RaceOptions {
  std::size_t rounds = 11;

  /// A turn repeats its unit until this has passed. With zero, all contenders do the same number of units.
  std::chrono::milliseconds shortest_turn{10};
};

class Race {
 public:
  /// In each round, every contender does one unit to warm the caches, and is then timed for one turn.
  explicit Race(const std::vector<Contender>& contenders, const RaceOptions& options = {});

  /// The same, for work that needs preparing each time.
  [[nodiscard]] static Race of_trials(const std::vector<Trial>& trials, std::size_t rounds = 11);

  /// The median time of one unit.
  [[nodiscard]] double milliseconds(std::size_t contender) const;

  /// The median, over the rounds, of one's time over the other's.
  [[nodiscard]] double ratio(std::size_t numerator, std::size_t denominator) const;

 private:
  Race() = default;

  std::vector<std::vector<double>> milliseconds_;
};

// Tables are Markdown, so that they can go into the docs as they are.
void print_table_head(std::string_view title, std::initializer_list<std::string_view> columns);
void print_row(const std::vector<std::string>& cells);

/// Three significant digits, or all the digits before the point.
[[nodiscard]] std::string figure(double value);

/// Ends the program with an error if contenders gave different answers.
void require_agreement(bool agreed, std::string_view what);

}  // namespace bench
