#include "support/misuse.hpp"

#include <throng/core/misuse.hpp>

#include <stdexcept>

namespace throng::test {
namespace {

struct Misuse : std::logic_error {
  using std::logic_error::logic_error;
};

}  // namespace

std::optional<std::string> misuse_of(const std::function<void()>& action) {
  const MisuseHandler previous =
      set_misuse_handler([](std::string_view message) { throw Misuse(std::string(message)); });
  std::optional<std::string> message;
  try {
    action();
  } catch (const Misuse& misuse) {
    message = misuse.what();
  }
  set_misuse_handler(previous);
  return message;
}

testing::AssertionResult reports(const std::function<void()>& action, std::initializer_list<std::string_view> parts) {
  const std::optional<std::string> message = misuse_of(action);
  if (!message) return testing::AssertionFailure() << "no misuse was reported";
  for (const std::string_view part : parts) {
    if (message->find(part) == std::string::npos) return testing::AssertionFailure() << *message << "\nlacks: " << part;
  }
  return testing::AssertionSuccess();
}

}  // namespace throng::test
