#include "file_commands.hpp"

#include "output.hpp"
#include "samples/scene_source.hpp"

#include <ostream>

namespace app {

using namespace throng;

Result<void> bake(const FileRequest& request) {
  Scheduler scheduler;
  return bake_scene(scheduler, request.input, request.other,
                    {.bakers = &samples::library_bakers(), .compress = request.compress});
}

Result<void> inspect(const FileRequest& request, std::ostream& out) {
  constexpr std::uint32_t enough_to_read = 10;
  InspectOptions options{.json = request.json};
  if (request.limit || !request.json) options.max_entities = request.limit.value_or(enough_to_read);
  return SavedWorld::open(request.input).and_then([&](const SavedWorld& saved) { return saved.inspect(out, options); });
}

Result<bool> compare(const FileRequest& request, std::ostream& out) {
  const std::size_t limit = request.limit.value_or(DiffOptions().max_differences);
  const auto print = [&](std::vector<Difference> differences) {
    const bool has_more = differences.size() > limit;
    if (has_more) differences.pop_back();
    const DiffReport report{std::move(differences), has_more};
    out << (request.json ? as_json(report) : as_text(report));
    return report.is_equal();
  };
  return SavedWorld::open(request.input).and_then([&](const SavedWorld& first) {
    return SavedWorld::open(request.other)
        .and_then([&](const SavedWorld& second) { return diff(first, second, {.max_differences = limit + 1}); })
        .map(print);
  });
}

}  // namespace app
