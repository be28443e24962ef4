#include "render/volume.hpp"

#include <throng/jobs/scheduler.hpp>

#include "render/view.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_map>

namespace throng::detail::render {
namespace {

/// Of a face's tile, it takes the middle pixel.
Colour colour_of(Block block, Face face, const BlockLooks& looks) {
  const BlockMaterial& material = looks.table.material(block);
  const BlockAtlas& atlas = looks.table.atlas();
  const int tile = material.tiles[static_cast<std::size_t>(face)];
  if (looks.atlas == nullptr || tile >= atlas.columns * atlas.rows) return material.colour;
  const int x = (2 * (tile % atlas.columns) + 1) * (looks.atlas->width / atlas.columns) / 2;
  const int y = (2 * (tile / atlas.columns) + 1) * (looks.atlas->height / atlas.rows) / 2;
  return tinted(material.colour, looks.atlas->at(x, y));
}

MeshedChunk described(Int3 chunk, std::shared_ptr<const ChunkMesh> mesh, const BlockLooks& looks) {
  Box box;
  Vec4 sum(0);
  const auto add = [&](Vec3 cell, Vec3 size, Colour colour) {
    box.add({cell, cell + size});
    sum += Vec4(colour.r, colour.g, colour.b, 1) * (size.x * size.y * size.z);
  };
  for (const VoxelPass* pass : {&mesh->opaque, &mesh->transparent}) {
    for (const VoxelQuad& quad : pass->quads) {
      add({quad.cell[0], quad.cell[1], quad.cell[2]}, {quad.size[0], quad.size[1], quad.size[2]},
          colour_of(quad.block, quad.face, looks));
    }
    for (const PlacedBlock& placed : pass->shapes)
      add(placed.cell, Vec3(1), colour_of(placed.block, Face::plus_y, looks));
  }
  const Vec3 corner(first_cell_of(chunk));
  const glm::u8vec3 mean(Vec3(sum) / sum.a + 0.5F);
  std::optional<Glass> glass;
  if (!mesh->transparent.empty()) glass.emplace(mesh->transparent, looks.table);
  return {std::move(mesh),          corner,          corner + box.centre(), glm::length(box.size()) / 2,
          {mean.r, mean.g, mean.b}, std::move(glass)};
}

}  // namespace

std::size_t Volume::update(Scheduler& scheduler, const VoxelWorld& world, const ActiveChunks* active, Vec3 eye,
                           std::size_t& budget) {
  const std::uint64_t hash = world.hash();
  if (active == nullptr && hash == finished_hash_) return 0;
  std::vector<Int3> all;
  if (active == nullptr) all = world.chunks();
  const std::span<const Int3> wanted = active != nullptr ? active->chunks.active() : all;

  std::vector<Int3> chosen;
  std::vector<Int3> fresh;
  std::ranges::set_intersection(wanted, mesh_.chunks(), std::back_inserter(chosen), comes_before);
  std::ranges::set_difference(wanted, mesh_.chunks(), std::back_inserter(fresh), comes_before);
  const std::size_t taken = std::min(fresh.size(), budget);
  budget -= taken;
  const auto end = fresh.begin() + static_cast<std::ptrdiff_t>(taken);
  if (is_finite(eye))
    std::ranges::nth_element(fresh, end, {}, [&](Int3 chunk) { return distance_squared(first_cell_of(chunk), eye); });
  chosen.insert(chosen.end(), fresh.begin(), end);

  mesh_.update(scheduler, world, chosen);
  if (!mesh_.remeshed().empty() || !mesh_.dropped().empty()) describe_chunks(scheduler);
  finished_hash_ = active == nullptr && taken == fresh.size() ? std::optional(hash) : std::nullopt;
  return fresh.size() - taken;
}

void Volume::describe_chunks(Scheduler& scheduler) {
  std::unordered_map<const ChunkMesh*, std::shared_ptr<const MeshedChunk>> known;
  for (const std::shared_ptr<const MeshedChunk>& chunk : visible_) known.emplace(chunk->mesh.get(), chunk);
  visible_.assign(mesh_.chunks().size(), nullptr);
  scheduler.run_parallel({.name = "describe chunks", .count = visible_.size(), .batch = 16}, [&](IndexRange range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const std::shared_ptr<const ChunkMesh>& mesh = mesh_.meshes()[i];
      if (mesh->opaque.empty() && mesh->transparent.empty()) continue;
      const auto found = known.find(mesh.get());
      visible_[i] = found != known.end() ? found->second
                                         : std::make_shared<MeshedChunk>(described(mesh_.chunks()[i], mesh, *looks_));
    }
  });
  std::erase(visible_, nullptr);
}

}  // namespace throng::detail::render
