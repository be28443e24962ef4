// Presentation events: each is given once, whoever caused it and however often its tick is replayed.
#include "net/checks.hpp"
#include "net/presentation/event_matching.hpp"
#include "net/strategy_game.hpp"

namespace throng::test::strategy {
namespace {

std::ptrdiff_t bangs_of(const std::vector<Bang>& bangs, const Peer& shooter) {
  return std::ranges::count(bangs, shooter.client.id(), &Bang::player);
}

TEST(EventFeed, EveryPeerHearsEachOfEveryPlayersShotsOnce) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    Party party({.protocol = make_protocol(seed % 4 == 0 ? 0 : 30),
                 .conditions = {.round_trip = 0.15, .jitter = 0.03, .loss = 0.1F * static_cast<float>(seed % 3)},
                 .seed = seed});
    const Peer& host = party.add_host();
    party.join();
    party.join();
    std::array<int, 3> shots_left{100, 100, 100};
    for (; std::ranges::max(shots_left) > 0; party.run_frame()) {
      for (std::size_t i = 0; i < shots_left.size(); ++i) {
        auto& cursor = party.peers[i].client.input<Cursor>();
        if (random.chance(0.2F)) cursor.x = random.uniform(-1, 1);
        if (random.chance(0.3F) && shots_left[i]-- > 0) cursor.fire.press();
      }
    }
    party.run(1);
    ASSERT_TRUE(party.pause_on_one_hash());
    for (const Peer& listener : party.peers) {
      for (const Peer& shooter : party.peers)
        EXPECT_EQ(bangs_of(listener.predicted_bangs, shooter), 100) << "seed " << seed;
      EXPECT_TRUE(std::ranges::equal(listener.confirmed_bangs, host.confirmed_bangs, {}, &Bang::x, &Bang::x));
    }
    EXPECT_EQ(host.confirmed_bangs.size(), 300U);
  }
}

TEST(EventFeed, APlayersOwnShotIsPredictedARoundTripBeforeItIsConfirmed) {
  Party party({.conditions = {.round_trip = 0.2}});
  Peer& guest = party.join();
  guest.client.input<Cursor>().fire.press();
  party.run(3.0 / 60);
  EXPECT_EQ(guest.predicted_bangs.size(), 1U);
  party.run(0.1);
  EXPECT_THAT(guest.confirmed_bangs, testing::IsEmpty());
  party.run(0.3);
  EXPECT_EQ(guest.confirmed_bangs.size(), 1U);
  EXPECT_EQ(guest.predicted_bangs.size(), 1U);
}

TEST(EventFeed, ARepairOfTheWorldNeitherRepeatsNorLosesEvents) {
  Party party({.conditions = {.round_trip = 0.2}});
  Peer& guest = party.join();
  for (int frame = 0; frame < 100; ++frame, party.run_frame()) {
    guest.client.input<Cursor>().fire.press();
    if (frame == 50) party.server.resync();
  }
  party.run(1);
  EXPECT_EQ(guest.predicted_bangs.size(), 100U);
  EXPECT_EQ(guest.confirmed_bangs.size(), 100U);
}

TEST(EventMatching, PairsACorrectedEventWithItsNearestLikeness) {
  using detail::net::TickEvent;
  const detail::net::Schema schema(make_protocol());
  const auto bang = [&](std::uint64_t tick, const Bang& event) {
    const std::size_t type = schema.index_of_event(detail::type_of<Bang>());
    return TickEvent{tick, detail::net::encode_value(schema.events, type, &event, nullptr).value()};
  };
  const auto new_events = [&](std::vector<TickEvent> shown, const std::vector<TickEvent>& sent) {
    return detail::net::match_events(schema, shown, sent, 15);
  };
  using testing::ElementsAre;
  EXPECT_THAT(new_events({bang(5, {1, 10})}, {bang(5, {1, -40}), bang(5, {1, 10.01F})}), ElementsAre(0));
  EXPECT_THAT(new_events({bang(5, {1, 10})}, {bang(5, {2, 10}), bang(9, {1, 11})}), ElementsAre(0));
  EXPECT_THAT(new_events({bang(5, {1, 10})}, {bang(6, {2, 10}), bang(21, {1, 10})}), ElementsAre(0, 1));
  EXPECT_THAT(new_events({bang(5, {1, 10})}, {bang(5, {1, 10}), bang(5, {1, 10})}), ElementsAre(1));
  EXPECT_THAT(new_events({bang(5, {1, 10})}, {bang(5, {2, 10})}), ElementsAre(0));

  // A horde's worth of equal events is paired too.
  EXPECT_EQ(new_events(std::vector(5000, bang(5, {1, 1})), std::vector(5003, bang(6, {1, 2}))).size(), 3U);
}

TEST(EventMatching, PairsAnEventWhoseNewEntityHasGotAnotherHandle) {
  using detail::net::TickEvent;
  const detail::net::Schema schema(Protocol().event<Note>());
  const auto note = [&](std::uint64_t tick, std::uint32_t player, std::uint32_t handle) {
    const Note event{.number = player, .about = Entity(handle, 1)};
    return TickEvent{tick, detail::net::encode_value(schema.events, 0, &event, nullptr).value()};
  };
  std::vector shown{note(5, 1, 7)};
  const std::vector sent{note(5, 2, 7), note(5, 1, 8), note(6, 1, 9)};
  EXPECT_THAT(detail::net::match_events(schema, shown, sent, 15), testing::ElementsAre(0, 2));
}

}  // namespace
}  // namespace throng::test::strategy
