#include <throng/ecs/commands.hpp>
#include <throng/ecs/detail/query_core.hpp>
#include <throng/jobs/scheduler.hpp>

#include "ecs/command_stream.hpp"
#include "ecs/query_state.hpp"
#include "ecs/world_state.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace throng::detail {
namespace {

std::size_t chunks_in(std::size_t rows) { return (rows + chunk_rows - 1) / chunk_rows; }

/// Divides a query's chunks evenly among batches, with no regard to the number of threads.
class BatchPlan {
 public:
  explicit BatchPlan(const QueryState& query) : query_(query) {
    std::size_t chunks = 0;
    for (const Archetype* archetype : query.archetypes) chunks += chunks_in(archetype->size());
    chunks_per_batch_ = batch_length(chunks);

    std::size_t chunks_to_skip = 0;
    std::size_t offset = 0;
    for (std::size_t match = 0; match < query.archetypes.size(); ++match) {
      const std::size_t rows = query.archetypes[match]->size();
      for (; chunks_to_skip < chunks_in(rows); chunks_to_skip += chunks_per_batch_) {
        const std::size_t row = chunks_to_skip * chunk_rows;
        starts_[batches_++] = {match, row, offset + row};
      }
      chunks_to_skip -= chunks_in(rows);
      offset += rows;
    }
  }

  [[nodiscard]] std::size_t batches() const { return batches_; }

  /// Calls `visit` once for each archetype that the batch reaches into.
  void run(std::size_t batch, VisitRows visit, const void* context, Commands* commands) const {
    std::array<void*, max_query_columns> columns;
    auto [match, row, offset] = starts_[batch];
    for (std::size_t chunks = chunks_per_batch_; chunks != 0 && match < query_.archetypes.size(); ++match, row = 0) {
      const std::span<const Entity> entities = query_.archetypes[match]->entities();
      const std::size_t count = std::min(entities.size() - row, chunks * chunk_rows);
      if (count == 0) continue;
      query_.locate(match, row, columns.data());
      visit(context, {entities.subspan(row, count), offset}, columns.data(), commands);
      chunks -= chunks_in(count);
      offset += count;
    }
  }

 private:
  static constexpr std::size_t most_batches = 256;

  struct Start {
    std::size_t match;
    std::size_t row;
    std::size_t offset;
  };

  /// Few chunks get a batch each, in case each is costly. With many, batches grow to hide the cost of starting one.
  static std::size_t batch_length(std::size_t chunks) {
    constexpr std::size_t fewest_batches = 64;
    constexpr std::size_t long_enough = 16;
    const std::size_t preferred = std::clamp<std::size_t>(chunks / fewest_batches, 1, long_enough);
    return std::max(preferred, (chunks + most_batches - 1) / most_batches);
  }

  const QueryState& query_;
  std::size_t chunks_per_batch_ = 1;
  std::size_t batches_ = 0;
  std::array<Start, most_batches> starts_;
};

}  // namespace

std::size_t count_matches(const QueryState& query) {
  std::size_t count = 0;
  for (const Archetype* archetype : query.archetypes) count += archetype->size();
  return count;
}

bool matches(const QueryState& query, Entity entity) {
  const EntityTable::Slot* slot = query.world.storage.entities().find(entity);
  return slot != nullptr && query.matches(slot->archetype);
}

QueryCursor::QueryCursor(const QueryState& query) : query_(query) { query.world.lock.begin_iteration(query); }

QueryCursor::~QueryCursor() { query_.world.lock.end_iteration(); }

bool QueryCursor::next(void** columns) {
  while (next_match_ < query_.archetypes.size()) {
    const std::size_t match = next_match_++;
    const std::span<const Entity> entities = query_.archetypes[match]->entities();
    if (entities.empty()) continue;
    rows_ = {entities, rows_.offset + rows_.size()};
    query_.locate(match, 0, columns);
    return true;
  }
  return false;
}

void visit_in_parallel(const QueryState& query, Commands* commands, VisitRows visit, const void* context) {
  const QueryCursor iterating(query);
  const BatchPlan plan(query);
  std::optional<CommandFork> fork;
  if (commands != nullptr) fork.emplace(*commands, plan.batches());

  query.world.scheduler.run_parallel({.count = plan.batches(), .batch = 1}, [&](IndexRange batch) {
    if (fork) {
      Commands own = fork->branch(batch.begin);
      plan.run(batch.begin, visit, context, &own);
    } else {
      plan.run(batch.begin, visit, context, nullptr);
    }
  });
}

}  // namespace throng::detail
