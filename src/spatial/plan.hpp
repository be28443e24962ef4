#pragma once

#include "spatial/batch.hpp"

namespace throng::detail {

class SearchStructures;

/// Answers a batch on all threads. `structures` is null for an index that was never built.
void answer_batch(Scheduler& scheduler, SearchStructures* structures, const QueryBatch& batch);

/// Answers a batch of one query on this thread.
void answer_one(SearchStructures* structures, const QueryBatch& batch);

}  // namespace throng::detail
