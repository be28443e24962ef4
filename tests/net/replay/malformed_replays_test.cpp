// Runs the fuzz target on corrupted replays, and writes its seed corpus.
#include "net/checks.hpp"
#include "net/fuzz_seeds.hpp"
#include "net/replay/fuzz_target.hpp"
#include "net/strategy_game.hpp"
#include "support/files.hpp"

namespace throng::test::strategy {
namespace {

TEST(Replays, MayBeCorruptedBehindTheirChecksums) {
  const TemporaryFolder folder;
  Party party({.protocol = fuzzed_replay_protocol(), .units = 2});
  ASSERT_TRUE(succeeds(party.server.record(folder / "game", {.notes = {{"map", "dunes"}}})));
  Peer& host = party.add_host();
  for (std::uint32_t tick = 0; tick < 20; ++tick, party.run_frame()) {
    host.client.input<Cursor>().x += 1;
    if (tick % 5 == 0) std::ignore = host.client.order(Build{tick});
    if (tick % 7 == 0) std::ignore = host.client.order(March{party.units, 1});
    if (tick == 12) party.add_host();
    if (tick == 17) party.server.resync();
  }
  ASSERT_TRUE(succeeds(party.server.stop_recording()));
  const std::string whole = text_of_file(folder / "game");
  EXPECT_EQ(fuzz_replay(whole), party.tick());
  write_fuzz_seeds("replay", {whole});

  // Without the repair, a changed byte would stop the file from opening, and no step would run.
  Random random(1);
  int played = 0;
  for (int round = 0; round < 300; ++round) {
    std::string changed = whole;
    const std::uint32_t offset = random.below(static_cast<std::uint32_t>(whole.size()));
    changed[offset] = static_cast<char>(changed[offset] ^ 1 << random.below(8));
    played += fuzz_replay(changed) > 0 ? 1 : 0;
  }
  EXPECT_GT(played, 100);
}

}  // namespace
}  // namespace throng::test::strategy
