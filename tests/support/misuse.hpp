#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace throng::test {

/// The message of the misuse that `action` commits on the calling thread, outside any job or destructor.
std::optional<std::string> misuse_of(const std::function<void()>& action);

/// Succeeds if `action` commits a misuse whose message contains all of `parts`.
testing::AssertionResult reports(const std::function<void()>& action, std::initializer_list<std::string_view> parts);

/// For misuse that must end the process. The child is started afresh, so it may have threads.
class DeathTest : public testing::Test {
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

}  // namespace throng::test
