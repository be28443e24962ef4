// Mutates the packets of a running game, or calls the decoders directly.
#include "net/fuzz_target.hpp"

#include "net/input/commands.hpp"
#include "net/protocol/user_messages.hpp"
#include "net/replication/snapshot_buffer.hpp"
#include "net/rig.hpp"
#include "net/tick_runner.hpp"

#include <cstdlib>

namespace throng::test {
namespace {

using detail::ByteReader;
using detail::Bytes;

Bytes take_sized(ByteReader& in) {
  const std::size_t size = in.read<std::uint8_t>();
  return in.take(std::min(size, in.left()));
}

/// A mutation is a count of packets to skip, an offset, and bytes to XOR there. With no bytes, it truncates the packet.
std::size_t mutate_game_packets(NetMode mode, ByteReader& in) {
  Rig rig({.protocol = {.mode = mode, .ticks_per_snapshot = 1}});
  spawn_one_of_each(rig.world);
  const TestClient& bystander = rig.add();
  TestClient& player = rig.add();
  player.transport.intercept_plaintext();
  int to_skip = in.read<std::uint8_t>();
  player.transport.filter = [&](Direction /*direction*/, ByteVector& packet) {
    for (; to_skip == 0 && in.left() > 0; to_skip = in.read<std::uint8_t>()) {
      std::size_t offset = in.read<std::uint16_t>() % (packet.size() + 1);
      const Bytes change = take_sized(in);
      packet.resize(change.empty() ? offset : std::max(packet.size(), offset + change.size()));
      for (const std::byte bits : change) packet[offset++] ^= bits;
    }
    --to_skip;
    return true;
  };
  for (int tick = 0; tick < 16; ++tick) {
    player.pad().walk.x += 1;
    if (tick == 7) player.pad().fire.press();
    if (tick % 4 == 0) std::ignore = rig.server.send_to_all(Note{.text = "down"});
    if (tick % 4 == 1) std::ignore = player.client.send(Note{.text = "up", .about = player.hero()});
    rig.run(1);
  }
  if (!bystander.is_playing() || bystander.client.stats().desyncs != 0) std::abort();
  return player.world.query<With<Replicated>, Without<Shot>>().count();
}

std::size_t run_decoders(ByteReader& in) {
  namespace net = detail::net;
  static Scheduler scheduler({.threads = 1});
  static const net::Schema schema(game_protocol());
  World world(scheduler);
  net::EntityCodec entity_codec(schema, world);
  net::SnapshotBuffer snapshots(entity_codec);
  net::UserMessages user_messages(schema);
  net::CommandQueue commands(schema);
  net::InputFrame frame;
  for (std::uint64_t now = 0; in.left() > 0; ++now) {
    std::array<net::BitReader, 5> readers = [](const net::BitReader& each) {
      return std::array{each, each, each, each, each};
    }(net::BitReader(take_sized(in)));
    const std::uint64_t tick = net::read_tick(readers[0]);
    if (snapshots.handle_packet(readers[0], tick)) {
      std::ignore = snapshots.predicted_at(tick, 1);
      std::ignore = snapshots.interpolate(tick - std::min(tick, now % 2), 1);
    }
    user_messages.read(readers[1], 1, entity_codec.wire_ids());
    commands.read(readers[2], now);
    commands.take(now);
    frame = net::read_frame(readers[3], schema, frame);
    std::ignore = net::Manifest::differences(net::Manifest::read(readers[4]), schema.manifest);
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
  return first < 2 ? mutate_game_packets(static_cast<NetMode>(first), in) : run_decoders(in);
}

}  // namespace throng::test

#ifdef THRONG_FUZZ_TARGET
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  throng::test::fuzz_net({data, size});
  return 0;
}
#endif
