#include "render/glass.hpp"

#include <algorithm>
#include <numeric>

namespace throng::detail::render {
namespace {

/// As the surface of a lake is.
bool is_one_plane(const VoxelPass& pass) {
  return pass.shapes.empty() && std::ranges::all_of(pass.quads, [&](const VoxelQuad& quad) {
           const auto axis = static_cast<std::size_t>(axis_of(quad.face));
           return quad.face == pass.quads.front().face && quad.cell[axis] == pass.quads.front().cell[axis];
         });
}

/// Merged quads can overlap each other in a circle, but the faces of single cells always have an order.
VoxelPass cell_by_cell(const VoxelPass& pass) {
  VoxelPass cut{.quads = {}, .shapes = pass.shapes};
  for (const VoxelQuad& quad : pass.quads) {
    VoxelQuad unit = quad;
    unit.size = {1, 1, 1};
    const auto goes_on = [&](std::size_t axis) { return unit.cell[axis] < quad.cell[axis] + quad.size[axis]; };
    for (unit.cell[0] = quad.cell[0]; goes_on(0); ++unit.cell[0]) {
      for (unit.cell[1] = quad.cell[1]; goes_on(1); ++unit.cell[1]) {
        for (unit.cell[2] = quad.cell[2]; goes_on(2); ++unit.cell[2]) cut.quads.push_back(unit);
      }
    }
  }
  return cut;
}

Int3 nearest_cell(Vec3 point) { return glm::clamp(cell_of(point), 0, chunk_side - 1); }

}  // namespace

Glass::Glass(const VoxelPass& pass, const BlockTable& table) {
  const auto made = std::make_shared<VoxelTriangles>();
  triangles_ = made;
  if (is_one_plane(pass)) {
    triangulate(pass, table, *made);
    return;
  }
  triangulate(cell_by_cell(pass), table, *made);
  for (std::size_t i = 0; i < made->indices.size(); i += 3) {
    const auto corner = [&](std::size_t n) -> const VoxelVertex& { return made->vertices[made->indices[i + n]]; };
    const Vec3 middle = (corner(0).position + corner(1).position + corner(2).position) / 3.0F;
    const glm::u8vec3 cell(nearest_cell(middle - corner(0).normal / 256.0F));
    cells_.push_back({cell.x, cell.y, cell.z});
  }
}

// Along any ray from the eye, each cell is one more step from the eye's than the last.
void Glass::sort(Vec3 eye, std::span<std::uint32_t> indices) const {
  constexpr int most_steps = 3 * (chunk_side - 1);
  const Int3 from = nearest_cell(eye);
  const auto rank = [&](const std::array<std::uint8_t, 3>& cell) {
    const Int3 steps = glm::abs(Int3(cell[0], cell[1], cell[2]) - from);
    return static_cast<std::size_t>(most_steps - steps.x - steps.y - steps.z);
  };
  std::array<std::size_t, most_steps + 1> next{};
  for (const auto& cell : cells_) next[rank(cell)] += 3;
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
  for (std::size_t triangle = 0; triangle < cells_.size(); ++triangle) {
    std::size_t& place = next[rank(cells_[triangle])];
    std::copy_n(&triangles_->indices[3 * triangle], 3, &indices[place]);
    place += 3;
  }
}

}  // namespace throng::detail::render
