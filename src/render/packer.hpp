#pragma once

#include "render/group.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace throng::detail::render {

/// Turns runs into batches.
class Packer {
 public:
  /// Says that the static instances of a look are no longer those of the last frame.
  void mark_changed(const Model& model, const Material& material);

  /// Adds to the frame's batches and problems.
  void pack(Scheduler& scheduler, const View& view, std::span<const Run> runs, Frame& frame);

  [[nodiscard]] ShapeCache& shapes() { return shapes_; }

 private:
  /// Floats are compared by their bits, so that NaN is a key like any other.
  struct Key {
    Key(const Model& model, const Material& material, Layout layout);
    friend auto operator<=>(const Key&, const Key&) = default;

    std::uint64_t mesh;
    std::array<std::uint32_t, 3> size;
    std::uint32_t colour;
    BuiltInShape shape;
    std::array<bool, 3> switches;
    Layout instance_layout;
  };

  struct Entry {
    Entry(ScaledShape look, const Material& material, Layout layout) : group(std::move(look), material, layout) {}

    Group group;
    std::uint64_t last_frame = 0;
  };

  struct Task {
    Group* group;
    std::size_t block;
  };

  void sort_into_groups(std::span<const Run> runs);
  void run_tasks(Scheduler& scheduler, const View& view);

  ShapeCache shapes_;
  std::map<Key, Entry> entries_;
  std::uint64_t frame_ = 0;

  /// Those of this frame, in the order of their first runs.
  std::vector<Group*> groups_;
  std::vector<Task> tasks_;

  /// One for each thread that packs.
  std::vector<Staging> stagings_;
};

}  // namespace throng::detail::render
