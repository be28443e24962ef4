// The sender's record of its packets: which are in flight, acked or lost, and what that says about the path.
#pragma once

#include "net/transport/ack_bitfield.hpp"
#include "net/transport/congestion_control.hpp"
#include "net/transport/reliable_stream.hpp"

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

namespace throng::detail::net {

/// A packet is sent at least once in this many seconds, even if it is empty, so no ack waits for longer.
inline constexpr double keep_alive_interval = 0.1;

/// Loss detection and round-trip estimation. Packets are numbered from 1 in the order of `add`, and times are in
/// seconds on the connection's clock.
///
/// A packet is lost once a later one has been acked and reordering cannot explain the gap. Silence alone declares
/// nothing lost. It leaves the congestion window full, and calls for probes at growing intervals.
class SentPackets {
 public:
  /// The number of the last packet.
  [[nodiscard]] std::uint32_t last() const { return last_; }

  /// `bytes` includes all headers.
  void add(double now, std::size_t bytes, ByteRange range);

  /// `ack_delay` is the time between the peer's receiving the newest packet and its sending these acks.
  void on_acks(double now, AckBitfield acks, double ack_delay, ReliableSender& stream);

  /// Declares packets lost, and updates the congestion window.
  void detect_losses(double now, ReliableSender& stream);

  /// Whether nothing has been acked for so long that the caller must send a probe.
  [[nodiscard]] bool take_probe(double now);

  /// The packets that `on_acks` has newly acked since `clear_newly_acked`, from newest to oldest.
  [[nodiscard]] std::span<const std::uint32_t> newly_acked() const { return newly_acked_; }
  void clear_newly_acked() { newly_acked_.clear(); }

  /// Whether the congestion window has room for stream data. Payloads cannot take its last quarter.
  [[nodiscard]] bool has_room_for_stream() const;

  /// The rate that the congestion window amounts to, in bytes a second.
  [[nodiscard]] double bytes_per_second() const;

  // Exponential moving averages: of the round trip, of its mean deviation, and of the fraction of packets lost.
  [[nodiscard]] double round_trip() const { return round_trip_; }
  [[nodiscard]] double jitter() const { return jitter_; }
  [[nodiscard]] double loss_rate() const { return loss_rate_; }

  [[nodiscard]] std::uint64_t lost_count() const { return lost_count_; }

 private:
  struct Packet {
    double time;
    std::size_t bytes;
    ByteRange range;
    bool is_acked = false;
  };

  [[nodiscard]] std::size_t forgotten() const { return last_ - packets_.size(); }
  [[nodiscard]] Packet& at(std::uint32_t sequence) { return packets_[sequence - forgotten() - 1]; }
  void leave_flight(const Packet& packet);
  void add_round_trip_sample(double seconds);

  /// The recent packets, with consecutive numbers that end at `last_`.
  std::deque<Packet> packets_;
  std::uint32_t last_ = 0;

  /// Every packet up to this one has been acked or declared lost.
  std::uint32_t last_resolved_ = 0;

  // The bytes of the packets that are neither, and the stream bytes among them.
  std::size_t bytes_in_flight_ = 0;
  std::size_t stream_bytes_in_flight_ = 0;

  AckBitfield last_acks_;
  std::uint32_t newest_acked_ = 0;
  std::vector<std::uint32_t> newly_acked_;

  /// A packet that was sent at this time had reached the peer by its latest ack, unless it was lost or overtaken.
  double delivered_until_ = 0;

  // The time of the last new ack or probe, and the number of probes since that ack.
  double probe_timer_start_ = 0;
  unsigned probes_ = 0;

  bool has_round_trip_ = false;
  double round_trip_ = 0;
  double jitter_ = 0;
  double loss_rate_ = 0;
  std::uint64_t lost_count_ = 0;
  CongestionControl congestion_;
};

}  // namespace throng::detail::net
