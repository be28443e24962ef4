// Lets a public component carry state that only the physics can read or write.
#pragma once

#include <throng/ecs/describe.hpp>

#include <cstddef>
#include <string_view>

namespace throng::detail {
namespace physics {

/// Whether a server sends a value to its clients, or each peer computes its own.
enum class Replication : unsigned char { local, sent };

/// A value that one step leaves for the next, such as a warm-start impulse or a sleep timer. A game can copy it,
/// compare it and reset it, but cannot see inside. It is the member that is closed, and not the component, so that
/// components stay aggregates and keep their designated initialisers.
template <class T, Replication Replicated = Replication::local>
class SolverState {
 public:
  using Value = T;
  static constexpr Replication replication = Replicated;

  constexpr SolverState() = default;
  constexpr explicit SolverState(const T& value) : value_(value) {}

  friend bool operator==(const SolverState&, const SolverState&) = default;

 private:
  friend struct SolverStateAccess;

  T value_{};
};

template <class T>
inline constexpr bool is_solver_state = false;
template <class T, Replication Replicated>
inline constexpr bool is_solver_state<SolverState<T, Replicated>> = true;

}  // namespace physics

/// Makes `THRONG_DESCRIBE` describe a `SolverState<T>` as a plain `T`, which is how hashes and files see it.
template <class T, Role Marked>
  requires physics::is_solver_state<T>
constexpr auto field(std::string_view name, std::size_t offset) {
  static_assert(sizeof(T) == sizeof(typename T::Value));
  auto declared = field<typename T::Value, Marked>(name, offset);
  declared.field.is_local = T::replication == physics::Replication::local;
  return declared;
}

}  // namespace throng::detail
