// Repairs a replay's checksums, so that mutations reach the code behind them, and plays it.
#include "net/replay/fuzz_target.hpp"

#include "core/internal/assert.hpp"
#include "net/replay/replay_format.hpp"
#include "net/strategy_game.hpp"

#include <cstring>

namespace throng::test {
namespace {

/// A record that runs past the end keeps its size, as in a file that was cut short.
void repair_replay_checksums(std::span<std::byte> file) {
  using detail::net::ReplayRecordHeader;
  std::size_t offset = detail::net::replay_magic.size() + sizeof detail::net::replay_format_version;
  while (offset + sizeof(ReplayRecordHeader) <= file.size()) {
    auto header = detail::ByteReader(file.subspan(offset)).read<ReplayRecordHeader>();
    const std::span<std::byte> rest = file.subspan(offset + sizeof header);
    const std::span<std::byte> contents = rest.first(std::min<std::size_t>(header.size, rest.size()));
    header.contents_checksum = detail::checksum_of(contents);
    header.header_checksum = header.expected_header_checksum();
    std::memcpy(&file[offset], &header, sizeof header);
    offset += sizeof header + contents.size();
  }
}

}  // namespace

Protocol fuzzed_replay_protocol() { return strategy::make_protocol(0, 16); }

std::uint64_t fuzz_replay(std::string_view bytes) {
  static const Protocol protocol = fuzzed_replay_protocol();
  static const Schedule schedule = strategy::make_schedule();
  std::vector<std::byte> repaired;
  detail::append_bytes(repaired, std::as_bytes(std::span(bytes)));
  repair_replay_checksums(repaired);
  const Result<ReplayFile> file = ReplayFile::read(std::move(repaired));
  if (!file) return 0;
  THRONG_VERIFY(file->first_tick() == file->keyframe_ticks().front() && file->first_tick() <= file->last_tick());
  std::ignore = file->keyframe_at(file->last_tick());

  Scheduler scheduler({.threads = 1});
  World world(scheduler);
  Result<ReplayPlayer> player = ReplayPlayer::start(*file, world, schedule, protocol);
  if (!player) return 0;
  std::uint64_t steps = 0;
  for (; steps < 100 && !player->is_at_end() && player->step(); ++steps) {
    THRONG_VERIFY(player->tick() <= file->last_tick());
    std::ignore = player->events<strategy::Wall>();
  }

  // Seeking must also work after a failure.
  if (player->seek(file->keyframe_ticks().back() + 2)) std::ignore = player->step();
  return steps;
}

}  // namespace throng::test

#ifdef THRONG_FUZZ_TARGET
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  throng::test::fuzz_replay({data, size});
  return 0;
}
#endif
