// Parallel jobs that declare what they touch, and the containers that check it.
#pragma once

#include <throng/core.hpp>
#include <throng/jobs/access.hpp>
#include <throng/jobs/appends.hpp>
#include <throng/jobs/array.hpp>
#include <throng/jobs/bit_array.hpp>
#include <throng/jobs/bit_span.hpp>
#include <throng/jobs/cell.hpp>
#include <throng/jobs/checked_span.hpp>
#include <throng/jobs/container_options.hpp>
#include <throng/jobs/executor.hpp>
#include <throng/jobs/handle.hpp>
#include <throng/jobs/hash.hpp>
#include <throng/jobs/hash_map.hpp>
#include <throng/jobs/hash_set.hpp>
#include <throng/jobs/list.hpp>
#include <throng/jobs/multi_map.hpp>
#include <throng/jobs/options.hpp>
#include <throng/jobs/queue.hpp>
#include <throng/jobs/reduces.hpp>
#include <throng/jobs/scheduler.hpp>
#include <throng/jobs/scratch.hpp>
#include <throng/jobs/search.hpp>
#include <throng/jobs/sort.hpp>
