// The steps that `run`, `serve`, `join` and `replay` have in common.
//
// Each of them checks its output files, starts a simulation, times its frames, writes the outputs and prints a
// `RunReport`. The other files of this folder are those steps.
#pragma once

#include <throng/core/trace.hpp>

#include "cli/request.hpp"
#include "run/run_report.hpp"

#include <functional>

namespace app {

/// Runs a simulation to its end. `tracer` is null unless the run is traced.
using RunFunction = std::function<throng::Result<RunReport>(throng::Tracer* tracer)>;

/// Applies `--simd` and `--trace`, calls `run`, prints its report, and returns the exit status.
[[nodiscard]] int run_and_report(const Request& request, const RunFunction& run);

}  // namespace app
