// Packet headers, acks, round-trip estimation and loss detection.
#include "net/transport/connection.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/misuse.hpp"
#include "net/transport/limits.hpp"

#include <fmt/format.h>

#include <cmath>

namespace throng::detail::net {
namespace {

// The reliable stream's windows in bytes, from server to client and from client to server.
constexpr std::size_t downstream_window = std::size_t{1} << 20U;
constexpr std::size_t upstream_window = std::size_t{1} << 17U;

// The largest and the typical size of a packet's header.
constexpr std::size_t max_header_bytes = 32;
constexpr std::size_t typical_header_bytes = 8;
constexpr std::size_t max_reason_bytes = 400;

/// A packet is sent at least once in this many seconds, even if it is empty.
constexpr double keep_alive_interval = 0.1;

/// The ack for a small range waits this many seconds for a packet that is sent anyway.
constexpr double max_ack_delay = 0.06;

/// An unacknowledged packet is declared lost and forgotten after this many seconds.
constexpr double max_round_trip = 3;

/// The sequence numbers after this one are kept for closing the connection.
constexpr std::uint32_t last_usable_sequence = max_sequence - 16;

}  // namespace

std::unique_ptr<Transport> checked_transport(std::unique_ptr<Transport> transport) {
  if (transport == nullptr || transport->max_datagram() < min_datagram_bytes)
    misuse("a server or a client needs a transport that carries datagrams of {} bytes", min_datagram_bytes);
  return transport;
}

std::string printable(std::string_view text) {
  std::string kept(text.substr(0, max_reason_bytes));
  std::ranges::replace_if(kept, [](char each) { return each < ' ' || each > '~'; }, '?');
  return kept;
}

Connection::Connection(Transport& transport, Transport::Peer peer, const PacketCipher& cipher, Side side,
                       double reliable_rate)
    : transport_(transport),
      peer_(peer),
      cipher_(cipher),
      side_(side),
      max_datagram_(std::min(transport.max_datagram(), max_packet_bytes)),
      transport_overhead_(transport.overhead()),
      sender_(side == Side::server ? downstream_window : upstream_window),
      receiver_(side == Side::server ? upstream_window : downstream_window),
      reliable_budget_(reliable_rate, 0.05) {}

void Connection::advance(double seconds) {
  now_ += seconds;
  reliable_budget_.refill(seconds);
}

std::size_t Connection::max_payload() const { return max_datagram_ - PacketCipher::overhead - max_header_bytes; }
std::size_t Connection::overhead() const { return transport_overhead_ + PacketCipher::overhead + typical_header_bytes; }

std::optional<Connection::Packet> Connection::receive(Bytes datagram) {
  newly_acked_.clear();
  const std::optional<std::uint32_t> sequence = close_reason_ ? std::nullopt : cipher_.open(datagram, plaintext_);
  if (!sequence) return std::nullopt;
  last_received_at_ = now_;
  traffic_.bytes_received += datagram.size() + transport_overhead_;

  BitReader in(plaintext_);
  if (in.read_bool()) {
    close_reason_ = printable(in.read_string());
    return std::nullopt;
  }
  read_acks(in);
  if (const std::uint64_t size = in.read_varint(); size > 0) {
    const std::uint64_t offset = in.read_varint(16);
    in.require(receiver_.add(offset, in.read_bytes(size)));
    ack_due_at_ = size > max_repeated_bytes ? now_ : ack_due_at_.value_or(now_ + max_ack_delay);
  }
  const Bytes payload = in.read_remaining();
  if (!in.has_failed()) return Packet{*sequence, payload};
  close(fmt::format("the {} sent a malformed packet", side_ == Side::server ? "client" : "server"));
  return std::nullopt;
}

void Connection::read_acks(BitReader& in) {
  THRONG_ASSERT(sent_.size() <= last_sent_);
  const AckBitfield acks{in.read_bounded(last_sent_, 14), in.read_bool() ? in.read_bits(64) : 0};

  // The ack delay is the time between the peer's receiving the newest packet and its sending this ack.
  const double ack_delay = 0.001 * static_cast<double>(in.read_bits(8));
  if (in.has_failed()) return;
  const AckBitfield previous_acks = std::exchange(remote_acks_, acks);
  const std::size_t forgotten = last_sent_ - sent_.size();
  for (std::uint32_t sequence = acks.newest; acks.newest - sequence <= 64 && sequence > forgotten; --sequence) {
    if (previous_acks.has(sequence) || !acks.has(sequence)) continue;
    SentPacket& packet = sent_[sequence - forgotten - 1];
    if (std::exchange(packet.is_acked, true)) continue;
    if (sequence == acks.newest) add_round_trip_sample(std::max(now_ - packet.time - ack_delay, 0.0));
    if (packet.range.size() > 0) sender_.on_acked(packet.range);
    newly_acked_.push_back(sequence);
  }
  if (acks.newest > forgotten && acks.newest >= newest_acked_) {
    newest_acked_ = acks.newest;
    delivered_until_ = std::max(delivered_until_, sent_[acks.newest - forgotten - 1].time + ack_delay);
  }
}

/// Updates exponential moving averages of the round-trip time and of its mean deviation, which is the jitter.
void Connection::add_round_trip_sample(double seconds) {
  THRONG_ASSERT(seconds >= 0);
  if (!std::exchange(has_round_trip_, true)) traffic_.round_trip = seconds;

  // Clamp outliers, because a stall of the peer says nothing about the network.
  seconds = std::min(seconds, 2 * traffic_.round_trip + 0.1);
  traffic_.jitter += (std::abs(seconds - traffic_.round_trip) - traffic_.jitter) / 16;
  traffic_.round_trip += (seconds - traffic_.round_trip) / 8;
}

void Connection::acknowledge(std::uint32_t sequence) {
  if (sequence > local_acks_.newest) newest_received_at_ = now_;
  local_acks_.add(sequence);

  // During a burst, send acks early, so that each packet is acked a few times before it leaves the bitfield.
  if (++unsent_ack_count_ >= 20) send({});
}

std::optional<Bytes> Connection::next_message(std::size_t max_bytes, std::string_view what) {
  if (const std::size_t size = receiver_.next_size().value_or(0); size > max_bytes)
    close(fmt::format("{} takes {} bytes, and the limit is {}", what, size, max_bytes));
  return close_reason_ ? std::nullopt : receiver_.pop();
}

std::uint32_t Connection::send(Bytes payload) {
  THRONG_ASSERT(payload.size() <= max_payload());
  if (close_reason_ || last_sent_ > last_usable_sequence) return 0;
  const ByteRange range =
      sender_.take(reliable_budget_.is_empty() ? 0 : max_payload() - payload.size(), copies_needed());
  THRONG_ASSERT(range.size() + payload.size() <= max_payload());
  reliable_budget_.consume(static_cast<double>(range.size() + (payload.empty() && range.size() > 0 ? overhead() : 0)));

  packet_.write_bool(false);
  packet_.write_varint(local_acks_.newest, 14);
  packet_.write_bool(local_acks_.missing != 0);
  if (local_acks_.missing != 0) packet_.write_low_bits(local_acks_.missing, 64);
  packet_.write_bits(static_cast<std::uint64_t>(std::min(1000 * (now_ - newest_received_at_) + 0.5, 255.0)), 8);
  packet_.write_varint(range.size());
  if (range.size() > 0) {
    packet_.write_varint(range.begin, 16);
    packet_.write_bytes(sender_.at(range));
  }
  packet_.write_bytes(payload);
  seal();
  sent_.push_back({now_, range});
  last_sent_at_ = now_;
  unsent_ack_count_ = 0;
  ack_due_at_.reset();
  return last_sent_;
}

unsigned Connection::copies_needed() const {
  unsigned copies = 3;
  for (double all_lost = loss_rate_ * loss_rate_ * loss_rate_; all_lost > 1e-5 && copies < 8; all_lost *= loss_rate_)
    ++copies;
  return copies;
}

void Connection::seal() {
  cipher_.seal(++last_sent_, packet_.bytes(), datagram_);
  THRONG_ASSERT(datagram_.size() <= max_datagram_);
  packet_.clear();
  append_bytes(outbox_, datagram_);
  outbox_sizes_.push_back(datagram_.size());
  traffic_.bytes_sent += datagram_.size() + transport_overhead_;
  ++traffic_.packets_sent;
}

void Connection::transmit() {
  ByteReader datagrams(outbox_);
  for (const std::size_t size : outbox_sizes_) transport_.send(peer_, datagrams.take(size));
  outbox_.clear();
  outbox_sizes_.clear();
}

/// Declares a packet lost once a later one has been acked and reordering cannot explain the gap, or after a
/// retransmission timeout: the round trip, four times the jitter, and the time that the peer may wait before it acks.
void Connection::detect_losses() {
  THRONG_ASSERT(last_resolved_ <= last_sent_ && last_sent_ - last_resolved_ <= sent_.size());
  const double timeout = has_round_trip_ ? traffic_.round_trip + 4 * traffic_.jitter + 1.2 * keep_alive_interval : 0.3;
  const double reordering_window = 0.005 + 3 * traffic_.jitter;
  for (; last_resolved_ < last_sent_; ++last_resolved_) {
    const SentPacket& packet = sent_[sent_.size() - (last_sent_ - last_resolved_)];
    const bool is_skipped = last_resolved_ < newest_acked_ && delivered_until_ - packet.time > reordering_window;
    if (!packet.is_acked && !is_skipped && now_ - packet.time < std::min(timeout, max_round_trip)) break;
    loss_rate_ += ((packet.is_acked ? 0 : 1) - loss_rate_) / 128;
    if (packet.is_acked) continue;
    sender_.on_lost(packet.range);
    ++traffic_.packets_lost;
  }
  while (sent_.size() > last_sent_ - last_resolved_ &&
         (sent_.front().is_acked || now_ - sent_.front().time > max_round_trip))
    sent_.pop_front();
}

void Connection::flush() {
  if (last_sent_ > last_usable_sequence) close("the connection has used up its packet numbers; join again");
  if (close_reason_) return;
  detect_losses();
  while (sender_.has_data_to_send() && !reliable_budget_.is_empty() && send({}) != 0) {
  }
  if (now_ >= std::min(ack_due_at_.value_or(now_ + 1), last_sent_at_ + keep_alive_interval)) send({});
  transmit();
}

void Connection::close(std::string reason) {
  if (close_reason_) return;

  // A closed connection retransmits nothing, so send several copies in case some are lost.
  for (int copy = 0; copy < 4; ++copy) {
    packet_.write_bool(true);
    packet_.write_string(std::string_view(reason).substr(0, max_reason_bytes));
    seal();
  }
  transmit();
  close_reason_ = std::move(reason);
}

}  // namespace throng::detail::net
