// The handshake: a stateless cookie, and then an ephemeral X25519 key exchange, authenticated by an optional pre-shared
// key.
//
//   client                       server
//   hello                 ->
//                         <-     challenge, with a cookie     The server has stored nothing.
//   hello with the cookie ->                                  The client has proved its address and its key.
//                         <-     welcome
//
// The client repeats its hello until the server replies. No reply is larger than a hello, so a server cannot amplify an
// attack. Each side makes a new key pair for each connection. The session keys come from libsodium's `crypto_kx`, and
// are then hashed with the pre-shared key by keyed BLAKE2b.
#pragma once

#include <throng/core/error.hpp>
#include <throng/net/key.hpp>
#include <throng/net/transport.hpp>

#include "net/transport/encryption.hpp"

#include <optional>

namespace throng::detail::net {

/// A message authentication code.
using Mac = std::array<unsigned char, 16>;

/// A server's proof to itself that a peer can receive at its address.
struct Cookie {
  /// The whole seconds on the server's clock.
  std::uint32_t issued_at = 0;

  /// Covers that time, the peer's address and its public key, with a secret of the server's.
  Mac mac{};
};

/// The client's half of the handshake.
class ClientHandshake {
 public:
  explicit ClientHandshake(const std::optional<NetKey>& key);

  /// The datagram to send until the server responds.
  [[nodiscard]] Bytes hello() const { return hello_; }

  /// If the datagram is a challenge to this hello with a new cookie, puts that into the hello and returns true.
  bool read_challenge(Bytes datagram);

  /// Returns the session's cipher, or the reason for a refusal. Returns nothing if the datagram is neither a welcome
  /// nor a refusal of this hello.
  [[nodiscard]] std::optional<Result<PacketCipher>> read_response(Bytes datagram) const;

 private:
  [[nodiscard]] ByteVector make_hello(const Cookie& cookie) const;

  std::optional<NetKey> key_;
  KeyBytes public_key_{};
  KeyBytes secret_key_{};
  ByteVector hello_;
};

/// The server's half of the handshake. It keeps no state for any peer.
class ServerHandshake {
 public:
  explicit ServerHandshake(const std::optional<NetKey>& key);

  /// What to do about a datagram from a peer that has no connection. For junk, every member is empty.
  struct Verdict {
    /// A challenge or a refusal to send back.
    ByteVector reply = {};

    /// Why the peer is refused, and a number that is the same for each repeat of its hello.
    std::string refusal = {};
    std::uint64_t hello_id = 0;

    /// The public key of a peer that has proved its address and its pre-shared key.
    std::optional<KeyBytes> client_key = {};
  };

  /// Checks an untrusted datagram, at the cost of at most two hashes. `now` is in seconds.
  [[nodiscard]] Verdict check_hello(Transport::Peer peer, Bytes datagram, double now) const;

  struct Welcome {
    ByteVector datagram;
    PacketCipher cipher;
  };

  /// Does the key exchange. Returns nothing if the client's public key is not a valid one.
  [[nodiscard]] std::optional<Welcome> welcome(const KeyBytes& client_key) const;

 private:
  [[nodiscard]] Cookie make_cookie(Transport::Peer peer, const KeyBytes& client_key, std::uint32_t issued_at) const;

  std::optional<NetKey> key_;
  NetKey cookie_secret_ = NetKey::generate();
};

/// Reports an all-zero key as misuse, because the handshake uses zeros to mean that there is no key.
void check_key(const std::optional<NetKey>& key);

}  // namespace throng::detail::net
