// What a client was showing when it gave an input. Each command carries one, so the server's lag compensation and the
// client's own replays sample the same snapshots as the frame that the player saw.
#pragma once

#include <cstdint>

namespace throng::detail::net {

/// The packet or the reliable message that carried a block to a client.
struct Delivery {
  /// The packet's sequence number, or the message's number among the blocks in the stream, from 1.
  std::uint32_t number = 0;

  bool is_reliable = false;
  bool is_acked = false;
};

/// The snapshot packets and the reliable blocks that a client has received.
struct ReceivedSnapshots {
  /// The number of packets before the newest for which `missing_packets` has a bit.
  static constexpr std::uint32_t window = 32;

  /// The sequence number of the newest packet, or 0.
  std::uint32_t newest_packet = 0;

  /// Bit `n` is set if the packet `newest_packet - 1 - n` has not been received.
  std::uint32_t missing_packets = 0;

  /// The number of blocks that have come as reliable messages.
  std::uint32_t messages = 0;

  void add_packet(std::uint32_t sequence) {
    if (sequence > newest_packet) {
      const std::uint32_t shift = sequence - newest_packet;
      const std::uint64_t skipped = shift > window ? ~std::uint64_t{0} : (std::uint64_t{1} << (shift - 1)) - 1;
      missing_packets = static_cast<std::uint32_t>((shift < window ? missing_packets << shift : 0) | skipped);
      newest_packet = sequence;
    } else if (const std::uint32_t age = newest_packet - sequence; age != 0 && age <= window) {
      missing_packets &= ~(1U << (age - 1));
    }
  }

  /// A packet that is older than the window counts if it has been acknowledged.
  [[nodiscard]] bool contains(Delivery delivery) const {
    if (delivery.is_reliable) return delivery.number <= messages;
    if (delivery.number >= newest_packet) return delivery.number == newest_packet;
    const std::uint32_t age = newest_packet - delivery.number;
    return age <= window ? (missing_packets >> (age - 1) & 1U) == 0 : delivery.is_acked;
  }

  friend bool operator==(const ReceivedSnapshots&, const ReceivedSnapshots&) = default;
};

struct ClientView {
  /// The ticks by which the interpolated entities were behind the command's tick.
  std::uint32_t lag = 0;

  ReceivedSnapshots received = {};
};

}  // namespace throng::detail::net
