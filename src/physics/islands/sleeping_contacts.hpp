// The contacts of sleeping bodies are kept apart from the others, in pages that snapshots share. So they cost nothing
// in a step, a snapshot or a hash, and still warm-start their island when it wakes.
#pragma once

#include "physics/broad_phase/proxy_table.hpp"
#include "physics/narrow_phase/contact_cache.hpp"

namespace throng::detail::physics {

/// Moves the contacts of owners that no longer sleep from the pages to `cache.contacts`.
void take_woken_contacts(const ProxyTable& table, ContactCache& cache);

/// Moves the contacts of sleeping owners from `cache.contacts` to the pages.
void put_away_sleeping_contacts(const ProxyTable& table, ContactCache& cache);

}  // namespace throng::detail::physics
