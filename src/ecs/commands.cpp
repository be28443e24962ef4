#include <throng/ecs/commands.hpp>

#include "core/misuse.hpp"
#include "ecs/command_stream.hpp"
#include "jobs/scope.hpp"

#include <algorithm>
#include <memory>
#include <new>

namespace throng {
namespace detail {
namespace {

std::size_t room_in(const CommandBlock& block) {
  return static_cast<std::size_t>(block.values - reinterpret_cast<const std::byte*>(block.end));
}

/// Blocks start small because most batches record little.
[[gnu::noinline]] void add_block(CommandStore& store, CommandStream& stream, std::size_t room) {
  constexpr std::size_t first_size = 256;
  constexpr std::size_t largest_size = std::size_t{32} << 10U;
  const std::size_t usual_size = stream.last != nullptr ? std::min(2 * stream.last->size, largest_size) : first_size;
  const std::size_t size = align_up(std::max(usual_size, sizeof(CommandBlock) + room), cache_line);

  auto* bytes = static_cast<std::byte*>(store.memory.allocate(size, cache_line));
  auto* block = new (bytes) CommandBlock{nullptr, nullptr, bytes + size, size};
  block->end = reinterpret_cast<Command*>(block + 1);
  (stream.last != nullptr ? stream.last->next : stream.first) = block;
  stream.last = block;
}

Command& append(CommandStore& store, CommandStream& stream, const Command& command, std::size_t value_bytes = 0) {
  const std::size_t room = sizeof(Command) + value_bytes;
  if (stream.last == nullptr || room_in(*stream.last) < room) add_block(store, stream, room);
  CommandBlock& block = *stream.last;
  block.values -= value_bytes;
  Command& added = *new (block.end++) Command(command);
  added.values = block.values;
  return added;
}

Entity next_placeholder(CommandStore& store, CommandStream& stream) {
  if (stream.spawns == 0) {
    stream.placeholder_generation = store.spawning_streams.fetch_add(1, std::memory_order_relaxed) | ~last_generation;
  }
  return {stream.spawns++, stream.placeholder_generation};
}

}  // namespace

CommandFork::CommandFork(Commands& parent, std::size_t branches) : store_(parent.store_) {
  parent.check_owner();
  streams_ = static_cast<CommandStream*>(store_.memory.allocate(branches * sizeof(CommandStream), cache_line));
  std::uninitialized_value_construct_n(streams_, branches);
  const Command fork{.kind = CommandKind::fork, .branches = static_cast<std::uint32_t>(branches)};
  append(store_, parent.stream_, fork).values = reinterpret_cast<std::byte*>(streams_);
}

}  // namespace detail

Commands::Commands(detail::CommandStore& store, detail::CommandStream& stream)
    : store_(store), stream_(stream), owner_(detail::JobScope::current()) {}

void Commands::check_owner() const {
  if (owner_ == detail::JobScope::current()) [[likely]] return;
  detail::misuse(
      "a parallel loop or a job records into Commands that it does not own, which would race. "
      "Call par_each(commands, callable), and record into the Commands& that the callable is given.");
}

void Commands::destroy(detail::CommandTarget target) {
  check_owner();
  detail::append(store_, stream_, {.kind = detail::CommandKind::destroy, .target = target.entity});
}

void Commands::record_removal(Entity target, const detail::Signature& bundle) {
  check_owner();
  detail::append(store_, stream_, {.kind = detail::CommandKind::remove, .target = target, .bundle = &bundle});
}

Entity Commands::record(detail::CommandKind kind, Entity target, const detail::Signature& bundle, void** places) {
  check_owner();
  std::size_t value_bytes = 0;
  for (const detail::Term& term : bundle.terms) value_bytes += term.type->size + term.type->alignment - 1;
  std::byte* cursor =
      detail::append(store_, stream_, {.kind = kind, .target = target, .bundle = &bundle}, value_bytes).values;
  for (const detail::Term& term : bundle.terms) *places++ = detail::next_value(cursor, *term.type);
  return kind == detail::CommandKind::add ? Entity{} : detail::next_placeholder(store_, stream_);
}

}  // namespace throng
