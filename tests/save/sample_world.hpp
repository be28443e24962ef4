// A small world with a value of every kind. files/version1.throng holds it, so it must never change.
#pragma once

#include <throng/save.hpp>

#include <array>
#include <cstdint>
#include <limits>
#include <set>
#include <string>
#include <vector>

namespace throng::test {

enum class Mood : std::int16_t { calm = -2, wild = 300 };

struct Nothing {};
THRONG_DESCRIBE(Nothing, "save.Nothing");

struct Padded {
  static constexpr bool switchable = true;
  bool flag = false;
  double wide = 0;
  Mood mood = Mood::calm;
  int colour = 0;
  int cache = 5;
};
THRONG_DESCRIBE(Padded, "save.Padded", wide, flag, mood, unhashed(colour), derived(cache));

struct Place {
  Vec3 value{0};
};
THRONG_DESCRIBE(Place, "save.Place", value);

struct Letters {
  std::set<char> letters;
};
inline std::vector<std::byte> bytes_of_letters(const Letters& value) {
  std::vector<std::byte> bytes(value.letters.size());
  std::ranges::transform(value.letters, bytes.begin(), [](char letter) { return static_cast<std::byte>(letter); });
  return bytes;
}
inline std::uint64_t weak_hash_of_letters(const Letters& value) { return value.letters.size(); }
inline Result<Letters> letters_from(std::span<const std::byte> bytes) {
  Letters value;
  for (const std::byte byte : bytes) {
    if (!value.letters.insert(static_cast<char>(byte)).second) return failure("a letter is there twice");
  }
  return value;
}
THRONG_DESCRIBE_CUSTOM(Letters, "save.Letters", weak_hash_of_letters, bytes_of_letters, letters_from);

struct Heights {
  std::vector<float> values;
  Letters letters;
};
THRONG_DESCRIBE(Heights, "save.Heights", values, letters);

struct Bulky {
  std::string name;
  std::vector<Padded> parts;
  std::array<DynamicBuffer<Entity, 1>, 2> friends;
  Nothing nothing;
  Asset<Heights> terrain;
  Letters letters;
};
THRONG_DESCRIBE(Bulky, "save.Bulky", name, parts, friends, nothing, terrain, letters);

struct Side {
  std::string name;
};
THRONG_DESCRIBE(Side, "save.Side", name);

struct Rebuilt {
  std::vector<int> values;
};
THRONG_DESCRIBE_DERIVED(Rebuilt, "save.Rebuilt");

struct Ping {
  Entity from;
};
THRONG_DESCRIBE(Ping, "save.Ping", from);

inline Schedule sample_schedule() {
  Schedule schedule;
  schedule.add_group("steps", {.fixed_step = 0.25F})
      .add_each("ping", [](Entity entity, Place& place, Commands& commands) {
        place.value.x += 1;
        commands.send(Ping{entity});
      });
  schedule.add("count", [](Events<Ping> pings, Query<Added<Place>> added, Local<Rebuilt> /*index*/, Local<int> seen) {
    *seen += static_cast<int>(pings.size() + 100 * added.count());
  });
  return schedule;
}

inline World sample_world(Scheduler& scheduler) {
  World world(scheduler);
  const Entity gone = world.spawn();
  const Entity first = world.spawn(Place{{1, -0.0F, std::numeric_limits<float>::infinity()}}, Nothing{}, Rebuilt{{1}});
  const Entity second = world.spawn(Padded{true, 0.1, Mood::wild, 7, 9}, Shared{Side{"red"}});
  const Asset terrain(Heights{{1.5F, 2}, {{'x'}}});
  const Entity third = world.spawn(Bulky{"caf\xC3\xA9", {{true, 2}}, {{{first, gone}, {}}}, {}, terrain, {{'a', 'b'}}});
  world.spawn(Bulky{"\xFF", {}, {}, {}, terrain, {{'a', 'c'}}});
  world.spawn(Bulky{}, Prefab{});
  world.set_switch<Padded>(second, false);
  world.set_parent(second, first);
  world.set_parent(third, first);
  world.destroy(gone);
  world.set_resource(Side{"host"});
  sample_schedule().run(world, 0.3F);
  return world;
}

inline std::vector<std::byte> bytes_of(const World& world, const SaveOptions& options = {}) {
  return save_to_bytes(world, options).value().bytes;
}

inline Result<LoadReport> load_bytes(World& world, std::vector<std::byte> bytes, const LoadOptions& options = {}) {
  return SavedWorld::read(std::move(bytes), "bytes").and_then([&](const SavedWorld& saved) {
    return load_world(world, saved, options);
  });
}

}  // namespace throng::test
