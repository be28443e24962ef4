// Levels of detail (LODs).
//
// Every model has a chain of up to four LODs, and each LOD knows its geometric error. The chains of the built-in shapes
// are generated, and that of a mesh is made by repeated simplification. A chain is built when its model is first drawn.
// lod_selection.hpp chooses from it.
#pragma once

#include <throng/render/frame.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

namespace throng::detail::render {

/// The most LODs in a chain, not counting the point that follows the last.
inline constexpr std::size_t max_lods = 4;

/// One level of detail.
struct Lod {
  std::shared_ptr<const Geometry> geometry;

  /// Estimate of the largest distance from the true surface, in the model's units.
  float error = 0;
};

/// All LODs of a model, finest first. An invalid mesh has none.
struct LodChain {
  std::vector<Lod> lods = {};

  /// Bounding box in model space.
  Box box = {};

  /// Radius of the bounding sphere about the model's origin.
  float radius = 0;

  /// Colour of the point that stands for the model in the distance.
  Colour mean_colour = {};
  bool has_transparent_part = false;

  /// The message for `Frame::problems` if the mesh or one of its textures is invalid, or else empty.
  std::string problem = {};
};

/// A cube with sides of one metre. It has a single LOD.
LodChain cube_lods();

/// A capsule along y, one metre wide and `height` metres tall. A height of 1 gives a sphere.
LodChain capsule_lods(float height);

/// A cylinder along y, one metre wide and tall.
LodChain cylinder_lods();

/// Decodes a mesh's textures and simplifies it. An invalid mesh sets `problem`.
LodChain mesh_lods(const Mesh& mesh);

/// A chain with the scale that gives it a model's size. Models that differ only in size can share a chain.
struct ScaledLodChain {
  std::shared_ptr<const LodChain> chain;
  Vec3 scale;

  /// Radius of the bounding sphere about the origin, in metres. It is NaN if the scale is not finite.
  [[nodiscard]] float radius() const;

  /// The scaled bounding box.
  [[nodiscard]] Box box() const;

  /// Side in metres of a square with the model's mean projected area. It sets the size of the model's points.
  [[nodiscard]] float mean_width() const;
};

/// Builds each LOD chain once.
class LodCache {
 public:
  /// Finds or builds the chain of a model.
  [[nodiscard]] ScaledLodChain of(const Model& model);

  /// Frees the chains that only this cache still refers to.
  void drop_unused();

 private:
  /// The key is the mesh's hash, the shape and the capsule's height. A sphere is a capsule of height 1.
  std::map<std::tuple<std::uint64_t, BuiltInShape, float>, std::shared_ptr<const LodChain>> chains_;
};

}  // namespace throng::detail::render
