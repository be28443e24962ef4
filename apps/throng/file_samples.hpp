// A scene or a voxel file as a sample in which nothing moves, so that pictures and the viewer need only one kind.
#pragma once

#include <throng/voxel/files.hpp>
#include <throng/voxel/progress.hpp>

#include "samples/sample.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace app {

struct ShownFile {
  std::string path;
  std::optional<std::string> table;
  std::uint64_t max_mebibytes = throng::VoxelReadOptions().max_memory >> 20U;
};

/// The name of the sample, if the file is the save of a run.
[[nodiscard]] std::optional<std::string> sample_saved_in(const std::string& path);

/// The kind of file is told by its contents. It is loaded, and any fault is found, by `prepare`.
[[nodiscard]] std::unique_ptr<samples::Sample> sample_of_file(const ShownFile& file, throng::Scheduler& scheduler,
                                                              throng::VoxelProgress& progress);

[[nodiscard]] bool is_file(const samples::Sample& sample);
[[nodiscard]] bool is_voxel_file(const samples::Sample& sample);

}  // namespace app
