#include "core/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace throng::detail {
namespace {

auto cannot_read() { return failure("cannot read it: " + std::generic_category().message(errno)); }

}  // namespace

Result<InputFile> InputFile::open(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  InputFile file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (file.descriptor_ < 0 || fstat(file.descriptor_, &status) != 0) return cannot_read();
  if (!S_ISREG(status.st_mode)) return failure("it must be an ordinary file, not a directory, a pipe or a device");
  file.size_ = static_cast<std::uint64_t>(status.st_size);
  return file;
}

Result<std::string> InputFile::read_whole(const std::string& path, std::size_t most_bytes) {
  return open(path).and_then([&](const InputFile& file) -> Result<std::string> {
    if (file.size() > most_bytes) return too_many_bytes(file.size(), most_bytes);
    std::string text(file.size(), '\0');
    return file.read(0, std::as_writable_bytes(std::span(text))).map([&] { return std::move(text); });
  });
}

InputFile::InputFile(InputFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), size_(other.size_) {}

InputFile::~InputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

Result<void> InputFile::read(std::uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return cannot_read();
    if (count == 0) return failure("the file ends early");
    offset += static_cast<std::uint64_t>(count);
    into = into.subspan(static_cast<std::size_t>(count));
  }
  return {};
}

tl::unexpected<Error> too_many_bytes(std::uint64_t size, std::uint64_t limit) {
  return failure(fmt::format("it has {} bytes, and the limit is {}", size, limit));
}

}  // namespace throng::detail
