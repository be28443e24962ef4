// A sparse set of proxy slots.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Adding and removing take constant time, and the members are in no order.
class SlotSet {
 public:
  void set(std::uint32_t slot, bool is_member) {
    if (is_member == (slot < positions_.size() && positions_[slot] != absent)) return;
    if (is_member) {
      if (slot >= positions_.size()) positions_.resize(std::size_t{slot} + 1, absent);
      positions_[slot] = static_cast<std::uint32_t>(members_.size());
      return members_.push_back(slot);
    }
    members_[positions_[slot]] = members_.back();
    positions_[members_.back()] = positions_[slot];
    positions_[slot] = absent;
    members_.pop_back();
  }

  [[nodiscard]] std::span<const std::uint32_t> members() const { return members_; }

 private:
  static constexpr std::uint32_t absent = 0xFFFF'FFFF;

  std::vector<std::uint32_t> members_;
  std::vector<std::uint32_t> positions_;
};

}  // namespace throng::detail::physics
