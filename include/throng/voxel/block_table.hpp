#pragma once

#include <throng/core/colour.hpp>
#include <throng/core/error.hpp>
#include <throng/core/math.hpp>
#include <throng/voxel/block.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace throng {

class VoxelWorld;

/// A face without a texture.
inline constexpr std::uint16_t no_tile = 0xFFFF;

/// How the blocks of one shape and material look.
struct BlockMaterial {
  /// For people and tools.
  std::string name = {};

  /// It tints the tiles.
  Colour colour = {};

  /// A tile of the atlas for each `Face`. They turn with a block's facing.
  std::array<std::uint16_t, 6> tiles{no_tile, no_tile, no_tile, no_tile, no_tile, no_tile};

  /// Then it goes to the transparent pass, and hides only the faces of cubes like itself.
  bool transparent = false;

  friend bool operator==(const BlockMaterial&, const BlockMaterial&) = default;
};

/// A shape within the unit cube, with its front toward +z. It is drawn whole, and hides nothing.
struct BlockShape {
  /// For people and tools.
  std::string name = {};

  /// Each is flat and convex, and goes round counter-clockwise as seen from outside.
  std::vector<std::vector<Vec3>> polygons = {};

  friend bool operator==(const BlockShape&, const BlockShape&) = default;
};

/// An image cut into equal tiles, which are numbered row by row from the top left.
struct BlockAtlas {
  /// The name of its file. The library never opens it.
  std::string image = {};

  /// Of tiles.
  std::uint16_t columns = 0;
  std::uint16_t rows = 0;

  friend bool operator==(const BlockAtlas&, const BlockAtlas&) = default;
};

/// How blocks look. A material that was never set is opaque, in a colour that depends on its number.
class BlockTable {
 public:
  /// `name` is for messages.
  [[nodiscard]] static Result<BlockTable> read(std::string_view text, std::string_view name = "block table");

  /// From a JSON file.
  [[nodiscard]] static Result<BlockTable> load(const std::string& path);

  /// What `read` reads.
  [[nodiscard]] std::string to_json() const;

  /// For the shape and material of `block`, in every facing.
  void set_material(Block block, BlockMaterial material);

  /// The one that was set, or else the default.
  [[nodiscard]] const BlockMaterial& material(Block block) const;

  /// Those that were set, each under its block that faces +z.
  [[nodiscard]] const std::map<Block, BlockMaterial>& materials() const { return materials_; }

  /// The cube and the ramp cannot be replaced. That, or a polygon that is not as `BlockShape` says, is misuse.
  void set_shape(BlockShapeId id, BlockShape shape);

  /// Null for a shape that was never set. The mesher draws a whole cube in its place.
  [[nodiscard]] const BlockShape* shape(BlockShapeId id) const;

  /// The image that the materials' tiles are in.
  void set_atlas(BlockAtlas atlas) { atlas_ = std::move(atlas); }
  [[nodiscard]] const BlockAtlas& atlas() const { return atlas_; }

  /// Fails if the world holds a shape that was never set.
  [[nodiscard]] Result<void> check_shapes_of(const VoxelWorld& world) const;

  /// The same table with no transparent material.
  [[nodiscard]] BlockTable all_opaque() const;

  friend bool operator==(const BlockTable&, const BlockTable&) = default;

 private:
  std::map<Block, BlockMaterial> materials_;
  std::map<BlockShapeId, BlockShape> shapes_;
  BlockAtlas atlas_;
};

}  // namespace throng
