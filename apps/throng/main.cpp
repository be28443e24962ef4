#include <throng/core/misuse.hpp>
#include <throng/core/simd.hpp>

#include "options.hpp"
#include "output.hpp"
#include "replacing_file.hpp"
#include "run.hpp"
#include "trace_recorder.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>

namespace app {
namespace {

int fail(int status, const char* message) {
  std::fprintf(stderr, "throng: %s\n", message);
  return status;
}

/// The file is opened first, so that a bad path is found before a long run.
throng::Result<RunReport> run_with_trace(const RunRequest& request, const std::string& path) {
  throng::Result<ReplacingFile> file = ReplacingFile::open(path);
  if (!file) return throng::failure(file.error().message);
  TraceRecorder recorder;
  RunReport report = run_sample(*request.sample, request.settings, &recorder);
  recorder.write_chrome_trace(file->stream());
  if (recorder.overflowed()) {
    std::fprintf(stderr, "throng: the trace holds only the first %zu zones; run fewer frames to see the end\n",
                 TraceRecorder::most_zones);
  }
  return file->commit().map([&] { return report; });
}

int run_program(int argc, const char* const* argv) {
  const auto all = samples::catalogue();
  const std::variant<RunRequest, Exit> parsed = parse_command_line(argc, argv, all);
  if (const Exit* exit = std::get_if<Exit>(&parsed)) return exit->status;

  const auto& request = std::get<RunRequest>(parsed);
  if (const auto forced = throng::force_simd_target(request.simd); !forced) {
    return fail(exit_wrong_usage, forced.error().message.c_str());
  }
  const throng::Result<RunReport> report = request.trace_file ? run_with_trace(request, *request.trace_file)
                                                              : run_sample(*request.sample, request.settings, nullptr);
  if (!report) return fail(exit_bad_input, report.error().message.c_str());
  const std::string text = request.settings.json ? as_json(*report) : as_text(*report);
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    return fail(exit_bad_input, "cannot write to standard output");
  }
  return 0;
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
  // Not an exception, because memory can run out inside a job.
  std::set_new_handler([] { std::_Exit(app::fail(app::exit_bad_input, "out of memory; ask for fewer entities")); });
  throng::set_misuse_handler(
      [](std::string_view message) { std::_Exit(app::fail(app::exit_bad_input, std::string(message).c_str())); });
  try {
    return app::run_program(argc, argv);
  } catch (const std::exception& error) {
    return app::fail(app::exit_bad_input, error.what());
  }
}
