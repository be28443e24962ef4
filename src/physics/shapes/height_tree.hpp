// The storage of a `HeightField`: a persistent tree in which each node is split into 4 x 4 parts, and knows the range
// of heights in each. Nodes never change. An edit copies the tiles that it touches and the paths to them, so a copy of
// a field shares all else. Coordinates here are in cells along x and z, and in metres along y.
#pragma once

#include <throng/physics/height_field.hpp>

#include "core/internal/assert.hpp"
#include "physics/shapes/triangle_packet.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace throng::detail::physics {

/// The number of parts along each side of a node. The parts of a tile are *blocks* of 4 x 4 cells.
inline constexpr int height_fan_out = 4;
inline constexpr std::size_t height_parts = 16;
inline constexpr int height_block_side = 4;
inline constexpr int height_tile_side = 16;

/// A rectangle of samples or cells. It includes `first`, but not `end`.
struct GridRect {
  Int2 first;
  Int2 end;

  [[nodiscard]] bool empty() const { return first.x >= end.x || first.y >= end.y; }
  [[nodiscard]] bool contains(Int2 at) const {
    return at.x >= first.x && at.y >= first.y && at.x < end.x && at.y < end.y;
  }
  [[nodiscard]] GridRect intersection(const GridRect& other) const {
    return {glm::max(first, other.first), glm::min(end, other.end)};
  }

  /// Returns the position of an element in a list of the whole rectangle that runs along x first.
  [[nodiscard]] std::size_t index_of(Int2 at) const {
    THRONG_ASSERT(contains(at));
    const int index = (at.y - first.y) * (end.x - first.x) + (at.x - first.x);
    return static_cast<std::size_t>(index);
  }
  [[nodiscard]] std::size_t area() const { return empty() ? 0 : index_of(end - 1) + 1; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int z = first.y; z < end.y; ++z) {
      for (int x = first.x; x < end.x; ++x) visit(Int2(x, z));
    }
  }
};

/// The parts of a node, and the cells of a block.
inline constexpr GridRect all_height_parts{{0, 0}, {height_fan_out, height_fan_out}};

/// The lowest and the highest point of each of 4 x 4 parts. Where all is holes, they are infinity and minus infinity.
struct HeightRanges {
  std::array<float, height_parts> low;
  std::array<float, height_parts> high;
};

struct HeightNode {
  HeightRanges ranges;
  std::uint64_t hash;
};

struct HeightBranch : HeightNode {
  /// A part that is outside the field has none.
  std::array<std::shared_ptr<const HeightNode>, height_parts> children;
};

/// A leaf of 16 x 16 cells. It repeats one ring of its neighbours' cells, so that it can flag its own edges.
/// Its functions take coordinates relative to its first cell.
struct HeightTile : HeightNode {
  static constexpr GridRect stored_samples{{-1, -1}, {height_tile_side + 2, height_tile_side + 2}};
  static constexpr GridRect stored_cells{{-1, -1}, {height_tile_side + 1, height_tile_side + 1}};

  /// A packet holds 2 x 2 cells. The cell (x, z) of those has the lanes 4 z + 2 x and the next.
  static constexpr GridRect all_packets{{0, 0}, {height_tile_side / 2, height_tile_side / 2}};
  struct PacketFlags {
    std::uint8_t used = 0;
    EdgeFlags edges;
  };

  /// The corners of a cell's two triangles, counter-clockwise as seen from above.
  static constexpr std::array<std::array<Int2, 3>, 2> triangles{
      {{{{0, 0}, {0, 1}, {1, 1}}}, {{{0, 0}, {1, 1}, {1, 0}}}}};

  std::array<float, std::size_t{height_tile_side + 3} * (height_tile_side + 3)> heights;

  /// A row of bits for each z, which are set for the cells that are not holes.
  std::array<std::uint32_t, height_tile_side + 2> solid;
  std::array<PacketFlags, std::size_t{height_tile_side / 2} * (height_tile_side / 2)> packets;

  [[nodiscard]] float height(Int2 sample) const { return heights[stored_samples.index_of(sample)]; }
  [[nodiscard]] bool is_hole(Int2 cell) const { return (solid[row_of(cell)] & bit_of(cell)) == 0; }
  void set_hole(Int2 cell, bool is_open) {
    solid[row_of(cell)] = (solid[row_of(cell)] & ~bit_of(cell)) | (is_open ? 0 : bit_of(cell));
  }

  /// Returns the heights of a cell's corners, along x first.
  [[nodiscard]] Vec4 corners(Int2 cell) const {
    return {height(cell), height(cell + Int2(1, 0)), height(cell + Int2(0, 1)), height(cell + 1)};
  }

  /// Returns the ranges of the cells of the block that starts at `first`.
  [[nodiscard]] HeightRanges ranges_of_cells(Int2 first) const {
    HeightRanges cells;
    all_height_parts.for_each([&](Int2 part) {
      const Vec4 at = corners(first + part);
      const float hole = is_hole(first + part) ? infinity : 0;
      cells.low[all_height_parts.index_of(part)] = std::min({at.x, at.y, at.z, at.w}) + hole;
      cells.high[all_height_parts.index_of(part)] = std::max({at.x, at.y, at.z, at.w}) - hole;
    });
    return cells;
  }

 private:
  static std::size_t row_of(Int2 cell) { return static_cast<std::size_t>(cell.y) + 1; }
  static std::uint32_t bit_of(Int2 cell) { return 1U << (cell.x + 1); }
};

/// A node and the square of cells that it covers. `node` is null outside the field.
struct HeightTree {
  const HeightNode* node;
  Int2 origin;
  int side;

  static HeightTree of(const HeightField& field) {
    int side = height_tile_side;
    while (side < std::max(field.cells_.x, field.cells_.y)) side *= height_fan_out;
    return {field.root_.get(), {0, 0}, side};
  }

  [[nodiscard]] bool is_tile() const { return side == height_tile_side; }
  [[nodiscard]] int part_side() const { return side / height_fan_out; }
  [[nodiscard]] GridRect cells() const { return {origin, origin + side}; }

  [[nodiscard]] const HeightTile& tile() const {
    THRONG_ASSERT(is_tile() && node != nullptr);
    return static_cast<const HeightTile&>(*node);
  }

  [[nodiscard]] HeightTree child(Int2 part) const {
    THRONG_ASSERT(!is_tile());
    const auto* branch = static_cast<const HeightBranch*>(node);
    return {branch != nullptr ? branch->children[all_height_parts.index_of(part)].get() : nullptr,
            origin + part * part_side(), part_side()};
  }

  /// Returns the parts that hold some of `wanted`, which overlaps the node.
  [[nodiscard]] GridRect parts_in(const GridRect& wanted) const {
    const GridRect inside = wanted.intersection(cells());
    const int shift = std::countr_zero(static_cast<unsigned>(part_side()));
    return {(inside.first - origin) >> shift, ((inside.end - 1 - origin) >> shift) + 1};
  }

  /// Returns the tile of a cell that is inside the field.
  [[nodiscard]] HeightTree tile_of(Int2 cell) const {
    HeightTree tree = *this;
    while (!tree.is_tile()) tree = tree.child(tree.parts_in({cell, cell + 1}).first);
    return tree;
  }

  /// Calls `visit(tile)` with a `HeightTree` for each tile that holds some of `wanted`, which is inside the field.
  template <class Visit>
  void for_tiles_in(const GridRect& wanted, const Visit& visit) const {
    if (wanted.empty()) return;
    if (is_tile()) return visit(*this);
    parts_in(wanted).for_each([&](Int2 part) { child(part).for_tiles_in(wanted, visit); });
  }

  /// A change to a rectangle of samples and to one of cells. Both are inside the field, and either may be empty.
  struct Edit {
    GridRect samples{};
    GridRect cells{};

    /// The new height of each sample, or none for 0.
    std::span<const float> heights = {};

    /// Whether the cells become holes. If `hole_bits` is not empty, it has a bit for each that decides instead.
    bool are_holes = false;
    std::span<const std::byte> hole_bits = {};
  };

  /// Returns a field of these cells. `contents` covers all of them, and all of their samples.
  [[nodiscard]] static HeightField make(Int2 cells, const HeightFieldOptions& options, const Edit& contents);
  static void apply(HeightField& field, const Edit& edit);
};

/// Returns the height of the surface in a cell with these corners. `within` runs from 0 to 1 along x and z.
inline float height_in_cell(Vec4 corners, Vec2 within) {
  return within.y > within.x ? corners.x + (corners.w - corners.z) * within.x + (corners.z - corners.x) * within.y
                             : corners.x + (corners.y - corners.x) * within.x + (corners.w - corners.y) * within.y;
}

}  // namespace throng::detail::physics
