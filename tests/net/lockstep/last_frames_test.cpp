// The frames that have arrived when a connection ends.
#include "net/checks.hpp"
#include "net/strategy_game.hpp"
#include "support/files.hpp"

namespace throng::test::strategy {
namespace {

TEST(LastFrames, AGuestHearsOfTheTickAfterWhichTheHostQuits) {
  for (const std::uint32_t predicted_ticks : {0U, 30U}) {
    Party party({.protocol = make_protocol(predicted_ticks), .conditions = {.round_trip = 0.1}});
    Peer& guest = party.join();
    const std::uint64_t first_tick = guest.tick();
    guest.ticks_counted = 0;
    ASSERT_TRUE(succeeds(guest.client.order(Build{7})));
    ASSERT_TRUE(party.run_until([&] { return !walls_of(party.world).empty(); }));
    std::ignore = Server(std::move(party.server));

    std::vector<Wall> confirmed;
    for (int frame = 0; frame < 60; ++frame) {
      const double time_before = guest.shown_time();
      party.link.advance(1.0 / 60);
      guest.ticks_counted += guest.client.update(1.0 / 60);
      std::ranges::copy(guest.client.events<Wall>(EventTiming::confirmed), std::back_inserter(confirmed));
      ASSERT_GE(guest.shown_time(), time_before);
    }
    EXPECT_EQ(guest.client.state(), ClientState::closed);
    EXPECT_EQ(confirmed, walls_of(party.world));
    EXPECT_EQ(guest.client.stats().confirmed_hash, party.world.hash());
    EXPECT_EQ(guest.ticks_counted, guest.tick() - first_tick);
  }
}

}  // namespace
}  // namespace throng::test::strategy
