// Recording a lockstep game to a file, and playing it back. docs/replays.md is the manual.
#pragma once

#include <throng/core/error.hpp>
#include <throng/ecs/detail/erased_callable.hpp>
#include <throng/ecs/schedule.hpp>
#include <throng/net/protocol.hpp>
#include <throng/save/saved_world.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace throng {

namespace detail::net {
class ReplayReader;
class Playback;
}  // namespace detail::net

/// Options for `Server::record` and `Client::record`.
struct RecordOptions {
  /// Metadata of your own, such as the name of the map. The replay and each of its keyframes carry it.
  SaveNotes notes = {};

  /// The game time between keyframes, from 1 to 86,400 seconds. A keyframe is a compressed save, so a shorter interval
  /// makes seeking faster and the file larger.
  double seconds_per_keyframe = 30;
};

/// An open replay: a starting save, every tick's inputs and orders, and periodic hashes and keyframes. It can be read
/// without knowing the game's types. Copies share the open file.
class ReplayFile {
 public:
  /// Opens a file, and verifies its checksums. A damaged file is refused. One that was cut short opens, if its first
  /// keyframe is whole.
  [[nodiscard]] static Result<ReplayFile> open(const std::string& path);

  /// Like `open`, for a file in memory. `name` stands for the file in error messages.
  [[nodiscard]] static Result<ReplayFile> read(std::vector<std::byte> bytes, const std::string& name = "replay");

  /// Whether a file starts like a replay, damaged or not.
  [[nodiscard]] static bool is_replay(const std::string& path);

  /// The version of Throng that recorded it.
  [[nodiscard]] const std::string& release() const;

  /// The `RecordOptions::notes` that it was recorded with.
  [[nodiscard]] const SaveNotes& notes() const;

  /// The `Time::tick` of the first state.
  [[nodiscard]] std::uint64_t first_tick() const;

  /// The `Time::tick` of the last state.
  [[nodiscard]] std::uint64_t last_tick() const;

  /// Whether the recording never finished, as after a crash. It then plays as far as it is whole.
  [[nodiscard]] bool is_cut_short() const;

  /// The `Time::tick` of each keyframe, in order.
  [[nodiscard]] std::vector<std::uint64_t> keyframe_ticks() const;

  /// Returns the last keyframe at or before a tick, or else the first. It is an ordinary save, so it still opens when
  /// the rules have changed and the replay no longer plays.
  [[nodiscard]] Result<SavedWorld> keyframe_at(std::uint64_t tick) const;

  /// Like `keyframe_at`, but it writes the save to a file.
  [[nodiscard]] Result<void> write_keyframe_at(std::uint64_t tick, const std::string& path) const;

 private:
  friend class ReplayPlayer;
  explicit ReplayFile(std::shared_ptr<const detail::net::ReplayReader> reader) : reader_(std::move(reader)) {}

  std::shared_ptr<const detail::net::ReplayReader> reader_;
};

/// Plays a replay in a world, and checks every hash on the way. The world and the schedule must outlive the player, and
/// must not be moved. After a failure, only `seek` can continue.
class ReplayPlayer {
 public:
  /// Replaces the world's state with the replay's first. It fails if the replay was recorded with another protocol or
  /// `ProtocolOptions::version`, or by a release of Throng that simulates differently.
  [[nodiscard]] static Result<ReplayPlayer> start(const ReplayFile& replay, World& world, const Schedule& schedule,
                                                  const Protocol& protocol);

  ~ReplayPlayer();
  ReplayPlayer(ReplayPlayer&& other) noexcept;
  ReplayPlayer& operator=(ReplayPlayer&& other) noexcept;

  /// Runs the next tick, or does nothing at the end. It fails if the world's hash differs from the recorded one.
  [[nodiscard]] Result<void> step(const RunOptions& options = {});

  /// Goes forward or back to a tick, through the nearest keyframe before it. A tick outside the replay is clamped, and
  /// one in a gap of the recording gives the first state after the gap.
  [[nodiscard]] Result<void> seek(std::uint64_t tick);

  /// The world's `Time::tick`.
  [[nodiscard]] std::uint64_t tick() const;

  /// The notes of the keyframe that was loaded last. See `Server::set_recording_notes`.
  [[nodiscard]] const SaveNotes& notes() const;

  /// Whether the last tick has been run.
  [[nodiscard]] bool is_at_end() const;

  /// The number of recorded hashes that have been compared with the world's so far.
  [[nodiscard]] std::uint64_t hashes_checked() const;

  /// The events of the last `step`, for a type that `Protocol::event` names. A `seek` has none.
  template <class Event>
  [[nodiscard]] std::vector<Event> events() const {
    std::vector<Event> all;
    each_event(detail::type_of<Event>(), [&](const void* event) { all.push_back(*static_cast<const Event*>(event)); });
    return all;
  }

 private:
  explicit ReplayPlayer(std::unique_ptr<detail::net::Playback> playback);

  void each_event(const detail::TypeInfo& type, detail::Callback<const void*> visit) const;

  std::unique_ptr<detail::net::Playback> playback_;
};

}  // namespace throng
