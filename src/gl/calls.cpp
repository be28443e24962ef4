#include "gl/calls.hpp"

#include <algorithm>
#include <cmath>

namespace throng::detail::gl {
namespace {

class Planner {
 public:
  Planner(const Frame& frame, Uploads& uploads, Passes& passes) : frame_(frame), uploads_(uploads), passes_(passes) {}

  void add(const ModelBatch& batch) {
    if (!is_needed(batch.instances, batch.material)) return;
    Call call = call_for(batch.instances, batch.material);
    call.scale = batch.scale;
    call.features.blended = batch.material.colour.a < 255;
    if (batch.geometry == nullptr) {
      call.features.points = true;
      return file(call, batch.instances, batch.material);
    }
    set_mesh(call, uploads_.of(batch.geometry));
    for (const Geometry::Part& part : batch.geometry->parts)
      file(for_part(call, part), batch.instances, batch.material);
  }

  void add(const ChunkBatch& batch) {
    if (!is_needed(batch.instances, batch.material)) return;
    Call call = call_for(batch.instances, batch.material);
    set_blocks(call, *batch.looks);
    set_mesh(call, uploads_.of(batch.mesh, batch.looks->table));
    file(call, batch.instances, batch.material);
  }

  void add(const GlassBatch& batch) {
    Call call = call_for(batch.instances, batch.material);
    call.features.blended = true;
    set_blocks(call, *batch.looks);
    set_mesh(call, uploads_.of(batch.triangles));
    if (!batch.indices.empty()) {
      call.indices = uploads_.stream_buffer();
      call.index_offset = uploads_.stream(batch.indices);
    }
    file(call, batch.instances, batch.material);
  }

  void add(std::span<const LineEnd> ends) {
    if (ends.empty()) return;
    const std::size_t offset = uploads_.stream(ends);
    passes_.opaque.push_back({.features = {.tinted = true, .lines = true, .blended = true},
                              .instances = ends.size(),
                              .places_offset = offset,
                              .tints_offset = offset + offsetof(LineEnd, colour)});
  }

 private:
  [[nodiscard]] bool casts(const Material& material) const { return frame_.shadows && material.casts_shadows; }

  [[nodiscard]] bool is_needed(const Instances& instances, const Material& material) const {
    return instances.size() != 0 && (instances.seen || casts(material));
  }

  Call call_for(const Instances& instances, const Material& material) {
    const bool is_resident = !instances.numbers.empty();
    Call call{.features = {.directed = !instances.directions.empty(),
                           .transformed = !instances.transforms.empty(),
                           .resident = is_resident,
                           .tinted = is_resident ? !instances.residents->tints.empty() : !instances.tints.empty(),
                           .lit = !material.unlit,
                           .shadowed = frame_.shadows && material.receives_shadows && !material.unlit,
                           .fogged = std::isfinite(frame_.lighting.fog_end)},
              .colour = shares_of(material.colour),
              .instances = instances.size(),
              .residents = is_resident ? &uploads_.of(instances.residents) : nullptr,
              .mirrored = instances.mirrored};
    // Only one of the three takes any room.
    call.places_offset = uploads_.stream(instances.positions);
    uploads_.stream(instances.transforms);
    uploads_.stream(instances.numbers);
    call.directions_offset = uploads_.stream(instances.directions);
    call.tints_offset = uploads_.stream(instances.tints);
    return call;
  }

  Call for_part(Call call, const Geometry::Part& part) {
    call.index_offset = part.first_index * sizeof(std::uint32_t);
    call.index_count = part.index_count;
    call.texture = part.texture != nullptr ? uploads_.texture_of(part.texture) : 0;
    call.alpha_cutoff = part.alpha_cutoff * call.colour.a;
    call.culls_backs = !part.double_sided;
    call.features.textured = part.texture != nullptr;
    call.features.cut_out = part.alpha_cutoff > 0;
    call.features.double_sided = part.double_sided && call.features.lit;
    call.features.blended = call.features.blended || part.transparent;
    return call;
  }

  static void set_mesh(Call& call, const MeshBuffers& mesh) {
    call.vertices = mesh.vertices;
    call.indices = mesh.indices;
    call.index_count = mesh.index_count;
  }

  void set_blocks(Call& call, const BlockLooks& looks) {
    call.features.voxels = true;
    if (looks.atlas == nullptr) return;
    call.features.textured = true;
    call.texture = uploads_.atlas_of(looks);
    call.atlas_grid = {looks.table.atlas().columns, looks.table.atlas().rows};
  }

  void file(Call call, const Instances& instances, const Material& material) {
    const Features seen = call.features;
    if (instances.seen) (seen.blended ? passes_.blended : passes_.opaque).push_back(call);
    if (!casts(material) || seen.blended || seen.points) return;
    call.features = {.directed = seen.directed,
                     .transformed = seen.transformed,
                     .resident = seen.resident,
                     .voxels = seen.voxels,
                     .textured = seen.textured && seen.cut_out,
                     .cut_out = seen.cut_out,
                     .depth_only = true};
    passes_.shadows.push_back(call);
  }

  const Frame& frame_;
  Uploads& uploads_;
  Passes& passes_;
};

}  // namespace

void Passes::plan(const Frame& frame, Uploads& uploads) {
  shadows.clear();
  opaque.clear();
  blended.clear();
  uploads.begin_frame();
  Planner planner(frame, uploads, *this);
  for (const ChunkBatch& batch : frame.chunks) planner.add(batch);

  // Both lists go from far to near, and are merged.
  auto glass = frame.glass.begin();
  for (const ModelBatch& batch : frame.batches) {
    while (batch.distance && glass != frame.glass.end() && glass->distance > *batch.distance) planner.add(*glass++);
    planner.add(batch);
  }
  while (glass != frame.glass.end()) planner.add(*glass++);
  planner.add(frame.lines);
  uploads.send_stream();
}

}  // namespace throng::detail::gl
