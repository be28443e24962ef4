#pragma once

#include "pictures.hpp"
#include "samples/match.hpp"

#include <memory>
#include <optional>

namespace app {

/// The window in which somebody plays on a server.
class Seat {
 public:
  virtual ~Seat() = default;

  /// Begins a frame. None once the window has been closed.
  [[nodiscard]] virtual std::optional<samples::Gamepad> read_gamepad(const samples::Participant& participant) = 0;

  /// Ends it. It is always the same participant.
  [[nodiscard]] virtual throng::Result<void> show(samples::Participant& participant) = 0;
};

[[nodiscard]] throng::Result<std::unique_ptr<Seat>> open_seat(const ViewSettings& settings);

}  // namespace app
