#include "ecs/schedule_plan.hpp"

#include "ecs/schedule_order.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace throng::detail {
namespace {

bool terms_conflict(const Term& a, const Term& b) {
  const auto [weaker, stronger] = std::minmax(a.access, b.access);
  return a.type == b.type && weaker != Access::none && stronger == Access::write;
}

/// Null if there is none.
const TypeInfo* conflicting_type(const Need& a, const Need& b) {
  if (a.kind == Need::Kind::resource && b.kind == a.kind)
    return a.type == b.type && (a.writes || b.writes) ? a.type : nullptr;
  if (a.query == nullptr || b.query == nullptr) return nullptr;
  const auto term = std::ranges::find_first_of(a.query->terms, b.query->terms, terms_conflict);
  return term != a.query->terms.end() ? term->type : nullptr;
}

class Planner {
 public:
  explicit Planner(const ScheduleTree& tree) : constraints_(constraints_of(tree)) {
    add(tree.nodes().front(), std::nullopt, plan_.phases);
    end_stage(plan_.phases);
    for (const Constraint& constraint : constraints_) enforce(constraint);
  }

  SchedulePlan take() && { return std::move(plan_); }

 private:
  void add(const ScheduleNode& node, std::optional<std::size_t> guard, std::vector<Phase>& phases) {
    const std::size_t first = plan_.systems.size();
    for (const ScheduleNode* condition : node.conditions) guard = add_system(*condition, guard);
    if (node.kind == ScheduleNode::Kind::system) {
      add_system(node, guard);
    } else if (node.kind == ScheduleNode::Kind::flush) {
      end_stage(phases);
    } else if (node.fixed_step == 0) {
      add_children(node, guard, phases);
    } else {
      end_stage(phases);
      Phase loop{{stage_begin_, 0}, &node, guard};
      add_children(node, guard, loop.body);
      end_stage(loop.body);
      loop.systems.end = stage_begin_;
      phases.push_back(std::move(loop));
    }
    systems_of_[&node] = {first, plan_.systems.size()};
  }

  void add_children(const ScheduleNode& group, std::optional<std::size_t> guard, std::vector<Phase>& phases) {
    for (const ScheduleNode* child : ordered_children(group, constraints_)) add(*child, guard, phases);
  }

  std::size_t add_system(const ScheduleNode& node, std::optional<std::size_t> guard) {
    const std::size_t index = plan_.systems.size();
    PlannedSystem& system = plan_.systems.emplace_back(PlannedSystem{&node, guard, stage_begin_});
    if (guard && *guard >= stage_begin_) system.follows.push_back(*guard);

    const std::vector<Need>& needs = node.system.needs;
    for (std::size_t earlier = stage_begin_; earlier < index; ++earlier) {
      const std::vector<Need>& earlier_needs = plan_.systems[earlier].node->system.needs;
      for (std::size_t theirs = 0; theirs < earlier_needs.size(); ++theirs) {
        for (std::size_t own = 0; own < needs.size(); ++own) {
          if (const TypeInfo* type = conflicting_type(earlier_needs[theirs], needs[own]))
            system.conflicts.push_back({earlier, theirs, own, type});
        }
      }
    }
    for (std::size_t own = 0; node.system.for_each_entity && own + 1 < needs.size(); ++own) {
      if (const TypeInfo* type = conflicting_type(needs.back(), needs[own]))
        system.own_conflicts.push_back({index, needs.size() - 1, own, type});
    }
    return index;
  }

  void end_stage(std::vector<Phase>& phases) {
    const std::size_t end = plan_.systems.size();
    if (stage_begin_ != end) phases.push_back({{std::exchange(stage_begin_, end), end}});
  }

  /// The order is settled by now, but systems that do not conflict would still run side by side.
  void enforce(const Constraint& constraint) {
    const IndexRange earlier = systems_of_.at(constraint.earlier);
    const IndexRange later = systems_of_.at(constraint.later);
    for (std::size_t index = later.begin; index < later.end; ++index) {
      PlannedSystem& system = plan_.systems[index];
      for (std::size_t other = std::max(earlier.begin, system.stage_begin); other < earlier.end; ++other)
        system.follows.push_back(other);
    }

    // An empty group has no system to pass the order on.
    for (const Constraint& next : constraints_) {
      if (later.size() == 0 && next.earlier == constraint.later) enforce({constraint.earlier, next.later, false});
    }
  }

  std::vector<Constraint> constraints_;
  SchedulePlan plan_;
  std::size_t stage_begin_ = 0;
  std::map<const ScheduleNode*, IndexRange> systems_of_;
};

}  // namespace

SchedulePlan plan_schedule(const ScheduleTree& tree) { return Planner(tree).take(); }

}  // namespace throng::detail
