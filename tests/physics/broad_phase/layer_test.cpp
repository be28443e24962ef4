// The broad phase's layers while proxies come, move and go, against a scan of the proxies.
#include "physics/broad_phase/layer.hpp"

#include <throng/core.hpp>

#include "physics/broad_phase/box_scan.hpp"

#include <gmock/gmock.h>

#include <vector>

namespace throng::test {
namespace {

using detail::physics::BroadPhaseLayer;
using detail::physics::ProxyGroup;

void expect_layer_to_follow(ProxyGroup group, std::uint64_t seed) {
  constexpr std::uint32_t slot_count = 400;
  Random random(seed);
  Scheduler scheduler({.threads = 2});
  std::vector<detail::physics::Proxy> proxies(slot_count);
  BroadPhaseLayer layer(group);
  for (int round = 0; round < 60; ++round) {
    // A few changes edit the tree in place, and many rebuild it.
    for (std::uint32_t left = round % 20 == 0 ? 2 * slot_count : random.below(12); left > 0; --left) {
      const std::uint32_t slot = random.below(slot_count);
      proxies[slot].entity = Entity(random.below(3) * slot_count + slot + 1, 1);
      proxies[slot].group = random.chance(0.7F) ? group : ProxyGroup::excluded;
      proxies[slot].bounds = Box::around(random.in_sphere() * 20.0F, Vec3(1));
      layer.mark_changed(slot);
    }
    layer.update(scheduler, proxies);
    layer.validate(proxies);

    const Box query = Box::around(random.in_sphere() * 10.0F, Vec3(8));
    std::vector<std::uint32_t> found;
    for (const std::uint32_t item : sorted_query(layer.bvh, query)) found.push_back(layer.slots[item]);
    std::vector<std::uint32_t> expected;
    for (std::uint32_t slot = 0; slot < slot_count; ++slot) {
      if (proxies[slot].group == group && proxies[slot].bounds.overlaps(query)) expected.push_back(slot);
    }
    std::ranges::sort(found);
    ASSERT_EQ(found, expected) << "seed " << seed << ", round " << round;
  }
}

TEST(BroadPhaseLayer, FindsWhatAScanFindsWhileProxiesComeAndGo) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    for (const ProxyGroup group : {ProxyGroup::fixed, ProxyGroup::asleep, ProxyGroup::awake})
      expect_layer_to_follow(group, seed);
  }
}

}  // namespace
}  // namespace throng::test
