// The messages about a desync, and its report.
#include "net/lockstep/desync.hpp"

#include <throng/save/load.hpp>

#include "core/internal/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace throng {
namespace detail::net {

DesyncNotice DesyncNotice::of(const StateHistory& history, std::uint64_t agreed_tick, std::uint64_t failed_tick) {
  DesyncNotice notice{agreed_tick, failed_tick};
  if (failed_tick > agreed_tick + 1) notice.hashes = history.rerun_hashes(agreed_tick, failed_tick);
  return notice;
}

BitWriter DesyncNotice::write() const {
  BitWriter out = begin_message(MessageType::desync);
  write_tick(out, agreed_tick);
  write_tick(out, failed_tick);
  out.write_varint(hashes.size());
  for (const std::uint32_t hash : hashes) out.write_bits(hash, 32);
  return out;
}

DesyncNotice DesyncNotice::read(BitReader& in) {
  DesyncNotice notice{read_tick(in), read_tick(in)};
  notice.hashes.resize(in.read_bounded(StateHistory::max_rerun_ticks));
  for (std::uint32_t& hash : notice.hashes) hash = static_cast<std::uint32_t>(in.read_bits(32));
  in.require(notice.agreed_tick < notice.failed_tick);
  return notice;
}

DesyncState DesyncState::find(const StateHistory& history, const DesyncNotice& notice) {
  DesyncState state{notice.agreed_tick + 1, notice.failed_tick};
  if (!notice.hashes.empty()) {
    const std::vector<std::uint32_t> hashes = history.rerun_hashes(notice.agreed_tick, notice.failed_tick);
    const auto [own, theirs] = std::ranges::mismatch(hashes, notice.hashes);
    if (own != hashes.end() && theirs != notice.hashes.end())
      state.tick = state.earliest_tick += static_cast<std::uint64_t>(own - hashes.begin());
  }
  state.save = history.save_of(state.tick);
  return state;
}

BitWriter DesyncState::write() const {
  BitWriter out = begin_message(MessageType::desync_state);
  write_tick(out, earliest_tick);
  write_tick(out, tick);
  out.write_bytes(save);
  return out;
}

DesyncState DesyncState::read(BitReader& in) {
  DesyncState state{read_tick(in), read_tick(in)};
  append_bytes(state.save, in.read_remaining());
  in.require(state.earliest_tick > 0 && state.earliest_tick <= state.tick);
  return state;
}

DesyncReport make_desync_report(const StateHistory& history, DesyncState server, Scheduler& scheduler,
                                std::uint64_t max_memory) {
  DesyncReport report{.tick = server.tick - 1,
                      .earliest_tick = server.earliest_tick - 1,
                      .server_save = std::move(server.save),
                      .client_save = history.save_of(server.tick)};

  // A diff of worlds covers exactly what the hash does, where one of files would also name unhashed values.
  const auto load = [&](World& world, const ByteVector& save) {
    return SavedWorld::read(save).and_then([&](const SavedWorld& saved) {
      return load_world(world, saved, {.allow_losses = true, .max_memory = max_memory});
    });
  };
  World first(scheduler);
  World second(scheduler);
  if (load(first, report.server_save) && load(second, report.client_save)) report.differences = diff(first, second);
  return report;
}

}  // namespace detail::net

std::string DesyncReport::text() const {
  const std::string when =
      earliest_tick == tick ? fmt::format("in tick {}", tick) : fmt::format("in ticks {} to {}", earliest_tick, tick);
  if (differences.empty()) return fmt::format("the worlds diverged {}, but those states were no longer kept", when);
  return fmt::format("the server's and the client's worlds diverged {}: {}", when, differences.front().text());
}

Result<void> DesyncReport::write(const std::string& prefix) const {
  const auto write_save = [&](const char* peer, detail::Bytes save) -> Result<void> {
    if (save.empty()) return failure(fmt::format("the {} no longer had its state of tick {}", peer, tick));
    return detail::save_bytes(fmt::format("{}-{}.throng", prefix, peer), detail::Durability::only_copy, save);
  };
  return write_save("client", client_save).and_then([&] { return write_save("server", server_save); });
}

}  // namespace throng
