#pragma once

#include <throng/render/frame.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace throng::detail::render {

/// The transparent faces of one chunk.
class Glass {
 public:
  Glass(const VoxelPass& pass, const BlockTable& table);

  [[nodiscard]] const std::shared_ptr<const VoxelTriangles>& triangles() const { return triangles_; }
  [[nodiscard]] bool needs_sorting() const { return !cells_.empty(); }

  /// Writes the triangles' indices from far to near, for an eye in the chunk's space.
  void sort(Vec3 eye, std::span<std::uint32_t> indices) const;

 private:
  std::shared_ptr<const VoxelTriangles> triangles_;

  /// The cell of each triangle.
  std::vector<std::array<std::uint8_t, 3>> cells_;
};

}  // namespace throng::detail::render
