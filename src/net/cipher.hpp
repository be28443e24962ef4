// The handshake and the sealing of packets, all with libsodium.
//
// Each side makes an X25519 key pair for one connection. The keys of the two directions are those of `crypto_kx`,
// hashed with the shared key by keyed BLAKE2b. Packets are sealed with ChaCha20-Poly1305, with their number as the
// nonce.
#pragma once

#include <throng/core/error.hpp>
#include <throng/net/key.hpp>

#include "net/wire.hpp"

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>

namespace throng::detail::net {

using KeyBytes = std::array<unsigned char, 32>;

/// Packets are numbered from 1 to this.
inline constexpr std::uint32_t last_sequence = 0xFFFF'FFFF;

class Cipher {
 public:
  /// The envelope, the number and the tag.
  static constexpr std::size_t overhead = 1 + 4 + 16;

  Cipher(const KeyBytes& receiving, const KeyBytes& sending) : receiving_(receiving), sending_(sending) {}

  /// Never with the same number twice.
  void seal(std::uint32_t sequence, Bytes plain, ByteVector& datagram) const;

  /// Returns the packet's number. None if it is forged, has been opened before, or is too old to tell.
  [[nodiscard]] std::optional<std::uint32_t> open(Bytes datagram, ByteVector& plain);

 private:
  KeyBytes receiving_;
  KeyBytes sending_;
  std::uint32_t newest_ = 0;

  /// By how much older than that.
  std::bitset<256> opened_;
};

/// A client's half of the handshake.
class Caller {
 public:
  explicit Caller(const std::optional<NetKey>& key);

  [[nodiscard]] Bytes hello() const { return hello_; }

  /// None if the datagram is no answer to this hello.
  [[nodiscard]] std::optional<Result<Cipher>> take_answer(Bytes datagram) const;

 private:
  std::optional<NetKey> key_;
  KeyBytes public_key_{};
  KeyBytes secret_key_{};
  ByteVector hello_;
};

struct Answer {
  /// Never longer than the hello. Empty if that was none.
  ByteVector datagram;
  Result<Cipher> cipher;
};

[[nodiscard]] Answer answer_hello(Bytes hello, const std::optional<NetKey>& key);
[[nodiscard]] ByteVector refusal_for(Refusal why);

/// Before any other call of libsodium.
void start_sodium();

/// One of zeros is misuse, as that is what stands for none.
void check_key(const std::optional<NetKey>& key);

}  // namespace throng::detail::net
