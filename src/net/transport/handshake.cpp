// Builds and checks the hello, challenge, welcome and refusal datagrams.
#include "net/transport/handshake.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/misuse.hpp"
#include "net/transport/limits.hpp"

#include <sodium.h>

namespace throng::detail::net {
namespace {

constexpr std::array<char, 6> magic{'t', 'h', 'r', 'o', 'n', 'g'};

/// Keyed BLAKE2b of the concatenated parts. Without a pre-shared key, the key is all zeros.
template <class Digest>
Digest keyed_hash(const std::optional<NetKey>& key, std::initializer_list<Bytes> parts) {
  const NetKey used = key.value_or(NetKey());
  Digest digest;
  crypto_generichash_state state;
  crypto_generichash_init(&state, chars_of(used.bytes), used.bytes.size(), digest.size());
  for (const Bytes part : parts) crypto_generichash_update(&state, chars_of(part), part.size());
  crypto_generichash_final(&state, digest.data(), digest.size());
  return digest;
}

/// Whether the datagram ends with the MAC of `prefix` followed by the rest of the datagram.
bool has_valid_mac(Bytes datagram, const std::optional<NetKey>& key, Bytes prefix) {
  THRONG_ASSERT(datagram.size() >= sizeof(Mac));
  const std::size_t size = datagram.size() - sizeof(Mac);
  return crypto_verify_16(keyed_hash<Mac>(key, {prefix, datagram.first(size)}).data(), chars_of(datagram) + size) == 0;
}

template <class Value>
Bytes bytes_of_value(const Value& value) {
  return std::as_bytes(std::span(&value, 1));
}

/// Mixes the pre-shared key into the keys from the exchange.
PacketCipher derive_cipher(const KeyBytes& receive_key, const KeyBytes& send_key, const std::optional<NetKey>& key) {
  return {keyed_hash<KeyBytes>(key, {bytes_of_value(receive_key)}),
          keyed_hash<KeyBytes>(key, {bytes_of_value(send_key)})};
}

/// Every version of the wire format starts its handshake this way, so peers can always report a version mismatch.
struct HandshakeHeader {
  DatagramType type;
  std::uint16_t version;

  /// A random number of the client's, which each reply echoes. Only someone who has seen the hello can forge one.
  std::uint64_t hello_id;
};

std::uint64_t hello_id_of(const KeyBytes& client_key) {
  return ByteReader(bytes_of_value(client_key)).read<std::uint64_t>();
}

ByteVector begin_handshake_datagram(DatagramType type, std::uint64_t hello_id) {
  ByteVector datagram;
  datagram.reserve(128);
  append_value(datagram, type);
  append_value(datagram, magic);
  append_value(datagram, wire_version);
  append_value(datagram, hello_id);
  return datagram;
}

std::optional<HandshakeHeader> read_handshake_header(ByteReader& in) {
  const auto type = in.read<DatagramType>();
  const bool has_magic = in.read<std::array<char, magic.size()>>() == magic;
  const auto version = in.read<std::uint16_t>();
  const auto hello_id = in.read<std::uint64_t>();
  return has_magic && !in.has_overrun() ? std::optional(HandshakeHeader{type, version, hello_id}) : std::nullopt;
}

std::string version_mismatch_message(unsigned server, unsigned client) {
  return fmt::format("the server speaks version {} of Throng's protocol, and the client version {}", server, client);
}

ServerHandshake::Verdict refuse_hello(std::uint64_t hello_id, RefusalReason reason, std::string why) {
  ByteVector datagram = begin_handshake_datagram(DatagramType::refusal, hello_id);
  append_value(datagram, reason);
  return {std::move(datagram), std::move(why), hello_id};
}

}  // namespace

ClientHandshake::ClientHandshake(const std::optional<NetKey>& key) : key_(key) {
  init_sodium();
  crypto_kx_keypair(public_key_.data(), secret_key_.data());
  hello_ = make_hello({});
}

ByteVector ClientHandshake::make_hello(const Cookie& cookie) const {
  ByteVector hello = begin_handshake_datagram(DatagramType::hello, hello_id_of(public_key_));
  append_value(hello, public_key_);
  append_value(hello, cookie);
  append_value(hello, keyed_hash<Mac>(key_, {hello}));
  return hello;
}

bool ClientHandshake::read_challenge(Bytes datagram) {
  ByteReader in(datagram);
  const std::optional<HandshakeHeader> header = read_handshake_header(in);
  if (!header || header->type != DatagramType::challenge || header->hello_id != hello_id_of(public_key_) ||
      in.left() != sizeof(Cookie))
    return false;
  const ByteVector before = std::exchange(hello_, make_hello(in.read<Cookie>()));
  return hello_ != before;
}

std::optional<Result<PacketCipher>> ClientHandshake::read_response(Bytes datagram) const {
  ByteReader in(datagram);
  const std::optional<HandshakeHeader> header = read_handshake_header(in);
  if (!header || header->hello_id != hello_id_of(public_key_)) return std::nullopt;
  if (header->type == DatagramType::refusal) {
    if (in.read<RefusalReason>() == RefusalReason::version)
      return failure(version_mismatch_message(header->version, wire_version));
    return failure(key_ ? "the server refused the key: it has another, or none" : "the server demands a key");
  }

  const auto server_key = in.read<KeyBytes>();
  KeyBytes receive_key;
  KeyBytes send_key;
  if (header->type != DatagramType::welcome || in.has_overrun() || in.left() != sizeof(Mac) ||
      !has_valid_mac(datagram, key_, bytes_of_value(public_key_)) ||
      crypto_kx_client_session_keys(receive_key.data(), send_key.data(), public_key_.data(), secret_key_.data(),
                                    server_key.data()) != 0)
    return std::nullopt;
  return derive_cipher(receive_key, send_key, key_);
}

ServerHandshake::ServerHandshake(const std::optional<NetKey>& key) : key_(key) {}

Cookie ServerHandshake::make_cookie(Transport::Peer peer, const KeyBytes& client_key, std::uint32_t issued_at) const {
  return {issued_at, keyed_hash<Mac>(cookie_secret_,
                                     {bytes_of_value(issued_at), bytes_of_value(peer), bytes_of_value(client_key)})};
}

ServerHandshake::Verdict ServerHandshake::check_hello(Transport::Peer peer, Bytes datagram, double now) const {
  ByteReader in(datagram);
  const std::optional<HandshakeHeader> header = read_handshake_header(in);
  if (!header || header->type != DatagramType::hello || in.left() == 0) return {};
  if (header->version != wire_version)
    return refuse_hello(header->hello_id, RefusalReason::version,
                        version_mismatch_message(wire_version, header->version));
  const auto client_key = in.read<KeyBytes>();
  const auto cookie = in.read<Cookie>();
  if (in.has_overrun() || in.left() != sizeof(Mac)) return {};

  // A time in the future wraps around, and so counts as expired.
  const auto seconds = static_cast<std::uint32_t>(static_cast<std::uint64_t>(now));
  if (seconds - cookie.issued_at > cookie_lifetime ||
      crypto_verify_16(cookie.mac.data(), make_cookie(peer, client_key, cookie.issued_at).mac.data()) != 0) {
    ByteVector challenge = begin_handshake_datagram(DatagramType::challenge, header->hello_id);
    append_value(challenge, make_cookie(peer, client_key, seconds));
    return {std::move(challenge)};
  }

  // The MAC covers the cookie, so a hello that was recorded elsewhere or earlier proves nothing.
  if (!has_valid_mac(datagram, key_, {}))
    return refuse_hello(header->hello_id, RefusalReason::key, "its key is not the server's");
  return {.client_key = client_key};
}

std::optional<ServerHandshake::Welcome> ServerHandshake::welcome(const KeyBytes& client_key) const {
  KeyBytes public_key;
  KeyBytes secret_key;
  KeyBytes receive_key;
  KeyBytes send_key;
  crypto_kx_keypair(public_key.data(), secret_key.data());
  if (crypto_kx_server_session_keys(receive_key.data(), send_key.data(), public_key.data(), secret_key.data(),
                                    client_key.data()) != 0)
    return std::nullopt;

  ByteVector datagram = begin_handshake_datagram(DatagramType::welcome, hello_id_of(client_key));
  append_value(datagram, public_key);
  append_value(datagram, keyed_hash<Mac>(key_, {bytes_of_value(client_key), datagram}));
  return Welcome{std::move(datagram), derive_cipher(receive_key, send_key, key_)};
}

void check_key(const std::optional<NetKey>& key) {
  if (key == NetKey()) misuse("a key of zeros is no secret. Use NetKey::generate or NetKey::load.");
}

}  // namespace throng::detail::net
