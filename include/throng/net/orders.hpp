// The event in which a game's systems receive a player's order.
#pragma once

#include <throng/ecs/describe.hpp>
#include <throng/net/components.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace throng {

/// An order that a player gave with `Client::order`. Systems read it from `Events<PlayerOrder<T>>`. Each order arrives
/// exactly once. In lockstep, it arrives in the same tick on every peer, where the orders of one type are sorted by
/// player, and then in the order in which they were given.
template <class Order>
struct PlayerOrder {
  /// The client that gave the order. It may have left since.
  ClientId player = 0;

  /// The order. Its floats are finite and its enums are valid, but systems must still enforce the game's rules.
  Order order = {};
};

namespace detail::net {

/// The characters of `throng.PlayerOrder<NAME>`, where NAME is the described name of the order.
template <class Order>
THRONG_DETAIL_PER_IMAGE inline constexpr auto player_order_name = [] {
  constexpr std::string_view prefix = "throng.PlayerOrder<";
  constexpr std::string_view order = description_of<Order>.name;
  std::array<char, prefix.size() + order.size() + 1> name{};
  *std::ranges::copy(order, std::ranges::copy(prefix, name.begin()).out).out = '>';
  return name;
}();

}  // namespace detail::net

/// @cond
// This is what THRONG_DESCRIBE would declare, if it took a template.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
template <class Order>
constexpr auto throng_describe(ThrongDescribed<PlayerOrder<Order>> /*type*/) {
  static_assert(detail::DescribedStruct<Order>, "an order must be a struct or an enum that has a THRONG_DESCRIBE");
  using ThrongSelf = PlayerOrder<Order>;
  const auto& name = detail::net::player_order_name<Order>;
  return detail::struct_fields({name.data(), name.size()}, detail::Role::hashed THRONG_DETAIL_FIELDS(player, order));
}
#pragma GCC diagnostic pop
/// @endcond

}  // namespace throng
