#pragma once

#include <throng/ecs/detail/type_info.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace throng {

class World;

/// The most bytes that one message may take on the wire.
inline constexpr std::size_t max_message_bytes = 65'536;

/// The most numbers in an input, counting those of 64 bits twice.
inline constexpr std::size_t max_input_numbers = 64;

/// What travels.
enum class NetMode : std::uint8_t {
  /// The server sends the state of the `Replicated` entities.
  replicated,

  /// It sends only the clients' inputs, and each of them runs the whole simulation.
  inputs_only
};

/// For a `Protocol`. Numbers out of range are misuse.
struct ProtocolOptions {
  /// Of your game. A client with another is refused.
  std::string version = {};

  /// What travels.
  NetMode mode = NetMode::replicated;

  /// From 1 to 1,000.
  std::uint32_t ticks_per_second = 60;

  /// How often the state is sent, if it is.
  std::uint32_t ticks_per_snapshot = 3;

  /// If only inputs travel, how often every peer takes `World::hash` to find a desync.
  std::uint32_t ticks_per_hash = 1;

  /// If only inputs travel, how far a client runs ahead of what is confirmed, and so the most ticks that a rollback
  /// replays. What is left of the round trip delays its own input. Peers may differ in this.
  std::uint32_t max_predicted_ticks = 30;
};

/// For all the 32-bit floats in one field. Those for a field within it replace these there, all of them.
struct FieldOptions {
  /// Such as `position` or `aim.pitch`. Empty for the whole component.
  std::string path = {};

  /// If not 0, the server and the clients round them to multiples of this after every tick, and then need fewer bits.
  /// They are kept within 2³⁰ steps of 0. A change of less than half a step in a tick is lost.
  float step = 0;

  /// A change of more than this is shown as a leap, and is neither interpolated nor smoothed. With 0, all are.
  float leap = std::numeric_limits<float>::max();
};

namespace detail::net {

enum class Use : std::uint8_t { component, input, message };

struct Declaration {
  const TypeInfo* type;
  Use use;
  std::vector<FieldOptions> fields;
};

struct Schema;

}  // namespace detail::net

/// What travels between a server and its clients. Both need an equal one, in any order. Its types must be described,
/// have default constructors, and hold no `Asset`.
class Protocol {
 public:
  /// It starts with no types of your own.
  explicit Protocol(ProtocolOptions options = {}) : options_(std::move(options)) {}

  /// `Replicated` and `Owner` always are.
  template <class Component>
  Protocol& replicate(std::vector<FieldOptions> fields = {}) {
    return declare<Component>(detail::net::Use::component, std::move(fields));
  }

  /// The one component that a client controls: see `Owner`. It may hold no list.
  template <class Input>
  Protocol& input(std::vector<FieldOptions> fields = {}) {
    return declare<Input>(detail::net::Use::input, std::move(fields));
  }

  /// A type that either side may send.
  template <class Message>
  Protocol& message() {
    return declare<Message>(detail::net::Use::message, {});
  }

  /// Those that it was made with.
  [[nodiscard]] const ProtocolOptions& options() const { return options_; }

  /// A digest of what is replicated. It is equal in all worlds that have the same of that, in whatever order.
  [[nodiscard]] std::uint64_t hash_of(const World& world) const;

 private:
  friend struct detail::net::Schema;

  template <class T>
  Protocol& declare(detail::net::Use use, std::vector<FieldOptions> fields) {
    static_assert((detail::is_shared<T> || detail::description_of<T>.role <= detail::Role::unhashed) &&
                      std::is_default_constructible_v<T>,
                  "a type that travels needs THRONG_DESCRIBE and a default constructor");
    declarations_.push_back({&detail::type_of<T>(), use, std::move(fields)});
    return *this;
  }

  ProtocolOptions options_;
  std::vector<detail::net::Declaration> declarations_;
};

}  // namespace throng
