// Edits a height field's tree by path copying, and derives the ranges, edge flags and hashes of the new nodes.
#include "physics/shapes/height_tree.hpp"

#include <throng/jobs/hash.hpp>

#include "physics/checksum.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

void set_part_range(HeightNode& node, Int2 part, const HeightRanges& within) {
  node.ranges.low[all_height_parts.index_of(part)] = std::ranges::min(within.low);
  node.ranges.high[all_height_parts.index_of(part)] = std::ranges::max(within.high);
}

/// Flags the edges of one triangle. With each neighbour it forms a parallelogram, so the neighbour's third vertex would
/// be in its plane at the height that the parallelogram rule gives. Slopes are ignored, which overestimates the bends.
void flag_triangle(const HeightTile& tile, Int2 cell, const std::array<Int2, 3>& triangle, float cell_size,
                   std::size_t lane, EdgeFlags& flags) {
  for (std::size_t edge = 0; edge < 3; ++edge) {
    const Int2 from = cell + triangle[edge];
    const Int2 to = cell + triangle[(edge + 1) % 3];
    const Int2 third = cell + triangle[(edge + 2) % 3];
    const Int2 wing = from + to - third;
    if (tile.is_hole(glm::min(glm::min(from, to), wing))) {
      flags.open_edge(lane, edge);
      continue;
    }
    const bool is_diagonal = from.x != to.x && from.y != to.y;
    flags.add_bend(lane, edge, (tile.height(wing) - tile.height(from)) + (tile.height(third) - tile.height(to)),
                   is_diagonal ? 0.7F * cell_size : cell_size);
  }
}

HeightTile::PacketFlags flags_of_packet(const HeightTile& tile, Int2 first, float cell_size) {
  HeightTile::PacketFlags flags;
  for (std::size_t lane = 0; lane < TrianglePacket::width; ++lane) {
    const Int2 cell = first + Int2(lane / 2 % 2, lane / 4);
    if (tile.is_hole(cell)) continue;
    flags.used |= static_cast<std::uint8_t>(1U << lane);
    flag_triangle(tile, cell, HeightTile::triangles[lane % 2], cell_size, lane, flags.edges);
  }
  return flags;
}

/// Returns the part of `rect` that a tile at `origin` keeps in `stored`.
GridRect stored_part(const GridRect& rect, const GridRect& stored, Int2 origin) {
  return rect.intersection({origin + stored.first, origin + stored.end});
}

std::shared_ptr<const HeightNode> edited_tile(const HeightTree& old, const HeightTree::Edit& edit, float cell_size) {
  const auto tile = old.node != nullptr ? std::make_shared<HeightTile>(old.tile()) : std::make_shared<HeightTile>();

  // Adding 0 turns -0 into 0, so that equal heights have equal hashes.
  stored_part(edit.samples, HeightTile::stored_samples, old.origin).for_each([&](Int2 sample) {
    tile->heights[HeightTile::stored_samples.index_of(sample - old.origin)] =
        edit.heights.empty() ? 0 : edit.heights[edit.samples.index_of(sample)] + 0.0F;
  });
  stored_part(edit.cells, HeightTile::stored_cells, old.origin).for_each([&](Int2 cell) {
    const std::size_t bit = edit.cells.index_of(cell);
    tile->set_hole(cell - old.origin, edit.hole_bits.empty()
                                          ? edit.are_holes
                                          : std::to_integer<unsigned>(edit.hole_bits[bit / 8] >> bit % 8) % 2 != 0);
  });

  all_height_parts.for_each(
      [&](Int2 block) { set_part_range(*tile, block, tile->ranges_of_cells(block * height_block_side)); });
  HeightTile::all_packets.for_each([&](Int2 packet) {
    tile->packets[HeightTile::all_packets.index_of(packet)] = flags_of_packet(*tile, 2 * packet, cell_size);
  });
  tile->hash = Checksum::of(hash_bytes(tile->heights.data(), sizeof(tile->heights)),
                            hash_bytes(tile->solid.data(), sizeof(tile->solid)));
  return tile;
}

/// Returns a copy of `old` with the edit applied. `reach` holds a cell of each tile that the edit changes.
std::shared_ptr<const HeightNode> edited_node(const HeightTree& old, const HeightTree::Edit& edit,
                                              const GridRect& reach, float cell_size) {
  if (old.is_tile()) return edited_tile(old, edit, cell_size);
  const auto branch = std::make_shared<HeightBranch>();
  if (old.node != nullptr) {
    *branch = static_cast<const HeightBranch&>(*old.node);
  } else {
    branch->ranges.low.fill(infinity);
    branch->ranges.high.fill(-infinity);
  }
  old.parts_in(reach).for_each([&](Int2 part) {
    auto& child = branch->children[all_height_parts.index_of(part)];
    child = edited_node(old.child(part), edit, reach, cell_size);
    set_part_range(*branch, part, child->ranges);
  });
  branch->hash = 0;
  for (const auto& child : branch->children) {
    if (child != nullptr) branch->hash = Checksum::of(branch->hash, child->hash);
  }
  return branch;
}

}  // namespace

HeightField HeightTree::make(Int2 cells, const HeightFieldOptions& options, const Edit& contents) {
  HeightField field;
  field.cells_ = cells;
  field.options_ = {options.cell_size, options.thickness + 0.0F};
  apply(field, contents);
  return field;
}

void HeightTree::apply(HeightField& field, const Edit& edit) {
  const GridRect changed = edit.samples.empty() ? edit.cells : edit.samples;
  if (changed.empty()) return;
  const GridRect reach = GridRect{changed.first - 2, changed.end + 1}.intersection({{0, 0}, field.cells_});
  field.root_ = edited_node(of(field), edit, reach, field.options_.cell_size);
}

}  // namespace throng::detail::physics
