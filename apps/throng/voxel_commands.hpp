#pragma once

#include <throng/core/error.hpp>
#include <throng/voxel/files.hpp>
#include <throng/voxel/island.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace app {

enum class VoxelCommand : std::uint8_t { info, mesh, convert, generate };

struct VoxelRequest {
  VoxelCommand command = VoxelCommand::info;
  std::string input;
  std::string output;
  std::optional<std::string> table;
  throng::IslandOptions island;
  std::uint64_t max_mebibytes = throng::VoxelReadOptions().max_memory >> 20U;
  std::uint32_t threads = 0;
  bool json = false;
  bool no_occlusion = false;
  bool opaque = false;
};

struct VoxelInfo {
  std::uint64_t blocks = 0;
  std::uint64_t chunks = 0;

  /// All 0 for an empty world.
  std::array<std::int64_t, 3> min{};
  std::array<std::int64_t, 3> size{};
  std::uint64_t exposed_faces = 0;
};

/// Returns what to print.
[[nodiscard]] throng::Result<std::string> run_voxel_command(const VoxelRequest& request);

}  // namespace app
