// Height fields: terrain as a regular grid of heights, with holes, that can be edited at run time.
#pragma once

#include <throng/asset/mesh.hpp>
#include <throng/core/error.hpp>
#include <throng/core/geometry.hpp>
#include <throng/ecs/describe.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace throng {

namespace detail::physics {
struct HeightNode;
struct HeightTree;
}  // namespace detail::physics

/// The x and z of a sample or a cell of a `HeightField`, or a count along each of those axes.
using Int2 = glm::ivec2;

/// The most cells along each side of a height field.
inline constexpr int max_height_field_cells = 4096;

/// What a height field keeps for its whole life, besides its number of cells.
struct HeightFieldOptions {
  /// The side of a cell in metres, from 0.001 to 1,000.
  float cell_size = 1;

  /// How far below its surface the ground is solid, in metres. A body or a character whose centre is in that layer is
  /// pushed out on top, or into a hole if that is nearer. For caves under the terrain, make it thinner than their roof.
  float thickness = 20;
};

/// A component that holds terrain in the entity's local space. With `Shape::height_field()`, it is a collider.
///
/// The *sample* (x, z) is the point (x * cell_size, height, z * cell_size). The *cell* (x, z) is the square from that
/// sample to the sample (x + 1, z + 1), and is split into two triangles along that diagonal. Lists of samples run along
/// x first. Heights are in metres, and within 1,000 km of 0.
///
/// A copy takes constant time, and shares each tile of 16 x 16 cells until that is edited (copy on write). An edit
/// costs the tiles that it touches, so prefer one call for a rectangle to one for each sample.
class HeightField {
 public:
  /// A field with no cells, which nothing collides with.
  HeightField() = default;

  /// A field with no holes. `heights` has (cells.x + 1) * (cells.y + 1) samples, or none for a field that is flat at 0.
  /// It fails if a number is out of range.
  [[nodiscard]] static Result<HeightField> of(Int2 cells, std::span<const float> heights = {},
                                              const HeightFieldOptions& options = {});

  /// The number of cells along x and z. There is one more sample along each.
  [[nodiscard]] Int2 cells() const { return cells_; }

  /// The options that it was made with.
  [[nodiscard]] const HeightFieldOptions& options() const { return options_; }

  /// Returns the height of a sample, or nothing if it is outside the field.
  [[nodiscard]] std::optional<float> height(Int2 sample) const;

  /// Returns the height of the surface at the local x and z of `point`, or nothing over a hole or outside the field.
  [[nodiscard]] std::optional<float> height_at(Vec3 point) const;

  /// Whether a cell is a hole. All cells outside the field are.
  [[nodiscard]] bool is_hole(Int2 cell) const;

  /// Returns the field's whole extent in x and z, and the range of its surface in y. It is empty if all is holes.
  [[nodiscard]] Box bounds() const;

  // An edit fails, and changes nothing, if it reaches outside the field or a height is out of range.

  /// Sets the height of one sample.
  [[nodiscard]] Result<void> set_height(Int2 sample, float height) { return set_heights(sample, {1, 1}, {&height, 1}); }

  /// Sets a rectangle of `count` samples, from `first` on. `heights` has count.x * count.y values.
  [[nodiscard]] Result<void> set_heights(Int2 first, Int2 count, std::span<const float> heights);

  /// Makes one cell a hole, or fills it again. Its samples keep their heights.
  [[nodiscard]] Result<void> set_hole(Int2 cell, bool is_open = true) { return set_holes(cell, {1, 1}, is_open); }

  /// Does the same for a rectangle of `count` cells, from `first` on.
  [[nodiscard]] Result<void> set_holes(Int2 first, Int2 count, bool are_open = true);

  /// Returns the same triangles that collide, to draw as a `Model`. The normals are smooth, and the texture coordinates
  /// run from 0 to 1 over the whole field. If all is holes, the mesh is empty.
  [[nodiscard]] Mesh to_mesh() const { return to_mesh({0, 0}, cells_); }

  /// Returns the part of that mesh that lies in a rectangle of `count` cells, from `first` on. Neighbouring parts join
  /// without a seam, so a game can draw the field in patches, and rebuild only those that it edits.
  [[nodiscard]] Mesh to_mesh(Int2 first, Int2 count) const;

  /// Returns a hash of the contents, in constant time. It does not depend on the edits that led to them.
  [[nodiscard]] std::uint64_t hash() const;

  /// Compares the hashes of the contents.
  friend bool operator==(const HeightField& a, const HeightField& b) { return a.hash() == b.hash(); }

 private:
  friend struct detail::physics::HeightTree;

  Int2 cells_{0};
  HeightFieldOptions options_;
  std::shared_ptr<const detail::physics::HeightNode> root_;
};

namespace detail::physics {
inline std::uint64_t hash_of_height_field(const HeightField& field) { return field.hash(); }
std::vector<std::byte> bytes_of_height_field(const HeightField& field);
Result<HeightField> height_field_from_bytes(std::span<const std::byte> bytes);
}  // namespace detail::physics

THRONG_DESCRIBE_CUSTOM(HeightField, "throng.HeightField", detail::physics::hash_of_height_field,
                       detail::physics::bytes_of_height_field, detail::physics::height_field_from_bytes);

}  // namespace throng
