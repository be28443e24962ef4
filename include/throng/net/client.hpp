// The client of a networked game.
#pragma once

#include <throng/core/error.hpp>
#include <throng/ecs/detail/erased_callable.hpp>
#include <throng/ecs/schedule.hpp>
#include <throng/net/components.hpp>
#include <throng/net/desync.hpp>
#include <throng/net/key.hpp>
#include <throng/net/pace.hpp>
#include <throng/net/protocol.hpp>
#include <throng/net/replay.hpp>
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

/// Options for a `Client`. A value out of range is misuse.
struct ClientOptions {
  /// The server's pre-shared key, if it has one.
  std::optional<NetKey> key = {};

  /// How far behind the newest snapshot interpolated entities are shown, from 0 to 1 seconds. Twice the measured jitter
  /// is added to it.
  double interpolation_delay = 0.1;

  /// The time in which the visible error of a misprediction falls to about a third, from 0 to 60 seconds. With 0,
  /// corrections are not smoothed.
  double smoothing_time = 0.1;

  /// The client closes if the server is silent for this many seconds.
  double timeout = 10;

  /// In lockstep, the most bytes that the server's world may take, both as a save and once it is loaded.
  std::uint32_t max_world_bytes = 1U << 30U;

  /// Whether to watch instead of playing. A spectator takes no player's place, and systems never hear of it.
  bool is_spectator = false;

  /// An earlier client's `Client::reconnect_token`, to return as that player.
  std::optional<NetKey> reconnect_token = {};
};

/// When `Client::events` gives an event.
enum class EventTiming : std::uint8_t {
  /// As soon as this client's world shows it. A wrong prediction can give an event that never happens.
  predicted,

  /// Once the server has decided its tick. These are exactly the events that the server's world had.
  confirmed
};

/// The stages of a connection, in the order in which they occur.
enum class ClientState : std::uint8_t {
  /// The handshake is in progress.
  connecting,

  /// `Client::server_notes` is available. The server waits a minute for `Client::join`.
  greeted,

  /// The client has asked to join, and waits for the first state.
  joining,

  /// The world is in sync with the server, and `Client::update` runs ticks.
  playing,

  /// The connection has ended. `Client::reason` says why, and `Client::reconnect` makes a new one.
  closed
};

/// A client's counters since it connected.
struct ClientStats {
  /// The number of rollbacks.
  std::uint64_t rollbacks = 0;

  /// The total number of ticks that rollbacks have run again.
  std::uint64_t replayed_ticks = 0;

  /// With replication, the rollbacks in which a predicted entity had wrong values, as opposed to only being spawned or
  /// destroyed. An error of a rigid body that is too small to see does not count.
  std::uint64_t corrections = 0;

  /// The newest tick whose starting state has been checked against the server.
  std::uint64_t confirmed_tick = 0;

  /// In lockstep, `World::hash` at the start of `confirmed_tick`. It is 0 for a local player.
  std::uint64_t confirmed_hash = 0;

  /// In lockstep, the number of desyncs. The server repairs each by sending a new save.
  std::uint64_t desyncs = 0;

  /// The tick in which the last desync began. Until its report arrives, it is the tick in which it was detected.
  std::uint64_t desync_tick = 0;

  /// The connection's traffic and latency.
  TrafficStats traffic = {};

  /// In lockstep, how many ticks the client may now predict.
  std::uint32_t max_predicted_ticks = 0;

  /// In lockstep, the depth of the jitter buffer: the seconds by which a tick's inputs may be late and stall nothing.
  double jitter_buffer = 0;
};

/// Keeps a world in sync with a server's world, and ahead of it by the time that an input takes to reach the server.
///
/// A rollback restores the whole world. It therefore undoes any change that you have made between updates, and an
/// entity that was spawned since may get another handle. Keep the entity's `Replicated::id`, and call `find`.
///
/// The client of a player on the server's own machine comes from `Server::add_local_player`, and works in the same way.
class Client {
 public:
  /// Starts to connect through your own transport, or through an end of a `SimulatedLink`.
  explicit Client(std::unique_ptr<Transport> transport, const ClientOptions& options = {});

  /// Starts to connect over UDP to `host`, `host:port` or `[IPv6 address]:port`. It fails only if the address is
  /// invalid or no socket can be opened.
  ///
  /// Any later failure shows in `state` and `reason`.
  [[nodiscard]] static Result<Client> connect(const std::string& address, const ClientOptions& options = {});

  /// Notifies the server that this client has left.
  ~Client();

  Client(Client&& other) noexcept;
  Client& operator=(Client&& other) noexcept;

  /// Joins the game. Call it once, either at once or when the state is `greeted`. The world and the schedule must
  /// outlive the client, and must not be moved. With replication, the world should already hold everything that is not
  /// replicated, such as the level and prefabs. In lockstep, the server's world replaces all of it.
  void join(World& world, const Schedule& schedule, const Protocol& protocol);

  /// Connects again to the address given to `connect`, as the same player. It drops the present connection, if there is
  /// one. Orders that the server has not received are sent again, but messages may be lost. Calling this for a client
  /// that `connect` did not make is misuse.
  [[nodiscard]] Result<void> reconnect();

  /// Like `reconnect()`, through a new transport of your own.
  void reconnect(std::unique_ptr<Transport> transport);

  /// Advances by `seconds` of real time: receives, rolls back if necessary, runs the ticks that are due, and sends.
  /// Call it once a frame, after setting the input. Returns the number of new ticks, each of which is run with
  /// `options`. A local player runs nothing, and returns the ticks that its server has run since the last call.
  std::uint32_t update(double seconds, const RunOptions& options = {});

  /// The input for the coming ticks. It keeps the values that you set, except that a tick clears each `Press`. Calling
  /// this before `join`, or for a type that is not the protocol's input, is misuse.
  template <class Input>
  [[nodiscard]] Input& input() {
    return *static_cast<Input*>(input_value(detail::type_of<Input>()));
  }

  /// Gives an order, which systems receive exactly once as a `PlayerOrder`, whatever is lost. While the game is paused
  /// or the client is still connecting, it waits for the next tick. Fails if the client is closed or a spectator, or if
  /// the order exceeds `max_message_bytes`. Calling this before `join` is misuse.
  template <class Order>
  Result<void> order(const Order& order) {
    return order_value(detail::type_of<Order>(), &order);
  }

  /// Sends a message to the server, reliably and in order. It is queued until the server has accepted the join. Fails
  /// if the client is closed, or if the message exceeds `max_message_bytes`. Calling this before `join` is misuse.
  template <class Message>
  Result<void> send(const Message& message) {
    return send_value(detail::type_of<Message>(), &message);
  }

  /// The messages of this type that arrived in the last update, in order.
  template <class Message>
  [[nodiscard]] std::vector<Message> messages() const {
    std::vector<Message> all;
    each_message(detail::type_of<Message>(),
                 [&](ClientId /*from*/, const void* message) { all.push_back(*static_cast<const Message*>(message)); });
    return all;
  }

  /// The events that are new in the last update, for a type that `Protocol::event` names. Each event is given once for
  /// each timing, whoever caused it, and however often its tick is replayed.
  template <class Event>
  [[nodiscard]] std::vector<Event> events(EventTiming timing = EventTiming::predicted) const {
    std::vector<Event> all;
    each_event(detail::type_of<Event>(), timing,
               [&](const void* event) { all.push_back(*static_cast<const Event*>(event)); });
    return all;
  }

  /// In lockstep, asks the server to pause or to resume the game. Fails unless this is a playing client that is local,
  /// or that `ServerOptions::players_set_pace` allows.
  Result<void> set_paused(bool is_paused);

  /// Like `set_paused`, for the game speed. One outside `min_game_speed` to `max_game_speed` is misuse.
  Result<void> set_speed(float speed);

  /// The pause and the speed, as of the last update.
  [[nodiscard]] const GamePace& pace() const;

  /// In lockstep, starts to write the confirmed ticks to a replay, and replaces any file at `path`. Fails if the client
  /// is already recording. A local player's recording is the server's, and lasts as long as that. Calling this before
  /// `join` is misuse.
  [[nodiscard]] Result<void> record(const std::string& path, const RecordOptions& options = {});

  /// Finishes the replay, if one is being recorded, and fails if any of it could not be written. The destructor also
  /// finishes it, but cannot report a failure.
  [[nodiscard]] Result<void> stop_recording();

  /// The report of a desync that was completed in the last update, or null.
  [[nodiscard]] const DesyncReport* desync_report() const;

  /// The secret with which this player proves who they are, once the server has accepted the join. `reconnect` uses it.
  /// To return after a crash, save it, and pass it as `ClientOptions::reconnect_token`.
  [[nodiscard]] const std::optional<NetKey>& reconnect_token() const;

  /// The state as of the last update.
  [[nodiscard]] ClientState state() const;

  /// Why the client is closed. It is empty in any other state.
  [[nodiscard]] const std::string& reason() const;

  /// Whether the client is closed because either side fell silent, so that `reconnect` is worth trying. It is false if
  /// the server has refused or dropped the client, or has shut down.
  [[nodiscard]] bool was_lost() const;

  /// The server's `ServerOptions::notes`. They are empty until the state is `greeted`.
  [[nodiscard]] const SaveNotes& server_notes() const;

  /// This client's id, or 0 until the server has accepted the join.
  [[nodiscard]] ClientId id() const;

  /// The entity in this client's world that has this `Replicated::id`, or null.
  [[nodiscard]] Entity find(std::uint64_t id) const;

  /// The fraction of the next tick that has passed, from 0 up to 1, for drawing between ticks. In lockstep, the
  /// world's tick plus this never decreases.
  [[nodiscard]] float tick_progress() const;

  /// The counters as of the last update.
  [[nodiscard]] ClientStats stats() const;

 private:
  friend class Server;
  explicit Client(std::unique_ptr<detail::net::ClientCore> core);

  [[nodiscard]] void* input_value(const detail::TypeInfo& type);
  Result<void> send_value(const detail::TypeInfo& type, const void* message);
  Result<void> order_value(const detail::TypeInfo& type, const void* order);
  void each_event(const detail::TypeInfo& type, EventTiming timing, detail::Callback<const void*> visit) const;
  void each_message(const detail::TypeInfo& type, detail::Callback<ClientId, const void*> visit) const;

  std::unique_ptr<detail::net::ClientCore> core_;
};

}  // namespace throng
