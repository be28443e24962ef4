// Each pass hashes the part of an event that must be equal, and searches the events with that hash by tick.
#include "net/presentation/event_matching.hpp"

#include "jobs/internal/checksum.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <set>
#include <tuple>

namespace throng::detail::net {
namespace {

/// What two events must have in common to be paired.
enum class Likeness : std::uint8_t { all_words, all_but_floats, all_but_floats_and_entities };

struct MatchingPass {
  Likeness likeness;
  bool allows_shift;
};

constexpr std::array<MatchingPass, 5> matching_passes{{{Likeness::all_words, false},
                                                       {Likeness::all_but_floats, false},
                                                       {Likeness::all_words, true},
                                                       {Likeness::all_but_floats, true},
                                                       {Likeness::all_but_floats_and_entities, false}}};

/// An event is compared with at most this many candidates, so that a pass takes O(n log n) time.
constexpr int max_candidates = 16;

std::uint64_t key_of(const Schema& schema, const EncodedValue& event, Likeness likeness, WordVector& scratch) {
  scratch = event.words;
  const ValueCodec& codec = schema.events[event.type].codec;
  if (likeness != Likeness::all_words) codec.clear_floats(scratch);
  if (likeness == Likeness::all_but_floats_and_entities) codec.clear_entities(scratch);
  return checksum_of(std::as_bytes(std::span(scratch))) + event.type;
}

/// The bits that it takes to turn one event into the other. Floats that are close have close bit patterns.
std::uint64_t distance_between(const TickEvent& a, const TickEvent& b) {
  const auto [fewer, more] = std::minmax({a.value.words.size(), b.value.words.size()});
  std::uint64_t bits = 32 * (more - fewer);
  for (std::size_t i = 0; i < fewer; ++i) bits += bit_width_of(zigzag_encode(a.value.words[i] - b.value.words[i]));
  return bits;
}

/// Runs one pass. `unpaired` has indices into `sent`.
void pair_events(const Schema& schema, Likeness likeness, std::uint64_t max_shift, std::vector<TickEvent>& shown,
                 std::span<const TickEvent> sent, std::vector<std::size_t>& unpaired) {
  WordVector scratch;

  // The key, the tick and the index of each unpaired event.
  std::set<std::tuple<std::uint64_t, std::uint64_t, std::size_t>> candidates;
  for (const std::size_t index : unpaired)
    candidates.emplace(key_of(schema, sent[index].value, likeness, scratch), sent[index].tick, index);

  std::erase_if(shown, [&](const TickEvent& event) {
    const std::uint64_t key = key_of(schema, event.value, likeness, scratch);
    auto candidate = candidates.lower_bound({key, event.tick - std::min(event.tick, max_shift), 0});
    const auto end = candidates.lower_bound({key, event.tick + max_shift + 1, 0});
    auto best = end;
    std::uint64_t best_distance = std::numeric_limits<std::uint64_t>::max();
    for (int left = max_candidates; left > 0 && candidate != end && best_distance > 0; --left, ++candidate) {
      const std::uint64_t distance = distance_between(event, sent[std::get<2>(*candidate)]);
      if (distance < best_distance) std::tie(best, best_distance) = std::pair(candidate, distance);
    }
    if (best == end) return false;
    candidates.erase(best);
    return true;
  });

  unpaired.clear();
  for (const auto& [key, tick, index] : candidates) unpaired.push_back(index);
}

}  // namespace

std::vector<std::size_t> match_events(const Schema& schema, std::vector<TickEvent>& shown,
                                      std::span<const TickEvent> sent, std::uint64_t max_shift) {
  std::vector<std::size_t> unpaired(sent.size());
  std::iota(unpaired.begin(), unpaired.end(), std::size_t{0});
  if (shown.empty() || sent.empty()) return unpaired;

  // With the oldest first, each event of a shifted series takes its own successor.
  std::ranges::sort(shown, {}, &TickEvent::tick);
  for (const auto [likeness, allows_shift] : matching_passes) {
    if (!shown.empty()) pair_events(schema, likeness, allows_shift ? max_shift : 0, shown, sent, unpaired);
  }
  std::ranges::sort(unpaired);
  return unpaired;
}

}  // namespace throng::detail::net
