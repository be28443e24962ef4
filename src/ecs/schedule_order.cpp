#include "ecs/schedule_order.hpp"

#include "core/misuse.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

namespace throng::detail {
namespace {

/// A constraint between two children of one group, or between things inside them.
struct ChildOrder {
  std::size_t earlier;
  std::size_t later;
  const Constraint* cause;
};

bool is_inside(const ScheduleNode* node, const ScheduleNode& group) {
  return node->parent != nullptr && (node->parent == &group || is_inside(node->parent, group));
}

/// The child that is the node, or that holds it.
std::optional<std::size_t> child_with(const ScheduleNode& group, const ScheduleNode* node) {
  while (node != nullptr && node->parent != &group) node = node->parent;
  if (node == nullptr) return std::nullopt;
  return std::ranges::find(group.children, node) - group.children.begin();
}

std::vector<ChildOrder> orders_among_children(const ScheduleNode& group, std::span<const Constraint> constraints) {
  std::vector<ChildOrder> orders;
  for (const Constraint& constraint : constraints) {
    const std::optional<std::size_t> earlier = child_with(group, constraint.earlier);
    const std::optional<std::size_t> later = child_with(group, constraint.later);
    if (!earlier || !later) continue;
    if (*earlier != *later || constraint.earlier == group.children[*later])
      orders.push_back({*earlier, *later, &constraint});
  }
  return orders;
}

/// The place that each child would like: its own, or that of the first one that it asked to be before.
std::vector<std::size_t> preferred_places(std::size_t children, std::span<const ChildOrder> orders) {
  std::vector<std::size_t> places(children);
  std::iota(places.begin(), places.end(), 0);
  for (bool moved = true; std::exchange(moved, false);) {
    for (const ChildOrder& order : orders) {
      if (!order.cause->pulls_forward || places[order.earlier] <= places[order.later]) continue;
      places[order.earlier] = places[order.later];
      moved = true;
    }
  }
  return places;
}

/// Every child that is left waits for another, so walking backwards must come round.
[[noreturn]] void report_cycle(const ScheduleNode& group, std::span<const ChildOrder> left) {
  std::vector<const ChildOrder*> path;
  std::size_t child = left.front().later;
  for (; std::ranges::count(path, child, &ChildOrder::later) == 0; child = path.back()->earlier) {
    path.push_back(&*std::ranges::find(left, child, &ChildOrder::later));
  }
  path.erase(path.begin(), std::ranges::find(path, child, &ChildOrder::later));
  std::ranges::reverse(path);

  std::string cycle = fmt::format("\"{}\"", group.children[child]->name);
  for (const ChildOrder* step : path) {
    cycle += fmt::format(" -> \"{}\"", group.children[step->later]->name);
    if (step->cause->earlier->parent != &group || step->cause->later->parent != &group) {
      cycle += fmt::format(R"( (since "{}" is before "{}"))", step->cause->earlier->name, step->cause->later->name);
    }
  }
  misuse("the schedule's order is a cycle: {}. Drop one of those .before or .after.", cycle);
}

}  // namespace

std::vector<Constraint> constraints_of(const ScheduleTree& tree) {
  std::vector<Constraint> constraints;
  for (const ScheduleNode& node : tree.nodes()) {
    const auto other = [&](const std::string& name, const char* relation) {
      const ScheduleNode* found = tree.find(name);
      if (found == nullptr) {
        misuse(
            R"("{}" is to run {} "{}", but the schedule has no system or group of that name. Add it, or drop the .{}.)",
            node.name, relation, name, relation);
      }
      if (is_inside(&node, *found) || is_inside(found, node)) {
        misuse(R"("{}" cannot run {} "{}", because one is inside the other. Name a system beside it instead.)",
               node.name, relation, name);
      }
      return found;
    };
    for (const std::string& name : node.after) constraints.push_back({other(name, "after"), &node, false});
    for (const std::string& name : node.before) constraints.push_back({&node, other(name, "before"), true});
  }
  return constraints;
}

std::vector<const ScheduleNode*> ordered_children(const ScheduleNode& group, std::span<const Constraint> constraints) {
  std::vector<ChildOrder> orders = orders_among_children(group, constraints);
  const std::vector<std::size_t> places = preferred_places(group.children.size(), orders);
  std::vector<std::size_t> waiting(group.children.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::ranges::sort(waiting, {}, [&](std::size_t child) { return std::pair(places[child], child); });

  std::vector<const ScheduleNode*> ordered;
  while (!waiting.empty()) {
    const auto next = std::ranges::find_if(waiting, [&](std::size_t child) {
      return std::ranges::find(orders, child, &ChildOrder::later) == orders.end();
    });
    if (next == waiting.end()) report_cycle(group, orders);
    ordered.push_back(group.children[*next]);
    std::erase_if(orders, [&](const ChildOrder& order) { return order.earlier == *next; });
    waiting.erase(next);
  }
  return ordered;
}

}  // namespace throng::detail
