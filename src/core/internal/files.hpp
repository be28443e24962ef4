// Helpers that every writer of a file format shares.
#pragma once

#include <throng/core/error.hpp>
#include <throng/core/replacing_file.hpp>

#include "core/internal/bytes.hpp"

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

namespace throng::detail {

/// Prefixes an error's message with the name of the file that caused it.
inline tl::unexpected<Error> in_file(std::string_view name, const Error& error) {
  return failure(std::string(name) + ": " + error.message);
}

/// Whether to wait for the disk. An export can be made again, so only the `only_copy` of some data is worth the wait.
enum class Durability : std::uint8_t { export_only, only_copy };

/// Atomically replaces a file with what `write(stream)` writes. If that fails, the old file stays.
template <class Write>
Result<void> save_file(const std::string& path, Durability durability, const Write& write) {
  return ReplacingFile::open(path).and_then([&](ReplacingFile file) -> Result<void> {
    // If the stream has failed, `commit` knows why.
    const Result<void> written = write(file.stream());
    if (!written && file.stream()) return in_file(path, written.error());
    return durability == Durability::only_copy ? file.commit_durably() : file.commit();
  });
}

/// Like `save_file`, for contents that are already in memory.
inline Result<void> save_bytes(const std::string& path, Durability durability, Bytes bytes) {
  return save_file(path, durability, [&](std::ostream& out) {
    out << as_text(bytes);
    return Result<void>();
  });
}

}  // namespace throng::detail
