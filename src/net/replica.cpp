#include "net/replica.hpp"

#include <throng/ecs/components.hpp>

#include "net/wire.hpp"

namespace throng::detail::net {

bool Replica::take_block(BitReader& in, std::uint64_t tick) {
  const BlockHeader header = BlockHeader::read(in, tick);
  if (in.has_failed()) return false;
  Track& track = tracks_[header.block];
  std::deque<Sighting>& sightings = track.sightings;
  const auto place_of = [&](std::uint64_t wanted) {
    return std::ranges::lower_bound(sightings, wanted, {}, &Sighting::tick);
  };
  const auto find = [&](std::optional<std::uint64_t> wanted) {
    const auto found = wanted ? place_of(*wanted) : sightings.end();
    return found != sightings.end() && found->tick == wanted ? *found : Sighting();
  };
  const Baselines baselines{find(header.newer), find(header.older)};
  if ((header.newer && !baselines.newer) || (header.older && !baselines.older)) return false;
  Sighting now = read_block(in, recorder_.schema(), tick, baselines);
  if (!in.require(!find(tick))) return false;

  for (auto each = place_of(header.newer.value_or(tick)); each != sightings.end() && each->tick <= header.until; ++each)
    each->state->until = std::max(each->state->until, header.until);
  sightings.insert(place_of(tick), std::move(now));
  track.oldest_baseline = std::max(track.oldest_baseline, header.older.value_or(header.newer.value_or(0)));
  const auto kept = static_cast<std::uint64_t>(recorder_.schema().ticks_in(longest_rollback + 1));
  forget_before(sightings, std::min(track.oldest_baseline, tick - std::min(tick, kept)));
  return true;
}

void Replica::note_urgent(std::uint64_t tick, std::optional<std::uint64_t> wanted, std::uint64_t got) {
  if (tick <= whole_tick_) return;
  Urgency& urgency = urgencies_[tick];
  urgency = {wanted ? wanted : urgency.wanted, urgency.got + got};
  if (urgency.got == urgency.wanted) {
    whole_tick_ = tick;
    whole_tick_is_new_ = true;
    urgencies_.erase(urgencies_.begin(), urgencies_.upper_bound(tick));
  }
  if (urgencies_.size() > 1000) urgencies_.erase(urgencies_.begin());
}

bool Replica::take_packet(BitReader& in, std::uint64_t tick) {
  const std::uint32_t wanted = in.get_up_to(most_blocks);
  const std::uint32_t got = in.get_up_to(most_blocks);
  in.get_bytes(0);
  while (in.bits_left() > 0) {
    if (!take_block(in, tick)) return false;
  }
  note_urgent(tick, wanted > 0 ? std::optional<std::uint64_t>(wanted - 1) : std::nullopt, got);
  return true;
}

void Replica::take_message(BitReader& in) {
  const std::uint64_t tick = get_tick(in);
  const std::uint32_t wanted = in.get_up_to(most_blocks);
  in.get_bytes(0);
  if (in.require(take_block(in, tick)) && wanted > 0) note_urgent(tick, wanted, 1);
}

std::optional<std::uint64_t> Replica::take_whole_tick() {
  return std::exchange(whole_tick_is_new_, false) ? std::optional(whole_tick_) : std::nullopt;
}

template <class Visit>
void Replica::for_each_record(std::uint64_t tick, const Visit& visit) const {
  for (const auto& [block, track] : tracks_) {
    const Glimpse glimpse = Glimpse::of(track.sightings, tick);
    for_each_lane(glimpse.from != nullptr ? glimpse.from->lanes : 0,
                  [&](unsigned lane) { visit(glimpse.record(lane)); });
  }
}

RecordList Replica::predicted_at(std::uint64_t tick, ClientId client) const {
  RecordList predicted;
  for_each_record(tick, [&](Words record) {
    if (RecordHead(record).is_predicted_by(client)) predicted.add(record);
  });
  return predicted.sorted_by_id();
}

void Replica::take_over(std::vector<Entity>& entities, std::uint64_t tick) {
  const Directory& directory = recorder_.directory();
  std::vector<std::uint64_t> ids(entities.size());
  std::ranges::transform(entities, ids.begin(), [&](Entity entity) { return directory.id_of(entity); });
  std::ranges::sort(ids);
  World& world = recorder_.world();
  for_each_record(tick, [&](Words record) {
    if (std::ranges::binary_search(ids, id_in(record))) world.add(directory.find(id_in(record)), Interpolated{});
  });
  std::erase_if(entities, [&](Entity entity) { return world.has<Interpolated>(entity); });
}

void Replica::destroy_all_but_the_shown() {
  World& world = recorder_.world();
  is_shown_.assign(is_shown_.size(), false);
  for (const Shown& each : shown_) {
    if (each.entity.index() >= is_shown_.size()) is_shown_.resize(std::size_t{each.entity.index()} + 1);
    if (each.entity) is_shown_[each.entity.index()] = true;
  }
  std::vector<Entity> gone;
  world.query<With<Interpolated>, Including<Disabled>>().each([&](Entity entity) {
    if (entity.index() >= is_shown_.size() || !is_shown_[entity.index()]) gone.push_back(entity);
  });
  if (!gone.empty()) world.destroy(gone);
}

bool Replica::show(std::uint64_t tick, ClientId client) {
  World& world = recorder_.world();
  const Directory& directory = recorder_.directory();
  shown_.clear();
  for (auto& [block, track] : tracks_) {
    const Glimpse glimpse = Glimpse::of(track.sightings, tick);
    std::array<Entity, block_lanes>& entities = track.entities;
    for_each_lane(glimpse.from != nullptr ? glimpse.from->lanes : 0, [&](unsigned lane) {
      const Words record = glimpse.record(lane);
      Entity& entity = entities[lane];
      if (directory.id_of(entity) != id_in(record)) entity = directory.find(id_in(record));
      if (entity ? world.has<Interpolated>(entity) : !RecordHead(record).is_predicted_by(client))
        shown_.push_back({entity, record, glimpse.next_record(lane), glimpse.share});
    });
  }
  destroy_all_but_the_shown();

  // All must be there before any refers to another.
  for (Shown& each : shown_) {
    if (!world.alive(each.entity)) world.add(each.entity = recorder_.spawn_for(each.record), Interpolated{});
  }
  bool is_sound = true;
  for (const Shown& each : shown_)
    is_sound = recorder_.apply(each.entity, each.record, each.next, each.share) && is_sound;
  return is_sound;
}

}  // namespace throng::detail::net
