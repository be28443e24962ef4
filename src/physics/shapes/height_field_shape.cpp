// Walks a height field's tree for boxes, casts and closest points, and generates packets of triangles from its tiles.
// The walks are in *cell space*, where a cell is one unit wide and the heights are unscaled.
#include "physics/shapes/height_field_shape.hpp"

#include "core/internal/assert.hpp"
#include "physics/checksum.hpp"
#include "physics/shapes/height_tree.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Returns the field's cells that a box in cell space overlaps.
GridRect cells_under(const HeightField& field, const Box& box) {
  const Vec2 extent(field.cells());
  const Vec2 first = glm::clamp(Vec2(box.min.x, box.min.z) - 1e-3F, Vec2(0), extent);
  const Vec2 end = glm::clamp(Vec2(box.max.x, box.max.z) + 1.001F, Vec2(0), extent);
  return {Int2(first), Int2(end)};
}

/// Calls `visit(tile, cells)` with those of `wanted` in each block that reaches into the heights from `low` to `high`.
template <class Visit>
void for_blocks_in(const HeightTree& tree, const GridRect& wanted, float low, float high, const Visit& visit) {
  if (wanted.empty()) return;
  tree.parts_in(wanted).for_each([&](Int2 part) {
    const std::size_t index = all_height_parts.index_of(part);
    if (tree.node->ranges.low[index] > high || tree.node->ranges.high[index] < low) return;
    if (!tree.is_tile()) return for_blocks_in(tree.child(part), wanted, low, high, visit);
    const Int2 first = tree.origin + part * height_block_side;
    visit(tree, wanted.intersection({first, first + height_block_side}));
  });
}

/// Generates the packet of the 2 x 2 cells from `first` on, whose coordinates are even.
void generate_packet(const HeightTree& tile, Int2 first, Vec3 scale, const TransformedShape& shape,
                     TrianglePacket& packet) {
  const Int2 in_tile = first - tile.origin;
  const Vec3 steps(0, 1, 2);
  const Vec3 xs = (static_cast<float>(first.x) + steps) * scale.x;
  const Vec3 zs = (static_cast<float>(first.y) + steps) * scale.z;
  std::array<Vec3, 3> ys;
  GridRect{{0, 0}, {3, 3}}.for_each(
      [&](Int2 at) { ys[static_cast<std::size_t>(at.y)][at.x] = tile.tile().height(in_tile + at) * scale.y; });
#pragma GCC unroll 3
  for (std::size_t corner = 0; corner < 3; ++corner) {
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < TrianglePacket::width; ++lane) {
      const Int2 at = Int2(lane / 2 % 2, lane / 4) + HeightTile::triangles[lane % 2][corner];
      packet.vertices[corner][0][lane] = xs[at.x];
      packet.vertices[corner][1][lane] = ys[static_cast<std::size_t>(at.y)][at.x];
      packet.vertices[corner][2][lane] = zs[at.y];
    }
  }
  const HeightTile::PacketFlags& flags = tile.tile().packets[HeightTile::all_packets.index_of(in_tile / 2)];
  packet.used = flags.used;
  packet.edges = flags.edges;
  packet.update_normals();
  if (shape.is_inside_out()) std::swap(packet.edges.convex_in_front, packet.edges.convex_behind);
  if (shape.size.y > max_bend_stretch * std::min(shape.size.x, shape.size.z)) packet.edges.open_all_edges(packet.used);
}

/// The distance from a query to each of 4 x 4 parts, in the query's own measure.
using PartDistances = std::array<float, height_parts>;

/// The offsets of the parts along x and along z, as floats so that the loops over them are vectorised.
constexpr PartDistances part_xs{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
constexpr PartDistances part_zs{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};

/// Measures by the time at which a moving box enters a part. It is infinite for a miss.
class CastMeasure {
 public:
  CastMeasure(const Ray& ray, Vec3 half_size, Vec3 scale) : origin_(ray.origin / scale) {
    // Rounding must never hide a part, so the box is made slightly too large and its hits slightly too early.
    half_size_ = (half_size + 1e-3F) / glm::abs(scale) + glm::abs(origin_) * 1e-6F;
    const Vec3 direction = ray.direction / scale;
    for (int axis = 0; axis < 3; ++axis)
      inverse_direction_[axis] = std::abs(direction[axis]) > 1e-20F ? 1 / direction[axis] : 1e20F;
  }

  PartDistances operator()(const HeightRanges& ranges, Int2 first, int side) const {
    const auto step = static_cast<float>(side);
    const Vec3 to_min = Vec3(first.x, 0, first.y) - origin_ - half_size_;
    const Vec3 to_max = Vec3(first.x + side, 0, first.y + side) - origin_ + half_size_;
    PartDistances times;
    for (std::size_t i = 0; i < height_parts; ++i) {
      const Vec3 one = (to_min + Vec3(part_xs[i] * step, ranges.low[i], part_zs[i] * step)) * inverse_direction_;
      const Vec3 other = (to_max + Vec3(part_xs[i] * step, ranges.high[i], part_zs[i] * step)) * inverse_direction_;
      const Vec3 enters = glm::min(one, other);
      const Vec3 leaves = glm::max(one, other);
      const float time = std::max({enters.x, enters.y, enters.z, 0.0F}) * 0.99999F;
      times[i] = time <= min_component(leaves) ? time : infinity;
    }
    return times;
  }

 private:
  Vec3 origin_;
  Vec3 half_size_;
  Vec3 inverse_direction_;
};

/// Measures by the distance from a point to a part, in metres.
struct PointMeasure {
  Vec3 point_in_cells;
  Vec3 scale;

  PartDistances operator()(const HeightRanges& ranges, Int2 first, int side) const {
    const auto step = static_cast<float>(side);
    const Vec3 to_first = Vec3(first.x, 0, first.y) - point_in_cells;
    PartDistances distances;
    for (std::size_t i = 0; i < height_parts; ++i) {
      const Vec3 to_min = to_first + Vec3(part_xs[i] * step, ranges.low[i], part_zs[i] * step);
      const Vec3 to_max = to_first + Vec3(part_xs[i] * step + step, ranges.high[i], part_zs[i] * step + step);
      distances[i] = std::max(length(glm::max(glm::max(to_min, -to_max), Vec3(0)) * scale) * 0.99999F - 1e-3F, 0.0F);
    }
    return distances;
  }
};

/// Calls `visit(part)` for those of 4 x 4 parts that are within `limit`, nearest first.
template <class Visit>
void for_parts_in_order(const HeightRanges& ranges, const PartDistances& distances, const float& limit,
                        const Visit& visit) {
  const float reach = std::min(limit, std::numeric_limits<float>::max());
  std::uint32_t near = 0;
  for (std::size_t i = 0; i < height_parts; ++i)
    near |= (distances[i] <= reach ? 1U : 0U) << i & (ranges.low[i] <= ranges.high[i] ? ~0U : 0U);
  while (near != 0) {
    auto nearest = static_cast<std::size_t>(std::countr_zero(near));
    for_each_lane(near, [&](std::size_t i) { nearest = distances[i] < distances[nearest] ? i : nearest; });
    if (distances[nearest] > limit) return;
    near &= ~(1U << nearest);
    visit(Int2(nearest % height_fan_out, nearest / height_fan_out));
  }
}

/// Calls `visit(tile, cell)` for the cells that are within `limit`, roughly nearest first, and block by block.
template <class Measure, class Visit>
void for_cells_in_order(const HeightTree& tree, const Measure& measure, const float& limit, const Visit& visit) {
  if (tree.node == nullptr) return;
  const HeightRanges& ranges = tree.node->ranges;
  for_parts_in_order(ranges, measure(ranges, tree.origin, tree.part_side()), limit, [&](Int2 part) {
    if (!tree.is_tile()) return for_cells_in_order(tree.child(part), measure, limit, visit);
    const Int2 first = tree.origin + part * height_block_side;
    const HeightRanges cells = tree.tile().ranges_of_cells(part * height_block_side);
    for_parts_in_order(cells, measure(cells, first, 1), limit, [&](Int2 cell) { visit(tree, first + cell); });
  });
}

/// Visits the packet of each cell that is within `limit`, once.
template <class Measure>
void for_packets_in_order(const TransformedShape& shape, const Measure& measure, const float& limit,
                          PacketVisitor visit) {
  const Vec3 scale = shape.cell_scale();
  Int2 block(-1);
  unsigned visited_in_block = 0;
  TrianglePacket packet;
  for_cells_in_order(HeightTree::of(*shape.height_field), measure, limit, [&](const HeightTree& tile, Int2 cell) {
    if (cell / height_block_side != block) visited_in_block = 0;
    block = cell / height_block_side;
    const unsigned bit = 1U << (cell.x / 2 % 2 + cell.y / 2 % 2 * 2);
    if ((visited_in_block & bit) != 0) return;
    visited_in_block |= bit;
    generate_packet(tile, cell / 2 * 2, scale, shape, packet);
    visit(packet);
  });
}

/// Returns one of a cell's two triangles.
Facet facet_in_cell(const HeightTree& tile, Int2 cell, std::size_t half, Vec3 scale) {
  std::array<Vec3, 3> polygon;
  std::ranges::transform(HeightTile::triangles[half], polygon.begin(), [&](Int2 corner) {
    const Int2 sample = cell + corner;
    return Vec3(sample.x, tile.tile().height(sample - tile.origin), sample.y) * scale;
  });
  return Facet::of(polygon);
}

/// Replaces `best` if a hole along an axis is nearer to `point`, which is in cell space and in `cell`.
void find_nearer_hole(const HeightField& field, Vec3 scale, Int2 cell, Vec3 point, GroundExit& best) {
  constexpr int max_cells = 32;
  for (const Int2 step : {Int2(1, 0), Int2(-1, 0), Int2(0, 1), Int2(0, -1)}) {
    const Vec3 direction(step.x, 0, step.y);
    const float cell_length = length(direction * scale);
    const float to_centre = dot(Vec3(cell.x, 0, cell.y) + 0.5F - point, direction);
    for (int count = 1; count <= max_cells && GridRect{{0, 0}, field.cells()}.contains(cell + step * count); ++count) {
      const float distance = (static_cast<float>(count) - 0.5F + to_centre) * cell_length;
      if (distance >= best.distance) break;
      if (field.is_hole(cell + step * count)) best = {direction * scale / cell_length, distance, true};
    }
  }
}

/// Returns the bounds in cell space of the cells that differ between two tiles, in both.
Box bounds_of_differences(const HeightTree& one, const HeightTree& other) {
  Box bounds;
  one.cells().for_each([&](Int2 cell) {
    const Int2 in_tile = cell - one.origin;
    if (one.tile().corners(in_tile) == other.tile().corners(in_tile) &&
        one.tile().is_hole(in_tile) == other.tile().is_hole(in_tile))
      return;
    GridRect{cell, cell + 2}.for_each([&](Int2 sample) {
      for (const HeightTree& tile : {one, other})
        bounds.add(Vec3(sample.x, tile.tile().height(sample - tile.origin), sample.y));
    });
  });
  return bounds;
}

/// Calls `visit(one, other)` for the tiles that differ between two trees over the same cells.
template <class Visit>
void for_differing_tiles(const HeightTree& one, const HeightTree& other, const Visit& visit) {
  if (one.node == other.node || one.node->hash == other.node->hash) return;
  if (one.is_tile()) return visit(one, other);
  all_height_parts.for_each([&](Int2 part) { for_differing_tiles(one.child(part), other.child(part), visit); });
}

}  // namespace

void add_height_field_packets(const TransformedShape& shape, const Box& box, std::vector<TrianglePacket>& packets) {
  THRONG_ASSERT(shape.kind == ShapeKind::height_field && shape.height_field != nullptr);
  const Vec3 scale = shape.cell_scale();
  const Box near = shape.to_cells(box.expanded(1e-3F));
  const auto add_block = [&](const HeightTree& tile, const GridRect& cells) {
    GridRect{cells.first / 2, (cells.end + 1) / 2}.for_each([&](Int2 packet) {
      float low = infinity;
      float high = -infinity;
      GridRect{{0, 0}, {3, 3}}.for_each([&](Int2 sample) {
        const float height = tile.tile().height(2 * packet + sample - tile.origin);
        low = std::min(low, height);
        high = std::max(high, height);
      });
      if (low <= near.max.y && high >= near.min.y)
        generate_packet(tile, 2 * packet, scale, shape, packets.emplace_back());
    });
  };
  for_blocks_in(HeightTree::of(*shape.height_field), cells_under(*shape.height_field, near), near.min.y, near.max.y,
                add_block);
}

void for_height_field_packets_along(const TransformedShape& shape, const Ray& ray, Vec3 half_size,
                                    const float& duration, PacketVisitor visit) {
  for_packets_in_order(shape, CastMeasure(ray, half_size, shape.cell_scale()), duration, visit);
}

void for_height_field_packets_around(const TransformedShape& shape, Vec3 point, const float& distance,
                                     PacketVisitor visit) {
  for_packets_in_order(shape, PointMeasure{point / shape.cell_scale(), shape.cell_scale()}, distance, visit);
}

std::optional<CastHit> cast_ray_at_height_field(const TransformedShape& shape, const Ray& ray, float duration) {
  const Vec3 scale = shape.cell_scale();
  std::optional<CastHit> first;
  const auto test_cell = [&](const HeightTree& tile, Int2 cell) {
    for (std::size_t half = 0; half < 2; ++half) {
      const Facet facet = facet_in_cell(tile, cell, half, scale);
      const std::optional<float> time = facet.cast_ray(ray, duration);
      if (!time) continue;
      duration = *time;
      first = CastHit{*time, ray.at(*time), dot(facet.normal, ray.direction) < 0 ? facet.normal : -facet.normal};
    }
  };
  for_cells_in_order(HeightTree::of(*shape.height_field), CastMeasure(ray, Vec3(0), scale), duration, test_cell);
  return first;
}

std::optional<GroundExit> find_ground_exit(const TransformedShape& shape, Vec3 point) {
  const HeightField& field = *shape.height_field;
  const Vec3 scale = shape.cell_scale();
  const Vec3 in_cells = point / scale;
  const Vec2 at(in_cells.x, in_cells.z);
  const Vec2 extent(field.cells());
  if (!(at.x >= 0 && at.y >= 0 && at.x < extent.x && at.y < extent.y)) return std::nullopt;
  const Int2 cell(at);
  const Vec2 within = at - Vec2(cell);
  const HeightTree tile = HeightTree::of(field).tile_of(cell);
  const float depth = height_in_cell(tile.tile().corners(cell - tile.origin), within) - in_cells.y;
  if (depth <= 0 || depth > field.options().thickness || tile.tile().is_hole(cell - tile.origin)) return std::nullopt;

  const Vec3 normal = facet_in_cell(tile, cell, within.y > within.x ? 0 : 1, scale).normal;
  GroundExit best{shape.is_inside_out() ? -normal : normal, std::abs(depth * scale.y * normal.y), false};
  find_nearer_hole(field, scale, cell, in_cells, best);
  return best;
}

std::uint64_t checksum_of_heights(const TransformedShape& shape, const Box& box) {
  const HeightField& field = *shape.height_field;
  const Box near = shape.to_cells(box.expanded(1e-3F));
  const float low = near.min.y;
  const float high = near.max.y + field.options().thickness;
  std::uint64_t checksum = 0;
  const auto add_block = [&](const HeightTree& tile, const GridRect& cells) {
    cells.for_each([&](Int2 cell) {
      const Vec4 at = tile.tile().corners(cell - tile.origin);
      if (tile.tile().is_hole(cell - tile.origin) || std::min({at.x, at.y, at.z, at.w}) > high ||
          std::max({at.x, at.y, at.z, at.w}) < low)
        return;
      checksum += Checksum::of(Vec2(cell), Vec2(at.x, at.y), Vec2(at.z, at.w));
    });
  };
  for_blocks_in(HeightTree::of(field), cells_under(field, near), low, high, add_block);
  return checksum;
}

void add_edited_boxes(const TransformedShape& shape, const HeightField& before, std::vector<Box>& boxes) {
  const HeightField& field = *shape.height_field;
  THRONG_ASSERT(field.cells() == before.cells());
  for_differing_tiles(HeightTree::of(before), HeightTree::of(field), [&](const HeightTree& old, const HeightTree& now) {
    Box cells = bounds_of_differences(old, now);
    if (cells.empty()) return;
    cells.min.y -= field.options().thickness;
    boxes.push_back(transformed_bounds(shape.from_cells(cells.expanded(0.01F)).expanded(0.01F), shape.pose));
  });
}

}  // namespace throng::detail::physics
