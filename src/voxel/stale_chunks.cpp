#include "voxel/stale_chunks.hpp"

#include "voxel/selection.hpp"

namespace throng::detail::voxel {
namespace {

class StaleFinder {
 public:
  StaleFinder(const Directory& after, const MeshRules& rules) : after_(after), rules_(rules) {}

  /// Either may be null.
  void compare(Int3 place, const Chunk* before, const Chunk* after) {
    const Chunk& old = before != nullptr ? *before : air_;
    const Chunk& now = after != nullptr ? *after : air_;
    const Row layers = find_changes(old, now);
    if (layers == 0) return;
    if (after != nullptr) stale_.push_back(place);
    for_each_in({Int3(-1), Int3(1)}, [&](Int3 offset) {
      if (offset != Int3(0) && affects_neighbour(place, offset, layers)) stale_.push_back(place + offset);
    });
  }

  std::vector<Int3> finish() {
    sort_chunks(stale_);
    return std::move(stale_);
  }

 private:
  /// Returns the layers in which anything changed, and fills `changed_outside_` for them.
  Row find_changes(const Chunk& old, const Chunk& now) {
    const auto is_opaque = [&](Block block) { return rules_.is_opaque_cube(block); };
    const auto is_glass = [&](Block block) { return rules_.is_glass(block); };
    selections_[0].assign(old, is_opaque);
    selections_[1].assign(now, is_opaque);
    selections_[2].assign(old, is_glass);
    selections_[3].assign(now, is_glass);
    Row layers = 0;
    for_each_bit(old.layers() | now.layers(), [&](int y) {
      const Sheet changed = differences(old, now, y);
      if (any_row(changed) == 0) return;
      layers |= Row{1} << y;
      std::array<Sheet, 4> selected;
      for (std::size_t i = 0; i < selected.size(); ++i) selections_[i].rows<side>(y, 0, selected[i].data());
      const auto& [was_opaque, now_opaque, was_glass, now_glass] = selected;
      for (std::size_t z = 0; z < side; ++z) {
        changed_outside_[at(y)][z] = (was_opaque[z] ^ now_opaque[z]) | (changed[z] & (was_glass[z] | now_glass[z]));
      }
    });
    return layers;
  }

  /// Whether the neighbour has a block beside the changed cells that border on it.
  [[nodiscard]] bool affects_neighbour(Int3 place, Int3 offset, Row layers) const {
    const bool occludes = rules_.options.ambient_occlusion;
    const Int3 distance = glm::abs(offset);
    const Chunk* neighbour =
        occludes || distance.x + distance.y + distance.z == 1 ? after_.find(place + offset) : nullptr;
    if (neighbour == nullptr) return false;

    const CellBox theirs = CellBox::of_chunk(offset);
    const CellBox border = all_local_cells().intersection({theirs.min - 1, theirs.max + 1});
    CellBox changed;
    for_each_bit(layers, [&](int y) { changed.add(bounds_of(changed_outside_[at(y)], y, border)); });
    const Int3 reach = occludes ? Int3(1) : distance;
    return !changed.empty() && neighbour->any_in(local_part({changed.min - reach, changed.max + reach}, offset));
  }

  const Directory& after_;
  const MeshRules& rules_;
  Chunk air_;
  std::array<Selection, 4> selections_;

  /// The cells that now hide or shade their neighbours differently. Stone in place of dirt does not.
  std::array<Sheet, side> changed_outside_;
  std::vector<Int3> stale_;
};

}  // namespace

std::vector<Int3> stale_chunks(const Directory& before, const Directory& after, const MeshRules& rules) {
  StaleFinder finder(after, rules);
  for_each_unshared(before, after,
                    [&](Int3 place, const Chunk* old, const Chunk* now) { finder.compare(place, old, now); });
  return finder.finish();
}

}  // namespace throng::detail::voxel
