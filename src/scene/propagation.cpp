// World transforms are worked out from the top down, starting only where something changed. Nothing is kept between
// runs, so changing the hierarchy, or rewinding it, costs no more than moving the entities concerned.
#include <throng/core/detail/spin_lock.hpp>
#include <throng/jobs/hash_map.hpp>
#include <throng/jobs/scheduler.hpp>
#include <throng/jobs/scratch.hpp>
#include <throng/scene/transform.hpp>

#include "ecs/world_state.hpp"

#include <algorithm>
#include <bit>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <vector>

namespace throng {
namespace detail::scene {
namespace {

using Placed = Query<WorldTransform, Optional<const LocalTransform>, Including<Prefab, Disabled>>;
using UnplacedParents = Query<const Children, Without<WorldTransform>, Including<Prefab, Disabled>>;

struct OpenedQuery : AnyQuery {
  explicit OpenedQuery(const AnyQuery& query) : AnyQuery(query) {}
  using AnyQuery::handle;
};

/// The columns of one archetype. Those that it lacks are null.
struct Table {
  /// Only if it has `worlds` too.
  const LocalTransform* locals = nullptr;
  WorldTransform* worlds = nullptr;
  const Column* world_column = nullptr;

  /// Only if it has `locals` too. Without, an entity does not follow its parent: it is a *root*.
  const Parent* parents = nullptr;
  const Children* children = nullptr;
  const std::uint8_t* is_changed = nullptr;
};

/// A changed chunk, and those of its rows that no walk from above will reach.
struct Start {
  std::uint32_t archetype;
  std::uint32_t first_row;
  RowMask rows;

  /// Those that lie too deep to tell quickly.
  RowMask undecided = {};
};

/// Some children, and their parent's transform if it has one.
struct Family {
  const WorldTransform* parent;
  std::span<const Entity> children;
};

template <class Visit>
void for_each_row(const RowMask& rows, std::size_t first_row, const Visit& visit) {
  for (std::size_t word = 0; word < rows.size(); ++word) {
    for (std::uint64_t bits = rows[word]; bits != 0; bits &= bits - 1) {
      visit(first_row + 64 * word + static_cast<std::size_t>(std::countr_zero(bits)));
    }
  }
}

void flip_row(RowMask& rows, std::size_t row) { rows[row % chunk_rows / 64] ^= std::uint64_t{1} << (row % 64); }

template <class T>
T* values_of(const Column* column) {
  return column != nullptr ? reinterpret_cast<T*>(column->data) : nullptr;
}

[[gnu::always_inline]] inline void place(WorldTransform& world, const WorldTransform* parent,
                                         const LocalTransform& local) {
  world = parent != nullptr ? *parent * WorldTransform::of(local) : WorldTransform::of(local);
}

class Propagation {
 public:
  Propagation(const QueryHandle& placed, const QueryHandle& unplaced_parents, std::pmr::memory_resource* memory)
      : world_(placed.state->world),
        slots_(world_.storage.entities().slots().data()),
        now_(*placed.now),
        memory_(memory),
        tables_(world_.storage.archetypes().size(), memory),
        starts_(memory),
        is_changed_(memory) {
    std::size_t chunks = 0;
    for (const QueryHandle* query : {&placed, &unplaced_parents}) {
      for (const QueryState::Match& match : query->state->matches) chunks += chunks_in(match.archetype->size());
    }
    is_changed_.reserve(chunks);
    for (const QueryHandle* query : {&placed, &unplaced_parents}) {
      for (const QueryState::Match& match : query->state->matches) add_table(*match.archetype, placed.since);
    }
  }

  void run() {
    if (starts_.empty()) return;
    drop_rows_below_changes();
    world_.scheduler.run_parallel({.count = starts_.size()}, [this](IndexRange range) {
      Walk walk(*this);
      for (const Start& start : std::span(starts_).subspan(range.begin, range.size())) walk.from(start);
    });
    while (!put_off_.empty()) {
      const std::vector<Family> families = std::exchange(put_off_, {});
      world_.scheduler.run_parallel({.count = families.size()}, [&](IndexRange range) {
        Walk(*this).from(std::span(families).subspan(range.begin, range.size()));
      });
    }
  }

 private:
  /// One thread's way down some trees. It goes through their entities a batch at a time, in three passes, so that the
  /// cache misses of a whole batch overlap however the entities are scattered.
  class Walk {
   public:
    explicit Walk(Propagation& whole) : whole_(whole), waiting_(scratch_memory()) { waiting_.reserve(4 * batch_size); }

    void from(const Start& start) {
      const Table& table = whole_.tables_[start.archetype];
      if (table.locals != nullptr && start.rows != RowMask{})
        table.world_column->note_write(start.first_row, whole_.now_);
      for_each_row(start.rows, start.first_row, [&](std::size_t row) {
        WorldTransform* world = table.worlds != nullptr ? &table.worlds[row] : nullptr;
        if (table.locals != nullptr) {
          place(*world, table.parents != nullptr ? whole_.transform_of(table.parents[row].entity) : nullptr,
                table.locals[row]);
        }
        if (table.children != nullptr) note_family(world, table.children[row]);
      });
      descend(most_for_one_chunk);
    }

    void from(std::span<const Family> families) {
      waiting_.assign(families.begin(), families.end());
      descend(most_for_one_chunk + families.size() * batch_size);
    }

   private:
    static constexpr std::size_t batch_size = 128;

    /// Past this many entities, what is left is shared among the threads again.
    static constexpr std::size_t most_for_one_chunk = 32'768;

    struct Node {
      const WorldTransform* parent;
      const Table* table;
      std::uint32_t index_or_row;
    };

    void note_family(const WorldTransform* parent, const Children& children) {
      if (!children.entities.empty()) waiting_.push_back({parent, children.entities});
    }

    void descend(std::size_t budget) {
      for (std::size_t done = 0; !waiting_.empty();) {
        if (done >= budget) return put_off_the_rest();
        const std::span<Node> nodes = take_batch();
        find_rows(nodes);
        place_rows(nodes);
        done += nodes.size();
      }
    }

    /// The newest families come first, so that their parents are still in the cache.
    std::span<Node> take_batch() {
      std::size_t first = batch_size;
      while (first != 0 && !waiting_.empty()) {
        Family& family = waiting_.back();
        std::size_t left = family.children.size();
        for (; left != 0 && first != 0; --left) {
          const std::uint32_t index = family.children[left - 1].index();
          __builtin_prefetch(&whole_.slots_[index]);
          batch_[--first] = {family.parent, nullptr, index};
        }
        family.children = family.children.first(left);
        if (left == 0) waiting_.pop_back();
      }
      return std::span(batch_).subspan(first);
    }

    void find_rows(std::span<Node> nodes) const {
      for (Node& node : nodes) {
        const EntitySlot slot = whole_.slots_[node.index_or_row];
        const Table& table = whole_.tables_[slot.archetype];
        node = {node.parent, &table, slot.row};
        if (table.locals == nullptr) continue;
        __builtin_prefetch(&table.locals[slot.row].scale.z);
        __builtin_prefetch(&table.locals[slot.row]);
        __builtin_prefetch(&table.worlds[slot.row].position.z, 1);
        __builtin_prefetch(&table.worlds[slot.row], 1);
        if (table.children != nullptr) __builtin_prefetch(&table.children[slot.row]);
      }
    }

    void place_rows(std::span<const Node> nodes) {
      const Version now = whole_.now_;
      for (const auto [parent, table, row] : nodes) {
        if (table->locals == nullptr) continue;
        place(table->worlds[row], parent, table->locals[row]);
        table->world_column->note_write(row, now);
        if (table->children != nullptr) note_family(&table->worlds[row], table->children[row]);
      }
    }

    void put_off_the_rest() {
      const std::scoped_lock locked(whole_.put_off_lock_);
      for (const auto [parent, children] : waiting_) {
        for (std::size_t first = 0; first < children.size(); first += batch_size) {
          whole_.put_off_.push_back({parent, children.subspan(first, std::min(batch_size, children.size() - first))});
        }
      }
      waiting_.clear();
    }

    Propagation& whole_;
    std::pmr::vector<Family> waiting_;
    std::array<Node, batch_size> batch_;
  };

  void add_table(const Archetype& archetype, Version since) {
    const Column* worlds = archetype.find(type_of<WorldTransform>());
    const Column* locals = worlds != nullptr ? archetype.find(type_of<LocalTransform>()) : nullptr;
    const Column* parents = locals != nullptr ? archetype.parents() : nullptr;
    if (locals == nullptr && archetype.children() == nullptr) return;
    tables_[archetype.index()] = {values_of<const LocalTransform>(locals),
                                  values_of<WorldTransform>(worlds),
                                  worlds,
                                  values_of<const Parent>(parents),
                                  values_of<const Children>(archetype.children()),
                                  is_changed_.data() + is_changed_.size()};

    const Version* arrivals = archetype.entity_column().written;
    const auto versions_of = [&](const Column* column) { return column != nullptr ? column->written : arrivals; };
    const std::array versions{versions_of(worlds), versions_of(locals), versions_of(parents)};
    for (std::size_t chunk = 0; chunk < chunks_in(archetype.size()); ++chunk) {
      const bool is_changed =
          std::max({arrivals[chunk], versions[0][chunk], versions[1][chunk], versions[2][chunk]}) > since;
      is_changed_.push_back(is_changed ? 1 : 0);
      if (is_changed) {
        starts_.push_back({archetype.index(), static_cast<std::uint32_t>(chunk * chunk_rows),
                           rows_in_chunk(chunk, archetype.size())});
      } else if (parents == nullptr && archetype.children() != nullptr) {
        all_roots_changed_ = false;
      }
    }
  }

  [[nodiscard]] const WorldTransform* transform_of(Entity parent) const {
    const EntitySlot slot = slots_[parent.index()];
    const Table& table = tables_[slot.archetype];
    return table.worlds != nullptr ? &table.worlds[slot.row] : nullptr;
  }

  /// Whether a walk will pass through this parent. If that depends on its own parent, it moves there and gives nothing.
  [[nodiscard]] std::optional<bool> climb(Entity& parent) const {
    const EntitySlot slot = slots_[parent.index()];
    const Table& table = tables_[slot.archetype];
    if (table.is_changed[slot.row / chunk_rows] != 0) return true;
    if (table.parents == nullptr) return false;
    parent = table.parents[slot.row].entity;
    return std::nullopt;
  }

  /// So that each transform is written once, by one thread, and after its parent's.
  void drop_rows_below_changes() {
    const auto has_parents = [this](const Start& start) { return tables_[start.archetype].parents != nullptr; };
    if (all_roots_changed_) std::erase_if(starts_, has_parents);
    if (std::ranges::none_of(starts_, has_parents)) return;

    world_.scheduler.run_parallel({.count = starts_.size()}, [&](IndexRange range) {
      for (Start& start : std::span(starts_).subspan(range.begin, range.size())) {
        if (has_parents(start)) decide_shallow_rows(start);
      }
    });
    HashMap<Entity, bool> known({.memory = memory_});
    for (Start& start : starts_) {
      for_each_row(start.undecided, start.first_row, [&](std::size_t row) {
        if (is_reached(tables_[start.archetype].parents[row].entity, known)) flip_row(start.rows, row);
      });
    }
  }

  void decide_shallow_rows(Start& start) const {
    constexpr int most_steps = 32;
    for_each_row(RowMask(start.rows), start.first_row, [&](std::size_t row) {
      Entity above = tables_[start.archetype].parents[row].entity;
      std::optional<bool> is_reached;
      for (int step = 0; step < most_steps && !is_reached; ++step) is_reached = climb(above);
      if (is_reached != false) flip_row(is_reached ? start.rows : start.undecided, row);
    });
  }

  /// It remembers the whole way up, so that many changes at the end of one long chain take linear time.
  [[nodiscard]] bool is_reached(Entity parent, HashMap<Entity, bool>& known) const {
    std::optional<bool> answer;
    for (Entity above = parent; !answer;) answer = known.contains(above) ? known[above] : climb(above);
    for (Entity above = parent; !known.contains(above);) {
      known[above] = *answer;
      static_cast<void>(climb(above));
    }
    return *answer;
  }

  WorldState& world_;
  const EntitySlot* slots_;
  Version now_;
  std::pmr::memory_resource* memory_;

  /// By archetype.
  std::pmr::vector<Table> tables_;
  std::pmr::vector<Start> starts_;

  /// For each chunk. The tables point into it.
  std::pmr::vector<std::uint8_t> is_changed_;
  bool all_roots_changed_ = true;

  SpinLock put_off_lock_;
  std::vector<Family> put_off_;
};

void propagate(const Placed& placed, const UnplacedParents& unplaced_parents, std::pmr::memory_resource* memory) {
  Propagation(OpenedQuery(placed).handle(), OpenedQuery(unplaced_parents).handle(), memory).run();
}

}  // namespace
}  // namespace detail::scene

void add_transform_propagation(SystemGroup group) {
  using namespace detail::scene;
  group.add(transform_propagation,
            [](Placed placed, UnplacedParents parents) { propagate(placed, parents, scratch_memory()); });
}

void update_transforms(World& world) {
  detail::WorldState::of(world).lock.check_alone("update transforms");
  detail::scene::propagate(world.query<WorldTransform, Optional<const LocalTransform>, Including<Prefab, Disabled>>(),
                           world.query<const Children, Without<WorldTransform>, Including<Prefab, Disabled>>(),
                           persistent_memory());
}

}  // namespace throng
