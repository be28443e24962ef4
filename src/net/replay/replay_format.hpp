// The constants of the replay format, which docs/replay-format.md specifies.
#pragma once

#include "core/internal/bytes.hpp"
#include "jobs/internal/checksum.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace throng::detail::net {

inline constexpr std::string_view replay_magic = "THRONGRP";
inline constexpr std::uint32_t replay_format_version = 1;

/// The version of what the library computes. Raise it in any release that changes the result of a tick, such as by a
/// change to physics, or that changes `World::hash` or the encoding of inputs. Older replays then say why they do not
/// play.
inline constexpr std::uint32_t simulation_rules = 1;

// NOLINTNEXTLINE(performance-enum-size): the file has four bytes for it.
enum class RecordType : std::uint32_t { none, info, keyframe, new_state, ticks, hash, end };

/// What precedes each record's contents.
struct ReplayRecordHeader {
  RecordType type;
  std::uint32_t size;
  std::uint64_t contents_checksum;

  /// Covers the fields above, so that a damaged size is not taken for a file that was cut short.
  std::uint64_t header_checksum = 0;

  [[nodiscard]] std::uint64_t expected_header_checksum() const {
    return checksum_of(std::as_bytes(std::span(this, 1)).first(offsetof(ReplayRecordHeader, header_checksum)));
  }
};
static_assert(sizeof(ReplayRecordHeader) == 24);

inline constexpr std::size_t max_replay_record_bytes = std::size_t{1} << 31U;
inline constexpr std::uint32_t max_ticks_per_record = 1024;

}  // namespace throng::detail::net
