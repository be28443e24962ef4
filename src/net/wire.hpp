// The constants of the protocol. docs/network-format.md describes it.
#pragma once

#include "net/bits.hpp"

#include <cstdint>

namespace throng::detail::net {

inline constexpr std::uint16_t wire_version = 1;

/// The first byte of each datagram.
enum class Envelope : std::uint8_t { none, hello, welcome, refusal, sealed };
enum class Refusal : std::uint8_t { version, key, busy };

/// What a reliable message starts with.
enum class Topic : std::uint8_t {
  // From the server.
  greeting,
  admission,
  block,
  world,
  frame,

  // From either.
  message,

  // From a client.
  join,
  desync
};

inline BitWriter message_about(Topic topic) {
  BitWriter out;
  out.put(static_cast<std::uint8_t>(topic), 8);
  return out;
}
inline Topic topic_of(BitReader& in) { return static_cast<Topic>(in.get(8)); }

/// Ticks stay below this, so that sums of them do not wrap and a double holds them exactly.
inline constexpr std::uint64_t last_tick = std::uint64_t{1} << 48U;

inline void put_tick(BitWriter& out, std::uint64_t tick) { out.put_number(tick, 16); }
inline std::uint64_t get_tick(BitReader& in) { return in.get_up_to(last_tick, 16); }

// What a server bears.
inline constexpr std::size_t most_peers_beyond_clients = 32;
inline constexpr double seconds_to_shake_hands = 5;
inline constexpr double seconds_to_join = 60;
inline constexpr double most_packets_per_second = 2500;
inline constexpr double most_bytes_per_second = 500'000;
inline constexpr std::size_t most_unsent_bytes = std::size_t{16} << 20U;

/// An update takes no more than this, so that a flood cannot keep it from ending.
inline constexpr std::size_t most_datagrams_per_update = 16'384;

/// An update covers no more time than this, in seconds. A pause of the process is then no silence of its peers.
inline constexpr double longest_update = 0.25;

inline double limited_update(double seconds) { return seconds > 0 ? std::min(seconds, longest_update) : 0; }

/// Something that accrues at a steady rate, up to a limit, and may be overdrawn.
class Allowance {
 public:
  Allowance(double per_second, double seconds_kept)
      : rate_(per_second), most_(per_second * seconds_kept), left_(most_) {}

  void accrue(double seconds) { left_ = std::min(left_ + rate_ * seconds, most_); }
  void spend(double amount) { left_ = std::max(left_ - amount, -rate_); }
  [[nodiscard]] bool is_spent() const { return left_ <= 0; }

  /// By more than half a second's worth. No more than a whole one is ever owed.
  [[nodiscard]] bool is_deep_in_debt() const { return left_ < -rate_ / 2; }

 private:
  double rate_;
  double most_;
  double left_;
};

}  // namespace throng::detail::net
