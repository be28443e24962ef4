#pragma once

#include <throng/ecs/detail/type_info.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace throng::detail {

enum class Presence : std::uint8_t { required, optional, absent };
enum class Access : std::uint8_t { none, read, write };

struct Term {
  const TypeInfo* type;
  Presence presence = Presence::required;
  Access access = Access::write;
};

/// A registered list of terms: a query's, or the components of one spawn, add or remove.
/// Equal lists share one object, whose dense `index` is the key to every world's caches.
struct Signature {
  std::uint32_t index = 0;
  std::span<const Term> terms;

  // How a command stores a target entity followed by a value for each term.
  std::size_t record_size = 0;
  std::size_t record_alignment = 0;
  std::span<const std::size_t> record_offsets;
};

const Signature& register_signature(std::span<const Term> terms);

template <class... Types>
inline constexpr bool all_different = true;
template <class First, class... Rest>
inline constexpr bool all_different<First, Rest...> = (!std::is_same_v<First, Rest> && ...) && all_different<Rest...>;

template <class... Components>
const Signature& bundle_of() {
  static_assert(all_different<Components...>, "an entity has at most one component of each type");
  static const Signature& signature =
      register_signature(std::array<Term, sizeof...(Components)>{Term{&type_of<Components>()}...});
  return signature;
}

/// Uninitialised places for a bundle's components, which the storage fills in and the template then constructs.
template <class... Components>
struct Places {
  std::array<void*, sizeof...(Components)> each;

  void** data() { return each.data(); }

  void move_in(Components&... components) {
    [[maybe_unused]] std::size_t next = 0;
    (new (each[next++]) Components(std::move(components)), ...);
  }

  void fill([[maybe_unused]] std::size_t count, const Components&... components) {
    static_assert((std::is_copy_constructible_v<Components> && ...), "spawning many entities copies each component");
    [[maybe_unused]] std::size_t next = 0;
    (ops_of<Components>().fill(each[next++], &components, count), ...);
  }
};

}  // namespace throng::detail
