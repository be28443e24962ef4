// Checks and helpers for the network tests. The checks read worlds directly, independently of the replication code.
#pragma once

#include "core/internal/assert.hpp"
#include "net/rig.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>

namespace throng::test {

/// The number of random games that a property test plays. Debug and sanitizer builds are slower, and play fewer.
inline constexpr std::uint64_t random_games = detail::assertions_are_on ? 12 : 100;

/// The nearest whole number of the steps to which a `Spot` is rounded on the wire.
inline long in_steps(float length) { return std::lrint(length * 64); }

/// The replicated components of each entity as text, by network id.
inline std::map<std::uint64_t, std::string> replicated_text(const World& world) {
  const auto id_of = [&](Entity entity) {
    return world.has<Replicated>(entity) ? world.get<Replicated>(entity).id : 0;
  };
  std::map<std::uint64_t, std::string> all;
  world.query<const Replicated, Including<Disabled>>().each([&](Entity entity, const Replicated& replicated) {
    std::string& text = all[replicated.id];
    const auto add = [&]<class Part>(const char* name, const Part* part, const auto& fields_of) {
      if (part != nullptr) text += fmt::format("{}{} ", name, fields_of(*part));
    };
    add("spot", world.try_get<Spot>(entity),
        [](const Spot& x) { return std::tuple(in_steps(x.value.x), in_steps(x.value.y), in_steps(x.value.z)); });
    add("sheet", world.try_get<Sheet>(entity),
        [](const Sheet& x) { return std::tuple(x.a, x.b, int{x.small}, x.large, x.precise, x.rough, x.flag); });
    add("bag", world.try_get<Bag>(entity),
        [](const Bag& x) { return fmt::format("[{}]{}", fmt::join(x.items, ","), x.label); });
    add("aim", world.try_get<Aim>(entity), [&](const Aim& x) { return id_of(x.target); });
    add("lit", world.try_get<Lit>(entity), [&](const Lit&) { return world.is_on<Lit>(entity); });
    add("team", world.try_get<Shared<Team>>(entity), [](const Shared<Team>& x) { return x.value.number; });
    add("parent", world.try_get<Parent>(entity), [&](const Parent& x) { return id_of(x.entity); });
    add("disabled", world.try_get<Disabled>(entity), [](const Disabled&) { return ""; });
    add("hero", world.try_get<Hero>(entity), [](const Hero& x) { return std::tuple(x.jumps, x.hits); });
    add("owner", world.try_get<Owner>(entity), [](const Owner& x) { return x.client; });
  });
  return all;
}

/// Runs until every client's replicated state equals the server's, and a little longer to see that it stays equal.
inline testing::AssertionResult converges(Rig& rig) {
  const auto first_difference = [&]() -> std::string {
    auto wanted = replicated_text(rig.world);
    for (const TestClient& player : rig.players) {
      if (!player.is_playing()) return "a client is not playing: " + player.client.reason();
      auto found = replicated_text(player.world);
      for (const auto& [id, text] : wanted) {
        if (!found.contains(id) || found[id] != text) return fmt::format("{:x} is {}, not {}", id, found[id], text);
      }
      if (found.size() != wanted.size()) return "a client has too many entities";
    }
    return "";
  };
  for (int agreements = 0, rounds = 0; rounds < 60; ++rounds) {
    rig.run(20);
    agreements = first_difference().empty() ? agreements + 1 : 0;
    if (agreements == 3) return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << first_difference();
}

/// Random conditions. The worst have a round trip of 0.3 s and 20% loss.
inline LinkConditions bad_link(Random& random, bool is_worst) {
  return {.round_trip = is_worst ? 0.3 : random.uniform(0, 0.3F),
          .jitter = random.uniform(0, 0.03F),
          .loss = is_worst ? 0.2F : random.uniform(0, 0.2F),
          .duplication = 0.05F,
          .reordering = 0.05F};
}

inline void randomise_input(Pad& pad, Random& random) {
  if (random.chance(0.1F)) pad.walk = random.in_sphere();
  if (random.chance(0.05F)) pad.jump.press();
  if (random.chance(0.05F)) pad.fire.press();
}

inline const Hero& hero_in(const World& world, ClientId client = 1) { return world.get<Hero>(hero_of(world, client)); }
inline Vec3 spot_in(const World& world, ClientId client = 1) { return world.get<Spot>(hero_of(world, client)).value; }

/// A filter that drops every packet in one direction.
inline PacketFilter dropping(Direction lost) {
  return [lost](Direction direction, ByteVector& /*bytes*/) { return direction != lost; };
}
inline const PacketFilter keep_all = [](Direction /*direction*/, ByteVector& /*bytes*/) { return true; };

}  // namespace throng::test
