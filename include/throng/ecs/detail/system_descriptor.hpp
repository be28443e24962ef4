// What `Schedule::add` hands to the type-erased schedule.
#pragma once

#include <throng/ecs/detail/signature.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace throng {
class Commands;
class Scheduler;
}  // namespace throng

namespace throng::detail {

/// What a system needs from the world for one parameter.
struct Need {
  enum class Kind : std::uint8_t { nothing, query, resource, local };

  Kind kind = Kind::nothing;
  const Signature* query = nullptr;
  const TypeInfo* type = nullptr;
  bool writes = false;
  void (*construct_local)(void* place) = nullptr;
};

struct SystemContext {
  /// For each need, the `QueryState`, the resource or the local.
  void* const* slots;
  Commands* commands;
  Scheduler* scheduler;
};

struct SystemDescriptor {
  std::vector<Need> needs;
  std::unique_ptr<void, void (*)(void*)> callable;
  void (*run)(const void* callable, const SystemContext& context);
};

template <class Callable>
std::unique_ptr<void, void (*)(void*)> erase_callable(Callable callable) {
  return {new Callable(std::move(callable)), [](void* erased) { delete static_cast<Callable*>(erased); }};
}

}  // namespace throng::detail
