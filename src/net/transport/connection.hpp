// A secure connection to one peer, over an unreliable Transport.
//
// The handshake provides the keys. After it, every packet is encrypted and carries three things: acks for the peer's
// packets, a range of the reliable stream, and an unreliable payload. A lost range is retransmitted. A lost payload is
// not: snapshots and commands are superseded by the next ones. All of this lies above the Transport, so a simulated
// link exercises the same code as UDP.
//
// Congestion control holds back only bulk data of the stream. Payloads and small messages are always sent at once, and
// whoever sends large payloads keeps to `payload_bytes_per_second`.
#pragma once

#include <throng/net/transport.hpp>

#include "net/transport/ack_bitfield.hpp"
#include "net/transport/encryption.hpp"
#include "net/transport/reliable_stream.hpp"
#include "net/transport/sent_packets.hpp"
#include "net/transport/token_bucket.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace throng::detail::net {

/// Which end of a connection this process is.
enum class Side : std::uint8_t { server, client };

/// One end of a connection. In each update, call `advance` first and `flush` last.
///
/// `send`, `stream` and the const functions touch nothing but this connection, so parallel jobs may each use their own.
/// The other functions may call the transport, which belongs to one thread.
class Connection {
 public:
  /// The transport must outlive the connection. `reliable_rate` limits the reliable stream, in bytes a second.
  Connection(Transport& transport, Transport::Peer peer, const PacketCipher& cipher, Side side, double reliable_rate);

  /// Advances the connection's clock.
  void advance(double seconds);

  struct Packet {
    std::uint32_t sequence;

    /// The unreliable payload. It is valid until the next `receive`.
    Bytes payload;
  };

  /// Decrypts a datagram, and processes its acks and stream data. Returns nothing if the datagram is forged or
  /// replayed, or if it closes the connection, as a malformed one does.
  [[nodiscard]] std::optional<Packet> receive(Bytes datagram);

  /// Acks a received packet. The caller skips this if it could not use the payload, and the sender then treats the
  /// packet as lost.
  void acknowledge(std::uint32_t sequence);

  /// The sequence numbers of our packets that the last `receive` newly acknowledged, from newest to oldest.
  [[nodiscard]] std::span<const std::uint32_t> newly_acked() const { return sent_.newly_acked(); }

  /// The next reliable message, which is valid until the next `receive`. A message that is longer than `max_bytes`
  /// closes the connection, with a reason that calls it `what`.
  [[nodiscard]] std::optional<Bytes> next_message(std::size_t max_bytes, std::string_view what = "a message");

  /// Push reliable messages here.
  [[nodiscard]] ReliableSender& stream() { return sender_; }

  /// The largest payload that `send` accepts, in bytes.
  [[nodiscard]] std::size_t max_payload() const;

  /// The typical number of bytes that a packet takes on the wire besides its payload.
  [[nodiscard]] std::size_t overhead() const;

  /// The rate of payloads that the path allows at present, including all headers. It is at least a few kilobytes a
  /// second on a working path, and grows while at least half of it is used.
  [[nodiscard]] double payload_bytes_per_second() const;

  /// Seals a packet, whose spare room it fills from the reliable stream, and queues it for `transmit`. Returns its
  /// sequence number, or 0 if the connection is closed.
  std::uint32_t send(Bytes payload);

  /// Hands the queued packets to the transport.
  void transmit();

  /// Queues the stream data, acks and keep-alive packets that are due, and then transmits.
  void flush();

  /// Closes the connection and sends the reason to the peer. It does nothing if the connection is already closed.
  void close(std::string reason);

  /// Like `close`, but first sends the queued reliable data that the rate allows, without retransmission.
  void flush_and_close(std::string reason);

  /// Why either side closed the connection, or nothing while it is open.
  [[nodiscard]] const std::optional<std::string>& close_reason() const { return close_reason_; }

  /// Closes a connection that has fallen silent or that the transport has lost, as opposed to one that either side
  /// chose to end.
  void close_as_lost(std::string reason) {
    was_lost_ = was_lost_ || !close_reason_;
    close(std::move(reason));
  }

  /// Whether either side ended the connection with `close_as_lost`.
  [[nodiscard]] bool was_lost() const { return was_lost_; }

  /// The seconds since the last authentic packet.
  [[nodiscard]] double seconds_silent() const { return now_ - last_received_at_; }

  [[nodiscard]] const TrafficStats& traffic() const { return traffic_; }

 private:
  void read_acks(BitReader& in);
  [[nodiscard]] bool may_send_stream() const;
  std::uint32_t send_with(Bytes payload, bool may_carry_stream);

  /// Moves `packet_` to the outbox, encrypted. `range` is the part of the stream that it carries.
  void seal(ByteRange range);

  /// How many times to send a small range, so that the measured loss very rarely takes every copy.
  [[nodiscard]] unsigned copies_needed() const;

  Transport& transport_;
  Transport::Peer peer_;
  PacketCipher cipher_;
  Side side_;

  // The transport's largest datagram and its headers, in bytes.
  std::size_t max_datagram_;
  std::size_t transport_overhead_;

  ReliableSender sender_;
  ReliableReceiver receiver_;
  TokenBucket reliable_budget_;

  /// The current time, in seconds since the connection was made. All other times are on this clock.
  double now_ = 0;

  SentPackets sent_;
  double last_sent_at_ = 0;

  /// The bytes of bulk data that may still be sent in this update. Pacing spreads a window over a round trip.
  double pacing_credit_ = max_packet_bytes;

  /// The acks that we send.
  AckBitfield local_acks_;

  /// When the packet `local_acks_.newest` was received.
  double newest_received_at_ = 0;

  double last_received_at_ = 0;

  /// The number of packets that have been received and acked since we last sent one.
  std::uint32_t unsent_ack_count_ = 0;

  /// When to ack the stream data that has arrived since we last sent a packet, if any has.
  std::optional<double> ack_due_at_;

  TrafficStats traffic_;
  std::optional<std::string> close_reason_;
  bool was_lost_ = false;

  // The sealed datagrams that wait for `transmit`, end to end, and the size of each.
  ByteVector outbox_;
  std::vector<std::size_t> outbox_sizes_;

  // Scratch buffers, reused for each packet.
  BitWriter packet_;
  ByteVector datagram_;
  ByteVector plaintext_;
};

/// Returns its argument. A null transport, or one whose datagrams are too small, is misuse.
[[nodiscard]] std::unique_ptr<Transport> checked_transport(std::unique_ptr<Transport> transport);

/// Truncates a peer's text, and replaces everything but printable ASCII, so that it is safe to log.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace throng::detail::net
