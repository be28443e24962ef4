#pragma once

#include <throng/net/client.hpp>

#include "net/commands.hpp"
#include "net/connection.hpp"
#include "net/ticker.hpp"

#include <cstdint>

namespace throng::detail::net {

/// The parts of a client that a pursuit works with.
struct ClientParts {
  Ticker& ticker;
  const CommandLog& commands;
  Connection& connection;
  const ClientOptions& options;
  ClientStats& stats;
};

/// What a client keeps up with its server by. There is one kind for each `NetMode`.
class Pursuit {
 public:
  virtual ~Pursuit() = default;

  /// What follows the tick in a payload. Returns whether to acknowledge it.
  virtual bool take_payload(BitReader& in, std::uint64_t tick) = 0;

  /// The reader fails if the topic is not one of its own.
  virtual void take_message(Topic topic, BitReader& in) = 0;

  /// Takes the world as near to the end of the commands as it can. The next command will have this lag.
  virtual void catch_up(std::uint32_t view_lag, const RunOptions& options) = 0;

  /// Whether the world has had any state from the server.
  [[nodiscard]] virtual bool has_started() const = 0;
};

[[nodiscard]] std::unique_ptr<Pursuit> make_predictor(const ClientParts& parts);
[[nodiscard]] std::unique_ptr<Pursuit> make_follower(const ClientParts& parts);

}  // namespace throng::detail::net
