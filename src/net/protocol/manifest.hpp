// The protocol check that precedes a join.
#pragma once

#include "net/encoding/bit_stream.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace throng::detail::net {

/// Everything that both sides must agree on, in a form that can explain a mismatch. The server sends its manifest in
/// the greeting, and a client joins with the hash of its own.
struct Manifest {
  /// A line for each option and each type, such as `the component game.Health`, with a hash of the type's layout.
  std::vector<std::pair<std::string, std::uint64_t>> lines;

  void write(BitWriter& out) const;
  [[nodiscard]] static Manifest read(BitReader& in);
  [[nodiscard]] std::uint64_t hash() const;

  /// A message for the user that lists the differences, or nothing if the manifests are equal. The names say
  /// whose each is. The first is not trusted.
  [[nodiscard]] static std::optional<std::string> differences(const Manifest& theirs, const Manifest& own,
                                                              std::string_view their_name = "the server",
                                                              std::string_view own_name = "the client");
};

}  // namespace throng::detail::net
