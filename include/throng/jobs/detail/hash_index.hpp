#pragma once

#include <throng/jobs/detail/buffer.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory_resource>

namespace throng::detail {

/// Finds the number of an entry by its hash. The entries themselves live elsewhere, in an order of their own.
///
/// A slot is 32 bits: the number plus one, and above it as much of the hash as fits. Slots are probed one after
/// another, and at most a quarter are used. So most look-ups end at their first slot, in so few instructions
/// that the cache misses of many overlap.
class HashIndex {
 public:
  static constexpr std::size_t most_entries = 0x7FFF'FFFF;

  explicit HashIndex(std::pmr::memory_resource* memory) : slots_(memory) {}
  HashIndex(const HashIndex& other, std::pmr::memory_resource* memory)
      : slots_(other.slots_, memory), number_mask_(other.number_mask_), home_shift_(other.home_shift_) {}

  /// Every bit of `hash` then affects the high bits, which choose the slot.
  [[nodiscard]] static std::uint64_t stir(std::uint64_t hash) {
    return (hash ^ (hash >> 32U)) * 0x9E37'79B9'7F4A'7C15U;
  }

  [[nodiscard]] std::size_t capacity() const { return slots_.size() / slots_per_entry; }

  /// Forgets all entries, and has room for at least `entries` afterwards.
  void reset(std::size_t entries) {
    if (entries > most_entries) report_too_many_entries(most_entries);
    const std::size_t room = entries > capacity() ? std::bit_ceil(entries < 4 ? 4 : entries) : capacity();
    slots_.clear();
    slots_.resize(room * slots_per_entry);
    number_mask_ = static_cast<std::uint32_t>(2 * room - 1);
    home_shift_ = static_cast<std::uint8_t>(64 - std::countr_zero(slots_.size()));
  }

  /// The one of `entries` with this stirred hash that `matches` accepts, or null.
  template <class Entry, class Matches>
  [[nodiscard]] Entry* find(std::uint64_t hash, Entry* entries, const Matches& matches) const {
    if (slots_.size() == 0) [[unlikely]]
      return nullptr;
    for (std::size_t at = home(hash); slots_[at] != 0; at = after(at)) {
      const std::size_t difference = slots_[at] ^ tag_of(hash);
      if (difference <= number_mask_ && matches(entries[difference - 1])) [[likely]]
        return &entries[difference - 1];
    }
    return nullptr;
  }

  /// There must be room.
  void insert(std::uint64_t hash, std::uint32_t entry) { slots_[locate(hash, 0)] = slot_for(hash, entry); }

  void renumber(std::uint64_t hash, std::uint32_t entry, std::uint32_t new_number) {
    slots_[locate(hash, slot_for(hash, entry))] = slot_for(hash, new_number);
  }

  /// The entry must be there. Those that had passed its slot move back, so no tombstone is left.
  template <class HashOfEntry>
  void erase(std::uint32_t entry, const HashOfEntry& hash_of) {
    const std::uint64_t hash = hash_of(entry);
    std::size_t gap = locate(hash, slot_for(hash, entry));
    for (std::size_t at = after(gap); slots_[at] != 0; at = after(at)) {
      if (distance(home(hash_of((slots_[at] & number_mask_) - 1)), at) < distance(gap, at)) continue;
      slots_[gap] = slots_[at];
      gap = at;
    }
    slots_[gap] = 0;
  }

 private:
  static constexpr std::size_t slots_per_entry = 4;

  [[nodiscard]] std::uint32_t tag_of(std::uint64_t hash) const {
    return static_cast<std::uint32_t>(hash) & ~number_mask_;
  }
  [[nodiscard]] std::uint32_t slot_for(std::uint64_t hash, std::uint32_t entry) const {
    return tag_of(hash) | (entry + 1);
  }
  [[nodiscard]] std::size_t home(std::uint64_t hash) const { return hash >> home_shift_; }
  [[nodiscard]] std::size_t after(std::size_t at) const { return (at + 1) & (slots_.size() - 1); }
  [[nodiscard]] std::size_t distance(std::size_t from, std::size_t to) const {
    return (to - from) & (slots_.size() - 1);
  }

  [[nodiscard]] std::size_t locate(std::uint64_t hash, std::uint32_t slot) const {
    std::size_t at = home(hash);
    while (slots_[at] != slot) at = after(at);
    return at;
  }

  /// None, or a power of two. A free one is 0.
  Buffer<std::uint32_t> slots_;
  std::uint32_t number_mask_ = 0;
  std::uint8_t home_shift_ = 0;
};

}  // namespace throng::detail
