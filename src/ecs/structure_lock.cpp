#include "ecs/structure_lock.hpp"

#include "core/misuse.hpp"
#include "ecs/query_state.hpp"

namespace throng::detail {

void StructureLock::report(const char* action) const {
  const QueryState* query = outermost_.load(std::memory_order_relaxed);
  if (holders_.load(std::memory_order_relaxed) >= systems) {
    misuse(
        "cannot {} while a schedule runs on the world. Do it between runs, or have the system take Commands& or Res.",
        action);
  }
  if (holders_.load(std::memory_order_relaxed) >= change) {
    misuse(
        "cannot {} from an observer, or from a component's constructor or destructor. Record it in a CommandBuffer "
        "instead.",
        action);
  }
  misuse("cannot {} while {} iterates. Do it after the loop, or record it in a CommandBuffer and play that afterwards.",
         action, query != nullptr ? query->spelling() : "a query");
}

}  // namespace throng::detail
