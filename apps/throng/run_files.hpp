#pragma once

#include "run.hpp"

#include <cstdint>

namespace app {

/// The save and the screenshot that a run leaves.
class RunFiles {
 public:
  /// So that a bad path, or a missing driver, is found before a long run. The settings must outlive it.
  [[nodiscard]] static throng::Result<RunFiles> check(const RunSettings& settings);

  [[nodiscard]] throng::Result<void> write(samples::Sample& sample, throng::World& world) const;

 private:
  RunFiles(const RunSettings& settings, Photographer photographer)
      : settings_(&settings), photographer_(std::move(photographer)) {}

  const RunSettings* settings_;
  Photographer photographer_;
};

}  // namespace app
