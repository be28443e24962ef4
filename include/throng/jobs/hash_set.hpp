#pragma once

#include <throng/jobs/container_options.hpp>
#include <throng/jobs/detail/hash_table.hpp>
#include <throng/jobs/detail/holders.hpp>
#include <throng/jobs/detail/keyed.hpp>
#include <throng/jobs/hash.hpp>

#include <initializer_list>
#include <utility>

namespace throng {

/// The interface that `HashSet` and its views share. Name it only as one of those.
/// It also has `size`, `empty`, `contains`, `find`, `begin`, `end`, `clear`, `reserve`, `erase` and `erase_if`.
template <class Key, class Holder>
class BasicHashSet : public detail::UniquelyKeyed<Key, Key, Holder> {
 public:
  using BasicHashSet::UniquelyKeyed::UniquelyKeyed;

  /// Returns the key in the set, and whether it is new.
  std::pair<const Key*, bool> insert(Key key) {
    // NOLINTNEXTLINE(bugprone-use-after-move): nothing is moved until the key has been looked up
    return this->write("resize").try_emplace(key, std::move(key));
  }
};

/// What a job gets for `writes(set)`.
template <class Key, class Hasher = Hash<Key>>
using HashSetView = BasicHashSet<Key, detail::Borrowed<detail::HashTable<Key, Key, Hasher>>>;

/// What a job gets for `reads(set)`.
template <class Key, class Hasher = Hash<Key>>
using ConstHashSetView = BasicHashSet<Key, detail::Borrowed<const detail::HashTable<Key, Key, Hasher>>>;

/// Unique keys, in the order of insertion, except that erasing moves the last key into the gap.
/// A parallel job can take `appends(set)`.
template <class Key, class Hasher = Hash<Key>>
class HashSet : public BasicHashSet<Key, detail::Owned<detail::HashTable<Key, Key, Hasher>>> {
 public:
  HashSet() : HashSet(ContainerOptions{}) {}

  /// An empty one.
  explicit HashSet(const ContainerOptions& options) : HashSet::BasicHashSet("HashSet", options) {}

  /// Repeats are dropped.
  HashSet(std::initializer_list<Key> keys) : HashSet() {
    for (const Key& key : keys) this->insert(key);
  }

 private:
  friend struct detail::ContainerAccess;

  [[nodiscard]] auto job_view() { return HashSetView<Key, Hasher>(this->unchecked()); }
  [[nodiscard]] auto job_view() const { return ConstHashSetView<Key, Hasher>(this->unchecked()); }
};

}  // namespace throng
