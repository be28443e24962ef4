#pragma once

#include "ecs/value_list.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>

namespace throng::detail {

/// The events of one type. It changes only between systems, so readers never conflict.
class EventQueue {
 public:
  struct Reader {
    /// The first event that it has not been offered.
    std::size_t next = 0;
    std::uint32_t runs_away = 0;
    std::span<const std::byte> offered = {};
  };

  explicit EventQueue(const TypeInfo& type) : events_(type) {}

  /// A queue as it was saved. No place is past the events.
  EventQueue(ValueList events, std::size_t first_recent, std::size_t first_since_run,
             std::map<std::string, Reader> readers)
      : events_(std::move(events)),
        first_recent_(first_recent),
        first_since_run_(first_since_run),
        readers_(std::move(readers)) {}

  [[nodiscard]] const ValueList& events() const { return events_; }
  [[nodiscard]] const std::map<std::string, Reader>& readers() const { return readers_; }

  /// The caller constructs the new events.
  [[nodiscard]] std::byte* append(std::size_t count) { return events_.append(count); }

  /// A system's place in the queue. A new one starts at the recent events.
  [[nodiscard]] Reader& reader(const std::string& system);

  /// Gives the reader its turn.
  void offer(Reader& reader) const;

  /// The first event that arrived after the last run but one, and the first after the last.
  [[nodiscard]] std::size_t first_recent() const { return first_recent_; }
  [[nodiscard]] std::size_t first_since_run() const { return first_since_run_; }

  /// Drops the events that are neither recent nor awaited.
  void end_run();
  void shrink_to_fit() { events_.shrink_to_fit(); }

 private:
  ValueList events_;
  std::size_t first_recent_ = 0;
  std::size_t first_since_run_ = 0;
  std::map<std::string, Reader> readers_;
};

/// A world's queues, by type index.
class EventQueues {
 public:
  /// The queue keeps its address until a restore.
  [[nodiscard]] EventQueue& of(const TypeInfo& type) { return queues_.try_emplace(type.index, type).first->second; }

  /// Returns false, and does nothing, if there is one of that type.
  bool add(EventQueue queue) {
    const std::uint32_t index = queue.events().type().index;
    return queues_.try_emplace(index, std::move(queue)).second;
  }

  [[nodiscard]] const EventQueue* find(const TypeInfo& type) const {
    const auto found = queues_.find(type.index);
    return found != queues_.end() ? &found->second : nullptr;
  }

  [[nodiscard]] auto begin() { return queues_.begin(); }
  [[nodiscard]] auto end() { return queues_.end(); }
  [[nodiscard]] auto begin() const { return queues_.begin(); }
  [[nodiscard]] auto end() const { return queues_.end(); }

 private:
  std::map<std::uint32_t, EventQueue> queues_;
};

}  // namespace throng::detail
