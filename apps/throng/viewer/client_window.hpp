// The window of `throng join` and `throng serve --play`.
#pragma once

#include "cli/request.hpp"

#include <memory>
#include <optional>

namespace app {

/// A remote client or a server's local player, with the world that it sees.
struct ShownClient {
  const samples::Sample& sample;
  throng::World& world;
  throng::Client& client;
};

/// The window in which a user plays on a server. It is an interface, so that `join` also builds without OpenGL.
class ClientWindow {
 public:
  virtual ~ClientWindow() = default;

  /// Begins a frame and reads the user's input, which may also pause the game or set its speed. The result is empty
  /// once the window has been closed.
  [[nodiscard]] virtual std::optional<samples::Gamepad> read_gamepad(const ShownClient& shown) = 0;

  /// Draws the client's world, and ends the frame. Every call must pass the same client.
  [[nodiscard]] virtual throng::Result<void> show(const ShownClient& shown) = 0;
};

[[nodiscard]] throng::Result<std::unique_ptr<ClientWindow>> open_client_window(const ViewSettings& settings);

}  // namespace app
