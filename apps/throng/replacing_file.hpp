#pragma once

#include <throng/core/error.hpp>

#include <filesystem>
#include <fstream>
#include <string>

namespace app {

/// An output file that is written beside its target and then renamed, so that a failure leaves the old file whole.
class ReplacingFile {
 public:
  [[nodiscard]] static throng::Result<ReplacingFile> open(const std::filesystem::path& target);

  ReplacingFile(ReplacingFile&& other) noexcept = default;
  ReplacingFile& operator=(ReplacingFile&& other) = delete;

  /// Removes what was not committed.
  ~ReplacingFile();

  [[nodiscard]] std::ostream& stream() { return stream_; }
  [[nodiscard]] throng::Result<void> commit();

 private:
  explicit ReplacingFile(std::filesystem::path target);

  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::ofstream stream_;
};

}  // namespace app
