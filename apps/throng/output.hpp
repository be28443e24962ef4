#pragma once

#include "file_commands.hpp"
#include "run.hpp"
#include "verify.hpp"
#include "voxel_commands.hpp"

#include <string>

namespace app {

[[nodiscard]] std::string text_of(const samples::Stat& stat);

[[nodiscard]] std::string as_text(const RunReport& report);
[[nodiscard]] std::string as_text(const VerifyReport& report);
[[nodiscard]] std::string as_text(const VoxelInfo& info);
[[nodiscard]] std::string as_text(const DiffReport& report);

/// One object on one line. Scripts rely on its keys: add to them, but never rename or remove one.
[[nodiscard]] std::string as_json(const RunReport& report);
[[nodiscard]] std::string as_json(const VerifyReport& report);
[[nodiscard]] std::string as_json(const VoxelInfo& info);
[[nodiscard]] std::string as_json(const DiffReport& report);

}  // namespace app
