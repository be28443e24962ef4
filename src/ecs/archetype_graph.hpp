#pragma once

#include <throng/ecs/detail/signature.hpp>

#include "ecs/archetype.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace throng::detail {

enum class Change : std::uint8_t { add, remove, instantiate };

/// What one change does to an entity of one archetype. Tags need no work, so only `written` lists them.
struct Transition {
  struct Carried {
    const Column* from;
    const Column* to;
  };

  Archetype* to = nullptr;

  /// The values that the entity keeps, or that an instance copies.
  std::vector<Carried> carried;

  /// The old values that are removed or overwritten, if they have destructors.
  std::vector<const Column*> dropped;

  /// Where each component of the bundle goes.
  std::vector<const Column*> written;
};

/// A world's archetypes, and the transitions between them that have been used.
class ArchetypeGraph {
 public:
  ArchetypeGraph();

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] Archetype& operator[](std::size_t index) const { return nodes_[index]->archetype; }

  /// Spawning starts from archetype 0, which has no components.
  [[nodiscard]] const Transition& transition(std::uint32_t from, Change change, const Signature& bundle) {
    Node& node = *nodes_[from];
    const std::uint32_t key = bundle.index * 4 + static_cast<std::uint32_t>(change);
    if (node.last_key != key) {
      node.last_transition = &find_transition(node, key, change, bundle);
      node.last_key = key;
    }
    return *node.last_transition;
  }

 private:
  struct Node {
    Node(std::uint32_t index, std::span<const TypeInfo* const> types) : archetype(index, types) {}

    Archetype archetype;
    std::uint32_t last_key = 0xFFFF'FFFF;
    const Transition* last_transition = nullptr;
    std::map<std::uint32_t, Transition> transitions;
  };

  const Transition& find_transition(Node& node, std::uint32_t key, Change change, const Signature& bundle);
  Transition plan(const Archetype& from, Change change, const Signature& bundle);
  Archetype& archetype_with(const std::vector<const TypeInfo*>& types);

  std::vector<std::unique_ptr<Node>> nodes_;

  /// From sorted type indices to the archetype's index.
  std::map<std::vector<std::uint32_t>, std::uint32_t> by_types_;
};

}  // namespace throng::detail
