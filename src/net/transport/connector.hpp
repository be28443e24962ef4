// The client's counterpart of the Listener: it makes one connection, and watches its timeouts.
#pragma once

#include <throng/net/key.hpp>

#include "net/transport/connection.hpp"
#include "net/transport/handshake.hpp"

#include <memory>
#include <optional>
#include <string>

namespace throng::detail::net {

/// Owns a client's transport and its connection. In each update, call `advance` first and `flush` last.
class Connector {
 public:
  /// It gives up if the server is silent for `timeout` seconds.
  Connector(std::unique_ptr<Transport> transport, const std::optional<NetKey>& key, double timeout);

  void advance(double seconds);

  /// Handles the handshake, and returns the next authentic packet, which the caller acks. Returns nothing when no more
  /// have arrived, or when this update has received its limit.
  [[nodiscard]] std::optional<Connection::Packet> receive();

  /// Sends what is due, and closes the connection if the server has been silent for too long.
  void flush();

  /// Sends the packets that the connection and the transport have buffered.
  void flush_transport();

  /// Ends the connection, and tells the server why. Returns the reason, which is an earlier one if it had ended.
  std::string close(const std::string& reason);

  /// Ends the connection without telling the server. Only `close` may be called afterwards.
  void abandon() { is_abandoned_ = true; }

  /// Why the handshake failed or the connection ended, or nothing while neither has.
  [[nodiscard]] std::optional<std::string> close_reason() const {
    return connection_ ? connection_->close_reason() : failure_;
  }

  /// Whether the server never answered or the connection was lost, as opposed to a refusal or a deliberate close.
  [[nodiscard]] bool was_lost() const { return connection_ ? connection_->was_lost() : failure_ && !is_refused_; }

  /// Null until the handshake has succeeded.
  [[nodiscard]] Connection* connection() { return connection_ ? &*connection_ : nullptr; }

 private:
  void handle_handshake(Bytes datagram);
  void fail(const std::string& reason);

  std::unique_ptr<Transport> transport_;
  ClientHandshake handshake_;
  double timeout_;
  std::optional<Connection> connection_;

  /// Why the handshake failed.
  std::optional<std::string> failure_;
  bool is_challenged_ = false;
  bool is_refused_ = false;
  bool is_abandoned_ = false;
  std::size_t datagrams_left_ = 0;

  // The current time and the time of the next hello, in seconds since the handshake started.
  double now_ = 0;
  double next_hello_at_ = 0;
};

}  // namespace throng::detail::net
