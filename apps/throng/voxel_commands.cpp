#include "voxel_commands.hpp"

#include <throng/voxel.hpp>

#include "output.hpp"
#include "progress_bar.hpp"

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

namespace app {
namespace {

using namespace throng;

/// Shows progress from a thread of its own, so that the work can have the others at their full priority.
std::jthread watch(VoxelProgress& progress) {
  return std::jthread([&progress](const std::stop_token& stop) {
    ProgressBar bar("", 100);
    VoxelReport latest;
    std::mutex mutex;
    std::unique_lock locked(mutex);
    std::condition_variable_any wake;
    while (!wake.wait_for(locked, stop, std::chrono::milliseconds(50), [&] { return stop.stop_requested(); })) {
      latest = progress.poll().value_or(latest);
      bar.set_label(name_of(latest.stage));
      bar.show(static_cast<std::uint64_t>(100 * latest.fraction));
    }
  });
}

VoxelInfo info_of(const VoxelWorld& world) {
  VoxelInfo info{.blocks = world.block_count(), .chunks = world.chunk_count(), .exposed_faces = world.exposed_faces()};
  const CellBox bounds = world.bounds();
  for (int axis = 0; axis < 3 && !bounds.empty(); ++axis) {
    info.min[static_cast<std::size_t>(axis)] = bounds.min[axis];
    info.size[static_cast<std::size_t>(axis)] = std::int64_t{bounds.max[axis]} - bounds.min[axis] + 1;
  }
  return info;
}

class VoxelTool {
 public:
  explicit VoxelTool(const VoxelRequest& request) : request_(request), scheduler_({.threads = request.threads}) {}

  Result<std::string> run() {
    const auto nothing = [] { return std::string(); };
    const auto save = [&](const VoxelMap& map) { return save_voxels(scheduler_, request_.output, map, &progress_); };
    const auto describe = [&](const VoxelMap& map) {
      return request_.json ? as_json(info_of(map.world)) : as_text(info_of(map.world));
    };
    switch (request_.command) {
      case VoxelCommand::info: return load().map(describe);
      case VoxelCommand::mesh: return mesh().map(nothing);
      case VoxelCommand::convert: return load().and_then(save).map(nothing);
      default: return save({generate_island(scheduler_, request_.island)}).map(nothing);
    }
  }

 private:
  Result<VoxelMap> load() { return load_voxels(scheduler_, request_.input, {.progress = &progress_}); }

  Result<void> mesh() {
    for (const std::string& source : {request_.input, request_.table.value_or("")}) {
      if (std::error_code ignored; std::filesystem::equivalent(source, request_.output, ignored)) {
        return failure(source + ": the mesh would overwrite it; name another output");
      }
    }
    const Result<BlockTable> given = request_.table ? BlockTable::load(*request_.table) : BlockTable();
    if (!given) return failure(given.error().message);
    const Result<VoxelMap> map = load();
    if (!map) return failure(map.error().message);
    const BlockTable& table = request_.table ? *given : map->table;
    if (const Result<void> known = table.check_shapes_of(map->world); !known) {
      return failure(request_.input + ": " + known.error().message + "; give it one with --blocks");
    }

    // Only a table that the user named can name a further file.
    GltfOptions options{.progress = &progress_};
    if (const std::string& image = given->atlas().image; !image.empty()) {
      options.atlas_path = std::filesystem::path(*request_.table).parent_path() / image;
    }
    VoxelMesh meshes(request_.opaque ? table.all_opaque() : table, {.ambient_occlusion = !request_.no_occlusion});
    return meshes.update(scheduler_, map->world, map->world.chunks(), progress_).and_then([&] {
      return save_glb(scheduler_, request_.output, meshes, options);
    });
  }

  const VoxelRequest& request_;
  Scheduler scheduler_;
  VoxelProgress progress_;
  std::jthread watcher_ = watch(progress_);
};

}  // namespace

Result<std::string> run_voxel_command(const VoxelRequest& request) { return VoxelTool(request).run(); }

}  // namespace app
