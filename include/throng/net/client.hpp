#pragma once

#include <throng/core/error.hpp>
#include <throng/ecs/detail/erased_callable.hpp>
#include <throng/ecs/schedule.hpp>
#include <throng/net/components.hpp>
#include <throng/net/key.hpp>
#include <throng/net/protocol.hpp>
#include <throng/net/transport.hpp>
#include <throng/save/save.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace throng {

namespace detail::net {
class ClientCore;
}

/// For a `Client`.
struct ClientOptions {
  /// The server's, if it has one.
  std::optional<NetKey> key = {};

  // The next three are in seconds.

  /// How far behind the newest snapshot interpolated entities are shown. Twice the jitter is added.
  double interpolation_delay = 0.1;

  /// In which the visible error of a misprediction falls to about a third. With 0, it is not smoothed.
  double smoothing_time = 0.1;

  /// How long the server may be silent.
  double timeout = 10;

  /// If only inputs travel, the most bytes that the server's world may take, as a save and once it is loaded.
  std::uint32_t max_world_bytes = 1U << 30U;
};

/// In the order in which they come.
enum class ClientState : std::uint8_t {
  connecting,

  /// The server's notes are there. It waits a minute for `join`.
  greeted,

  /// It waits for the first state.
  joining,
  playing,

  /// For good. `reason` says why.
  closed
};

/// What a client has counted since it connected.
struct ClientStats {
  /// How often it went back, and the ticks that it then ran again.
  std::uint64_t rollbacks = 0;
  std::uint64_t replayed_ticks = 0;

  /// The rollbacks in which a predicted entity had wrong values, and did not only come or go.
  std::uint64_t corrections = 0;

  /// The world is known to have been right at the start of this tick. If only inputs travel, that is its hash then.
  std::uint64_t confirmed_tick = 0;
  std::uint64_t confirmed_hash = 0;

  /// Each is repaired with a new save. The last showed at the end of this tick.
  std::uint64_t desyncs = 0;
  std::uint64_t desync_tick = 0;

  /// Of its connection.
  TrafficStats traffic = {};
};

/// Keeps a world in step with a server's, and ahead of it by the time that an input takes to get there.
///
/// A rollback restores the whole world. So it undoes what you have changed there since, and an entity that came
/// meanwhile may get another handle: keep its `Replicated::id`.
class Client {
 public:
  /// Starts to connect through a transport of your own, or of a `SimulatedLink`.
  explicit Client(std::unique_ptr<Transport> transport, const ClientOptions& options = {});

  /// With ENet over UDP, to `host` or `host:port`. It only fails if it cannot start; see `state`.
  [[nodiscard]] static Result<Client> connect(const std::string& address, const ClientOptions& options = {});

  /// Tells the server.
  ~Client();
  Client(Client&& other) noexcept;
  Client& operator=(Client&& other) noexcept;

  /// Call it once, now or when it has been `greeted`. The world and the schedule must outlive the client, and stay
  /// where they are. The world should hold what is not replicated. If only inputs travel, all of it is replaced.
  void join(World& world, const Schedule& schedule, const Protocol& protocol);

  /// Receives, rolls back if need be, runs the ticks that are due after so many more seconds, and sends. Call it once a
  /// frame, after setting the input. Returns the new ticks, for each of which it uses `options`.
  std::uint32_t update(double seconds, const RunOptions& options = {});

  /// What the coming ticks get. It stays as you set it, but a tick clears each `Press`.
  template <class Input>
  [[nodiscard]] Input& input() {
    return *static_cast<Input*>(input_value(detail::type_of<Input>()));
  }

  /// As `Server::send`. What is sent between `join` and its answer waits for that.
  template <class Message>
  Result<void> send(const Message& message) {
    return send_value(detail::type_of<Message>(), &message);
  }

  /// Those of the last update, in order.
  template <class Message>
  [[nodiscard]] std::vector<Message> messages() const {
    std::vector<Message> all;
    each_message(detail::type_of<Message>(),
                 [&](ClientId /*from*/, const void* message) { all.push_back(*static_cast<const Message*>(message)); });
    return all;
  }

  /// As of the last update.
  [[nodiscard]] ClientState state() const;

  /// Why it is closed, or else empty.
  [[nodiscard]] const std::string& reason() const;

  /// Empty until it is greeted.
  [[nodiscard]] const SaveNotes& server_notes() const;

  /// 0 until the server has let it join.
  [[nodiscard]] ClientId id() const;

  /// The entity with this `Replicated::id`, or null.
  [[nodiscard]] Entity find(std::uint64_t id) const;

  /// How much of the next tick has passed, from 0 up to 1, for drawing between ticks.
  [[nodiscard]] float tick_progress() const;

  /// As of the last update.
  [[nodiscard]] ClientStats stats() const;

 private:
  [[nodiscard]] void* input_value(const detail::TypeInfo& type);
  Result<void> send_value(const detail::TypeInfo& type, const void* message);
  void each_message(const detail::TypeInfo& type, detail::Callback<ClientId, const void*> visit) const;

  std::unique_ptr<detail::net::ClientCore> core_;
};

}  // namespace throng
