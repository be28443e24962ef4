#include "core/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace throng::detail {

OpenedFile open_to_read(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return {};
  struct stat status{};
  if (fstat(descriptor, &status) != 0) {
    close(descriptor);
    return {};
  }
  return {descriptor, S_ISREG(status.st_mode), static_cast<std::uint64_t>(status.st_size)};
}

std::ptrdiff_t read_at(int descriptor, std::uint64_t offset, std::span<std::byte> into) {
  return pread(descriptor, into.data(), into.size(), static_cast<off_t>(offset));
}

int create_private_file(const std::string& path) {
  return open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

bool write_to_disk(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool written = fsync(descriptor) == 0;
  close(descriptor);
  return written;
}

}  // namespace throng::detail
