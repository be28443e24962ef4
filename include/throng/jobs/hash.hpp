#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace throng {

namespace detail {

[[nodiscard]] std::uint64_t hash_bytes(const void* bytes, std::size_t size);

/// Folds the bytes of a small value into a word. The table stirs the result.
template <class T>
std::uint64_t fold_bytes(const T& value) {
  std::array<std::uint64_t, (sizeof(T) + 7) / 8> words{};
  std::memcpy(words.data(), &value, sizeof(T));
  std::uint64_t folded = words[0];
  for (std::size_t i = 1; i < words.size(); ++i)
    folded = (folded ^ (folded >> 29U)) * 0xBF58'476D'1CE4'E5B9U + words[i];
  return folded;
}

}  // namespace detail

/// The default hash of the hashed containers. It takes whatever has a `std::hash`, and any struct of integers without
/// padding, such as `Entity` or `glm::ivec3`. A hash decides only speed: no order depends on it.
template <class Key>
struct Hash {
  [[nodiscard]] std::uint64_t operator()(const Key& key) const {
    if constexpr (std::is_same_v<Key, std::string> || std::is_same_v<Key, std::string_view>) {
      return detail::hash_bytes(key.data(), key.size());
    } else if constexpr (requires { std::hash<Key>{}(key); }) {
      return std::hash<Key>{}(key);
    } else {
      static_assert(std::has_unique_object_representations_v<Key>,
                    "this key has floats, padding or pointers to its contents: give the container a hash function");
      return detail::fold_bytes(key);
    }
  }
};

}  // namespace throng
