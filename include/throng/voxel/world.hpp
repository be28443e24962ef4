#pragma once

#include <throng/core/geometry.hpp>
#include <throng/voxel/block.hpp>
#include <throng/voxel/cells.hpp>
#include <throng/voxel/detail/copy_on_write.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace throng {

namespace detail::voxel {
class Directory;
struct WorldAccess;
}  // namespace detail::voxel

/// That is up to 68 billion blocks. An edit that makes more is misuse, and a file with more is refused.
inline constexpr std::size_t max_voxel_chunks = std::size_t{1} << 21U;

/// A block and where it is.
struct PlacedBlock {
  /// The block is not air.
  Int3 cell{0};
  Block block;

  friend bool operator==(const PlacedBlock&, const PlacedBlock&) = default;
};

/// What a ray enters first. A miss has air.
struct BlockHit {
  /// What was hit.
  Int3 cell{0};
  Block block;

  /// By which the ray enters. A block that is put at `cell + normal_of(face)` stands against it.
  Face face = Face::plus_y;

  /// The ray enters at `ray.at(time)`.
  float time = unlimited;

  /// The ray starts in the block, and not on its way through a face. The time is then 0, and the face the one that it
  /// most points away from.
  bool inside = false;

  /// False for a miss.
  explicit operator bool() const { return static_cast<bool>(block); }
  friend bool operator==(const BlockHit&, const BlockHit&) = default;
};

/// Blocks in any cells that an `Int3` can name. Only the chunks that hold some exist.
///
/// A copy takes constant time, and shares each chunk until one side edits it. Each copy may be on a thread of its own,
/// and many threads may read one. No result depends on the edits that led to the blocks.
class VoxelWorld {
 public:
  VoxelWorld();
  ~VoxelWorld();
  VoxelWorld(const VoxelWorld& other);
  VoxelWorld& operator=(const VoxelWorld& other);

  /// The old object is left empty.
  VoxelWorld(VoxelWorld&& other) noexcept;
  VoxelWorld& operator=(VoxelWorld&& other) noexcept;

  /// Air wherever nothing was set.
  [[nodiscard]] Block get(Int3 cell) const;

  /// For these three, `Block()` removes blocks.
  void set(Int3 cell, Block block);
  void fill(const CellBox& box, Block block);

  /// The cells whose centres are within the radius. None if that is negative or NaN, or the centre is not finite.
  void fill_sphere(Vec3 centre, float radius, Block block);

  /// A position is not a cell. Convert with `cell_of` or `centre_of`.
  void get(std::same_as<Vec3> auto position) const = delete;
  void set(std::same_as<Vec3> auto position, Block block) = delete;
  void has_chunk(std::same_as<Vec3> auto position) const = delete;
  void fill_sphere(std::same_as<Int3> auto cell, float radius, Block block) = delete;

  /// The first block whose cell the ray enters, up to `ray.at(duration)`. A shape counts as its whole cell.
  /// A ray that is not finite, or starts beyond the cells, hits nothing.
  [[nodiscard]] BlockHit cast(const Ray& ray, float duration = unlimited) const;

  /// Whether any block is in the box.
  [[nodiscard]] bool overlaps(const CellBox& box) const;
  [[nodiscard]] bool overlaps(const Box& box) const { return overlaps(CellBox::overlapping(box)); }

  /// By chunk, as in `chunks`, and then by y, z and x.
  [[nodiscard]] std::vector<PlacedBlock> blocks_in(const CellBox& box) const;

  /// The chunks that exist and reach into the box, in the order of `comes_before`.
  [[nodiscard]] std::vector<Int3> chunks(const CellBox& box = CellBox::everything()) const;

  /// Whether any block is in it.
  [[nodiscard]] bool has_chunk(Int3 chunk) const;

  /// In constant time.
  [[nodiscard]] std::size_t chunk_count() const;
  [[nodiscard]] std::uint64_t block_count() const;

  // These look at every chunk.

  /// The least box that holds all blocks.
  [[nodiscard]] CellBox bounds() const;

  /// How many faces of cubes touch no other cube.
  [[nodiscard]] std::uint64_t exposed_faces() const;

  /// Equal worlds have equal hashes. The blocks of a chunk are read only if it was edited since the last time.
  [[nodiscard]] std::uint64_t hash() const;

  /// Whether every cell holds the same. Chunks that are shared are not read.
  [[nodiscard]] bool operator==(const VoxelWorld& other) const;

 private:
  friend struct detail::voxel::WorldAccess;

  detail::CopyOnWrite<detail::voxel::Directory> directory_;
};

}  // namespace throng
