#pragma once

#include <throng/net/server.hpp>

#include "net/connection.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace throng::detail::net {

/// A peer, from its first datagram on.
struct Guest {
  /// None until its hello has been accepted.
  std::optional<Connection> connection;

  /// Whether a sealed packet has come from it, which shows that its hello was no replay.
  bool is_proven = false;

  /// 0 until it has joined.
  ClientId id = 0;

  ByteVector hello;
  ByteVector answer;
  std::optional<std::string> refusal;
  bool is_gone = false;
  double age = 0;
  Allowance packets{most_packets_per_second, 1};
  Allowance bytes{most_bytes_per_second, 1};
};

/// A server's handshakes, and its limits on what a peer may do.
class Gate {
 public:
  /// Each guest is sent the greeting once it is proven.
  Gate(std::unique_ptr<Transport> transport, ServerOptions options, Bytes greeting);
  ~Gate();

  /// It must come first in each update.
  void advance(double seconds);

  struct Arrival {
    Guest& guest;
    Bytes payload;
  };

  /// The next packet that is to be believed. It has been acknowledged.
  [[nodiscard]] std::optional<Arrival> receive();

  /// Drops the guests whose connections have ended or gone silent, and appends an event for each that matters.
  void sweep(std::uint64_t tick, std::vector<ServerEvent>& events);

  /// It must come last.
  void flush();

 private:
  Guest* guest_for(const Transport::Datagram& datagram);
  void shake_hands(Transport::Peer peer, Guest& guest, Bytes hello);
  [[nodiscard]] bool has_ended(Guest& guest) const;

  std::unique_ptr<Transport> transport_;
  ServerOptions options_;
  ByteVector greeting_;
  std::map<Transport::Peer, Guest> guests_;
  std::size_t datagrams_left_ = 0;
};

}  // namespace throng::detail::net
