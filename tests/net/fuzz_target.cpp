#include "net/fuzz_target.hpp"

#include "net/commands.hpp"
#include "net/mailbox.hpp"
#include "net/replica.hpp"
#include "net/rig.hpp"
#include "net/ticker.hpp"

#include <cstdlib>

namespace throng::test {
namespace {

using detail::ByteReader;
using detail::Bytes;

Bytes take_sized(ByteReader& in) {
  const std::size_t size = in.read<std::uint8_t>();
  return in.take(std::min(size, in.left()));
}

/// A change is the packets to leave alone first, a place, and bytes to add there by exclusive or.
std::size_t meddle_in_a_game(NetMode mode, ByteReader& in) {
  Rig rig({.protocol = {.mode = mode, .ticks_per_snapshot = 1}});
  spawn_one_of_each(rig.world);
  const Guest& bystander = rig.add();
  Guest& guest = rig.add();
  guest.tap.break_encryption();
  int to_leave = in.read<std::uint8_t>();
  guest.tap.meddler = [&](Way /*way*/, ByteVector& packet) {
    for (; to_leave == 0 && in.left() > 0; to_leave = in.read<std::uint8_t>()) {
      std::size_t place = in.read<std::uint16_t>() % (packet.size() + 1);
      const Bytes change = take_sized(in);
      packet.resize(change.empty() ? place : std::max(packet.size(), place + change.size()));
      for (const std::byte bits : change) packet[place++] ^= bits;
    }
    --to_leave;
    return true;
  };
  for (int tick = 0; tick < 16; ++tick) {
    guest.pad().walk.x += 1;
    if (tick == 7) guest.pad().fire.press();
    if (tick % 4 == 0) std::ignore = rig.server.send_to_all(Note{.text = "down"});
    if (tick % 4 == 1) std::ignore = guest.client.send(Note{.text = "up", .about = guest.hero()});
    rig.run(1);
  }
  if (!bystander.is_playing() || bystander.client.stats().desyncs != 0) std::abort();
  return guest.world.query<With<Replicated>, Without<Shot>>().count();
}

std::size_t feed_the_decoders(ByteReader& in) {
  namespace net = detail::net;
  static Scheduler scheduler({.threads = 1});
  static const net::Schema schema(game_protocol());
  World world(scheduler);
  net::Recorder recorder(schema, world);
  net::Replica replica(recorder);
  net::Mailbox mailbox(recorder);
  net::CommandQueue commands(schema);
  net::Frame frame;
  for (std::uint64_t now = 0; in.left() > 0; ++now) {
    std::array<net::BitReader, 5> readers = [](const net::BitReader& each) {
      return std::array{each, each, each, each, each};
    }(net::BitReader(take_sized(in)));
    const std::uint64_t tick = net::get_tick(readers[0]);
    if (replica.take_packet(readers[0], tick)) {
      std::ignore = replica.predicted_at(tick, 1);
      std::ignore = replica.show(tick - std::min(tick, now % 2), 1);
    }
    mailbox.read(readers[1], 1);
    commands.read(readers[2], now);
    commands.take(now);
    frame = net::read_frame(readers[3], schema, frame);
    std::ignore = net::Terms::differences(net::Terms::read(readers[4]), schema.terms);
  }
  return world.entity_count();
}

}  // namespace

void spawn_one_of_each(World& world) {
  const Entity first = world.spawn(Spot{}, Turn{}, Drift{{0.5F, 0, 0}}, Replicated{});
  const Entity second = world.spawn(Spot{}, Sheet{.a = -3, .precise = 0.5}, Lit{}, Replicated{});
  world.spawn(Bag{{1, 2, 3}, "bag"}, Replicated{});
  world.spawn(Aim{first}, Shared<Team>{{2}}, Replicated{});
  world.set_parent(world.spawn(Spot{}, Replicated{}), second);
}

std::size_t fuzz_net(std::string_view bytes) {
  ByteReader in(std::as_bytes(std::span(bytes)));
  const auto first = in.read<std::uint8_t>();
  return first < 2 ? meddle_in_a_game(static_cast<NetMode>(first), in) : feed_the_decoders(in);
}

}  // namespace throng::test

#ifdef THRONG_FUZZ_TARGET
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  throng::test::fuzz_net({data, size});
  return 0;
}
#endif
