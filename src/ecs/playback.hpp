#pragma once

#include "ecs/command_stream.hpp"
#include "ecs/storage.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace throng::detail {

/// Applies recorded commands to a world's storage, one by one.
class Playback {
 public:
  explicit Playback(Storage& storage) : storage_(storage) {}

  /// Forgets the pending entities of earlier playbacks. The streams played after it may use each other's.
  void begin();

  /// Plays the stream and leaves it empty.
  void play(CommandStream& stream);

  /// Destroys the values in a stream that will not be played, and leaves it empty.
  static void drop(CommandStream& stream);

 private:
  /// A stream that has begun to play, and where its entities are in `spawned_`.
  struct Spawner {
    std::uint32_t placeholder_generation;
    std::uint32_t spawns;
    std::size_t first;
  };

  /// Returns the entity that the command spawned, if any.
  Entity apply(const Command& command);
  void move_values_in(const Command& command);
  Entity resolve(Entity entity);
  void resolve_inside(const Description& type, const std::byte* value);

  Storage& storage_;
  std::vector<Spawner> spawners_;
  std::size_t last_spawner_ = 0;
  std::vector<Entity> spawned_;
  std::vector<void*> places_;
};

}  // namespace throng::detail
