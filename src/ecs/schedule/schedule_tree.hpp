// A schedule as the program wrote it: a tree of groups, systems, run conditions and flushes.
#pragma once

#include <throng/ecs/detail/system_descriptor.hpp>
#include <throng/ecs/schedule.hpp>

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace throng::detail {

class ScheduleTree;
struct SchedulePlan;

struct ScheduleNode {
  enum class Kind : std::uint8_t { group, system, condition, flush };

  ScheduleTree* tree;
  ScheduleNode* parent;
  Kind kind;

  /// The node's unique name. It is empty for the root and for a flush.
  std::string name = {};
  std::vector<std::string> after = {};
  std::vector<std::string> before = {};
  std::vector<const ScheduleNode*> conditions = {};

  // Only a system or a run condition uses this.
  SystemDescriptor system = {};

  // Only a group uses these. The children are in the order in which they were added.
  std::vector<const ScheduleNode*> children = {};
  float fixed_step = 0;
  std::uint32_t max_steps = 0;

  /// The node's index among its parent's children, and the number of groups above it.
  std::size_t index = 0;
  std::size_t depth = 0;
};

/// Whether a system takes commands, or writes a component or a resource. Its own locals do not count.
[[nodiscard]] bool can_change_the_world(const SystemDescriptor& system);

/// Whether the node is such a system, or a group that holds one.
[[nodiscard]] bool can_change_the_world(const ScheduleNode& node);

/// Owns the nodes of one schedule, and its cached plan.
class ScheduleTree {
 public:
  ScheduleTree() { nodes_.push_back({this, nullptr, ScheduleNode::Kind::group}); }

  [[nodiscard]] static const ScheduleTree& of(const Schedule& schedule) { return *schedule.tree_; }

  [[nodiscard]] ScheduleNode& root() { return nodes_.front(); }
  [[nodiscard]] const std::deque<ScheduleNode>& nodes() const { return nodes_; }

  /// A token that is destroyed with the schedule. A weak pointer to it shows whether the schedule still exists.
  [[nodiscard]] const std::shared_ptr<const char>& identity() const { return identity_; }

  /// Adds a child or a run condition to `parent`. A duplicate name is misuse.
  ScheduleNode& add(ScheduleNode& parent, ScheduleNode::Kind kind, std::string_view name);

  /// Returns the system or group of this name, or null.
  [[nodiscard]] ScheduleNode* find(std::string_view name) const;

  /// Like `find`, but also finds run conditions.
  [[nodiscard]] ScheduleNode* find_any(std::string_view name) const;

  /// Returns the plan, which is rebuilt on the first call after a change. It is thread-safe.
  [[nodiscard]] std::shared_ptr<const SchedulePlan> plan();

 private:
  std::deque<ScheduleNode> nodes_;
  std::map<std::string, ScheduleNode*, std::less<>> by_name_;
  std::shared_ptr<const char> identity_ = std::make_shared<const char>();
  std::mutex plan_mutex_;
  std::shared_ptr<const SchedulePlan> plan_;
};

}  // namespace throng::detail
