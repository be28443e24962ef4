#pragma once

#include <throng/net/transport.hpp>

#include "net/cipher.hpp"
#include "net/stream.hpp"

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace throng::detail::net {

enum class Side : std::uint8_t { server, client };

/// Which of the last packets have arrived: the newest, and a bit for each of the 64 before it that has not.
struct Receipts {
  std::uint32_t newest = 0;
  std::uint64_t missing = 0;

  void add(std::uint32_t sequence);
  [[nodiscard]] bool has(std::uint32_t sequence) const {
    const std::uint32_t age = newest - sequence;
    return age == 0 || (age <= 64 && (missing >> (age - 1) & 1U) == 0);
  }
};

/// Sealed packets to and from one peer. Each acknowledges the other's, carries a piece of the reliable stream, and may
/// have a payload, which is never sent again.
class Connection {
 public:
  /// `bulk_rate` is for the stream, in bytes a second.
  Connection(Transport& transport, Transport::Peer peer, const Cipher& cipher, Side side, double bulk_rate);

  /// Its clock, which must come first in each update.
  void advance(double seconds);

  struct Packet {
    std::uint32_t sequence;

    /// Valid until the next `receive`.
    Bytes payload;
  };

  /// None if it is not to be believed, or ends the connection.
  [[nodiscard]] std::optional<Packet> receive(Bytes datagram);

  /// Says that a packet's payload has been of use. Otherwise, its sender takes it for lost.
  void acknowledge(std::uint32_t sequence);

  /// Ours that the last `receive` has shown to have arrived.
  [[nodiscard]] std::span<const std::uint32_t> arrivals() const { return arrivals_; }

  /// The next reliable message, until the next `receive`. One that is longer than `most_bytes` ends the connection.
  [[nodiscard]] std::optional<Bytes> next_message(std::size_t most_bytes, std::string_view what = "a message");

  [[nodiscard]] OutStream& stream() { return out_; }
  [[nodiscard]] std::size_t most_payload() const;

  /// The bytes that a packet takes besides its payload, about.
  [[nodiscard]] std::size_t overhead() const;

  /// Returns the packet's number.
  std::uint32_t send(Bytes payload);

  /// Sends what is due of the stream, of acknowledgements and of signs of life.
  void send_the_rest();

  /// Tells the peer why, unless it has ended already.
  void end(std::string reason);

  /// The same, after sending what waits in the stream, once.
  void take_leave(std::string reason) {
    send_the_rest();
    end(std::move(reason));
  }

  /// Why it has ended, by either side's choice.
  [[nodiscard]] const std::optional<std::string>& ending() const { return ending_; }

  /// The seconds since a packet that was to be believed.
  [[nodiscard]] double silence() const { return now_ - heard_at_; }
  [[nodiscard]] const TrafficStats& traffic() const { return traffic_; }

 private:
  struct Sent {
    double time;
    Stretch stretch;
    bool has_arrived = false;
  };

  void read_acknowledgements(BitReader& in);
  void note_round_trip(double seconds);
  void find_losses();
  void transmit();

  Transport& transport_;
  Transport::Peer peer_;
  Cipher cipher_;
  Side side_;
  OutStream out_;
  InStream in_;
  Allowance bulk_;
  double now_ = 0;

  /// The last few seconds' packets, up to `last_sent_`. Those up to `judged_` have arrived or count as lost.
  std::deque<Sent> sent_;
  std::uint32_t last_sent_ = 0;
  std::uint32_t judged_ = 0;
  double sent_at_ = 0;
  std::vector<std::uint32_t> arrivals_;
  bool knows_round_trip_ = false;

  // What we acknowledge, and what the peer last has.
  Receipts received_;
  Receipts delivered_;
  double newest_at_ = 0;
  double heard_at_ = 0;
  std::uint32_t unanswered_ = 0;
  bool owes_answer_ = false;

  TrafficStats traffic_;
  std::optional<std::string> ending_;
  BitWriter packet_;
  ByteVector sealed_;
  ByteVector opened_;
};

/// One that is null, or too narrow, is misuse.
[[nodiscard]] std::unique_ptr<Transport> checked_transport(std::unique_ptr<Transport> transport);

/// A peer's text, cut short and without control characters, so that it is safe to print.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace throng::detail::net
