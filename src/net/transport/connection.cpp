// Writes and reads packets, and decides when one is due.
#include "net/transport/connection.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/misuse.hpp"
#include "net/transport/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace throng::detail::net {
namespace {

// The reliable stream's windows in bytes, from server to client and from client to server.
constexpr std::size_t downstream_window = std::size_t{1} << 20U;
constexpr std::size_t upstream_window = std::size_t{1} << 17U;

// The largest and the typical size of a packet's header.
constexpr std::size_t max_header_bytes = 32;
constexpr std::size_t typical_header_bytes = 8;
constexpr std::size_t max_reason_bytes = 400;

/// The ack for a small range waits this many seconds for a packet that is sent anyway.
constexpr double max_ack_delay = 0.06;

/// Pacing runs this much faster than the congestion window's rate, so that the window is what limits it.
constexpr double pacing_gain = 1.25;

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
  const double earned = pacing_gain * sent_.bytes_per_second() * seconds;
  pacing_credit_ = std::min(pacing_credit_ + earned, std::max<double>(earned, max_packet_bytes));
}

std::size_t Connection::max_payload() const { return max_datagram_ - PacketCipher::overhead - max_header_bytes; }
std::size_t Connection::overhead() const { return transport_overhead_ + PacketCipher::overhead + typical_header_bytes; }

double Connection::payload_bytes_per_second() const {
  const bool shares_path = sender_.has_bulk_data() && !reliable_budget_.is_empty();
  return sent_.bytes_per_second() / (shares_path ? 2 : 1);
}

std::optional<Connection::Packet> Connection::receive(Bytes datagram) {
  sent_.clear_newly_acked();
  const std::optional<std::uint32_t> sequence = close_reason_ ? std::nullopt : cipher_.open(datagram, plaintext_);
  if (!sequence) return std::nullopt;
  last_received_at_ = now_;
  traffic_.bytes_received += datagram.size() + transport_overhead_;

  BitReader in(plaintext_);
  if (in.read_bool()) {
    was_lost_ = in.read_bool();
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
  const AckBitfield acks{in.read_bounded(sent_.last(), 14), in.read_bool() ? in.read_bits(64) : 0};
  const double ack_delay = 0.001 * static_cast<double>(in.read_bits(8));
  if (in.has_failed()) return;
  sent_.on_acks(now_, acks, ack_delay, sender_);
  traffic_.round_trip = sent_.round_trip();
  traffic_.jitter = sent_.jitter();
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

bool Connection::may_send_stream() const {
  return !reliable_budget_.is_empty() &&
         (!sender_.has_bulk_data() || (pacing_credit_ > 0 && sent_.has_room_for_stream()));
}

std::uint32_t Connection::send(Bytes payload) { return send_with(payload, may_send_stream()); }

std::uint32_t Connection::send_with(Bytes payload, bool may_carry_stream) {
  THRONG_ASSERT(payload.size() <= max_payload());
  if (close_reason_ || sent_.last() > last_usable_sequence) return 0;
  const bool is_bulk = sender_.has_bulk_data();
  const ByteRange range = sender_.take(may_carry_stream ? max_payload() - payload.size() : 0, copies_needed());
  if (is_bulk) pacing_credit_ -= static_cast<double>(range.size());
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
  seal(range);
  last_sent_at_ = now_;
  unsent_ack_count_ = 0;
  ack_due_at_.reset();
  return sent_.last();
}

unsigned Connection::copies_needed() const {
  const double loss = sent_.loss_rate();
  unsigned copies = 3;
  double all_lost = loss * loss * loss;
  for (; copies < 8 && all_lost > 1e-5; ++copies) all_lost *= loss;
  return copies;
}

void Connection::seal(ByteRange range) {
  cipher_.seal(sent_.last() + 1, packet_.bytes(), datagram_);
  sent_.add(now_, datagram_.size() + transport_overhead_, range);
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

void Connection::flush() {
  if (sent_.last() > last_usable_sequence) close("the connection has used up its packet numbers; join again");
  if (close_reason_) return;
  sent_.detect_losses(now_, sender_);
  traffic_.packets_lost = sent_.lost_count();

  // A probe has no payload, so the peer can always ack it.
  if (sent_.take_probe(now_)) {
    sender_.resend_oldest(max_payload());
    send_with({}, true);
  }
  while (sender_.has_data_to_send() && may_send_stream()) {
    if (send_with({}, true) == 0) break;
  }
  if (now_ >= std::min(ack_due_at_.value_or(now_ + 1), last_sent_at_ + keep_alive_interval)) send({});
  transmit();
}

void Connection::flush_and_close(std::string reason) {
  // No later update can send these messages, so they do not wait for the congestion window.
  while (sender_.has_data_to_send() && !reliable_budget_.is_empty()) {
    if (send_with({}, true) == 0) break;
  }
  close(std::move(reason));
}

void Connection::close(std::string reason) {
  if (close_reason_) return;

  // A closed connection retransmits nothing, so send several copies in case some are lost.
  for (int copy = 0; copy < 4; ++copy) {
    packet_.write_bool(true);
    packet_.write_bool(was_lost_);
    packet_.write_string(std::string_view(reason).substr(0, max_reason_bytes));
    seal({});
  }
  transmit();
  close_reason_ = std::move(reason);
}

}  // namespace throng::detail::net
