// The commands that use a real network, and so real time.
#pragma once

#include "run.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string>

namespace app {

struct NetworkSettings {
  std::optional<std::string> key = {};

  // For a server.
  std::string listen = throng::ListenOptions().address;
  std::uint32_t port = throng::default_port;
  bool is_public = false;
  std::uint32_t max_clients = throng::ServerOptions().max_clients;

  // For a client.
  std::string server = {};
  bool is_bot = false;
};

// Without --frames, these two go on until they are interrupted. `tracer` may be null.

[[nodiscard]] throng::Result<RunReport> serve(samples::Sample& sample, RunSettings settings,
                                              const NetworkSettings& network, throng::Tracer* tracer);

/// The server says which of the samples it is.
[[nodiscard]] throng::Result<RunReport> join(std::span<const std::unique_ptr<samples::Sample>> all,
                                             RunSettings settings, const NetworkSettings& network,
                                             throng::Tracer* tracer);

}  // namespace app
