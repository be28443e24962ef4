// What the tests of the network assert. None of it goes through the code that replicates.
#pragma once

#include "net/rig.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <map>

namespace throng::test {

/// By id, all that is replicated of each entity, as text.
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
        [](const Spot& x) { return std::tuple(x.value.x + 0, x.value.y + 0, x.value.z + 0); });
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

/// Runs until every client has what the server has, and then a little longer to see that it stays so.
inline testing::AssertionResult converges(Rig& rig) {
  const auto fault = [&]() -> std::string {
    auto wanted = replicated_text(rig.world);
    for (const Guest& guest : rig.guests) {
      if (!guest.is_playing()) return "a client is not playing: " + guest.client.reason();
      auto found = replicated_text(guest.world);
      for (const auto& [id, text] : wanted) {
        if (!found.contains(id) || found[id] != text) return fmt::format("{:x} is {}, not {}", id, found[id], text);
      }
      if (found.size() != wanted.size()) return "a client has too many entities";
    }
    return "";
  };
  for (int agreements = 0, rounds = 0; rounds < 60; ++rounds) {
    rig.run(20);
    agreements = fault().empty() ? agreements + 1 : 0;
    if (agreements == 3) return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << fault();
}

inline LinkConditions bad_link(Random& random, bool is_worst) {
  return {.round_trip = is_worst ? 0.3 : random.uniform(0, 0.3F),
          .jitter = random.uniform(0, 0.03F),
          .loss = is_worst ? 0.2F : random.uniform(0, 0.2F),
          .duplication = 0.05F,
          .reordering = 0.05F};
}

inline void fiddle_with(Pad& pad, Random& random) {
  if (random.chance(0.1F)) pad.walk = random.in_sphere();
  if (random.chance(0.05F)) pad.jump.press();
  if (random.chance(0.05F)) pad.fire.press();
}

/// For a tap's meddler.
inline Meddler losing(Way lost) {
  return [lost](Way way, ByteVector& /*bytes*/) { return way != lost; };
}
inline const Meddler passing = [](Way /*way*/, ByteVector& /*bytes*/) { return true; };

}  // namespace throng::test
