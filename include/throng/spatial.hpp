// Exact proximity queries over plain arrays of points.
#pragma once

#include <throng/jobs.hpp>
#include <throng/spatial/hits.hpp>
#include <throng/spatial/index.hpp>
#include <throng/spatial/neighbours.hpp>
#include <throng/spatial/options.hpp>
