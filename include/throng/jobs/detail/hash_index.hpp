#pragma once

#include <throng/jobs/detail/buffer.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory_resource>

namespace throng::detail {

/// Finds the number of an entry by its hash. The entries themselves live elsewhere, in an order of their own.
///
/// A group of six slots is half a cache line, and one word holds a byte of each slot's hash. So a look-up tests a whole
/// group at once, and nearly always takes the same branches. A full group counts the entries that went past it,
/// which ends a failed search early and needs no tombstones.
class HashIndex {
 public:
  static constexpr std::uint32_t none = 0xFFFF'FFFF;
  static constexpr std::size_t most_entries = 0x7FFF'FFFF;

  explicit HashIndex(std::pmr::memory_resource* memory) : groups_(memory) {}
  HashIndex(const HashIndex& other, std::pmr::memory_resource* memory) : groups_(other.groups_, memory) {}

  /// Every bit of `hash` then affects the high bits, which are the ones used.
  [[nodiscard]] static std::uint64_t stir(std::uint64_t hash) {
    return (hash ^ (hash >> 32U)) * 0x9E37'79B9'7F4A'7C15U;
  }

  [[nodiscard]] std::size_t capacity() const { return groups_.size() * entries_per_group; }

  /// Forgets all entries, and has room for at least `entries` afterwards.
  void reset(std::size_t entries) {
    if (entries > most_entries) report_too_many_entries(most_entries);
    const std::size_t groups = entries > capacity() ? std::bit_ceil(entries / entries_per_group + 1) : groups_.size();
    groups_.clear();
    groups_.resize(groups);
  }

  /// The entry with this stirred hash that `matches` accepts, or `none`.
  template <class Matches>
  [[nodiscard]] std::uint32_t find(std::uint64_t hash, const Matches& matches) const {
    if (groups_.size() == 0) [[unlikely]]
      return none;

    // The usual outcomes come first and take few instructions, so that the cache misses of many look-ups overlap.
    const Group& group = groups_[home(hash)];
    if (const std::uint64_t slots = group.slots_tagged(tag_of(hash)); slots != 0) {
      const std::uint32_t entry = group.entries[first_slot(slots)];
      if (matches(entry)) [[likely]]
        return entry;
    } else if (group.passed() == 0) [[likely]] {
      return none;
    }
    return search(hash, matches);
  }

  /// There must be room.
  void insert(std::uint64_t hash, std::uint32_t entry) {
    std::size_t at = home(hash);
    for (; groups_[at].free_slots() == 0; at = after(at)) groups_[at].count_passing(one_passed);
    const std::size_t slot = first_slot(groups_[at].free_slots());
    groups_[at].control |= tag_of(hash) << (8 * slot);
    groups_[at].entries[slot] = entry;
  }

  /// The entry must be there.
  void erase(std::uint64_t hash, std::uint32_t entry) {
    const Place place = locate(hash, entry);
    groups_[place.group].control &= ~(std::uint64_t{0xFF} << (8 * place.slot));
    for (std::size_t at = home(hash); at != place.group; at = after(at)) groups_[at].count_passing(0 - one_passed);
  }

  void renumber(std::uint64_t hash, std::uint32_t entry, std::uint32_t new_number) {
    const Place place = locate(hash, entry);
    groups_[place.group].entries[place.slot] = new_number;
  }

 private:
  static constexpr std::size_t entries_per_group = 3;
  static constexpr std::uint64_t low_bits = 0x0000'0101'0101'0101;
  static constexpr std::uint64_t high_bits = low_bits << 7U;
  static constexpr std::uint64_t one_passed = std::uint64_t{1} << 48U;

  struct Group {
    /// Six tags, where 0 is a free slot, and above them the count of entries that went past.
    std::uint64_t control;
    std::array<std::uint32_t, 6> entries;

    /// The high bit of each slot with this tag. A borrow can add a used slot with another.
    [[nodiscard]] std::uint64_t slots_tagged(std::uint64_t tag) const {
      const std::uint64_t difference = control ^ (tag * low_bits);
      return (difference - low_bits) & ~difference & high_bits;
    }
    [[nodiscard]] std::uint64_t free_slots() const { return ~control & high_bits; }
    [[nodiscard]] std::uint64_t passed() const { return control >> 48U; }

    /// A count that has reached its limit stays there.
    void count_passing(std::uint64_t change) {
      if (passed() != 0xFFFF) control += change;
    }
  };

  struct Place {
    std::size_t group;
    std::size_t slot;
  };

  static std::uint64_t tag_of(std::uint64_t hash) { return ((hash >> 25U) & 0x7FU) | 0x80U; }
  static std::size_t first_slot(std::uint64_t slots) { return static_cast<std::size_t>(std::countr_zero(slots)) / 8; }
  [[nodiscard]] std::size_t home(std::uint64_t hash) const { return ((hash >> 32U) * groups_.size()) >> 32U; }
  [[nodiscard]] std::size_t after(std::size_t group) const { return (group + 1) & (groups_.size() - 1); }

  template <class Matches>
  [[nodiscard, gnu::noinline]] std::uint32_t search(std::uint64_t hash, Matches matches) const {
    std::size_t at = home(hash);
    for (std::size_t left = groups_.size(); left != 0; --left, at = after(at)) {
      const Group& group = groups_[at];
      for (std::uint64_t slots = group.slots_tagged(tag_of(hash)); slots != 0; slots &= slots - 1) {
        if (matches(group.entries[first_slot(slots)])) return group.entries[first_slot(slots)];
      }
      if (group.passed() == 0) break;
    }
    return none;
  }

  [[nodiscard]] Place locate(std::uint64_t hash, std::uint32_t entry) const {
    for (std::size_t at = home(hash);; at = after(at)) {
      for (std::uint64_t slots = groups_[at].slots_tagged(tag_of(hash)); slots != 0; slots &= slots - 1) {
        if (groups_[at].entries[first_slot(slots)] == entry) return {at, first_slot(slots)};
      }
    }
  }

  /// None, or a power of two.
  Buffer<Group> groups_;
};

}  // namespace throng::detail
