// Exact proximity queries over plain arrays of points.
#pragma once

#include <throng/core/geometry.hpp>
#include <throng/core/math.hpp>
#include <throng/core/strided_span.hpp>
#include <throng/jobs/scheduler.hpp>
#include <throng/spatial/hits.hpp>
#include <throng/spatial/index.hpp>
#include <throng/spatial/neighbours.hpp>
#include <throng/spatial/options.hpp>
