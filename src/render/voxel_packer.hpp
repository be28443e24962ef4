#pragma once

#include <throng/core/memory.hpp>

#include "render/history.hpp"
#include "render/view.hpp"
#include "render/volume.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

namespace throng::detail::render {

/// Turns the entities that have `Voxels` into batches. Those with equal blocks share their meshes and their calls.
class VoxelPacker {
 public:
  void pack(const World& world, const View& view, std::optional<Moment> moment, const StageOptions& options,
            Frame& frame);

 private:
  struct Instance {
    WorldTransform transform;
    Colour tint;
  };

  /// The instances of one volume and one material.
  struct Crowd {
    Material material;
    std::vector<Instance> instances;
  };

  struct Looks {
    std::shared_ptr<const BlockLooks> looks;
    std::string problem;
  };

  /// The hashes of a table and an atlas.
  using LooksKey = std::pair<std::uint64_t, std::uint64_t>;

  /// With the hash of the blocks, and the entity if it has active chunks of its own.
  using Key = std::tuple<LooksKey, std::uint64_t, Entity>;

  struct Entry {
    Volume volume;
    std::vector<Crowd> crowds = {};
  };

  struct Sorting {
    const Glass* glass;
    Vec3 eye;
    std::span<std::uint32_t> indices;
  };

  void collect(const World& world, const View& view, std::optional<Moment> moment, const StageOptions& options,
               Frame& frame);
  Entry& entry_for(Entity entity, const Voxels& voxels, bool is_private);
  void sort_into_bins(const View& view, const Volume& volume, const MeshedChunk& chunk, const Crowd& crowd,
                      Frame& frame);
  void empty_bins(const Volume& volume, const MeshedChunk& chunk, const Crowd& crowd, Frame& frame);
  void add_glass(const View& view, const Glass& glass, GlassBatch batch, Frame& frame);
  [[nodiscard]] Instances kept(std::span<const Instance> instances);
  [[nodiscard]] ModelBatch kept_points(const Material& material);

  template <class T>
  std::span<T> allot(std::size_t count) {
    return {std::pmr::polymorphic_allocator<>(&memory_).allocate_object<T>(count), count};
  }

  std::map<LooksKey, Looks> looks_;
  std::map<Key, Entry> entries_;

  /// What each entity had in the last frame.
  std::map<Entity, Key> last_keys_;
  History history_;

  // For one frame.
  FrameMemory memory_;
  std::vector<Run> runs_;
  std::vector<Sorting> sortings_;

  /// For one chunk: unseen or seen, and then the same for those that are mirrored.
  std::array<std::vector<Instance>, 4> bins_;
  std::vector<Instance> points_;
};

}  // namespace throng::detail::render
