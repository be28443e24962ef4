// Generates facets from voxel blocks, and casts rays against them.
#include "physics/shapes/voxel_shape.hpp"

#include "core/internal/assert.hpp"
#include "physics/checksum.hpp"
#include "voxel/internal/directory.hpp"
#include "voxel/internal/shapes.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Floats cannot tell cells apart beyond this coordinate, so blocks further out do not collide.
constexpr int max_cell = 1 << 24;

CellBox cells_touching(const TransformedShape& shape, const Box& box) {
  const CellBox cells = CellBox::overlapping(shape.to_cells(box).expanded(1e-3F));
  return cells.intersection({Int3(-max_cell), Int3(max_cell)});
}

/// Calls `visit(chunk, cell, block)` for each block in `cells`, in a fixed order.
template <class Visit>
void for_each_block(const VoxelWorld& world, const CellBox& cells, const Visit& visit) {
  if (cells.empty()) return;
  const auto visit_chunk = [&](Int3 chunk_position) {
    const voxel::Chunk* chunk = voxel::WorldAccess::read(world).find(chunk_position);
    if (chunk == nullptr) return;
    chunk->for_each_block(voxel::local_part(cells, chunk_position), [&](Int3 local, Block block) {
      visit(*chunk, first_cell_of(chunk_position) + local, block);
    });
  };
  if (voxel::volume_of(voxel::chunks_of(cells)) <= 8) return voxel::for_each_in(voxel::chunks_of(cells), visit_chunk);
  for (const Int3 chunk_position : world.chunks(cells)) visit_chunk(chunk_position);
}

const BlockShape& block_shape_of(const TransformedShape& shape, Block block) {
  if (block.shape() == ramp_shape) return voxel::whole_ramp();
  return shape.voxels->table ? voxel::drawn_shape(*shape.voxels->table, block.shape()) : voxel::whole_cube();
}

/// Calls `visit(facet)` for each facet of a block, in the unit cube of its cell. Polygons are split into fans of quads.
template <class Visit>
void for_each_facet(const TransformedShape& shape, Block block, const Visit& visit) {
  const auto oriented = [facing = static_cast<int>(block.facing())](Vec3 vertex) {
    for (int quarter_turn = 0; quarter_turn < facing; ++quarter_turn) vertex = {vertex.z, vertex.y, 1 - vertex.x};
    return vertex;
  };
  for (const std::vector<Vec3>& polygon : block_shape_of(shape, block).polygons) {
    for (std::size_t next = 1; next + 1 < polygon.size(); next += 2) {
      const std::size_t count = std::min<std::size_t>(polygon.size() - next + 1, 4);
      const std::array quad{oriented(polygon[0]), oriented(polygon[next]), oriented(polygon[next + 1]),
                            oriented(polygon[next + count - 2])};
      if (length_squared(cross(quad[2] - quad[0], quad[3] - quad[1])) > 1e-12F)
        visit(Facet::of(std::span(quad).first(count)));
    }
  }
}

Facet to_shape_space(const TransformedShape& shape, Int3 cell, Facet facet) {
  for (Vec3& vertex : facet.vertices) vertex = (vertex + Vec3(cell)) * shape.size;
  if (min_component(shape.size) != max_component(shape.size)) facet.normal = glm::normalize(facet.normal / shape.size);
  if (shape.mirrored_axes == 0) return facet;
  const Vec3 signs = signs_of(shape.mirrored_axes);
  for (Vec3& vertex : facet.vertices) vertex *= signs;
  facet.normal *= shape.is_inside_out() ? -signs : signs;
  return shape.is_inside_out() ? facet.flipped() : facet;
}

/// Returns the offset of the neighbouring cell that a facet lies flat against, or 0 if there is none.
Int3 side_of(const Facet& facet) {
  const Box bounds = facet.bounds();
  return Int3(glm::step(Vec3(1), bounds.min)) - Int3(glm::step(bounds.max, Vec3(0)));
}

/// Whether the neighbouring block on `side` hides the whole facet.
bool is_covered(const TransformedShape& shape, const Facet& facet, Int3 side, Block neighbour) {
  if (!neighbour || neighbour.is_cube()) return neighbour.is_cube();
  bool covered = false;
  for_each_facet(shape, neighbour, [&](const Facet& other) {
    const auto contains = [&](Vec3 vertex) { return other.contains_projection(vertex, 1e-4F); };
    covered = covered || (side_of(other) == -side && std::ranges::all_of(facet.polygon(), contains));
  });
  return covered;
}

struct CubeSide {
  Facet facet;
  Int3 side;
};

const std::array<CubeSide, 6>& cube_sides() {
  static const std::array<CubeSide, 6> sides = [] {
    std::array<CubeSide, 6> made{};
    std::ranges::transform(voxel::whole_cube().polygons, made.begin(), [](const std::vector<Vec3>& polygon) {
      return CubeSide{Facet::of(polygon), side_of(Facet::of(polygon))};
    });
    return made;
  }();
  return sides;
}

std::optional<CastHit> cast_ray_at_block(const TransformedShape& shape, Int3 cell, Block block, const Ray& ray,
                                         float duration) {
  std::optional<CastHit> first;
  for_each_facet(shape, block, [&](const Facet& in_cell) {
    const Facet facet = to_shape_space(shape, cell, in_cell);
    if (dot(facet.normal, ray.direction) >= 0) return;
    if (const std::optional<float> time = facet.cast_ray(ray, first ? first->time : duration))
      first = CastHit{*time, ray.at(*time), facet.normal};
  });
  return first;
}

}  // namespace

void add_voxel_facets(const TransformedShape& shape, const Box& box, std::vector<Facet>& facets) {
  THRONG_ASSERT(shape.kind == ShapeKind::voxels && shape.voxels != nullptr);
  const VoxelWorld& world = shape.voxels->world;
  const Box in_cells = shape.to_cells(box).expanded(1e-3F);
  for_each_block(world, cells_touching(shape, box), [&](const voxel::Chunk& chunk, Int3 cell, Block block) {
    const Box near{in_cells.min - Vec3(cell), in_cells.max - Vec3(cell)};
    const auto add = [&](const Facet& facet, Int3 side) {
      if (!facet.bounds().overlaps(near)) return;
      const Int3 beside = cell + side;
      const Block neighbour =
          chunk_of(beside) == chunk_of(cell) ? chunk.get(voxel::local_cell(beside)) : world.get(beside);
      if (side == Int3(0) || !is_covered(shape, facet, side, neighbour))
        facets.push_back(to_shape_space(shape, cell, facet));
    };
    if (block.is_cube()) {
      for (const auto& [facet, side] : cube_sides()) add(facet, side);
    } else {
      for_each_facet(shape, block, [&](const Facet& facet) { add(facet, side_of(facet)); });
    }
  });
}

bool has_blocks_in(const TransformedShape& shape, const Box& box) {
  return shape.voxels->world.overlaps(cells_touching(shape, box));
}

bool is_only_near_loose_bounds(const TransformedShape& shape, const Box& box) {
  if (shape.kind != ShapeKind::voxels || vector_part(shape.pose.rotation) == Vec3(0)) return false;
  const CellBox cells = shape.voxels->world.bounds();
  return !transformed_bounds(shape.from_cells({Vec3(cells.min) - 1.0F, Vec3(cells.max) + 2.0F}), shape.pose)
              .overlaps(box);
}

std::uint64_t checksum_of_blocks(const TransformedShape& shape, const Box& box) {
  std::uint64_t checksum = 0;
  for_each_block(shape.voxels->world, cells_touching(shape, box),
                 [&](const voxel::Chunk& /*chunk*/, Int3 cell, Block block) {
                   checksum += Checksum::of(Vec3(cell), Block(block.shape(), 0, block.facing()).bits());
                 });
  return checksum;
}

void add_edited_boxes(const TransformedShape& shape, const VoxelWorld& before, std::vector<Box>& boxes) {
  const auto add = [&](Int3 chunk_position, const voxel::Chunk* /*old*/, const voxel::Chunk* /*now*/) {
    const Box cells{Vec3(first_cell_of(chunk_position)) - 1.0F,
                    Vec3(first_cell_of(chunk_position)) + (static_cast<float>(chunk_side + 1))};
    boxes.push_back(transformed_bounds(shape.from_cells(cells), shape.pose));
  };
  voxel::for_each_unshared(voxel::WorldAccess::read(before), voxel::WorldAccess::read(shape.voxels->world), add);
}

bool is_inside_block(const TransformedShape& shape, Vec3 point) {
  const Vec3 in_cells = point / shape.cell_scale();
  const Int3 cell = cell_of(in_cells);
  const Block block = shape.voxels->world.get(cell);
  if (!block || !in_range(Vec3(cell), -max_cell, max_cell)) return false;
  bool is_behind_all = true;
  if (!block.is_cube()) {
    for_each_facet(shape, block,
                   [&](const Facet& facet) { is_behind_all &= facet.signed_distance(in_cells - Vec3(cell)) < 0; });
  }
  return is_behind_all;
}

Plane find_exit(const TransformedShape& shape, Vec3 point) {
  constexpr int max_cells = 32;
  const Vec3 in_cells = point / shape.cell_scale();
  const Vec3 signs = signs_of(shape.mirrored_axes);
  const Int3 start = cell_of(in_cells);
  Plane best{{0, signs.y, 0}, max_cells * shape.size.y};
  float min_cost = infinity;
  for (const Face face : all_faces) {
    int cells = 1;
    while (cells < max_cells && shape.voxels->world.get(start + normal_of(face) * cells)) ++cells;
    const Vec3 direction(normal_of(face));
    const float distance =
        (static_cast<float>(cells) - 0.5F + dot(centre_of(start) - in_cells, direction)) * shape.size[axis_of(face)];
    const float cost = distance * (3 - 2 * direction.y);
    if (cells == max_cells || cost >= min_cost) continue;
    best = {direction * signs, distance};
    min_cost = cost;
  }
  return best;
}

// The voxel world's own traversal finds the next cell that has a block. If the ray misses that block's shape, the
// traversal resumes from the far side of the cell.
std::optional<CastHit> cast_ray_at_voxels(const TransformedShape& shape, const Ray& ray, float duration) {
  const Vec3 scale = shape.cell_scale();
  const Ray in_cells{ray.origin / scale, ray.direction / scale};
  const float nudge = 1e-4F / length(in_cells.direction);
  if (is_inside_block(shape, in_cells.at(std::min(nudge, duration)) * scale) && is_inside_block(shape, ray.origin) &&
      is_inside_block(shape, in_cells.at(-std::min(nudge, 1.0F)) * scale))
    return CastHit::inside(ray.origin, ray.direction);
  for (float start = 0; start <= std::min(duration, huge);) {
    const BlockHit hit = shape.voxels->world.cast({in_cells.at(start), in_cells.direction}, duration - start + nudge);
    if (!hit || !in_range(Vec3(hit.cell), -max_cell, max_cell)) break;
    if (start == 0 && hit.block.is_cube()) {
      if (hit.inside) return CastHit::inside(ray.origin, ray.direction);
      if (hit.time > duration) break;
      return CastHit{hit.time, ray.at(hit.time), Vec3(normal_of(hit.face)) * signs_of(shape.mirrored_axes)};
    }
    if (const std::optional<CastHit> facet_hit = cast_ray_at_block(shape, hit.cell, hit.block, ray, duration))
      return facet_hit;
    const float exit = ray_box_interval({Vec3(hit.cell), Vec3(hit.cell) + 1.0F}, in_cells, infinity).last;
    start = std::max(exit, start + hit.time) * (1 + 1e-6F) + nudge;
  }
  return std::nullopt;
}

}  // namespace throng::detail::physics
