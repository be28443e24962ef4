#pragma once

#include <throng/ecs/verify.hpp>

#include "run.hpp"
#include "samples/sample.hpp"

#include <cstdint>
#include <string>

namespace app {

struct VerifyReport {
  std::string sample;
  std::uint32_t frames;
  throng::Verification result;
};

/// `settings.threads` is the most to try, or 0 for the library's default.
[[nodiscard]] VerifyReport verify_sample(const samples::Sample& sample, const RunSettings& settings);

}  // namespace app
