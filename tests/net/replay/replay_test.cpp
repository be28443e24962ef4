// Recording and playing replays, and what becomes of files that are cut short, damaged or from other rules.
#include "net/checks.hpp"
#include "net/replay/replay_format.hpp"
#include "net/strategy_game.hpp"
#include "support/files.hpp"
#include "support/misuse.hpp"

namespace throng::test::strategy {
namespace {

class Replay : public testing::Test {
 protected:
  Replay() {
    EXPECT_TRUE(succeeds(party.server.record(path, {.notes = {{"map", "dunes"}}, .seconds_per_keyframe = 1})));
  }

  /// Plays with a host and a guest, and notes the server's hash of every state.
  void play(int ticks) {
    if (party.peers.empty()) {
      party.add_host();
      party.add();
    }
    for (; ticks > 0; --ticks) {
      hashes[party.tick()] = party.world.hash();
      for (Peer& peer : party.peers) {
        if (random.chance(0.1F)) peer.client.input<Cursor>() = {random.uniform(-1, 1), {1}};
        if (random.chance(0.1F)) {
          EXPECT_TRUE(succeeds(peer.client.order(March{party.units, random.uniform(0, 1)})));
        }
      }
      party.run_frame();
      hashes[party.tick()] = party.world.hash();
    }
  }

  ByteVector finished_file(int ticks) {
    play(ticks);
    EXPECT_TRUE(succeeds(party.server.stop_recording()));
    const std::string text = text_of_file(path);
    const detail::Bytes bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
  }

  Result<ReplayPlayer> start(const ReplayFile& file) {
    return ReplayPlayer::start(file, world, party.schedule, party.options.protocol);
  }

  /// Plays a whole file, and returns the tick that it ends in.
  Result<std::uint64_t> play_back(const Result<ReplayFile>& file) {
    Result<ReplayPlayer> player = file.and_then([&](const ReplayFile& opened) { return start(opened); });
    Result<void> done = player.map([](const ReplayPlayer& /*started*/) {});
    while (done && !player->is_at_end()) done = player->step();
    return done.map([&] { return player->tick(); });
  }

  TemporaryFolder folder;
  std::string path = folder / "game.treplay";
  Party party{{.conditions = {.round_trip = 0.1}}};
  Random random{1};
  std::map<std::uint64_t, std::uint64_t> hashes;
  World world{party.scheduler};
};

TEST_F(Replay, GivesEveryStateAndEventOfTheGame) {
  const ReplayFile file = ReplayFile::read(finished_file(200)).value();
  EXPECT_EQ(std::tuple(file.first_tick(), file.last_tick(), file.is_cut_short()), std::tuple(0U, 200U, false));
  EXPECT_THAT(file.keyframe_ticks(), testing::ElementsAre(0, 60, 120, 180));
  EXPECT_EQ(file.keyframe_at(130).value().notes().at("map"), "dunes");
  ReplayPlayer player = start(file).value();
  std::size_t bangs = 0;
  while (!player.is_at_end()) {
    ASSERT_TRUE(succeeds(player.step()));
    ASSERT_EQ(world.hash(), hashes.at(player.tick()));
    bangs += player.events<Bang>().size();
  }
  EXPECT_EQ(bangs, party.peers[0].confirmed_bangs.size());
  EXPECT_GT(player.hashes_checked(), 200U);
}

TEST_F(Replay, SeeksToAnyTickInEitherDirection) {
  ReplayPlayer player = start(ReplayFile::read(finished_file(200)).value()).value();
  for (int seek = 0; seek < 60; ++seek) {
    const std::uint64_t tick = random.below(220);
    ASSERT_TRUE(succeeds(player.seek(tick)));
    ASSERT_EQ(player.tick(), std::min<std::uint64_t>(tick, 200));
    ASSERT_EQ(world.hash(), hashes.at(player.tick()));
    ASSERT_EQ(player.is_at_end(), tick >= 200);
  }
}

TEST_F(Replay, FollowsEditsAndTheirNotesToTheLastOne) {
  for (const char* map : {"hills", "swamp"}) {
    play(10);
    party.world.spawn(Unit{});
    party.server.set_recording_notes({{"map", map}});
    party.server.resync();
  }
  ASSERT_TRUE(succeeds(party.server.stop_recording()));
  EXPECT_TRUE(ReplayFile::is_replay(path));
  EXPECT_FALSE(ReplayFile::is_replay(folder.write("other.treplay", "THRONG")));
  ReplayPlayer player = start(ReplayFile::open(path).value()).value();
  for (const auto& [tick, map] : {std::pair(15U, "hills"), std::pair(9U, "dunes"), std::pair(20U, "swamp")}) {
    ASSERT_TRUE(succeeds(player.seek(tick)));
    EXPECT_EQ(player.notes().at("map"), map);
  }
  EXPECT_EQ(world.hash(), party.world.hash());
}

TEST_F(Replay, LosesLessThanASecondInACrash) {
  for (const int ticks : {1, 50, 77}) {
    play(ticks);
    const Result<ReplayFile> file = ReplayFile::open(path);
    EXPECT_TRUE(file.value().is_cut_short());
    EXPECT_GE(play_back(file).value() + 45, party.tick());
  }
  party.server.set_paused(true);
  party.run(1);
  EXPECT_EQ(play_back(ReplayFile::open(path)).value(), party.tick());
}

TEST_F(Replay, ThatIsCutShortAnywherePlaysAsFarAsItIsWhole) {
  const ByteVector whole = finished_file(100);
  std::uint64_t furthest = 0;
  bool has_opened = false;
  for (std::size_t size = 1; size < whole.size(); size += 1 + random.below(60)) {
    ByteVector bytes(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(size));

    // A power cut can leave the rest of the file as zeros.
    if (has_opened && random.chance(0.5F)) bytes.resize(whole.size() - 1);
    const Result<ReplayFile> file = ReplayFile::read(bytes);
    if (!has_opened && !file) continue;
    has_opened = true;
    ASSERT_TRUE(succeeds(file)) << size;
    ASSERT_TRUE(file->is_cut_short());
    const std::uint64_t end = play_back(file).value();
    ASSERT_GE(end, std::exchange(furthest, end));
    ASSERT_EQ(world.hash(), hashes.at(end));
  }
  EXPECT_GE(furthest, 90U);
}

TEST_F(Replay, WithAnyBitFlippedIsRefusedWithTheCause) {
  const ByteVector whole = finished_file(70);
  for (std::size_t at = 0; at < whole.size(); at += 1 + random.below(9)) {
    ByteVector bytes = whole;
    bytes[at] ^= static_cast<std::byte>(1U << random.below(8));
    const char* cause = at < 8 ? "not a Throng replay" : "damaged at byte";
    ASSERT_TRUE(fails_with(ReplayFile::read(bytes), {at >= 8 && at < 12 ? "has format" : cause})) << at;
  }
  ByteVector longer = whole;
  longer.push_back(std::byte{1});
  EXPECT_TRUE(fails_with(ReplayFile::read(longer), {"after its end"}));
  EXPECT_TRUE(fails_with(ReplayFile::read({}), {"empty"}));
}

TEST_F(Replay, FromOtherRulesSaysSoAndItsKeyframesStillOpen) {
  ByteVector bytes = finished_file(70);
  const ReplayFile file = ReplayFile::read(bytes).value();
  Protocol newer({.version = "1.1", .mode = NetMode::inputs_only});
  EXPECT_TRUE(fails_with(ReplayPlayer::start(file, world, party.schedule, newer),
                         {"other rules", "only this game has version \"1.1\"", "keyframes still open"}));

  // Replace the first record by that of a later release.
  detail::net::BitWriter info;
  info.write_varint(detail::net::simulation_rules + 1);
  info.write_string("9.0.0");
  info.write_varint(0);
  info.write_varint(0);
  using Header = detail::net::ReplayRecordHeader;
  Header header{detail::net::RecordType::info, static_cast<std::uint32_t>(info.size()),
                detail::checksum_of(info.bytes())};
  header.header_checksum = header.expected_header_checksum();
  ByteVector later(bytes.begin(), bytes.begin() + 12);
  detail::append_value(later, header);
  detail::append_bytes(later, info.bytes());
  detail::ByteReader rest(detail::Bytes(bytes).subspan(12));
  rest.take(rest.read<Header>().size);
  detail::append_bytes(later, rest.take(rest.left()));
  const ReplayFile later_file = ReplayFile::read(later).value();
  EXPECT_TRUE(fails_with(start(later_file), {"Throng 9.0.0", "other rules"}));
  ASSERT_TRUE(succeeds(later_file.write_keyframe_at(65, folder / "key.throng")));
  ASSERT_TRUE(succeeds(load_world(world, folder / "key.throng")));
  EXPECT_EQ(world.hash(), hashes.at(60));

  party.schedule.add_each("a new rule", [](Unit& unit) { unit.x += 1; });
  EXPECT_TRUE(fails_with(play_back(file), {"differs from the recording at tick 1."}));
}

TEST_F(Replay, OfAGameThatCannotBeSavedLeavesTheOldFile) {
  const std::size_t size = finished_file(5).size();
  struct Nameless {
    int value;
  };
  party.world.spawn(Nameless{});
  Client& refused = party.add().client;
  ASSERT_TRUE(succeeds(refused.record(path)));
  party.run(1);
  EXPECT_TRUE(fails_with(refused.stop_recording(), {"nothing was recorded"}));
  EXPECT_TRUE(fails_with(party.server.record(path), {"Nameless"}));
  EXPECT_EQ(text_of_file(path).size(), size);
  EXPECT_TRUE(fails_with(party.peers[1].client.record(folder / "missing/game.treplay"), {"missing"}));
}

// When a change makes this fail, raise `simulation_rules`. The file must then still open, and say why it does not play.
TEST_F(Replay, OfFormat1StillPlays) {
  if (const char* target = std::getenv("THRONG_WRITE_REPLAY")) {
    std::ignore = finished_file(130);
    std::filesystem::copy_file(path, target);
  }
  const Result<ReplayFile> file = ReplayFile::open(NET_TEST_FILES "/strategy-1.treplay");
  EXPECT_EQ(play_back(file).value(), 130U);
  EXPECT_EQ(world.query<With<Keep>>().count(), 2U);
  EXPECT_TRUE(succeeds(load_world(world, file->keyframe_at(120).value())));
}

}  // namespace
}  // namespace throng::test::strategy
