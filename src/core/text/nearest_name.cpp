// Finds the known name with the smallest edit distance to a misspelt one, if it is near enough to be what was meant.
#include "core/internal/nearest_name.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

namespace throng::detail {
namespace {

/// Only this many characters are compared, which bounds the time that a very long name can take.
constexpr std::size_t max_compared_length = 64;

char to_lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// The optimal string alignment distance, ignoring case: the Levenshtein distance, in which swapping two neighbouring
/// letters is also one edit. It keeps only three rows of the dynamic-programming table.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  a = a.substr(0, max_compared_length);
  b = b.substr(0, max_compared_length);
  const auto same = [&](std::size_t i, std::size_t j) { return to_lower_case(a[i]) == to_lower_case(b[j]); };
  std::array<std::size_t, max_compared_length + 1> row{};
  std::iota(row.begin(), row.end(), std::size_t{0});
  auto above = row;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto two_above = std::exchange(above, row);
    ++row[0];
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({above[j] + (same(i, j) ? 0 : 1), row[j] + 1, above[j + 1] + 1});
      if (i != 0 && j != 0 && same(i, j - 1) && same(i - 1, j)) row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row[b.size()];
}

std::string_view without_prefix(std::string_view name) { return name.substr(name.find_last_of(".:") + 1); }

}  // namespace

std::string nearest_name_hint(std::string_view unknown, const std::vector<std::string_view>& names) {
  const std::string_view stem = without_prefix(unknown);
  std::optional<std::tuple<std::size_t, std::size_t, std::string_view>> best;
  for (const std::string_view name : names) {
    const std::size_t whole = edit_distance(unknown, name);
    const std::size_t edits = std::min(whole, edit_distance(stem, without_prefix(name)));

    // The prefix earns no edits, or else any two short names with the same long prefix would be near each other.
    const std::size_t length = std::min(std::max(stem.size(), without_prefix(name).size()), max_compared_length);
    if (edits >= length || edits > std::max<std::size_t>(length / 3, 1)) continue;
    if (const std::tuple rank(edits, whole, name); !best || rank < *best) best = rank;
  }
  return best ? fmt::format("; the nearest is {:?}", std::get<std::string_view>(*best)) : "";
}

std::string nearest_or_valid_names_hint(std::string_view unknown, const std::vector<std::string_view>& names) {
  std::string hint = nearest_name_hint(unknown, names);
  if (!hint.empty() || names.empty()) return hint;
  return fmt::format("; the valid names are {}", fmt::join(names, ", "));
}

}  // namespace throng::detail
