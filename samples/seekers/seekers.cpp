#include "samples/seekers/seekers.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace samples::seekers {
namespace {

using namespace throng;

constexpr float square_side = 500;

constexpr auto drift = [](Position& position, const Velocity& velocity, Res<const Time> time) {
  position.value += velocity.value * time->delta;
};

template <class... Terms>
void gather(Query<const Position, Terms...> query, Array<Vec3>& positions) {
  positions.resize(query.count());
  query.each_chunk([&](Rows rows, std::span<const Position> column) {
    std::ranges::transform(column, rows.of(positions).begin(), &Position::value);
  });
}

void seek(Query<const Position, With<Seeker>> seekers, Query<const Position, With<Target>> targets, Res<Search> search,
          Scheduler& scheduler) {
  gather(seekers, search->seekers);
  gather(targets, search->targets);
  find_nearest(scheduler, *search);
}

void record(Query<Seeker> seekers, Query<With<Target>> targets, Res<const Search> search) {
  std::pmr::vector<Entity> by_number(scratch_memory());
  by_number.reserve(targets.count());
  targets.each([&](Entity target) { by_number.push_back(target); });

  std::size_t next = 0;
  seekers.each([&](Seeker& seeker) {
    const std::uint32_t number = search->nearest[next++];
    seeker.nearest = number != no_hit ? by_number[number] : Entity{};
  });
}

}  // namespace

std::vector<Option> Seekers::options() {
  using Population = NumberSetting<std::uint32_t>;
  return {
      {"seekers", "Entities that seek", Population{&settings_.seekers, 0, most_entities}},
      {"targets", "Entities that are sought", Population{&settings_.targets, 0, most_entities}},
      {"method", "How seekers search: the library's index, or a lower rung of the ladder",
       ChoiceSetting{{"auto", "brute", "brute-job", "brute-parallel", "sweep"},
                     [this](std::size_t word) { settings_.method = static_cast<Method>(word); }}},
  };
}

void Seekers::populate(World& world, std::uint64_t seed) const {
  world.spawn_many(settings_.seekers, Position{}, Velocity{}, Seeker{});
  world.spawn_many(settings_.targets, Position{}, Velocity{}, Target{});
  world.query<Position, Velocity>().par_each([seed](Entity entity, Position& position, Velocity& velocity) {
    Random random(seed, 0, entity.bits());
    position.value = {random.uniform(0, square_side), 0, random.uniform(0, square_side)};
    velocity.value = on_ground(random.in_disc());
  });
  world.set_resource(Search{.method = settings_.method});
}

Schedule Seekers::schedule() const {
  Schedule frame;
  frame.add_each("drift", drift).add("seek", seek).add("record", record);
  return frame;
}

std::vector<Stat> Seekers::stats(const World& world) const {
  const Array<std::uint32_t>& nearest = world.resource<Search>().nearest;
  return {{"found", nearest.size() - static_cast<std::size_t>(std::ranges::count(nearest, no_hit))}};
}

}  // namespace samples::seekers
