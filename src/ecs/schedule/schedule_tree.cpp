// Adds and finds the nodes of a schedule, and caches its plan.
#include "ecs/schedule/schedule_tree.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/misuse.hpp"
#include "ecs/schedule/schedule_plan.hpp"

#include <algorithm>

namespace throng::detail {

bool can_change_the_world(const SystemDescriptor& system) {
  return std::ranges::any_of(system.needs, [](const Need& need) {
    return need.kind == Need::Kind::commands || need.writes ||
           (need.query != nullptr && std::ranges::count(need.query->terms, Access::write, &Term::access) != 0);
  });
}

bool can_change_the_world(const ScheduleNode& node) {
  return can_change_the_world(node.system) ||
         std::ranges::any_of(node.children, [](const ScheduleNode* child) { return can_change_the_world(*child); });
}

ScheduleNode& ScheduleTree::add(ScheduleNode& parent, ScheduleNode::Kind kind, std::string_view name) {
  THRONG_ASSERT(parent.tree == this);
  THRONG_ASSERT(kind == ScheduleNode::Kind::condition || parent.kind == ScheduleNode::Kind::group);
  if (kind != ScheduleNode::Kind::flush && by_name_.contains(name)) {
    misuse("the schedule already has a system or group named \"{}\". State is kept under that name, so rename one.",
           name);
  }
  ScheduleNode& node = nodes_.emplace_back(ScheduleNode{this, &parent, kind, std::string(name)});
  node.index = parent.children.size();
  node.depth = parent.depth + 1;
  (kind == ScheduleNode::Kind::condition ? parent.conditions : parent.children).push_back(&node);
  if (kind != ScheduleNode::Kind::flush) by_name_.emplace(name, &node);
  plan_.reset();
  return node;
}

ScheduleNode* ScheduleTree::find(std::string_view name) const {
  ScheduleNode* node = find_any(name);
  return node != nullptr && node->kind != ScheduleNode::Kind::condition ? node : nullptr;
}

ScheduleNode* ScheduleTree::find_any(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : nullptr;
}

std::shared_ptr<const SchedulePlan> ScheduleTree::plan() {
  const std::scoped_lock locked(plan_mutex_);
  if (plan_ == nullptr) plan_ = std::make_shared<const SchedulePlan>(plan_schedule(*this));
  return plan_;
}

}  // namespace throng::detail
