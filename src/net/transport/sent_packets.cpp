// Processes acks, measures the round trip, and detects loss and silence.
#include "net/transport/sent_packets.hpp"

#include "core/internal/assert.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace throng::detail::net {
namespace {

/// A longer round trip, in seconds, is a stall of the peer. A lost packet is remembered for this long, for a late ack.
constexpr double max_round_trip = 3;

/// Beyond this many packets without an ack, the oldest counts as lost, so that memory stays bounded.
constexpr std::uint32_t max_unresolved_packets = 16'384;

// The round trip to assume before it is measured, and the typical wait for an update that sends an ack, in seconds.
constexpr double initial_round_trip = 0.15;
constexpr double typical_ack_delay = 0.02;

}  // namespace

void SentPackets::add(double now, std::size_t bytes, ByteRange range) {
  packets_.push_back({now, bytes, range});
  ++last_;
  bytes_in_flight_ += bytes;
  stream_bytes_in_flight_ += range.size();
  congestion_.on_sent(bytes_in_flight_);
}

void SentPackets::leave_flight(const Packet& packet) {
  THRONG_ASSERT(packet.bytes <= bytes_in_flight_ && packet.range.size() <= stream_bytes_in_flight_);
  bytes_in_flight_ -= packet.bytes;
  stream_bytes_in_flight_ -= packet.range.size();
}

void SentPackets::on_acks(double now, AckBitfield acks, double ack_delay, ReliableSender& stream) {
  THRONG_ASSERT(acks.newest <= last_);
  const AckBitfield previous = std::exchange(last_acks_, acks);
  for (std::uint32_t sequence = acks.newest; acks.newest - sequence <= 64 && sequence > forgotten(); --sequence) {
    if (previous.has(sequence) || !acks.has(sequence)) continue;
    Packet& packet = at(sequence);
    if (std::exchange(packet.is_acked, true)) continue;
    if (sequence > last_resolved_) leave_flight(packet);
    if (sequence == acks.newest) add_round_trip_sample(std::max(now - packet.time - ack_delay, 0.0));
    if (packet.range.size() > 0) stream.on_acked(packet.range);
    newly_acked_.push_back(sequence);
  }
  if (acks.newest <= forgotten() || acks.newest < newest_acked_) return;
  delivered_until_ = std::max(delivered_until_, at(acks.newest).time + ack_delay);
  if (std::exchange(newest_acked_, acks.newest) == acks.newest) return;
  probe_timer_start_ = now;
  if (std::exchange(probes_, 0) > 0) congestion_.restart_round(now);
}

void SentPackets::add_round_trip_sample(double seconds) {
  if (seconds > max_round_trip) return;
  congestion_.on_round_trip(seconds);
  if (!std::exchange(has_round_trip_, true)) round_trip_ = seconds;

  // Clamp outliers, because a stall of the peer says nothing about the network.
  seconds = std::min(seconds, 2 * round_trip_ + 0.1);
  jitter_ += (std::abs(seconds - round_trip_) - jitter_) / 16;
  round_trip_ += (seconds - round_trip_) / 8;
}

void SentPackets::detect_losses(double now, ReliableSender& stream) {
  const double reordering_window = 0.005 + 3 * jitter_;
  for (; last_resolved_ < last_; ++last_resolved_) {
    const Packet& packet = at(last_resolved_ + 1);
    const bool is_skipped = last_resolved_ < newest_acked_ && delivered_until_ - packet.time > reordering_window;
    if (!packet.is_acked && !is_skipped && last_ - last_resolved_ <= max_unresolved_packets) break;
    congestion_.on_resolved(packet.time, !packet.is_acked);
    loss_rate_ += ((packet.is_acked ? 0 : 1) - loss_rate_) / 128;
    if (packet.is_acked) continue;
    leave_flight(packet);
    stream.on_lost(packet.range);
    ++lost_count_;
  }
  while (forgotten() < last_resolved_ && (packets_.front().is_acked || now - packets_.front().time > max_round_trip))
    packets_.pop_front();
  congestion_.update(now);
}

bool SentPackets::take_probe(double now) {
  if (newest_acked_ == last_ || last_resolved_ == last_) return false;
  const double timeout = (has_round_trip_ ? round_trip_ + 4 * jitter_ : initial_round_trip) + 1.2 * keep_alive_interval;
  const double start = std::max(probe_timer_start_, at(std::max(newest_acked_, last_resolved_) + 1).time);
  if (now - start < std::min(timeout * (1U << std::min(probes_, 4U)), std::max(timeout, 1.0))) return false;
  probe_timer_start_ = now;
  if (++probes_ > 1) congestion_.on_silence();
  return true;
}

bool SentPackets::has_room_for_stream() const {
  return static_cast<double>(std::min(bytes_in_flight_, 4 * stream_bytes_in_flight_)) < congestion_.window();
}

double SentPackets::bytes_per_second() const {
  return congestion_.window() / ((has_round_trip_ ? round_trip_ : initial_round_trip) + typical_ack_delay);
}

}  // namespace throng::detail::net
