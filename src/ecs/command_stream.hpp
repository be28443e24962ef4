// Recorded commands. Each system and each batch of a parallel query has a stream of its own, so recording takes no
// lock, and the order of playback is fixed by where the streams hang rather than by who finished first.
#pragma once

#include <throng/core/memory.hpp>
#include <throng/ecs/commands.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace throng::detail {

struct Command {
  CommandKind kind;

  /// For a fork, the number of streams at `values`.
  std::uint32_t branches = 0;
  Entity target = {};
  const Signature* bundle = nullptr;

  /// The bundle's components, laid out as `next_value` finds them.
  std::byte* values = nullptr;
};

/// Returns the place of a command's next component, and moves `cursor` past it.
inline std::byte* next_value(std::byte*& cursor, const TypeInfo& type) {
  const auto address = reinterpret_cast<std::size_t>(cursor);
  std::byte* value = cursor + (align_up(address, type.alignment) - address);
  cursor = value + type.size;
  return value;
}

/// Commands fill a block from the front, and their values from the back.
struct CommandBlock {
  CommandBlock* next;
  Command* end;
  std::byte* values;
  std::size_t size;

  [[nodiscard]] std::span<Command> commands() { return {reinterpret_cast<Command*>(this + 1), end}; }
};

struct CommandStream {
  CommandBlock* first = nullptr;
  CommandBlock* last = nullptr;

  /// The placeholder of its nth spawn has index n and this generation. 0 until there is a spawn.
  std::uint32_t placeholder_generation = 0;
  std::uint32_t spawns = 0;
};

/// The memory of the streams that play back together.
struct CommandStore {
  explicit CommandStore(std::atomic<std::uint32_t>& counter) : spawning_streams(counter) {}

  FrameMemory memory;

  /// The world's count of streams that have spawned. It tells their placeholders apart.
  std::atomic<std::uint32_t>& spawning_streams;
};

inline std::span<CommandStream> branches_of(const Command& fork) {
  return {reinterpret_cast<CommandStream*>(fork.values), fork.branches};
}

/// Records a point at which the streams of a parallel query's batches play, one after another.
class CommandFork {
 public:
  CommandFork(Commands& parent, std::size_t branches);

  /// Call it in the batch that will record.
  [[nodiscard]] Commands branch(std::size_t index) const { return {store_, streams_[index]}; }

 private:
  CommandStore& store_;
  CommandStream* streams_;
};

}  // namespace throng::detail
