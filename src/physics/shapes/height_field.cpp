// The public `HeightField` functions, which validate their input, and its conversions to a mesh and to and from bytes.
#include <throng/physics/height_field.hpp>
#include <throng/physics/shape.hpp>

#include "core/internal/bytes.hpp"
#include "physics/checksum.hpp"
#include "physics/shapes/height_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace throng {
namespace detail::physics {
namespace {

constexpr float max_height_field_cell_size = 1e3F;

Result<void> check_layout(Int2 cells, const HeightFieldOptions& options) {
  if (!GridRect{{1, 1}, Int2(max_height_field_cells + 1)}.contains(cells)) {
    return failure(fmt::format("a height field has from 1 to {} cells along each side, and this has {} x {}",
                               max_height_field_cells, cells.x, cells.y));
  }
  if (!in_range(options.cell_size, min_shape_size, max_height_field_cell_size)) {
    return failure(fmt::format("the cell size is {}, and must be from {} to {}", options.cell_size, min_shape_size,
                               max_height_field_cell_size));
  }
  if (!in_range(options.thickness, 0, max_shape_size))
    return failure(fmt::format("the thickness is {}, and must be from 0 to {}", options.thickness, max_shape_size));
  return {};
}

Result<void> check_heights(Int2 count, std::span<const float> heights) {
  if (const std::size_t needed = GridRect{{0, 0}, count}.area(); heights.size() != needed)
    return failure(fmt::format("{} x {} samples need {} heights, not {}", count.x, count.y, needed, heights.size()));
  if (!std::ranges::all_of(heights, [](float height) { return in_range(height, -max_shape_size, max_shape_size); }))
    return failure(fmt::format("a height is not finite, or lies beyond {} m", max_shape_size));
  return {};
}

/// Fails unless `count` elements from `first` on are among those of a grid of `size`.
Result<void> check_rectangle(Int2 first, Int2 count, Int2 size, const char* elements) {
  if (GridRect{{0, 0}, size + 1}.contains(first) && GridRect{{0, 0}, size - first + 1}.contains(count)) return {};
  return failure(fmt::format("{} x {} {} from ({}, {}) on are not within the height field's {} x {}", count.x, count.y,
                             elements, first.x, first.y, size.x, size.y));
}

Int2 sample_count(const HeightField& field) { return field.cells().x == 0 ? Int2(0) : field.cells() + 1; }

/// Returns the vertex at a sample, with the normal from central differences.
MeshVertex mesh_vertex_at(const HeightField& field, const HeightTree& tile, Int2 sample) {
  const float cell_size = field.options().cell_size;
  const auto slope = [&](Int2 step) {
    const Int2 before = glm::max(sample - step, Int2(0));
    const Int2 after = glm::min(sample + step, field.cells());
    return (tile.tile().height(after - tile.origin) - tile.tile().height(before - tile.origin)) /
           (static_cast<float>(after.x - before.x + after.y - before.y) * cell_size);
  };
  const Vec2 at = Vec2(sample) * cell_size;
  return {.position = {at.x, tile.tile().height(sample - tile.origin), at.y},
          .normal = glm::normalize(Vec3(-slope({1, 0}), 1, -slope({0, 1}))),
          .uv = Vec2(sample) / Vec2(field.cells())};
}

/// The bytes of a field are this, then the heights, and then a bit for each cell that is set for a hole.
struct StoredHeightField {
  Int2 cells;
  HeightFieldOptions options;
};

std::size_t size_of_hole_bits(const GridRect& cells) { return (cells.area() + 7) / 8; }

}  // namespace

std::vector<std::byte> bytes_of_height_field(const HeightField& field) {
  const GridRect cells{{0, 0}, field.cells()};
  const GridRect samples{{0, 0}, field.cells() + 1};
  if (cells.empty()) return {};
  const StoredHeightField header{field.cells(), field.options()};
  std::vector<std::byte> bytes(sizeof(header) + sizeof(float) * samples.area() + size_of_hole_bits(cells));
  std::memcpy(bytes.data(), &header, sizeof(header));
  const std::span heights = std::span(bytes).subspan(sizeof(header));
  const std::span hole_bits = heights.last(size_of_hole_bits(cells));
  HeightTree::of(field).for_tiles_in(cells, [&](const HeightTree& tile) {
    const GridRect own = tile.cells().intersection(cells);
    GridRect{own.first, own.end + 1}.for_each([&](Int2 sample) {
      const float height = tile.tile().height(sample - tile.origin);
      std::memcpy(&heights[sizeof(float) * samples.index_of(sample)], &height, sizeof(float));
    });
    own.for_each([&](Int2 cell) {
      const std::size_t bit = cells.index_of(cell);
      if (tile.tile().is_hole(cell - tile.origin)) hole_bits[bit / 8] |= std::byte{1} << bit % 8;
    });
  });
  return bytes;
}

Result<HeightField> height_field_from_bytes(Bytes bytes) {
  if (bytes.empty()) return HeightField();
  constexpr const char* damaged = "a height field is damaged";
  ByteReader reader(bytes);
  const auto cell_count = reader.read<Int2>();
  const HeightFieldOptions options{reader.read<float>(), reader.read<float>()};
  if (!check_layout(cell_count, options)) return failure(damaged);
  const GridRect cells{{0, 0}, cell_count};
  const GridRect samples{{0, 0}, cell_count + 1};
  const Bytes height_bytes = reader.take(sizeof(float) * samples.area());
  const Bytes hole_bits = reader.take(size_of_hole_bits(cells));
  if (reader.has_overrun() || reader.left() != 0) return failure(damaged);
  std::vector<float> heights(samples.area());
  std::memcpy(heights.data(), height_bytes.data(), height_bytes.size());
  if (!check_heights(samples.end, heights)) return failure(damaged);
  return HeightTree::make(cell_count, options,
                          {.samples = samples, .cells = cells, .heights = heights, .hole_bits = hole_bits});
}

}  // namespace detail::physics

using namespace detail::physics;

Result<HeightField> HeightField::of(Int2 cells, std::span<const float> heights, const HeightFieldOptions& options) {
  return check_layout(cells, options)
      .and_then([&] { return heights.empty() ? Result<void>() : check_heights(cells + 1, heights); })
      .map([&] {
        return HeightTree::make(cells, options,
                                {.samples = {{0, 0}, cells + 1}, .cells = {{0, 0}, cells}, .heights = heights});
      });
}

std::optional<float> HeightField::height(Int2 sample) const {
  if (!GridRect{{0, 0}, sample_count(*this)}.contains(sample)) return std::nullopt;
  const HeightTree tile = HeightTree::of(*this).tile_of(glm::min(sample, cells_ - 1));
  return tile.tile().height(sample - tile.origin);
}

std::optional<float> HeightField::height_at(Vec3 point) const {
  const Vec2 at = Vec2(point.x, point.z) / options_.cell_size;
  const Vec2 extent(cells_);
  if (!in_range(at.x, 0, extent.x) || !in_range(at.y, 0, extent.y)) return std::nullopt;
  const Int2 cell = glm::min(Int2(at), cells_ - 1);
  if (is_hole(cell)) return std::nullopt;
  const HeightTree tile = HeightTree::of(*this).tile_of(cell);
  return height_in_cell(tile.tile().corners(cell - tile.origin), at - Vec2(cell));
}

bool HeightField::is_hole(Int2 cell) const {
  if (!GridRect{{0, 0}, cells_}.contains(cell)) return true;
  const HeightTree tile = HeightTree::of(*this).tile_of(cell);
  return tile.tile().is_hole(cell - tile.origin);
}

Box HeightField::bounds() const {
  if (root_ == nullptr) return {};
  const Vec2 extent = Vec2(cells_) * options_.cell_size;
  const Box box{{0, std::ranges::min(root_->ranges.low), 0},
                {extent.x, std::ranges::max(root_->ranges.high), extent.y}};
  return box.empty() ? Box() : box;
}

Result<void> HeightField::set_heights(Int2 first, Int2 count, std::span<const float> heights) {
  return check_rectangle(first, count, sample_count(*this), "samples")
      .and_then([&] { return check_heights(count, heights); })
      .map([&] { HeightTree::apply(*this, {.samples = {first, first + count}, .heights = heights}); });
}

Result<void> HeightField::set_holes(Int2 first, Int2 count, bool are_open) {
  return check_rectangle(first, count, cells_, "cells").map([&] {
    HeightTree::apply(*this, {.cells = {first, first + count}, .are_holes = are_open});
  });
}

Mesh HeightField::to_mesh(Int2 first, Int2 count) const {
  using WideInt2 = glm::vec<2, std::int64_t>;
  const Int2 end(glm::clamp(WideInt2(first) + WideInt2(count), WideInt2(0), WideInt2(cells_)));
  const GridRect wanted{glm::max(first, Int2(0)), end};
  if (wanted.empty()) return {};
  const GridRect samples{wanted.first, wanted.end + 1};
  Mesh mesh;
  mesh.vertices.resize(samples.area());
  HeightTree::of(*this).for_tiles_in(wanted, [&](const HeightTree& tile) {
    const GridRect own = tile.cells().intersection(wanted);
    GridRect{own.first, own.end + 1}.for_each(
        [&](Int2 sample) { mesh.vertices[samples.index_of(sample)] = mesh_vertex_at(*this, tile, sample); });
    own.for_each([&](Int2 cell) {
      if (tile.tile().is_hole(cell - tile.origin)) return;
      for (const auto& triangle : HeightTile::triangles) {
        for (const Int2 corner : triangle)
          mesh.indices.push_back(static_cast<std::uint32_t>(samples.index_of(cell + corner)));
      }
    });
  });
  if (mesh.indices.empty()) return {};
  mesh.parts.push_back({.index_count = static_cast<std::uint32_t>(mesh.indices.size())});
  return mesh;
}

std::uint64_t HeightField::hash() const {
  return root_ != nullptr ? Checksum::of(Vec2(cells_), options_.cell_size, options_.thickness, root_->hash) : 0;
}

}  // namespace throng
