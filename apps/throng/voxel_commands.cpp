#include "voxel_commands.hpp"

#include <throng/voxel.hpp>

#include "output.hpp"
#include "progress_bar.hpp"

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <thread>

namespace app {
namespace {

using namespace throng;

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
  VoxelTool(const VoxelRequest& request, VoxelProgress& progress)
      : request_(request), scheduler_({.threads = request.threads}), progress_(progress) {}

  Result<std::string> run() {
    for (const std::string& source : {request_.input, request_.table.value_or("")}) {
      if (std::error_code ignored; std::filesystem::equivalent(source, request_.output, ignored)) {
        return failure(source + ": the output would overwrite it; name another");
      }
    }
    const auto nothing = [] { return std::string(); };
    const auto save = [&](const VoxelMap& map) {
      return save_voxels(scheduler_, request_.output, map, {.progress = &progress_});
    };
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
  /// The table is read first, so that a fault in it is found before a long load.
  Result<VoxelMap> load() {
    const Result<BlockTable> given = request_.table ? BlockTable::load(*request_.table) : BlockTable();
    if (!given) return failure(given.error().message);
    Result<VoxelMap> map =
        load_voxels(scheduler_, request_.input, {.max_memory = request_.max_mebibytes << 20U, .progress = &progress_});
    if (map && request_.table) map->table = *given;
    return map;
  }

  Result<void> mesh() {
    const Result<VoxelMap> map = load();
    if (!map) return failure(map.error().message);
    const BlockTable& table = map->table;
    if (const Result<void> known = table.check_shapes_of(map->world); !known) {
      return failure(request_.input + ": " + known.error().message + "; give it one with --blocks");
    }

    // Only a table that the user named can name a further file.
    GltfOptions options{.progress = &progress_};
    if (const std::string& image = table.atlas().image; !image.empty() && request_.table) {
      options.atlas_path = (std::filesystem::path(*request_.table).parent_path() / image).string();
    } else if (!image.empty()) {
      std::fputs("throng: the mesh will have no textures; for those, name the block table with --blocks\n", stderr);
    }
    VoxelMesh meshes(request_.opaque ? table.all_opaque() : table, {.ambient_occlusion = !request_.no_occlusion});
    return meshes.update(scheduler_, map->world, map->world.chunks(), progress_).and_then([&] {
      return save_glb(scheduler_, request_.output, meshes, options);
    });
  }

  const VoxelRequest& request_;
  Scheduler scheduler_;
  VoxelProgress& progress_;
  std::jthread watcher_ = show_progress(progress_);
};

}  // namespace

Result<std::string> run_voxel_command(const VoxelRequest& request) {
  // Ctrl-C lets the work remove its unfinished file. A second one ends it at once.
  static VoxelProgress progress;
  const auto usual = std::signal(SIGINT, [](int /*signal*/) {
    progress.cancel();
    std::signal(SIGINT, SIG_DFL);
  });
  if (usual == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  Result<std::string> text = VoxelTool(request, progress).run();
  if (progress.is_cancelled()) std::raise(SIGINT);
  return text;
}

}  // namespace app
