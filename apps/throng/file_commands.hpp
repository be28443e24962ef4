// The commands for scenes and saves.
#pragma once

#include <throng/core/error.hpp>
#include <throng/ecs/diff.hpp>

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace app {

struct FileRequest {
  std::string input;

  /// For `bake` the output, and for `diff` the second input.
  std::string other;
  std::optional<std::uint32_t> limit;
  bool json = false;
  bool compress = false;
};

struct DiffReport {
  std::vector<throng::Difference> differences;
  bool has_more = false;

  [[nodiscard]] bool is_equal() const { return differences.empty() && !has_more; }
};

[[nodiscard]] throng::Result<void> bake(const FileRequest& request);
[[nodiscard]] throng::Result<void> inspect(const FileRequest& request, std::ostream& out);

/// Returns whether the files are alike.
[[nodiscard]] throng::Result<bool> compare(const FileRequest& request, std::ostream& out);

}  // namespace app
