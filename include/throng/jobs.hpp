// Parallel jobs that declare what they touch, and the containers that check it.
#pragma once

#include <throng/core.hpp>
#include <throng/jobs/access.hpp>
#include <throng/jobs/array.hpp>
#include <throng/jobs/handle.hpp>
#include <throng/jobs/options.hpp>
#include <throng/jobs/scheduler.hpp>
