#include <throng/core/replacing_file.hpp>

#include "core/descriptor.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

namespace throng {
namespace {

namespace fs = std::filesystem;

auto cannot_write(const std::string& path, const std::string& cause) {
  return failure(fmt::format("cannot write \"{}\": {}", path, cause));
}

}  // namespace

struct ReplacingFile::Draft {
  /// The address keeps two writers in one process apart.
  explicit Draft(fs::path resolved)
      : target(std::move(resolved)),
        path(target.parent_path() / fmt::format(".throng-{}-{}.part", getpid(), static_cast<const void*>(this))),
        stream(path, std::ios::binary) {}

  ~Draft() {
    stream.close();  // Windows removes no open file
    std::error_code ignored;
    fs::remove(path, ignored);
  }

  fs::path target;
  fs::path path;
  std::ofstream stream;
};

ReplacingFile::ReplacingFile(std::unique_ptr<Draft> draft) : draft_(std::move(draft)) {}
ReplacingFile::ReplacingFile(ReplacingFile&& other) noexcept = default;
ReplacingFile& ReplacingFile::operator=(ReplacingFile&& other) noexcept = default;
ReplacingFile::~ReplacingFile() = default;

Result<ReplacingFile> ReplacingFile::open(const std::string& target) {
  // Renaming would replace a link or a device itself, rather than write to what it stands for.
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(target, error);
  if (error) return cannot_write(target, error.message());
  const fs::file_status old = fs::status(resolved, error);
  if (!resolved.has_filename() || (fs::exists(old) && !fs::is_regular_file(old))) {
    return cannot_write(target, "it must name an ordinary file, not a directory or a device");
  }
  auto draft = std::make_unique<Draft>(resolved);
  if (!draft->stream) return cannot_write(target, std::generic_category().message(errno));
  if (fs::exists(old)) fs::permissions(draft->path, old.permissions(), error);
  return ReplacingFile(std::move(draft));
}

std::ostream& ReplacingFile::stream() { return draft_->stream; }

Result<void> ReplacingFile::commit() {
  draft_->stream.close();
  if (!draft_->stream) return cannot_write(draft_->target.string(), std::generic_category().message(errno));
  std::error_code error;
  fs::rename(draft_->path, draft_->target, error);
  if (error) return cannot_write(draft_->target.string(), error.message());
  return {};
}

Result<void> ReplacingFile::commit_durably() {
  if (draft_->stream.flush() && !detail::write_to_disk(draft_->path.string())) {
    return cannot_write(draft_->target.string(), std::generic_category().message(errno));
  }

  // Some file systems cannot do this for a directory. The file is in place either way.
  return commit().map([&] { detail::write_to_disk(draft_->target.parent_path().string()); });
}

}  // namespace throng
