#pragma once

#include "net/connection.hpp"
#include "net/ticker.hpp"

#include <map>
#include <optional>

namespace throng::detail::net {

/// The server's side when only inputs travel. Each client's stream has a save, and then the frame of every tick.
class Conductor {
 public:
  explicit Conductor(Ticker& ticker) : ticker_(ticker) {}

  void admit(ClientId client, Connection& connection) { followers_.try_emplace(client, Follower{connection}); }
  void forget(ClientId client) { followers_.erase(client); }

  /// Returns whether that is news.
  bool note_desync(ClientId client) { return !std::exchange(followers_.at(client).wants_world, true); }

  /// Before a tick, with the frame of the last.
  void send_worlds(const Frame& last);

  /// After it.
  void send_frame(const Frame& before, const Frame& now);

  /// The bytes of a save that the client may still have to get.
  [[nodiscard]] std::size_t world_bytes(ClientId client) const { return followers_.at(client).world_bytes; }

 private:
  struct Follower {
    Connection& connection;
    bool wants_world = true;
    std::size_t world_bytes = 0;
    std::uint64_t world_end = 0;
    std::uint64_t next_world_tick = 0;
    std::uint64_t pause = 0;
  };

  Ticker& ticker_;
  std::map<ClientId, Follower> followers_;
};

[[nodiscard]] inline bool is_hashed_tick(const Schema& schema, std::uint64_t next_tick) {
  return next_tick % schema.options.ticks_per_hash == 0;
}

}  // namespace throng::detail::net
