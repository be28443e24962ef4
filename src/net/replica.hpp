#pragma once

#include "net/block.hpp"

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>

namespace throng::detail::net {

/// What a client has been sent of the server's blocks.
class Replica {
 public:
  explicit Replica(Recorder& recorder) : recorder_(recorder) {}

  /// What follows the tick in a snapshot's packet. False if it is too old to be read, which is no fault.
  bool take_packet(BitReader& in, std::uint64_t tick);

  /// What follows the topic in a block's own message.
  void take_message(BitReader& in);

  /// The newest tick, if it has not been returned before, for which all urgent blocks are there.
  [[nodiscard]] std::optional<std::uint64_t> take_whole_tick();

  /// By id.
  [[nodiscard]] RecordList predicted_at(std::uint64_t tick, ClientId client) const;

  /// Those of them that the server has at a tick become `Interpolated`. The others are left in the list.
  void take_over(std::vector<Entity>& entities, std::uint64_t tick);

  /// Makes the world's `Interpolated` entities as they were at a tick. Returns false if a record is malformed.
  [[nodiscard]] bool show(std::uint64_t tick, ClientId client);

 private:
  struct Track {
    std::deque<Sighting> sightings;

    /// The server will use no earlier one as a baseline.
    std::uint64_t oldest_baseline = 0;

    /// What was last shown for each lane. It spares a search of the directory.
    std::array<Entity, block_lanes> entities = {};
  };

  struct Urgency {
    std::optional<std::uint64_t> wanted = {};
    std::uint64_t got = 0;
  };

  struct Shown {
    Entity entity;
    Words record;
    Words next;
    float share;
  };

  template <class Visit>
  void for_each_record(std::uint64_t tick, const Visit& visit) const;

  bool take_block(BitReader& in, std::uint64_t tick);
  void note_urgent(std::uint64_t tick, std::optional<std::uint64_t> wanted, std::uint64_t got);
  void destroy_all_but_the_shown();

  Recorder& recorder_;
  std::map<std::uint32_t, Track> tracks_;
  std::map<std::uint64_t, Urgency> urgencies_;
  std::uint64_t whole_tick_ = 0;
  bool whole_tick_is_new_ = false;

  std::vector<Shown> shown_;
  std::vector<bool> is_shown_;
};

/// How far back a client can roll, in seconds.
inline constexpr double longest_rollback = 2;

}  // namespace throng::detail::net
