#include "render/voxel_packer.hpp"

#include <throng/jobs/scheduler.hpp>

#include "render/runs.hpp"

#include <fmt/core.h>

#include <numbers>

namespace throng::detail::render {
namespace {

Result<Image> atlas_image(const Texture& texture, const BlockAtlas& atlas) {
  return Image::read(texture.bytes).and_then([&](Image image) -> Result<Image> {
    if (atlas.columns != 0 && atlas.rows != 0 && image.width % atlas.columns == 0 && image.height % atlas.rows == 0)
      return image;
    return failure(fmt::format("its {} x {} pixels do not divide into the block table's {} columns and {} rows",
                               image.width, image.height, atlas.columns, atlas.rows));
  });
}

/// Cells of one grid hide each other in the order of the distances to their centres.
float distance_to_chunk(const View& view, const WorldTransform& corner) {
  return glm::distance(view.eye, corner.transform_point(Vec3(chunk_side / 2.0F)));
}

}  // namespace

VoxelPacker::Entry& VoxelPacker::entry_for(Entity entity, const Voxels& voxels, bool is_private) {
  const LooksKey looks_key{voxels.table.hash(), voxels.atlas.hash()};
  const Key key{looks_key, voxels.world.hash(), is_private ? entity : Entity{}};
  const Key last_key = std::exchange(last_keys_[entity], key);
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;

  // After an edit, only the chunks that differ are meshed again.
  const auto last = entries_.find(last_key);
  if (last != entries_.end() && std::get<LooksKey>(last_key) == looks_key)
    return entries_.emplace(key, Entry{last->second.volume}).first->second;

  Looks& known = looks_[looks_key];
  if (known.looks == nullptr) {
    const auto looks = std::make_shared<BlockLooks>(BlockLooks{voxels.table ? *voxels.table : BlockTable()});
    known.looks = looks;
    if (voxels.atlas) {
      Result<Image> image = atlas_image(*voxels.atlas, looks->table.atlas());
      if (image) looks->atlas = std::make_shared<Image>(std::move(*image));
      if (!image) known.problem = "the atlas of some voxels: " + image.error().message;
    }
  }
  return entries_.emplace(key, Entry{Volume(known.looks)}).first->second;
}

void VoxelPacker::collect(const World& world, const View& view, std::optional<Moment> moment,
                          const StageOptions& options, Frame& frame) {
  runs_.clear();
  const auto query =
      world.query<const WorldTransform, Optional<const Tint>, Optional<const Shared<Material>>, With<Voxels>>();
  query.each_chunk([&](Rows rows, std::span<const WorldTransform> transforms, std::span<const Tint> tints,
                       const Shared<Material>* material) {
    runs_.push_back({.entities = rows.entities,
                     .offset = rows.offset,
                     .material = material != nullptr ? &material->value : &plain_material,
                     .transforms = transforms.data(),
                     .tinters = tints.data()});
  });
  history_.note(world.scheduler(), runs_, moment, options.max_move);

  std::size_t budget = options.chunk_budget;
  for (const Run& run : runs_) {
    for (std::size_t row = 0; row < run.size(); ++row) {
      Instance instance{run.transforms[row], {}};
      if (history_.lags()) history_.wind_back(run, row, {&instance.transform, 1});
      if (run.tinters != nullptr) copy_tints(run, row, {&instance.tint, 1});

      const auto& voxels = world.get<Voxels>(run.entities[row]);
      const auto* active = options.only_active_chunks ? world.try_get<ActiveChunks>(run.entities[row]) : nullptr;
      Entry& entry = entry_for(run.entities[row], voxels, active != nullptr);
      if (entry.crowds.empty()) {
        const Vec3 eye = instance.transform.inverse().transform_point(view.eye);
        frame.chunks_waiting += entry.volume.update(world.scheduler(), voxels.world, active, eye, budget);
      }
      auto crowd = std::ranges::find(entry.crowds, *run.material, &Crowd::material);
      if (crowd == entry.crowds.end()) crowd = entry.crowds.insert(crowd, {*run.material, {}});
      crowd->instances.push_back(instance);
    }
  }
}

Instances VoxelPacker::kept(std::span<const Instance> instances) {
  const std::span transforms = allot<WorldTransform>(instances.size());
  const std::span tints = allot<Colour>(instances.size());
  std::ranges::transform(instances, transforms.begin(), &Instance::transform);
  std::ranges::transform(instances, tints.begin(), &Instance::tint);
  return {.transforms = transforms, .tints = tints, .mirrored = transforms.front().determinant() < 0};
}

ModelBatch VoxelPacker::kept_points(const Material& material) {
  const std::span positions = allot<Vec3>(points_.size());
  const std::span tints = allot<Colour>(points_.size());
  std::ranges::transform(points_, positions.begin(), [](const Instance& point) { return point.transform.position; });
  std::ranges::transform(points_, tints.begin(), &Instance::tint);
  points_.clear();
  ModelBatch batch{
      .scale = Vec3(chunk_side / 2.0F), .material = material, .instances = {.positions = positions, .tints = tints}};
  batch.material.colour.a = 255;
  batch.material.casts_shadows = false;
  return batch;
}

void VoxelPacker::add_glass(const View& view, const Glass& glass, GlassBatch batch, Frame& frame) {
  const WorldTransform& corner = batch.instances.transforms.front();
  batch.triangles = glass.triangles();
  batch.distance = distance_to_chunk(view, corner);
  if (glass.needs_sorting()) {
    const std::span indices = allot<std::uint32_t>(batch.triangles->indices.size());
    sortings_.push_back({&glass, corner.inverse().transform_direction(view.eye - corner.position), indices});
    batch.indices = indices;
  }
  frame.glass.push_back(std::move(batch));
}

void VoxelPacker::sort_into_bins(const View& view, const Volume& volume, const MeshedChunk& chunk, const Crowd& crowd,
                                 Frame& frame) {
  for (const auto& [transform, tint] : crowd.instances) {
    const Vec3 centre = transform.transform_point(chunk.centre);
    const float radius = chunk.radius * longest_axis(transform);
    if (!(radius > 0) || !is_finite(centre)) continue;
    const float sheared_radius = radius * std::numbers::sqrt3_v<float>;
    const bool seen = view.sees(centre, sheared_radius);
    if (view.depth_of(centre) > radius * view.depth_per_radius) {
      if (seen) points_.push_back({{.position = centre}, tinted(tint, chunk.mean_colour)});
    } else if (seen || (crowd.material.casts_shadows && view.takes_shadow_from(centre, sheared_radius))) {
      const Instance placed{transform * WorldTransform{.position = chunk.corner}, tint};
      bins_[(seen ? 1U : 0U) + (transform.determinant() < 0 ? 2U : 0U)].push_back(placed);
      if (seen && chunk.glass) {
        add_glass(view, *chunk.glass,
                  {.looks = volume.looks(), .material = crowd.material, .instances = kept({&placed, 1})}, frame);
      }
    }
  }
}

void VoxelPacker::empty_bins(const Volume& volume, const MeshedChunk& chunk, const Crowd& crowd, Frame& frame) {
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
    if (!bins_[bin].empty() && !chunk.mesh->opaque.empty()) {
      frame.chunks.push_back({chunk.mesh, volume.looks(), crowd.material, kept(bins_[bin])});
      frame.chunks.back().instances.seen = bin % 2 == 1;
    }
    bins_[bin].clear();
  }
}

void VoxelPacker::pack(const World& world, const View& view, std::optional<Moment> moment, const StageOptions& options,
                       Frame& frame) {
  memory_.reset();
  for (auto& [key, entry] : entries_) entry.crowds.clear();
  collect(world, view, moment, options, frame);
  std::erase_if(entries_, [](const auto& entry) { return entry.second.crowds.empty(); });
  std::erase_if(looks_, [](const auto& entry) { return entry.second.looks.use_count() == 1; });
  std::erase_if(last_keys_, [&](const auto& entry) { return !world.has<Voxels>(entry.first); });
  for (const auto& [key, known] : looks_) {
    if (!known.problem.empty()) frame.problems.push_back(known.problem);
  }

  for (const auto& [key, entry] : entries_) {
    for (const Crowd& crowd : entry.crowds) {
      for (const auto& chunk : entry.volume.chunks()) {
        sort_into_bins(view, entry.volume, *chunk, crowd, frame);
        empty_bins(entry.volume, *chunk, crowd, frame);
      }
      if (!points_.empty()) frame.batches.push_back(kept_points(crowd.material));
    }
  }
  world.scheduler().run_parallel({.name = "sort glass", .count = sortings_.size()}, [&](IndexRange range) {
    for (const Sorting& job : std::span(sortings_).subspan(range.begin, range.size()))
      job.glass->sort(job.eye, job.indices);
  });
  sortings_.clear();
  std::ranges::sort(frame.chunks, {}, [&](const ChunkBatch& batch) {
    return distance_to_chunk(view, batch.instances.transforms.front());
  });
  std::ranges::sort(frame.glass, {}, [](const GlassBatch& batch) { return -batch.distance; });
}

}  // namespace throng::detail::render
