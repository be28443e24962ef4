#pragma once

#include "save/directory.hpp"
#include "save/history.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <vector>

namespace throng::detail::save {

struct ReadPlan;

/// Takes the next part of a stored value to its place in today's struct.
struct ReadStep {
  enum class Kind : std::uint8_t {
    // These take `size` bytes, and need no memory.
    copy,
    boolean,
    number,
    skip,

    skip_value,
    elements,
    custom,
    asset,
    convert
  };

  Kind kind = Kind::copy;
  std::size_t offset = 0;
  std::size_t size = 0;
  const Layout* from = nullptr;
  const Description* to = nullptr;

  /// For the elements, the asset's content, or the old type of a conversion.
  const ReadPlan* inner = nullptr;
  const Conversion* conversion = nullptr;

  /// For messages, such as `game.Health.current`.
  std::string place = {};
};

/// How values in a file become values of a type of today's, with nested structs flattened. It is made once for each
/// type, so that no name is compared for each value.
struct ReadPlan {
  std::vector<ReadStep> steps;

  /// The least, if it varies.
  std::size_t stored_size = 0;
  std::size_t size = 0;

  /// Whether all its steps are of the first four kinds.
  bool is_flat = true;

  /// Whether the stored bytes are the whole value.
  [[nodiscard]] bool is_verbatim() const {
    return steps.size() == 1 && steps.front().kind == ReadStep::Kind::copy && steps.front().size == size;
  }
};

/// What cannot be read is a `Fault`, and what has nowhere to go is added to the losses.
class ReadPlanner {
 public:
  ReadPlanner(const Directory& directory, const History& history, std::set<std::string>& losses)
      : directory_(directory), history_(history), losses_(losses) {}

  /// The plan lasts as long as the planner.
  [[nodiscard]] const ReadPlan& plan(const Layout& from, const Description& to, const std::string& place);

 private:
  void add_value(ReadPlan& whole, ReadStep step);
  void add_fields(ReadPlan& whole, const ReadStep& structure);
  void add_elements(ReadPlan& whole, ReadStep step);
  [[noreturn]] void refuse(const ReadStep& step) const;

  const Directory& directory_;
  const History& history_;
  std::set<std::string>& losses_;
  std::deque<ReadPlan> plans_;
};

}  // namespace throng::detail::save
