#pragma once

#include <throng/core/error.hpp>

#include <array>
#include <cstddef>
#include <string>

namespace throng {

/// A secret that a server shares with all who may join it.
struct NetKey {
  /// All 0 is no key, and is misuse.
  std::array<std::byte, 32> bytes{};

  /// From the system's source of randomness.
  [[nodiscard]] static NetKey generate();

  /// From a file of 64 hexadecimal digits, with any white space.
  [[nodiscard]] static Result<NetKey> load(const std::string& path);

  /// To a new file that only its owner can read. It never replaces one.
  [[nodiscard]] Result<void> save(const std::string& path) const;

  friend bool operator==(const NetKey&, const NetKey&) = default;
};

}  // namespace throng
