// Handshakes, messages, encryption and limits.
#include "net/checks.hpp"
#include "support/files.hpp"
#include "support/misuse.hpp"

namespace throng::test {
namespace {

using testing::HasSubstr;
using Kind = ServerEvent::Kind;

TEST(Handshake, ExplainsHowProtocolsDiffer) {
  Rig rig;
  const auto reason_with = [&](const Protocol& protocol) { return rig.join({}, protocol).client.reason(); };
  EXPECT_THAT(reason_with(game_protocol({.version = "2"})), HasSubstr("only the client has version \"2\""));
  EXPECT_THAT(reason_with(game_protocol({.ticks_per_second = 30})), HasSubstr("only the server has 60 ticks a second"));
  EXPECT_THAT(reason_with(game_protocol().replicate<Drift>()),
              HasSubstr("only the client has the component net.Drift"));
  EXPECT_THAT(reason_with(Protocol().replicate<Spot>().message<Note>()),
              testing::AllOf(HasSubstr("net.Spot has other fields or steps"),
                             HasSubstr("only the server has the input net.Pad")));
  ASSERT_EQ(rig.events_of(Kind::refused).size(), 4U);
  EXPECT_THAT(rig.events[0].reason, HasSubstr("version \"2\""));
  EXPECT_THAT(rig.server.clients(), testing::IsEmpty());
}

TEST(Handshake, ExplainsAnotherVersionOfTheWire) {
  Rig rig;
  Guest& guest = rig.add();
  guest.tap.meddler = [](Way /*way*/, ByteVector& bytes) {
    bytes[7] = std::byte{9};
    return true;
  };
  rig.run(10);
  EXPECT_THAT(guest.client.reason(), HasSubstr("the server speaks version 9"));
  EXPECT_THAT(rig.events_of(Kind::refused).at(0).reason, HasSubstr("the client version 9"));
}

TEST(Handshake, NeedsTheSameKeyOnBothSides) {
  const NetKey key = NetKey::generate();
  Rig rig({.server = {.key = key}});
  EXPECT_THAT(rig.join().client.reason(), HasSubstr("demands a key"));
  EXPECT_THAT(rig.join({.key = NetKey::generate()}).client.reason(), HasSubstr("refused the key"));
  EXPECT_TRUE(rig.join({.key = key}).is_playing());
  EXPECT_EQ(rig.events_of(Kind::refused).size(), 2U);
  EXPECT_THAT(Rig().join({.key = key}).client.reason(), HasSubstr("refused the key"));
}

TEST(Handshake, GivesTheNotesBeforeAWorldIsNeeded) {
  Rig rig({.server = {.notes = {{"level", "harbour"}}}});
  Client client(rig.link.client_end());
  for (int tick = 0; tick < 10; ++tick, rig.run(1)) client.update(tick_time);
  EXPECT_EQ(client.state(), ClientState::greeted);
  EXPECT_EQ(client.server_notes().at("level"), "harbour");
  for (int tick = 0; tick < 61 * 60; ++tick, rig.run(1)) client.update(tick_time);
  EXPECT_THAT(client.reason(), HasSubstr("did not join within 60 seconds"));
}

TEST(Handshake, NobodyAnswering) {
  Rig rig;
  rig.add({.timeout = 1}).tap.meddler = losing(Way::down);
  rig.run(70);
  EXPECT_THAT(rig.guests[0].client.reason(), HasSubstr("no server answered within 1 seconds"));
}

TEST(Encryption, HidesWhatIsSentAndDropsForgeriesAndReplays) {
  Rig rig;
  Guest& guest = rig.add();
  std::vector<ByteVector> recorded;
  Random random(1);
  guest.tap.meddler = [&](Way way, ByteVector& bytes) {
    EXPECT_EQ(detail::as_text(bytes).find("secret"), std::string::npos);
    if (way == Way::up) recorded.push_back(bytes);
    if (!guest.is_playing()) return true;
    ByteVector forged = bytes;
    forged[random.below(static_cast<std::uint32_t>(bytes.size()))] ^= std::byte{1} << random.below(8);
    for (const ByteVector& extra : {forged, bytes})
      way == Way::up ? guest.tap.inject_up(extra) : guest.tap.inject_down(extra);
    return true;
  };
  ASSERT_TRUE(succeeds(guest.client.send(Note{.text = "a secret"})));
  for (int tick = 0; tick < 400; ++tick, rig.run(1)) fiddle_with(guest.pad(), random);
  guest.pad() = {};
  ASSERT_TRUE(converges(rig));
  EXPECT_EQ(guest.client.stats().rollbacks, 0U);
  EXPECT_EQ(rig.notes.size(), 1U);

  // Neither as the same peer nor as a new one does the recording count as a sign of life.
  guest.is_frozen = true;
  rig.run(2);
  const std::uint64_t received = rig.server.traffic(1).bytes_received;
  const std::unique_ptr<Transport> stranger = rig.link.client_end();
  for (const ByteVector& bytes : recorded) {
    guest.tap.inject_up(bytes);
    stranger->send(0, bytes);
  }
  rig.run(10);
  EXPECT_EQ(rig.server.traffic(1).bytes_received, received);
  EXPECT_EQ(rig.events.size(), 1U);
}

TEST(Messages, ArriveOnceAndInOrderBothWays) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    Rig rig(
        {.protocol = {.mode = static_cast<NetMode>(seed % 2)}, .conditions = bad_link(random, true), .link = {seed}});
    const Entity entity = rig.world.spawn(Spot{}, Replicated{});
    Guest& guest = rig.join();
    const Entity copy = seed % 2 == 0 ? rig.copy_of(entity, guest) : entity;
    std::vector<std::string> texts;
    for (std::uint32_t number = 0; number < 200; ++number, rig.run(static_cast<int>(random.below(3)))) {
      texts.emplace_back(random.below(random.chance(0.03F) ? 60'000 : 50), static_cast<char>('a' + number % 26));
      ASSERT_TRUE(succeeds(guest.client.send(Note{number, texts.back(), copy, NAN})));
      ASSERT_TRUE(succeeds(rig.server.send_to_all(Note{number, texts.back(), entity})));
    }
    ASSERT_TRUE(rig.run_until([&] { return rig.notes.size() >= texts.size() && guest.notes.size() >= texts.size(); }));
    rig.run(60);
    ASSERT_EQ(rig.notes.size() + guest.notes.size(), 2 * texts.size());
    for (std::uint32_t number = 0; number < texts.size(); ++number) {
      const Note& up = rig.notes[number].message;
      const Note& down = guest.notes[number];
      ASSERT_TRUE(up.number == number && up.text == texts[number] && up.about == entity && up.amount == 0);
      ASSERT_TRUE(down.number == number && down.text == texts[number] && down.about == copy);
    }
  }
}

TEST(Messages, HaveALimitAndMustBeNamed) {
  Rig rig;
  Guest& guest = rig.join();
  EXPECT_TRUE(fails_with(guest.client.send(Note{.text = std::string(70'000, 'x')}), {"net.Note", "65536"}));
  EXPECT_TRUE(fails_with(rig.server.send(1, Note{.text = std::string(70'000, 'x')}), {"net.Note", "65536"}));
  EXPECT_TRUE(reports([&] { std::ignore = guest.client.send(Spot{}); }, {"net.Spot", "Protocol::message"}));
  EXPECT_TRUE(reports([&] { std::ignore = guest.client.input<Spot>(); }, {"net.Spot", "Protocol::input"}));
}

/// Returns why the server dropped the client that misbehaved. Another must not notice.
std::string fate_of(const std::function<void(Rig& rig, Guest& culprit)>& misbehave, int ticks = 200) {
  Rig rig({.server = {.timeout = 2}, .conditions = {.round_trip = 0.1}});
  Guest& culprit = rig.add();
  culprit.tap.break_encryption();
  Guest& other = rig.join();
  Random random(1);
  for (int tick = 0; tick < ticks; ++tick, rig.run(1)) {
    misbehave(rig, culprit);
    fiddle_with(other.pad(), random);
  }
  EXPECT_EQ(rig.server.clients(), std::vector{other.client.id()});
  EXPECT_EQ(other.client.stats().rollbacks, 0U);
  EXPECT_FALSE(hero_of(other.world, culprit.client.id()));
  const std::vector<ServerEvent> left = rig.events_of(Kind::left);
  return left.size() == 1 ? left[0].reason : "not one has left";
}

TEST(Limits, AMalformedFloodingOrSilentClientIsDroppedAlone) {
  EXPECT_THAT(fate_of([](Rig&, Guest& culprit) { culprit.is_frozen = true; }), HasSubstr("silent for 2 seconds"));
  EXPECT_THAT(fate_of([](Rig&, Guest& culprit) {
                culprit.tap.meddler = [](Way way, ByteVector& bytes) {
                  if (way == Way::up) bytes.assign(30, std::byte{0});
                  return true;
                };
              }),
              HasSubstr("malformed"));
  for (const auto& [count, size] : {std::pair{100, 10U}, {20, 1000U}}) {
    const ByteVector noise(size);
    const auto flood = [&noise, packets = count](Rig&, Guest& culprit) {
      for (int i = 0; i < packets; ++i) culprit.tap.inject_up(noise);
    };
    EXPECT_THAT(fate_of(flood), HasSubstr("more than 2500 packets or 500000 bytes a second"));
  }
  EXPECT_THAT(fate_of([](Rig& rig, Guest& culprit) { rig.server.disconnect(culprit.client.id(), "no swearing"); }),
              HasSubstr("no swearing"));
}

TEST(Limits, AClientThatTakesNoMessagesDoesNotFillTheServersMemory) {
  const Note note{.text = std::string(60'000, 'x')};
  const auto swamp = [&](Rig& rig, Guest& culprit) {
    culprit.tap.meddler = losing(Way::down);
    for (int i = 0; i < 5 && rig.server.clients().size() == 2; ++i)
      std::ignore = rig.server.send(culprit.client.id(), note);
  };
  EXPECT_THAT(fate_of(swamp, 100), HasSubstr("bytes behind"));
}

TEST(Limits, AFullServerSaysSoUntilSomebodyLeaves) {
  Rig rig({.server = {.max_clients = 2}});
  rig.join();
  rig.join();
  EXPECT_THAT(rig.join().client.reason(), HasSubstr("full"));
  rig.guests.pop_front();
  EXPECT_EQ(rig.join().client.id(), 3);
  EXPECT_THAT(rig.events_of(Kind::left).at(0).reason, HasSubstr("has left"));
}

TEST(Limits, HandshakesThatNeverEndAreCappedAndForgotten) {
  Rig rig({.server = {.max_clients = 2}});
  const Guest& playing = rig.join();
  std::vector<std::unique_ptr<Transport>> idlers;
  for (int i = 0; i < 100; ++i) idlers.emplace_back(rig.link.client_end())->send(0, detail::net::Caller({}).hello());
  EXPECT_THAT(rig.join().client.reason(), HasSubstr("busy"));
  rig.run(5 * 60);
  EXPECT_TRUE(rig.join().is_playing());
  EXPECT_TRUE(playing.is_playing());
}

TEST(Keys, AreWrittenOnceAndReadAsTheyAreTyped) {
  const TemporaryFolder folder;
  const NetKey key = NetKey::generate();
  ASSERT_TRUE(succeeds(key.save(folder / "key")));
  EXPECT_EQ(std::filesystem::status(folder / "key").permissions(), std::filesystem::perms(0600));
  EXPECT_TRUE(fails_with(NetKey::generate().save(folder / "key"), {"key", "exists"}));
  const std::string digits = text_of_file(folder / "key").substr(0, 64);
  std::string capitals = digits;
  for (char& digit : capitals) digit = static_cast<char>(std::toupper(digit));
  for (const std::string& text : {digits, "\xEF\xBB\xBF" + digits + "\r\n", " " + capitals.insert(32, "\n") + "\n\n"})
    EXPECT_EQ(NetKey::load(folder.write("typed", text)).value(), key);
  for (const std::string& text :
       {digits.substr(1), digits + "00", digits + " x", std::string("password"), std::string()})
    EXPECT_TRUE(fails_with(NetKey::load(folder.write("typed", text)), {"typed", "64 hexadecimal digits"}));
  EXPECT_TRUE(fails_with(NetKey::load(folder / "none"), {"none"}));
}

TEST(Keys, OfZerosAreMisuse) {
  SimulatedLink link;
  EXPECT_TRUE(reports([&] { Client(link.client_end(), {.key = NetKey()}); }, {"zeros"}));
  EXPECT_TRUE(reports([] { Rig({.server = {.key = NetKey()}}); }, {"zeros"}));
}

TEST(Handshake, WaitsForAClientThatLoadsItsLevelInSilence) {
  Rig rig;
  World world(rig.scheduler);
  Client client(rig.link.client_end());
  const auto reaches = [&](ClientState state) {
    return rig.run_until([&] { return client.update(tick_time), client.state() == state; });
  };
  ASSERT_TRUE(reaches(ClientState::greeted));
  rig.run(30 * 60);
  client.join(world, rig.schedule, rig.protocol);
  EXPECT_TRUE(reaches(ClientState::playing)) << client.reason();
}

TEST(Messages, ThatWaitGoOutBeforeAFarewell) {
  Rig rig;
  Guest& sent_away = rig.join();
  Guest& leaving = rig.join();
  ASSERT_TRUE(succeeds(rig.server.send(1, Note{1})));
  rig.server.disconnect(1, "game over");
  ASSERT_TRUE(succeeds(leaving.client.send(Note{2})));
  rig.guests.pop_back();
  rig.run(5);
  EXPECT_EQ(sent_away.notes.size(), 1U);
  EXPECT_EQ(sent_away.client.reason(), "game over");
  EXPECT_EQ(rig.notes.size(), 1U);
}

}  // namespace
}  // namespace throng::test
