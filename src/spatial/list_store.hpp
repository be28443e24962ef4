#pragma once

#include <throng/jobs/options.hpp>
#include <throng/spatial/neighbours.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace throng {
class Scheduler;
}

namespace throng::detail {

class Workspace;

/// Most lists are short, and a call to `memmove` would cost more than copying them.
inline void copy_list(std::span<const std::uint32_t> list, std::uint32_t* to) {
  constexpr std::size_t step = 8;
  if (list.size() < step) {
    std::ranges::copy(list, to);
    return;
  }
  for (std::size_t i = 0; i + step < list.size(); i += step) std::memcpy(to + i, &list[i], step * sizeof(*to));
  std::memcpy(to + list.size() - step, &list[list.size() - step], step * sizeof(*to));
}

/// Takes the lists of one batch, from many threads and in any order, to a `ListOutput`.
class ListStore {
 public:
  /// One thread's way in.
  class Writer {
   public:
    explicit Writer(ListStore& store) : store_(store) {}

    void add(std::size_t query, std::span<const std::uint32_t> list) {
      const ListOutput& output = store_.output_;
      if (output.neighbours_ == nullptr) {
        output.call_(output.visitor_, query, list);
        return;
      }
      if (list.size() > room_.size()) room_ = store_.take_room(list.size());
      copy_list(list, room_.data());
      store_.lists_[query] = {room_.data(), list.size()};
      room_ = room_.subspan(list.size());
    }

   private:
    ListStore& store_;
    std::span<std::uint32_t> room_;
  };

  ListStore(const ListOutput& output, std::size_t queries, Workspace& workspace);

  void clear(IndexRange queries);

  /// Puts the stored lists in order.
  void finish(Scheduler& scheduler);

 private:
  [[nodiscard]] std::span<std::uint32_t> take_room(std::size_t least);

  ListOutput output_;

  /// Where each list waits for `finish`.
  std::span<std::span<const std::uint32_t>> lists_;
};

}  // namespace throng::detail
