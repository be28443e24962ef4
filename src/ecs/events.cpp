#include "ecs/events.hpp"

#include <algorithm>
#include <utility>

namespace throng::detail {
namespace {

/// The systems of a schedule that is no longer run must not hold events for ever.
constexpr std::uint32_t most_runs_away = 1000;
constexpr std::size_t most_events_held = 100'000;

}  // namespace

EventQueue::Reader& EventQueue::reader(const std::string& system) {
  Reader& reader = readers_.try_emplace(system, Reader{.next = first_recent_}).first->second;
  reader.runs_away = 0;
  return reader;
}

void EventQueue::offer(Reader& reader) const {
  reader.offered = events_.bytes_from(std::exchange(reader.next, events_.size()));
}

void EventQueue::end_run() {
  for (auto& [system, reader] : readers_) ++reader.runs_away;
  std::erase_if(readers_, [this](const auto& entry) {
    return entry.second.runs_away > most_runs_away && events_.size() - entry.second.next > most_events_held;
  });

  first_recent_ = std::exchange(first_since_run_, events_.size());
  std::size_t unwanted = first_recent_;
  for (const auto& [system, reader] : readers_) unwanted = std::min(unwanted, reader.next);

  events_.erase_first(unwanted);
  first_recent_ -= unwanted;
  first_since_run_ -= unwanted;
  for (auto& [system, reader] : readers_) reader.next -= unwanted;
}

}  // namespace throng::detail
