// The widgets that drive a playback.
#pragma once

#include "viewer/playback.hpp"

namespace app {

/// Pause, step, speed, and the slider that rewinds.
void show_transport(Playback& playback);

/// The sample's options and its statistics. It returns why a new value was refused, or an empty text if one was taken.
[[nodiscard]] std::optional<std::string> show_options(Playback& playback);

}  // namespace app
