// The parts below a connection, each against a plain model.
#include "net/checks.hpp"
#include "net/fuzz_target.hpp"
#include "net/ledger.hpp"
#include "net/stream.hpp"

#include <fstream>

namespace throng::test {
namespace {

namespace net = detail::net;

TEST(Bits, ComeBackAsTheyWerePutAndFailAtTheEnd) {
  Random random(1);
  std::vector<std::pair<std::uint64_t, unsigned>> numbers{{0, 0}, {~std::uint64_t{0}, 0}, {~std::uint64_t{0}, 32}};
  for (int i = 0; i < 2000; ++i) numbers.emplace_back(random.bits() >> random.below(64), random.below(33));
  net::BitWriter out;
  for (const auto& [number, plain] : numbers) {
    out.put_number(number, plain);
    out.put_low(number, 2 * plain);
  }
  net::BitReader in(out.bytes());
  for (const auto& [number, plain] : numbers) {
    ASSERT_EQ(in.get_number(plain), number);
    ASSERT_EQ(in.get(2 * plain), plain == 32 ? number : number % (std::uint64_t{1} << 2 * plain));
  }
  EXPECT_FALSE(in.has_failed());
  EXPECT_EQ(in.get(8), 0U);
  EXPECT_TRUE(in.has_failed());
}

TEST(Streams, CoverageIsASetOfBytes) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    net::Coverage coverage;
    std::array<bool, 121> model{};
    for (int round = 0; round < 100; ++round) {
      const std::uint32_t begin = random.below(100);
      const std::span bytes = std::span(model).subspan(begin, random.below(12));
      const net::Stretch stretch{begin, begin + bytes.size()};
      ASSERT_EQ(coverage.has(stretch), std::ranges::count(bytes, false) == 0);
      if (random.chance(0.5F)) continue;
      coverage.add(stretch);
      std::ranges::fill(bytes, true);
      ASSERT_EQ(coverage.whole(), static_cast<std::uint64_t>(std::ranges::find(model, false) - model.begin()));
    }
  }
}

TEST(Link, DelaysLosesRepeatsAndReordersAsAskedAndAlikeForOneSeed) {
  const auto arrivals = [](std::uint64_t seed, const LinkConditions& conditions) {
    SimulatedLink link({.seed = seed});
    const auto server = link.server_end();
    const auto client = link.client_end(conditions);
    std::vector<int> numbers;
    for (int now = 0; now < 5200; ++now, link.advance(0.001)) {
      if (now < 5000) client->send(0, std::as_bytes(std::span(&now, 1)));
      while (const auto datagram = server->receive()) {
        numbers.push_back(detail::ByteReader(datagram->bytes).read<int>());
        EXPECT_GE(now - numbers.back(), 50);
        EXPECT_LE(now - numbers.back(), conditions.reordering > 0 ? 101 : 51 + 1000 * conditions.jitter);
      }
    }
    return numbers;
  };
  EXPECT_NEAR(static_cast<double>(arrivals(1, {.round_trip = 0.1, .loss = 0.2F}).size()), 4000, 120);
  EXPECT_NEAR(static_cast<double>(arrivals(1, {.round_trip = 0.1, .duplication = 0.1F}).size()), 5500, 100);
  EXPECT_TRUE(std::ranges::is_sorted(arrivals(1, {.round_trip = 0.1})));
  EXPECT_FALSE(std::ranges::is_sorted(arrivals(1, {.round_trip = 0.1, .reordering = 0.1F})));
  const LinkConditions shaky{.round_trip = 0.1, .jitter = 0.02};
  EXPECT_EQ(arrivals(1, shaky), arrivals(1, shaky));
  EXPECT_NE(arrivals(1, shaky), arrivals(2, shaky));
}

/// Two snapshots, the second against the first, as the fuzz target takes them.
std::string some_snapshots() {
  Scheduler scheduler({.threads = 1});
  World world(scheduler);
  spawn_one_of_each(world);
  const net::Schema schema(game_protocol());
  net::Recorder recorder(schema, world);
  recorder.directory().name_newcomers();
  net::Ledger ledger(recorder, 60);
  std::string input(1, '\2');
  net::Baselines baselines;
  for (const std::uint64_t tick : {3U, 6U}) {
    world.query<Spot>().each([](Spot& spot) { spot.value.x += 1; });
    ledger.take_snapshot(tick);
    const net::Ledger::Block& block = ledger.blocks()[0];
    net::BitWriter packet;
    net::put_tick(packet, tick);
    packet.put_number(0);
    packet.put_number(0);
    packet.put_bytes(ledger.encoded(0, block.taken, baselines));
    baselines.newer = block.history.back();
    input += static_cast<char>(packet.size());
    input += detail::as_text(packet.bytes());
  }
  return input;
}

TEST(Packets, MayBeDamagedAnywhere) {
  const std::string snapshots = some_snapshots();
  EXPECT_EQ(fuzz_net(snapshots), 5U);
  std::vector<std::string> seeds{snapshots};
  for (std::size_t place = 1; place < snapshots.size(); ++place) {
    for (const int bit : {1, 8, 64})
      fuzz_net(std::string(snapshots).replace(place, 1, 1, static_cast<char>(snapshots[place] ^ bit)));
  }

  Random random(1);
  for (const char mode : {'\0', '\1'}) {
    EXPECT_EQ(fuzz_net({&mode, 1}), 7U);
    for (int round = 0; round < 150; ++round) {
      const auto any = [&](std::uint32_t bound) { return static_cast<char>(random.below(bound)); };
      fuzz_net(seeds.emplace_back(std::string{mode, any(30), any(round % 2 == 0 ? 16 : 256), '\0', '\1', any(256)}));
    }
  }
  const char* folder = std::getenv("THRONG_FUZZ_SEEDS");
  for (std::size_t i = 0; folder != nullptr && i < seeds.size(); ++i)
    std::ofstream(folder + ("/" + std::to_string(i)), std::ios::binary) << seeds[i];
}

}  // namespace
}  // namespace throng::test
