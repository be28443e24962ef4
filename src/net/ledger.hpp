#pragma once

#include "net/block.hpp"

#include <array>
#include <bitset>
#include <cstdint>
#include <deque>
#include <vector>

namespace throng::detail::net {

/// The server's blocks, as of the last snapshot. All clients share it.
class Ledger {
 public:
  struct Place {
    Entity entity = {};
    std::uint32_t block = 0;
    unsigned lane = 0;
  };

  struct Block {
    /// A sighting of all lanes for each recent change. It is never empty after a snapshot.
    std::deque<Sighting> history;
    std::array<Entity, block_lanes> entities{};
    Lanes taken = 0;

    /// Entities share a block only if they are predicted alike and have one priority, at least when they come.
    std::uint32_t sort = 0;
    std::size_t likely_bits = 0;

    // Of its entities.
    std::uint8_t priority = 0;
    Lanes always_relevant = 0;
    Lanes predicted_by_all = 0;
    Lanes predicted_by_owner = 0;
    std::array<ClientId, block_lanes> owners{};
    std::bitset<max_client_id + 1> has_owner;

    [[nodiscard]] Lanes owned_by(ClientId client) const;
  };

  /// It keeps so many ticks of history.
  Ledger(Recorder& recorder, std::uint64_t ticks_kept) : recorder_(recorder), ticks_kept_(ticks_kept) {}

  void take_snapshot(std::uint64_t tick);

  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  [[nodiscard]] std::span<const Block> blocks() const { return blocks_; }

  /// Null if it was in no snapshot.
  [[nodiscard]] const Place* find(Entity entity) const {
    return entity && entity.index() < places_.size() && places_[entity.index()].entity == entity
               ? &places_[entity.index()]
               : nullptr;
  }

  /// A block, with only these lanes, as a client with these baselines gets it. It is worked out once for all that ask
  /// for the same, and is valid until the next call.
  [[nodiscard]] Bytes encoded(std::uint32_t block, Lanes lanes, const Baselines& baselines);

 private:
  struct Encoding {
    std::array<Lanes, 3> lanes;
    std::array<std::uint64_t, 2> ticks;
    std::size_t begin = 0;
    std::size_t size = 0;
  };

  void free_lanes_of_the_gone();
  void place_newcomers();
  [[nodiscard]] std::size_t likely_bits_of(Entity entity);
  void record(Block& block);

  Recorder& recorder_;
  std::uint64_t ticks_kept_;
  std::uint64_t tick_ = 0;
  std::vector<Block> blocks_;

  /// By the entity's index.
  std::vector<Place> places_;

  /// By block.
  std::vector<std::vector<Encoding>> encodings_;
  BitWriter encoded_;
  RecordList records_;
};

}  // namespace throng::detail::net
