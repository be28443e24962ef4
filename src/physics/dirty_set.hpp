// A set of small integers that collects what has changed.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Adding takes constant time, and listing and clearing take time in proportion to the members.
class DirtySet {
 public:
  void add(std::uint32_t index) {
    if (index >= is_member_.size()) is_member_.resize(std::size_t{index} + 1);
    if (is_member_[index]) return;
    is_member_[index] = true;
    members_.push_back(index);
  }

  /// The members, in the order in which they were first added.
  [[nodiscard]] std::span<const std::uint32_t> members() const { return members_; }

  void clear() {
    for (const std::uint32_t index : members_) is_member_[index] = false;
    members_.clear();
  }

 private:
  std::vector<std::uint32_t> members_;
  std::vector<bool> is_member_;
};

}  // namespace throng::detail::physics
