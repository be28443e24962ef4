// The widgets that control a timeline and the sample's options.
#pragma once

#include "viewer/replay_timeline.hpp"
#include "viewer/rewind_timeline.hpp"

namespace app {

/// The error message, or an empty string for a success.
[[nodiscard]] inline std::string message_of(const throng::Result<void>& done) {
  return done ? "" : done.error().message;
}

/// Shows pause, step, restart, the speed and the rewind slider. After a restart it returns `message_of` the result.
[[nodiscard]] std::optional<std::string> show_transport(RewindTimeline& timeline);

/// Shows pause, step, the speeds and a seek bar as wide as the panel.
void show_transport(ReplayTimeline& timeline);

/// Shows the number of entities and the sample's statistics.
void show_stats(Timeline& timeline);

/// Shows the sample's options. After an edit it returns `message_of` the result.
[[nodiscard]] std::optional<std::string> show_options(RewindTimeline& timeline);

}  // namespace app
