// The widgets that drive a playback.
#pragma once

#include "viewer/playback.hpp"

namespace app {

/// Empty for a success.
[[nodiscard]] inline std::string message_of(const throng::Result<void>& done) {
  return done ? "" : done.error().message;
}

// If these two have tried to change something, they return its message.

/// Pause, step, speed, and the slider that rewinds.
[[nodiscard]] std::optional<std::string> show_transport(Playback& playback);

/// The sample's options and its statistics.
[[nodiscard]] std::optional<std::string> show_options(Playback& playback);

}  // namespace app
