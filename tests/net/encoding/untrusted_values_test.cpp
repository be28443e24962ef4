// What a client sends reaches systems only with values that its enums describe.
#include "net/checks.hpp"
#include "net/encoding/value_codec.hpp"

#include <set>

namespace throng::test {
namespace {

enum class Stance : std::uint8_t { stand, crouch };
THRONG_DESCRIBE_ENUM(Stance, "net.Stance", stand, crouch);

// NOLINTNEXTLINE(performance-enum-size): it takes two words on the wire.
enum class Lean : std::int64_t { left = -1, upright = 0, right = 1 };
THRONG_DESCRIBE_ENUM(Lean, "net.Lean", left, upright, right);

enum class Buttons : std::uint16_t { fire = 1, duck = 2, use = 8, all = 0xFFFF };
THRONG_DESCRIBE_ENUM(Buttons, "net.Buttons", fire, duck, use, all);

enum class Undescribed : std::uint8_t { only };

struct Posture {
  Stance stance = Stance::crouch;
  Lean lean = Lean::upright;
  Buttons buttons = {};  // NOLINT(bugprone-invalid-enum-default-initialization): no flag is set.
  Undescribed number = {};
  std::optional<Stance> next = {};

  friend bool operator==(const Posture&, const Posture&) = default;
};
THRONG_DESCRIBE(Posture, "net.Posture", stance, lean, buttons, number, next);

struct Drill {
  std::vector<std::array<Stance, 2>> steps = {};
  std::map<Stance, std::variant<int, Lean>> by_stance = {};
  std::set<std::vector<Stance>> sequences = {};

  friend bool operator==(const Drill&, const Drill&) = default;
};
THRONG_DESCRIBE(Drill, "net.Drill", steps, by_stance, sequences);

TEST(UntrustedValues, AnEnumKeepsExactlyTheValuesThatItDescribes) {
  const detail::net::ValueCodec codec(detail::type_of<Posture>(), {});
  for (int number = -300; number < 300; ++number) {
    const auto low = static_cast<std::uint8_t>(number);
    Posture posture{Stance{low}, Lean{number}, Buttons{static_cast<std::uint16_t>(number)}, Undescribed{low},
                    Stance{low}};
    codec.sanitise(&posture);
    const Posture expected{low == 0 ? Stance::stand : Stance::crouch, Lean{std::abs(number) <= 1 ? number : 0},
                           number == -1 ? Buttons::all : Buttons{static_cast<std::uint16_t>(number & 11)},
                           Undescribed{low}, low == 1 ? Stance::crouch : Stance::stand};
    ASSERT_TRUE(posture == expected) << number;
  }
}

TEST(UntrustedValues, NoInputOrderOrMessageBringsAnUndescribedValueToTheServer) {
  constexpr Stance bad{200};
  const Drill sent{{{Stance::crouch, bad}}, {{bad, Lean{7}}}, {{bad, Stance::crouch}, {Stance{9}, Stance::crouch}}};
  const Drill expected{
      {{Stance::crouch, Stance::stand}}, {{Stance::stand, Lean::left}}, {{Stance::stand, Stance::crouch}}};
  for (const NetMode mode : {NetMode::replicated, NetMode::inputs_only}) {
    Protocol protocol({.mode = mode});
    protocol.input<Posture>().order<Drill>().message<Drill>();
    std::vector<Drill> received;
    Schedule schedule;
    schedule.add("drill", unchecked([&](Events<PlayerOrder<Drill>> orders, Res<const NetRole> role) {
                   for (const auto& [player, drill] : orders) {
                     if (role->client == 0) received.push_back(drill);
                   }
                 }));
    Scheduler scheduler({.threads = 1});
    SimulatedLink link;
    World world(scheduler);
    World copy(scheduler);
    const Entity soldier = world.spawn(Posture{}, Owner{});
    Server server(world, schedule, protocol, link.server_end());
    Client client(link.client_end());
    client.join(copy, schedule, protocol);
    for (int tick = 0; tick < 120; ++tick) {
      if (tick == 60) {
        world.get<Owner>(soldier).client = client.id();
        client.input<Posture>() = {.stance = bad, .lean = Lean::right};
        ASSERT_TRUE(client.order(sent) && client.send(sent));
      }
      link.advance(tick_time);
      server.update(tick_time);
      client.update(tick_time);
      for (const Received<Drill>& each : server.messages<Drill>()) received.push_back(each.message);
    }
    EXPECT_TRUE(world.get<Posture>(soldier) == Posture{.lean = Lean::right});
    EXPECT_TRUE(received == std::vector(2, expected));
  }
}

}  // namespace
}  // namespace throng::test
