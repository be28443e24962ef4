#pragma once

#include <cstddef>
#include <memory>

namespace throng::detail {

/// What all hashed containers offer. Their entries are contiguous, and iterators are pointers.
template <class Key, class Entry, class Holder>
class Keyed : public Holder {
 public:
  using Holder::Holder;
  using key_type = Key;
  using value_type = Entry;

  [[nodiscard]] std::size_t size() const { return this->read().size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] bool contains(const Key& key) const { return this->read().find(key) != nullptr; }

  [[nodiscard]] const Entry* begin() const { return this->read().span().data(); }
  [[nodiscard]] const Entry* end() const { return std::to_address(this->unchecked().span().end()); }

  /// Keeps the capacity.
  void clear() { this->write("resize").clear(); }
  void reserve(std::size_t count) { this->write("resize").reserve(count); }
};

/// What the hashed containers with unique keys add.
template <class Key, class Entry, class Holder>
class UniquelyKeyed : public Keyed<Key, Entry, Holder> {
 public:
  using UniquelyKeyed::Keyed::Keyed;

  /// `end()` if the key is not there.
  [[nodiscard]] const Entry* find(const Key& key) const {
    const Entry* entry = this->read().find(key);
    return entry != nullptr ? entry : this->end();
  }

  /// Moves the last entry into the gap. Returns how many were erased: 0 or 1.
  std::size_t erase(const Key& key) {
    auto& table = this->write("resize");
    const Entry* entry = table.find(key);
    if (entry == nullptr) return 0;
    table.erase(entry);
    return 1;
  }

  /// Erases the entries that `unwanted` accepts, and returns how many.
  template <class Unwanted>
  std::size_t erase_if(const Unwanted& unwanted) {
    auto& table = this->write("resize");
    const std::size_t before = table.size();
    for (std::size_t i = before; i-- > 0;) {
      if (const Entry& entry = table.span()[i]; unwanted(entry)) table.erase(&entry);
    }
    return before - table.size();
  }
};

}  // namespace throng::detail
