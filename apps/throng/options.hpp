#pragma once

#include "file_commands.hpp"
#include "file_samples.hpp"
#include "network.hpp"
#include "run.hpp"
#include "samples/sample.hpp"
#include "voxel_commands.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>

namespace app {

inline constexpr int exit_bad_input = 1;
inline constexpr int exit_failed_check = 1;
inline constexpr int exit_wrong_usage = 2;

enum class Command : std::uint8_t {
  run,
  verify,
  graph,
  view,
  render,
  voxel,
  bake,
  schema,
  inspect,
  diff,
  serve,
  join,
  key
};

struct Request {
  Command command = Command::run;
  samples::Sample* sample = nullptr;
  RunSettings settings = {};
  std::string simd = "auto";
  std::optional<std::string> trace_file = {};

  /// For `view` and `render`, in place of a sample.
  ShownFile shown = {};
  VoxelRequest voxel = {};
  FileRequest files = {};
  NetworkSettings network = {};
};

/// The command line asked for nothing to be run. Help, or what is wrong with it, has been printed.
struct Exit {
  int status;
};

/// Sets the chosen sample's options as a side effect.
[[nodiscard]] std::variant<Request, Exit> parse_command_line(int argc, const char* const* argv,
                                                             std::span<const std::unique_ptr<samples::Sample>> all);

}  // namespace app
