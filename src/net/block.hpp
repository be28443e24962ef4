// The server deals its entities into blocks. A block is what is sent, acknowledged and prioritised, so that most
// clients can be sent the very same bytes, and none costs anything for each entity.
#pragma once

#include "net/bits.hpp"
#include "net/record.hpp"

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

namespace throng::detail::net {

inline constexpr unsigned block_lanes = 32;
inline constexpr std::uint32_t most_blocks = 1U << 22U;

/// A bit for each lane.
using Lanes = std::uint32_t;

template <class Visit>
void for_each_lane(Lanes lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

struct BlockState {
  /// One for each lane. That of a free lane is empty.
  RecordList records;
  Lanes lanes = 0;

  /// The last snapshot's tick at which the block is known to have been so.
  std::uint64_t until = 0;
};

/// What a client gets to see of a block at one tick.
struct Sighting {
  std::shared_ptr<BlockState> state = {};
  Lanes lanes = 0;
  std::uint64_t tick = 0;

  explicit operator bool() const { return state != nullptr; }
  [[nodiscard, gnu::always_inline]] Words record(unsigned lane) const {
    return (lanes >> lane & 1U) != 0 ? state->records[lane] : Words();
  }
};

/// A block at a moment between two sightings. The server's hindsight and the client's interpolation both use this.
struct Glimpse {
  /// Either may be null.
  const Sighting* from = nullptr;
  const Sighting* to = nullptr;
  float share = 0;

  /// The sightings are in order.
  [[nodiscard]] static Glimpse of(const std::deque<Sighting>& sightings, std::uint64_t tick);

  [[nodiscard]] Words record(unsigned lane) const { return from != nullptr ? from->record(lane) : Words(); }

  /// Empty unless the same entity is still in the lane then.
  [[nodiscard]] Words next_record(unsigned lane) const {
    const Words next = to != nullptr && share > 0 ? to->record(lane) : Words();
    return !next.empty() && id_in(next) == id_in(record(lane)) ? next : Words();
  }
};

/// Drops the sightings that no glimpse from this tick on needs.
void forget_before(std::deque<Sighting>& sightings, std::uint64_t tick);

/// The last two sightings that a client is known to have, either of which may be none. Each word is sent as its
/// difference from where their line leads.
struct Baselines {
  Sighting newer = {};
  Sighting older = {};
};

/// An older baseline that is more ticks away than this is of no use.
inline constexpr std::uint64_t longest_extrapolation = 60;

struct BlockHeader {
  std::uint32_t block = 0;

  // The ticks of the baselines, and the `until` of the newer.
  std::optional<std::uint64_t> newer = {};
  std::optional<std::uint64_t> older = {};
  std::uint64_t until = 0;

  [[nodiscard]] static BlockHeader read(BitReader& in, std::uint64_t tick);
};

/// With its header. It ends at a whole byte.
void write_block(BitWriter& out, std::uint32_t block, const Sighting& now, const Baselines& baselines);

/// What follows the header. The reader fails unless all the records are sound.
[[nodiscard]] Sighting read_block(BitReader& in, const Schema& schema, std::uint64_t tick, const Baselines& baselines);

}  // namespace throng::detail::net
