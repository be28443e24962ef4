// What `Schedule::add` hands to the type-erased schedule.
#pragma once

#include <throng/ecs/detail/column_data.hpp>
#include <throng/ecs/detail/erased_callable.hpp>
#include <throng/ecs/detail/signature.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace throng {
class Commands;
class Scheduler;
}  // namespace throng

namespace throng::detail {

/// What a system needs from the world for one parameter.
struct Need {
  enum class Kind : std::uint8_t { nothing, query, lookup, resource, local, events, commands };

  Kind kind = Kind::nothing;
  const Signature* query = nullptr;
  const TypeInfo* type = nullptr;
  bool writes = false;
  bool may_be_missing = false;
  void (*construct_local)(void* place) = nullptr;
};

struct SystemContext {
  /// For each need: the `QueryState`, the `LookupTable`, the resource, the local, or the span of the events' bytes.
  void* const* slots;
  Commands* commands;
  Scheduler* scheduler;

  /// The clock's readings for this run of the system and for its last.
  const Version* now;
  Version since;
};

template <class Event>
std::span<const Event> events_in(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const Event*>(bytes.data()), bytes.size() / sizeof(Event)};
}

struct SystemDescriptor {
  std::vector<Need> needs;
  ErasedCallable callable{nullptr, nullptr};

  /// Returns a run condition's verdict, and true for any other system.
  bool (*run)(void* callable, const SystemContext& context) = nullptr;

  /// Whether the last need is a query whose rows the callable is given in parallel.
  bool for_each_entity = false;
};

}  // namespace throng::detail
