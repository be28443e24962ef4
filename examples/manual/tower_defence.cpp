// A co-op tower defence in lockstep: a host and a guest give orders, hear each other's towers go up, and the game is
// recorded and played back.
// prints: 6 towers; the host heard 6 and the guest 6; the replay ends on the same hash
#include <throng/net.hpp>

#include <cstdio>
#include <filesystem>

using namespace throng;

// An order. It may hold lists, such as the units that are selected.
struct BuildTower {
  int cell = 0;
};
THRONG_DESCRIBE(BuildTower, "game.BuildTower", cell);

struct Tower {
  int cell = 0;
};
THRONG_DESCRIBE(Tower, "game.Tower", cell);

// An event for the sound.
struct TowerBuilt {
  int cell = 0;
};
THRONG_DESCRIBE(TowerBuilt, "game.TowerBuilt", cell);

// Every peer runs this, with the same orders in the same tick.
void build_towers(Events<PlayerOrder<BuildTower>> orders, Commands& commands) {
  for (const PlayerOrder<BuildTower>& given : orders) {
    if (given.order.cell < 0 || given.order.cell >= 1000) continue;
    commands.spawn(Tower{given.order.cell}, Owner{given.player});
    commands.send(TowerBuilt{given.order.cell});
  }
}

// One frame of the game, which is the same for the host, for a guest, and for somebody who plays alone.
Result<void> play_frame(Client& player, int frame, std::size_t& sounds) {
  const bool has_clicked = frame == 100 || frame == 101 || frame == 150;
  const Result<void> given = has_clicked ? player.order(BuildTower{frame + 200 * player.id()}) : Result<void>();
  player.update(1.0 / 60);
  sounds += player.events<TowerBuilt>().size();
  return given;
}

Result<std::uint64_t> final_hash_of(const std::string& path, const Schedule& tick, const Protocol& protocol) {
  Scheduler scheduler;
  World world(scheduler);
  const Result<ReplayFile> replay = ReplayFile::open(path);
  if (!replay) return failure(replay.error().message);
  Result<ReplayPlayer> player = ReplayPlayer::start(*replay, world, tick, protocol);
  if (!player) return failure(player.error().message);
  while (!player->is_at_end()) {
    if (const Result<void> done = player->step(); !done) return failure(done.error().message);
  }
  return world.hash();
}

int main() {
  Protocol protocol({.version = "1.0", .mode = NetMode::inputs_only});
  protocol.order<BuildTower>().event<TowerBuilt>();

  Schedule tick;
  tick.add("build towers", build_towers);

  // The host has one world, which is both the server's and the one that it draws.
  Scheduler scheduler;
  SimulatedLink link;
  World world(scheduler);
  Server server(world, tick, protocol, link.server_end());
  Result<Client> host = server.add_local_player();
  if (!host) return 1;

  // A guest's world starts empty, and is sent a save of the host's.
  World guest_world(scheduler);
  Client guest(link.client_end({.round_trip = 0.15, .loss = 0.1F}));
  guest.join(guest_world, tick, protocol);

  const std::string path = "tower_defence.treplay";
  if (!server.record(path, {.notes = {{"map", "dunes"}}})) return 1;

  std::size_t host_sounds = 0;
  std::size_t guest_sounds = 0;
  for (int frame = 0; frame < 300; ++frame) {
    link.advance(1.0 / 60);
    server.update(1.0 / 60);
    if (!play_frame(*host, frame, host_sounds) || !play_frame(guest, frame, guest_sounds)) return 1;
  }

  if (!server.stop_recording()) return 1;
  const Result<std::uint64_t> hash = final_hash_of(path, tick, protocol);
  std::printf("%zu towers; the host heard %zu and the guest %zu; the replay ends on %s hash\n",
              guest_world.query<With<Tower>>().count(), host_sounds, guest_sounds,
              hash && *hash == world.hash() ? "the same" : "another");
  std::filesystem::remove(path);
}
