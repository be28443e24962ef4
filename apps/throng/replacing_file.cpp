#include "replacing_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace app {
namespace {

namespace fs = std::filesystem;

auto cannot_write(const fs::path& path, const std::string& cause) {
  return throng::failure(fmt::format("cannot write \"{}\": {}", path.string(), cause));
}

std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace

ReplacingFile::ReplacingFile(fs::path target)
    : target_(std::move(target)), draft_(fmt::format("{}.{}.part", target_.string(), getpid())), stream_(draft_) {}

throng::Result<ReplacingFile> ReplacingFile::open(const fs::path& target) {
  // Renaming would replace a link or a device itself, rather than write to what it stands for.
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(target, error);
  if (error) return cannot_write(target, error.message());
  if (!resolved.has_filename() || (fs::exists(resolved, error) && !fs::is_regular_file(resolved, error))) {
    return cannot_write(target, "it must name an ordinary file, not a directory or a device");
  }
  ReplacingFile file(resolved);
  if (!file.stream_) return cannot_write(target, last_system_error());
  return file;
}

ReplacingFile::~ReplacingFile() {
  std::error_code ignored;
  if (stream_.is_open()) fs::remove(draft_, ignored);
}

throng::Result<void> ReplacingFile::commit() {
  stream_.close();
  std::error_code error(stream_ ? 0 : errno, std::generic_category());
  if (stream_) fs::rename(draft_, target_, error);
  if (stream_ && !error) return {};
  std::error_code ignored;
  fs::remove(draft_, ignored);
  return cannot_write(target_, error.message());
}

}  // namespace app
