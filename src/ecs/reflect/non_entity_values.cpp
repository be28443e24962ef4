// Gathers the resources, locals and recent events of a world.
#include "ecs/reflect/non_entity_values.hpp"

#include "ecs/internal/main_schedule.hpp"
#include "ecs/world_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace throng::detail {

std::vector<NonEntityValues> non_entity_values_of(const WorldState& world) {
  std::vector<NonEntityValues> all;
  const auto add_box = [&](std::string owner, const BoxedValue& box) {
    if (box.get() != nullptr)
      all.push_back({std::move(owner), &box.type(), {static_cast<const std::byte*>(box.get()), box.type().size}});
  };
  for (const BoxedValue& resource : world.resources) add_box("resource", resource);
  for (const auto& [name, system] : world.systems) {
    if (system.locals.empty() || !is_simulation_system(*world.owner, name)) continue;
    for (std::size_t i = 0; i < system.locals.size(); ++i)
      add_box(fmt::format("system \"{}\", local {}", name, i + 1), system.locals[i]);
  }

  // The readers' cursors are left out, so that adding a system that only listens changes no hash.
  for (const auto& [index, queue] : world.events) {
    const auto add_events = [&, &events = queue.events()](std::string owner, std::size_t first) {
      if (first != events.size()) all.push_back({std::move(owner), &events.type(), events.bytes_from(first), true});
    };
    add_events("events", queue.first_recent());
    add_events("events since the last run", queue.first_since_run());
  }
  std::ranges::sort(all, {}, [](const NonEntityValues& values) { return std::tie(values.owner, values.type->name); });
  return all;
}

}  // namespace throng::detail
