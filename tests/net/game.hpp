// A small game with every kind of data, which the tests of the network play.
#pragma once

#include <throng/core.hpp>
#include <throng/net.hpp>

#include <string>
#include <vector>

namespace throng::test {

inline constexpr double tick_time = 1.0 / 60;

struct Spot {
  Vec3 value{0};
};
THRONG_DESCRIBE(Spot, "net.Spot", value);

struct Turn {
  Quat value{1, 0, 0, 0};
};
THRONG_DESCRIBE(Turn, "net.Turn", value);

struct Sheet {
  std::int32_t a = 0;
  std::int32_t b = 0;
  std::int8_t small = 0;
  std::uint64_t large = 0;
  double precise = 0;
  float rough = 0;
  bool flag = false;

  friend bool operator==(const Sheet&, const Sheet&) = default;
};
THRONG_DESCRIBE(Sheet, "net.Sheet", a, b, small, large, precise, rough, flag);

struct Bag {
  DynamicBuffer<std::uint32_t, 2> items = {};
  std::string label = {};
  float weight = 0;
};
THRONG_DESCRIBE(Bag, "net.Bag", items, label, weight);

struct Aim {
  Entity target = {};
};
THRONG_DESCRIBE(Aim, "net.Aim", target);

struct Lit {
  static constexpr bool switchable = true;
};
THRONG_DESCRIBE(Lit, "net.Lit");

struct Team {
  std::uint8_t number = 0;
};
THRONG_DESCRIBE(Team, "net.Team", number);

/// It does not travel. In metres a tick.
struct Drift {
  Vec3 step{0};
};
THRONG_DESCRIBE(Drift, "net.Drift", step);

struct Pad {
  Vec3 walk{0};
  Press jump = {};
  Press fire = {};
  Entity target = {};
};
THRONG_DESCRIBE(Pad, "net.Pad", walk, jump, fire, target);

struct Hero {
  std::uint32_t jumps = 0;
  std::uint32_t hits = 0;
};
THRONG_DESCRIBE(Hero, "net.Hero", jumps, hits);

/// At its end, it hits whatever has a `Sheet` and was seen within a tenth of a metre.
struct Shot {
  Entity shooter = {};
  std::uint8_t ticks_left = 2;
};
THRONG_DESCRIBE(Shot, "net.Shot", shooter, ticks_left);

struct Note {
  std::uint32_t number = 0;
  std::string text = {};
  Entity about = {};
  float amount = 0;
};
THRONG_DESCRIBE(Note, "net.Note", number, text, about, amount);

inline Protocol game_protocol(const ProtocolOptions& options = {}) {
  Protocol protocol(options);
  protocol.replicate<Spot>({{.step = 1.0F / 64, .leap = 50}}).replicate<Turn>().replicate<Sheet>().replicate<Bag>();
  protocol.replicate<Aim>().replicate<Lit>().replicate<Shared<Team>>().replicate<Parent>().replicate<Disabled>();
  return protocol.replicate<Hero>().replicate<Shot>().input<Pad>().message<Note>();
}

[[nodiscard]] Schedule game_schedule();

/// Null if the client has none.
[[nodiscard]] Entity hero_of(const World& world, ClientId client);

}  // namespace throng::test
