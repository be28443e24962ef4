// Non-blocking UDP sockets, through Asio. No other file includes Asio, and this one is not part of the unity build.
#include "net/transport/udp.hpp"

#include "core/internal/assert.hpp"
#include "net/transport/encryption.hpp"
#include "net/transport/limits.hpp"

#include <fmt/format.h>
#include <sodium.h>
// Without this, a call that takes an error code also returns it.
#define ASIO_NO_DEPRECATED
#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>
#include <asio/ip/v6_only.hpp>

#include <algorithm>
#include <bit>
#include <system_error>
#include <unordered_map>
#include <utility>

namespace throng::detail::net {
namespace {

using Udp = asio::ip::udp;

/// The size to ask for each of a socket's buffers. It holds the bursts of a few updates. The system may grant less.
constexpr int socket_buffer_bytes = 4 << 20;

/// One `receive` skips at most this many errors and empty datagrams, so that a flood cannot keep it from returning.
constexpr int max_skipped_datagrams = 1024;

Udp::endpoint endpoint_of(const UdpAddress& address) {
  const asio::ip::address_v6 host(address.host, address.scope);
  if (host.is_v4_mapped()) return {asio::ip::make_address_v4(asio::ip::v4_mapped, host), address.port};
  return {host, address.port};
}

UdpAddress address_of(const Udp::endpoint& endpoint) {
  const asio::ip::address any = endpoint.address();
  const asio::ip::address_v6 host =
      any.is_v4() ? asio::ip::make_address_v6(asio::ip::v4_mapped, any.to_v4()) : any.to_v6();
  return {host.to_bytes(), static_cast<std::uint32_t>(host.scope_id()), endpoint.port()};
}

/// What the two ends have in common.
class UdpTransport : public Transport {
 public:
  [[nodiscard]] std::size_t max_datagram() const final { return max_packet_bytes - ipv6_udp_overhead; }

 protected:
  /// Throws `std::system_error`.
  [[nodiscard]] Udp::socket open_socket(const Udp& protocol) {
    Udp::socket socket(context_, protocol);
    socket.non_blocking(true);
    std::error_code ignored;
    socket.set_option(Udp::socket::receive_buffer_size(socket_buffer_bytes), ignored);
    socket.set_option(Udp::socket::send_buffer_size(socket_buffer_bytes), ignored);
    return socket;
  }

  /// Returns the next datagram, which is empty if none has arrived. One that is too long is truncated, and so fails
  /// authentication. An error is skipped: it reports an ICMP message, which anyone can forge.
  [[nodiscard]] Bytes receive_from(Udp::socket& socket, Udp::endpoint& sender) {
    std::error_code error;
    for (int tries = 0; tries < max_skipped_datagrams && error != asio::error::would_block; ++tries) {
      const std::size_t size = socket.receive_from(asio::buffer(received_), sender, 0, error);
      if (!error && size > 0) return Bytes(received_).first(size);
    }
    return {};
  }

  [[nodiscard]] static std::size_t overhead_of(const Udp& protocol) {
    return protocol == Udp::v4() ? ipv4_udp_overhead : ipv6_udp_overhead;
  }

 private:
  asio::io_context context_{1};
  std::array<std::byte, max_packet_bytes> received_{};
};

/// A peer's number is a keyed hash of its address (SipHash), so nothing is stored for a peer until it is accepted.
class UdpServerTransport final : public UdpTransport {
 public:
  /// Throws `std::system_error`.
  explicit UdpServerTransport(const Udp::endpoint& local)
      : socket_(open_socket(local.protocol())), overhead_(overhead_of(local.protocol())) {
    if (local.address().is_v6()) socket_.set_option(asio::ip::v6_only(false));
    socket_.bind(local);
    port = socket_.local_endpoint().port();
    init_sodium();
    crypto_shorthash_keygen(hash_key_.data());
  }

  void send(Peer peer, Bytes bytes) override {
    THRONG_ASSERT(bytes.size() <= max_datagram());
    const auto found = accepted_.find(peer);
    if (found == accepted_.end() && peer != last_peer_) return;

    // A datagram that cannot be sent is lost like any other, and nothing waits for it.
    std::error_code ignored;
    const Udp::endpoint& to = found != accepted_.end() ? found->second : last_sender_;
    socket_.send_to(asio::buffer(bytes.data(), bytes.size()), to, 0, ignored);
  }

  std::optional<Datagram> receive() override {
    Udp::endpoint sender;
    const Bytes bytes = receive_from(socket_, sender);
    if (bytes.empty()) return std::nullopt;
    last_sender_ = sender;
    last_peer_ = number_of(address_of(sender));
    return Datagram{*last_peer_, bytes};
  }

  void accept(Peer peer) override {
    THRONG_ASSERT(peer == last_peer_);
    accepted_[peer] = last_sender_;
  }
  void close(Peer peer) override { accepted_.erase(peer); }
  [[nodiscard]] bool remembers_senders() const override { return false; }
  [[nodiscard]] std::size_t overhead() const override { return overhead_; }

  std::uint16_t port = 0;

 private:
  [[nodiscard]] Peer number_of(const UdpAddress& address) {
    hashed_.clear();
    append_value(hashed_, address.host);
    append_value(hashed_, address.scope);
    append_value(hashed_, address.port);
    std::array<unsigned char, crypto_shorthash_BYTES> hash{};
    crypto_shorthash(hash.data(), chars_of(hashed_), hashed_.size(), hash_key_.data());
    return std::bit_cast<Peer>(hash);
  }

  Udp::socket socket_;
  std::size_t overhead_;
  std::array<unsigned char, crypto_shorthash_KEYBYTES> hash_key_{};
  ByteVector hashed_;
  std::unordered_map<Peer, Udp::endpoint> accepted_;

  // The sender of the last datagram, who can be answered without having been accepted.
  std::optional<Peer> last_peer_;
  Udp::endpoint last_sender_;
};

/// It has a connected socket for each address that the server may have, so the system drops all other senders.
class UdpClientTransport final : public UdpTransport {
 public:
  /// Throws `std::system_error`.
  void add_address(const Udp::endpoint& server) {
    Udp::socket socket = open_socket(server.protocol());
    socket.connect(server);
    routes_.push_back({std::move(socket), overhead_of(server.protocol())});
    overhead_ = routes_.back().overhead;
  }

  void send(Peer /*peer*/, Bytes bytes) override {
    THRONG_ASSERT(bytes.size() <= max_datagram());
    std::error_code ignored;
    for (Route& route : routes_) route.socket.send(asio::buffer(bytes.data(), bytes.size()), 0, ignored);
  }

  std::optional<Datagram> receive() override {
    for (std::size_t tries = 0; tries < routes_.size(); ++tries) {
      current_ = (current_ + 1) % routes_.size();
      Udp::endpoint sender;
      if (const Bytes bytes = receive_from(routes_[current_].socket, sender); !bytes.empty()) return Datagram{0, bytes};
    }
    return std::nullopt;
  }

  void accept(Peer /*peer*/) override {
    THRONG_ASSERT(current_ < routes_.size());
    std::swap(routes_[std::exchange(current_, 0)], routes_.front());
    routes_.erase(routes_.begin() + 1, routes_.end());
    overhead_ = routes_.front().overhead;
  }
  void close(Peer /*peer*/) override { routes_.clear(); }
  [[nodiscard]] std::size_t overhead() const override { return overhead_; }

 private:
  struct Route {
    Udp::socket socket;
    std::size_t overhead;
  };

  std::vector<Route> routes_;

  /// The route of the last datagram.
  std::size_t current_ = 0;

  std::size_t overhead_ = 0;
};

/// Opening a socket is the only place where Asio may throw, as its constructors take no error code.
template <class Open>
auto as_result(const Open& open) -> Result<decltype(open())> {
  try {
    return open();
  } catch (const std::system_error& error) {
    return failure(error.code().message());
  }
}

}  // namespace

Result<std::vector<UdpAddress>> UdpAddress::resolve(const std::string& host, std::uint16_t port) {
  std::error_code error;
  Result<std::vector<UdpAddress>> found = as_result([&] {
    asio::io_context context(1);
    std::vector<UdpAddress> addresses;
    if (host.empty()) return addresses;
    const auto entries =
        Udp::resolver(context).resolve(host, std::to_string(port), Udp::resolver::numeric_service, error);
    for (const Udp& protocol : {Udp::v4(), Udp::v6()}) {
      for (const auto& entry : entries) {
        if (entry.endpoint().protocol() == protocol) addresses.push_back(address_of(entry.endpoint()));
      }
    }
    return addresses;
  });
  if (found && found->empty())
    return failure(fmt::format("\"{}\" is neither an IP address nor a name that has one", host));
  return found;
}

bool UdpAddress::is_loopback() const { return endpoint_of(*this).address().is_loopback(); }

Result<std::unique_ptr<Transport>> listen_on_udp(UdpAddress& address) {
  return as_result([&]() -> std::unique_ptr<Transport> {
    auto transport = std::make_unique<UdpServerTransport>(endpoint_of(address));
    address.port = transport->port;
    return transport;
  });
}

Result<std::unique_ptr<Transport>> connect_by_udp(const std::vector<UdpAddress>& addresses) {
  THRONG_ASSERT(!addresses.empty());
  return as_result([&]() -> std::unique_ptr<Transport> {
    auto transport = std::make_unique<UdpClientTransport>();
    std::size_t failures = 0;
    for (const UdpAddress& address : addresses) {
      try {
        transport->add_address(endpoint_of(address));
      } catch (const std::system_error&) {
        // A name may have IPv6 addresses on a machine that has only IPv4, or the reverse.
        if (++failures == addresses.size()) throw;
      }
    }
    return transport;
  });
}

}  // namespace throng::detail::net
