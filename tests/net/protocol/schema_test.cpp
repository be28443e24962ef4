// Protocols that are misuse.
#include "net/checks.hpp"
#include "support/misuse.hpp"

namespace throng::test {
namespace {

struct PartlyDescribed {
  int listed = 0;
  int forgotten = 0;
};
THRONG_DESCRIBE(PartlyDescribed, "net.PartlyDescribed", listed);

struct HoldsPartlyDescribed {
  std::map<int, std::optional<PartlyDescribed>> parts = {};
};
THRONG_DESCRIBE(HoldsPartlyDescribed, "net.HoldsPartlyDescribed", unhashed(parts));

struct PartlyDerived {
  int listed = 0;
  PartlyDescribed cache = {};
};
THRONG_DESCRIBE(PartlyDerived, "net.PartlyDerived", listed, derived(cache));

TEST(Schema, ATypeWhoseDescriptionOmitsAFieldCannotBeSent) {
  Scheduler scheduler({.threads = 1});
  const World world(scheduler);
  for (const Protocol& protocol : {Protocol().replicate<PartlyDescribed>(), Protocol().input<PartlyDescribed>(),
                                   Protocol().message<PartlyDescribed>(), Protocol().order<PartlyDescribed>(),
                                   Protocol().event<PartlyDescribed>(), Protocol().replicate<HoldsPartlyDescribed>()})
    EXPECT_TRUE(reports([&] { std::ignore = protocol.hash_of(world); }, {"net.PartlyDescribed has", "forgotten"}));
  EXPECT_EQ(misuse_of([&] { std::ignore = Protocol().replicate<PartlyDerived>().hash_of(world); }), std::nullopt);
}

TEST(Schema, AProtocolThatCannotWorkIsMisuse) {
  Scheduler scheduler({.threads = 1});
  const World world(scheduler);
  const auto using_it = [&](const Protocol& protocol) {
    return [&world, protocol] { std::ignore = protocol.hash_of(world); };
  };
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Spot>({{.path = "valeu"}})), {"net.Spot", "valeu"}));
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Spot>({{.step = -1}})), {"net.Spot", "step"}));
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Spot>().replicate<Spot>()), {"net.Spot", "twice"}));
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Sheet>({{.path = "precise", .step = 1}})), {"no 32-bit float"}));
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Children>()), {"replicate Parent"}));
  EXPECT_TRUE(reports(using_it(Protocol().input<Bag>()), {"net.Bag", "no list"}));
  EXPECT_TRUE(reports(using_it(Protocol({.ticks_per_second = 0})), {"ticks a second"}));
}

}  // namespace
}  // namespace throng::test
