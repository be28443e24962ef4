// The client's side of the handshake, and the end of its connection.
#include "net/transport/connector.hpp"

#include "net/transport/limits.hpp"

#include <fmt/format.h>

namespace throng::detail::net {
namespace {

/// The rate of the reliable stream to the server. It is well below the server's flood limit.
constexpr double reliable_bytes_per_second = 200'000;

/// The interval at which the hello is repeated, in seconds.
constexpr double hello_interval = 0.1;

}  // namespace

Connector::Connector(std::unique_ptr<Transport> transport, const std::optional<NetKey>& key, double timeout)
    : transport_(std::move(transport)), handshake_(key), timeout_(timeout) {}

void Connector::advance(double seconds) {
  now_ += seconds;
  datagrams_left_ = max_datagrams_per_update;
  if (connection_) connection_->advance(seconds);
}

std::optional<Connection::Packet> Connector::receive() {
  while (datagrams_left_ > 0 && !close_reason()) {
    --datagrams_left_;
    const std::optional<Transport::Datagram> datagram = transport_->receive();
    if (!datagram) break;
    if (datagram->gone) {
      fail(connection_ ? "the connection was lost" : "no server answered");
    } else if (connection_) {
      if (const std::optional<Connection::Packet> packet = connection_->receive(datagram->bytes)) return packet;
    } else {
      handle_handshake(datagram->bytes);
    }
  }
  return std::nullopt;
}

void Connector::handle_handshake(Bytes datagram) {
  if (handshake_.read_challenge(datagram)) {
    if (!std::exchange(is_challenged_, true)) transport_->accept(0);
    next_hello_at_ = now_;
    return;
  }
  const std::optional<Result<PacketCipher>> response = handshake_.read_response(datagram);
  if (!response) return;
  is_refused_ = !*response;
  if (is_refused_) return fail(response->error().message);
  connection_.emplace(*transport_, 0, **response, Side::client, reliable_bytes_per_second);

  // The first sealed packet authenticates this client, and the server then sends its greeting.
  connection_->send({});
}

void Connector::flush() {
  if (connection_) {
    if (connection_->seconds_silent() > timeout_) fail(fmt::format("the server was silent for {} seconds", timeout_));
    connection_->flush();
  } else if (now_ > timeout_) {
    fail(is_challenged_ ? fmt::format("the server did not finish the handshake within {} seconds", timeout_)
                        : fmt::format("no server answered within {} seconds", timeout_));
  } else if (now_ >= next_hello_at_ && !failure_) {
    next_hello_at_ = now_ + hello_interval;
    transport_->send(0, handshake_.hello());
  }
  transport_->flush();
}

void Connector::flush_transport() {
  if (connection_) connection_->transmit();
  transport_->flush();
}

void Connector::fail(const std::string& reason) {
  if (connection_) connection_->close_as_lost(reason);
  if (!failure_) failure_ = reason;
}

std::string Connector::close(const std::string& reason) {
  if (connection_ && !is_abandoned_) connection_->flush_and_close(reason);
  transport_->flush();
  transport_->close(0);
  return close_reason().value_or(reason);
}

}  // namespace throng::detail::net
