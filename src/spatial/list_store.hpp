#pragma once

#include <throng/jobs/options.hpp>
#include <throng/spatial/neighbours.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace throng {
class Scheduler;
}

namespace throng::detail {

class Workspace;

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
      std::ranges::copy(list, room_.begin());
      store_.lists_[query] = room_.data();
      output.neighbours_->offsets_[query + 1] = list.size();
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

  /// Where each list waits, unless it is empty. Until `finish`, its length stands in place of its end offset.
  std::span<const std::uint32_t*> lists_;
};

}  // namespace throng::detail
