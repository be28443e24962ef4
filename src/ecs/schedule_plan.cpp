#include "ecs/schedule_plan.hpp"

#include "core/misuse.hpp"

#include <algorithm>
#include <utility>

namespace throng::detail {
namespace {

bool terms_conflict(const Term& a, const Term& b) {
  const auto [weaker, stronger] = std::minmax(a.access, b.access);
  return a.type == b.type && weaker != Access::none && stronger == Access::write;
}

bool needs_conflict(const Need& a, const Need& b) {
  if (a.kind != b.kind) return false;
  if (a.kind == Need::Kind::resource) return a.type == b.type && (a.writes || b.writes);
  if (a.kind != Need::Kind::query) return false;
  return std::ranges::find_first_of(a.query->terms, b.query->terms, terms_conflict) != a.query->terms.end();
}

}  // namespace

void SchedulePlan::add(std::string_view name, SystemDescriptor descriptor) {
  if (std::ranges::count(systems, name, &PlannedSystem::name) != 0) {
    misuse("the schedule already has a system named \"{}\". A system's state is kept under its name, so rename one.",
           name);
  }
  std::vector<Conflict> conflicts;
  for (std::size_t earlier = flushes.empty() ? 0 : flushes.back(); earlier < systems.size(); ++earlier) {
    const std::vector<Need>& earlier_needs = systems[earlier].descriptor.needs;
    for (std::size_t theirs = 0; theirs < earlier_needs.size(); ++theirs) {
      for (std::size_t own = 0; own < descriptor.needs.size(); ++own) {
        if (needs_conflict(earlier_needs[theirs], descriptor.needs[own])) conflicts.push_back({earlier, theirs, own});
      }
    }
  }
  systems.push_back({std::string(name), std::move(descriptor), std::move(conflicts)});
}

void SchedulePlan::flush() { flushes.push_back(systems.size()); }

}  // namespace throng::detail
