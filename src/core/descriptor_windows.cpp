#include "core/descriptor.hpp"

#include <windows.h>

// These need the one above.
#include <fcntl.h>
#include <io.h>
#include <sddl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

namespace throng::detail {
namespace {

int open_binary(const std::filesystem::path& path, int flags) {
  return _wopen(path.c_str(), flags | _O_BINARY | _O_NOINHERIT);
}

int fail_with_last_error() {
  const std::error_condition cause = std::system_category().default_error_condition(static_cast<int>(GetLastError()));
  errno = cause.category() == std::generic_category() ? cause.value() : EIO;
  return -1;
}

}  // namespace

OpenedFile open_to_read(const std::string& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) return {.is_ordinary = false};
  const int descriptor = open_binary(path, _O_RDONLY);
  if (descriptor < 0) return {};
  struct _stat64 status{};
  if (_fstat64(descriptor, &status) != 0) {
    _close(descriptor);
    return {};
  }
  return {descriptor, S_ISREG(status.st_mode), static_cast<std::uint64_t>(status.st_size)};
}

std::ptrdiff_t read_at(int descriptor, std::uint64_t offset, std::span<std::byte> into) {
  constexpr std::size_t most_at_once = std::size_t{1} << 30U;
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  DWORD count = 0;
  if (ReadFile(reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)), into.data(),
               static_cast<DWORD>(std::min(into.size(), most_at_once)), &count, &place) != 0) {
    return count;
  }
  return GetLastError() == ERROR_HANDLE_EOF ? 0 : fail_with_last_error();
}

int create_private_file(const std::string& path) {
  constexpr const wchar_t* all_to_the_owner_and_nothing_inherited = L"D:P(A;;FA;;;OW)";
  SECURITY_ATTRIBUTES security{sizeof security, nullptr, FALSE};
  if (ConvertStringSecurityDescriptorToSecurityDescriptorW(all_to_the_owner_and_nothing_inherited, SDDL_REVISION_1,
                                                           &security.lpSecurityDescriptor, nullptr) == 0) {
    return fail_with_last_error();
  }
  HANDLE file = CreateFileW(std::filesystem::path(path).c_str(), GENERIC_WRITE, 0, &security, CREATE_NEW,
                            FILE_ATTRIBUTE_NORMAL, nullptr);
  const int descriptor = file == INVALID_HANDLE_VALUE
                             ? fail_with_last_error()
                             : _open_osfhandle(reinterpret_cast<std::intptr_t>(file), _O_WRONLY | _O_NOINHERIT);
  LocalFree(security.lpSecurityDescriptor);
  return descriptor;
}

bool write_to_disk(const std::string& path) {
  const int descriptor = open_binary(path, _O_WRONLY);
  if (descriptor < 0) return false;
  const bool written = _commit(descriptor) == 0;
  _close(descriptor);
  return written;
}

}  // namespace throng::detail
