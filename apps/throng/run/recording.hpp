// `--record`: which games can be recorded, and with what notes.
#pragma once

#include "cli/request.hpp"
#include "run/run_notes.hpp"
#include "samples/solo_game.hpp"

namespace app {

/// Fails if the sample uses replication, for which `option` is not available. Call it once the sample has its options,
/// which may come from a save or from a server.
[[nodiscard]] inline throng::Result<void> require_lockstep(const samples::Sample& sample, const std::string& option) {
  if (sample.is_lockstep()) return {};
  return throng::failure(option + " needs a lockstep game, and this " + sample.name() +
                         " replicates its state to its clients. Start it with --mode inputs-only");
}

/// The notes of a `SoloGame`'s replay. They tell it from that of a networked game, whose protocol may differ.
[[nodiscard]] inline throng::SaveNotes notes_of_solo_game(samples::Sample& sample, std::uint64_t seed) {
  throng::SaveNotes notes = notes_of_run(sample, seed);
  notes["solo"] = "true";
  return notes;
}

/// The protocol that a replay with these notes was recorded with.
[[nodiscard]] inline throng::Protocol protocol_of_replay(const samples::Sample& sample,
                                                         const throng::SaveNotes& notes) {
  return notes.contains("solo") ? samples::SoloGame::protocol_for(sample) : sample.protocol();
}

/// Starts to record the `Server` or a `Client` of a networked game, if the settings ask for it.
template <class Peer>
[[nodiscard]] throng::Result<void> start_recording(Peer& peer, samples::Sample& sample, const RunSettings& settings) {
  if (!settings.record) return {};
  return peer.record(*settings.record, {.notes = notes_of_run(sample, settings.seed)});
}

/// The same for a single-player game.
[[nodiscard]] inline throng::Result<void> start_recording(samples::SoloGame& game, samples::Sample& sample,
                                                          const RunSettings& settings) {
  if (!settings.record) return {};
  return game.server().record(*settings.record, {.notes = notes_of_solo_game(sample, settings.seed)});
}

}  // namespace app
