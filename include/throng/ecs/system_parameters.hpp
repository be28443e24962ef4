// What a system can take, besides queries, look-ups, `Commands&` and `Scheduler&`.
#pragma once

#include <throng/ecs/detail/type_info.hpp>

#include <span>
#include <type_traits>

namespace throng {

namespace detail {
[[noreturn]] void report_empty_resource(const TypeInfo& type);
}

/// A resource of the world: written as `Res<T>`, or only read as `Res<const T>`. It is misuse to run without it,
/// but a world that lacks a derived one gets `T()` when a schedule that writes it runs.
template <class Resource>
class Res {
 public:
  /// For calling a system by hand, as a test might.
  explicit Res(Resource& resource) : resource_(&resource) {}

  /// It is valid until the system ends.
  Resource& operator*() const { return *resource_; }
  Resource* operator->() const { return resource_; }

 private:
  Resource* resource_;
};

/// A resource that the world may lack.
template <class Resource>
class OptionalRes {
 public:
  /// For calling a system by hand. Null is a missing resource.
  explicit OptionalRes(Resource* resource) : resource_(resource) {}

  /// Whether the world has it.
  explicit operator bool() const { return resource_ != nullptr; }

  // For these two, a missing one is misuse.
  Resource& operator*() const { return *operator->(); }
  Resource* operator->() const {
    if (resource_ == nullptr) detail::report_empty_resource(detail::type_of<std::remove_const_t<Resource>>());
    return resource_;
  }

 private:
  Resource* resource_;
};

/// A system's private state, value-initialised on its first run. It lives in the world, under the system's name.
template <class State>
class Local {
 public:
  /// For calling a system by hand.
  explicit Local(State& state) : state_(&state) {}

  /// It is valid until the system ends.
  State& operator*() const { return *state_; }
  State* operator->() const { return state_; }

 private:
  State* state_;
};

/// The events that have arrived since the system's last turn, oldest first. An event from `Commands::send` arrives
/// when the commands play. A system whose run condition is false lets its events go by.
/// So does one that has been away for 1,000 runs, once more than 100,000 are waiting.
template <class Event>
class Events : public std::span<const Event> {
 public:
  /// For calling a system by hand.
  explicit Events(std::span<const Event> events) : std::span<const Event>(events) {}
};

}  // namespace throng
