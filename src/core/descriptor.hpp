// What files need from the operating system beyond the standard library. Paths are UTF-8, and a failure sets errno.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace throng::detail {

struct OpenedFile {
  /// Negative on failure.
  int descriptor = -1;

  /// False for a directory, a pipe or a device, whether or not it could be opened.
  bool is_ordinary = true;
  std::uint64_t size = 0;
};

/// It does not wait for the writer of a pipe.
[[nodiscard]] OpenedFile open_to_read(const std::string& path);

/// Returns how many bytes were read: 0 at the end, and -1 on failure. Many threads may call it at once.
[[nodiscard]] std::ptrdiff_t read_at(int descriptor, std::uint64_t offset, std::span<std::byte> into);

/// Returns the descriptor of a new file that only its owner can open, or -1. It never replaces one.
[[nodiscard]] int create_private_file(const std::string& path);

/// Waits until a file or a directory is on the disk.
bool write_to_disk(const std::string& path);

}  // namespace throng::detail
