#pragma once

#include <throng/core/error.hpp>

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <sstream>
#include <string>
#include <string_view>

namespace throng::test {

/// It goes, with all that is in it, when the test ends.
class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directories(path); }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string operator/(const std::string& name) const { return (path / name).string(); }

  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view text) const {  // NOLINT(modernize-use-nodiscard)
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << text;
    return (path / name).string();
  }

  std::filesystem::path path = testing::TempDir() + "throng-files-" + std::to_string(getpid());
};

inline std::string text_of_file(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

template <class T>
testing::AssertionResult succeeds(const Result<T>& result) {
  return result ? testing::AssertionSuccess() : testing::AssertionFailure() << result.error().message;
}

/// Succeeds if the result is an error whose message contains all of `parts`.
template <class T>
testing::AssertionResult fails_with(const Result<T>& result, std::initializer_list<std::string_view> parts) {
  if (result) return testing::AssertionFailure() << "it succeeded";
  for (const std::string_view part : parts) {
    if (result.error().message.find(part) == std::string::npos) {
      return testing::AssertionFailure() << "no \"" << part << "\" in: " << result.error().message;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace throng::test
