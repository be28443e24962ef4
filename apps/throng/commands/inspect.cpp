// `throng inspect`: prints the types and entities of a save or a baked scene, or a summary of a replay.
#include <throng/save.hpp>

#include "cli/console.hpp"
#include "cli/json.hpp"
#include "commands/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

namespace app {

using namespace throng;

namespace {

std::string replay_as_json(const ReplayFile& replay) {
  const Json summary{{"replay", true},
                     {"release", replay.release()},
                     {"first_tick", replay.first_tick()},
                     {"last_tick", replay.last_tick()},
                     {"cut_short", replay.is_cut_short()},
                     {"keyframes", replay.keyframe_ticks()},
                     {"notes", replay.notes()}};
  return summary.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string replay_as_text(const ReplayFile& replay) {
  std::string text = fmt::format("a replay of ticks {} to {}{}, recorded with Throng {}\n", replay.first_tick(),
                                 replay.last_tick(), replay.is_cut_short() ? ", cut short" : "", replay.release());
  text += fmt::format("keyframes: {}\nnotes:\n", fmt::join(replay.keyframe_ticks(), " "));
  for (const auto& [key, value] : replay.notes()) text += fmt::format("  {:?}: {:?}\n", key, value);
  return text;
}

int inspect_replay(const FileRequest& request) {
  const Result<ReplayFile> replay = ReplayFile::open(request.input);
  if (!replay) return fail(exit_bad_input, replay.error().message.c_str());
  return print(request.json ? replay_as_json(*replay) : replay_as_text(*replay));
}

}  // namespace

int inspect_command(const FileRequest& request) {
  if (ReplayFile::is_replay(request.input)) return inspect_replay(request);
  constexpr std::uint32_t default_text_limit = 10;
  InspectOptions options{.json = request.json};
  if (request.limit || !request.json) options.max_entities = request.limit.value_or(default_text_limit);
  return finish(SavedWorld::open(request.input).and_then([&](const SavedWorld& saved) {
    return saved.inspect(std::cout, options);
  }));
}

}  // namespace app
