// Delivers inputs and join and leave events to a world, and runs its schedule.
#include "net/tick_runner.hpp"

#include <throng/ecs/time.hpp>

#include "ecs/internal/replication_resources.hpp"
#include "ecs/internal/world_access.hpp"
#include "net/input/input_delta.hpp"

namespace throng::detail::net {
namespace {

/// Calls `visit(archetype, column)` for each archetype that has the input component, except those of prefabs.
template <class Visit>
void for_each_input_column(const WorldAccess& access, const TypeInfo& input, const Visit& visit) {
  for (std::size_t index = 0; index < access.archetype_slots(); ++index) {
    const Archetype& archetype = access.archetype(index);
    if (const Column* column = archetype.find(input); column != nullptr && !archetype.is_prefab())
      visit(archetype, *column);
  }
}

}  // namespace

TickRunner::TickRunner(const Schema& schema, World& world, const Schedule& schedule)
    : entity_codec_(schema, world), schedule_(schedule) {
  world.set_resource(Hindsight());
  if (schema.replicates()) world.set_resource(EventRelay());
}

std::uint64_t TickRunner::tick() const { return world().resource<Time>().tick; }

void TickRunner::send_joins_and_leaves(const InputFrame& before, const InputFrame& now) {
  if (have_same_clients(before, now)) return;
  InputFrame gone;
  for (const auto& [each, words] : before) {
    if (now.contains(each)) continue;
    world().send(ClientLeft{each});
    gone[each] = default_input_words(schema());
  }
  for (const auto& [each, words] : now) {
    if (!before.contains(each)) world().send(ClientJoined{each});
  }
  apply_inputs(gone);
}

void TickRunner::apply_inputs(const InputFrame& frame) {
  if (!schema().input || frame.empty()) return;
  const NetType& input = *schema().input;
  const WorldAccess access(world());
  for_each_input_column(access, *input.type, [&](const Archetype& archetype, const Column& inputs) {
    const Column* owners = archetype.find(type_of<Owner>());
    for (std::size_t row = 0; owners != nullptr && row < archetype.size(); ++row) {
      const auto found = frame.find(reinterpret_cast<const Owner*>(owners->at(row))->client);
      if (found == frame.end()) continue;
      // A malformed input still decodes to a valid value, and to the same one on every peer.
      std::ignore = input.codec.decode(found->second, entity_codec_.wire_ids(), inputs.at(row));
      input.codec.replace_non_finite(inputs.at(row));
      inputs.note_write(row, access.now());
    }
  });
}

void TickRunner::clear_presses() const {
  if (schema().presses().empty()) return;
  const NetType& input = *schema().input;
  const WorldAccess access(world());
  for_each_input_column(access, *input.type, [&](const Archetype& archetype, const Column& inputs) {
    for (std::size_t row = 0; row < archetype.size(); ++row) {
      if (input.codec.clear_presses(inputs.at(row))) inputs.note_write(row, access.now());
    }
  });
}

std::span<const Entity> TickRunner::run(const InputFrame& frame, const RunOptions& options,
                                        const Hindsight& hindsight) {
  const auto set_relay_side = [&](EventRelay::Side side) {
    if (schema().replicates()) resource<EventRelay>().side = side;
  };
  apply_inputs(frame);
  world().set_resource(NetRole{client, is_replay(), client == 0 || !schema().replicates()});
  world().set_resource(hindsight);
  set_relay_side(client == 0 ? EventRelay::Side::server : EventRelay::Side::client);
  schedule_.run(world(), schema().tick_seconds(), is_replay() ? RunOptions() : options);
  set_relay_side(EventRelay::Side::none);
  world().set_resource(Hindsight());
  clear_presses();
  first_new_tick_ = std::max(first_new_tick_, tick());
  if (!schema().replicates()) return {};
  entity_codec_.quantise();
  return entity_codec_.id_map().assign_new_ids();
}

}  // namespace throng::detail::net
