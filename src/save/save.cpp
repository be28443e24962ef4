// The entry points of the save module. Each connects a file or a buffer to the writer (write/) or the reader (read/).
#include <throng/save/load.hpp>
#include <throng/save/save.hpp>

#include "core/internal/files.hpp"
#include "ecs/internal/world_access.hpp"
#include "save/internal/loaded_world.hpp"
#include "save/internal/simulation_save.hpp"
#include "save/write/world_writer.hpp"

#include <utility>

namespace throng {

using detail::save::SavedSystems;
using detail::save::SaveFile;

namespace {

Result<SavedBytes> save_in_memory(const World& world, const SaveOptions& options, SavedSystems systems) {
  std::vector<std::byte> file;
  const auto to_memory = [&](detail::Bytes bytes) { detail::append_bytes(file, bytes); };
  Result<SaveReport> report = write_world(world, options, systems, to_memory);
  if (!report) return detail::in_file("cannot save the world", report.error());
  return SavedBytes{std::move(*report), std::move(file)};
}

}  // namespace

Result<SaveReport> save_world(const World& world, const std::string& path, const SaveOptions& options) {
  SaveReport report;
  const auto write = [&](std::ostream& out) {
    const auto to_stream = [&](detail::Bytes bytes) { out << detail::as_text(bytes); };
    return write_world(world, options, SavedSystems::all, to_stream).map([&](SaveReport written) {
      report = std::move(written);
    });
  };
  return detail::save_file(path, detail::Durability::only_copy, write).map([&] { return std::move(report); });
}

Result<SavedBytes> save_to_bytes(const World& world, const SaveOptions& options) {
  return save_in_memory(world, options, SavedSystems::all);
}

Result<SavedBytes> detail::save::save_simulation(const World& world, const SaveOptions& options) {
  return save_in_memory(world, options, SavedSystems::simulation);
}

Result<SavedWorld> SavedWorld::open(const std::string& path) {
  Result<detail::InputFile> file = detail::InputFile::open(path);
  return file ? SaveFile::open(std::move(*file), path) : detail::in_file(path, file.error());
}

Result<SavedWorld> SavedWorld::read(std::vector<std::byte> bytes, const std::string& name) {
  return SaveFile::open(std::move(bytes), name);
}

const SaveNotes& SavedWorld::notes() const { return file_->notes(); }
std::optional<std::uint32_t> SavedWorld::version() const { return file_->directory().stated_version(); }
std::size_t SavedWorld::entity_count() const { return file_->directory().entities; }

Result<LoadReport> load_world(World& world, const std::string& path, const LoadOptions& options) {
  return SavedWorld::open(path).and_then([&](const SavedWorld& saved) { return load_world(world, saved, options); });
}

Result<LoadReport> load_world(World& world, const SavedWorld& saved, const LoadOptions& options) {
  detail::WorldAccess(world).check_changeable("load a save");
  const SaveFile& file = SaveFile::of(saved);
  const Result<LoadReport> report = detail::catch_fault([&] {
    detail::save::LoadedWorld loaded = read_world(world.scheduler(), file, options);
    install(loaded, world, options.migrations);
    return LoadReport{std::move(loaded.losses)};
  });
  return report ? report : detail::in_file(file.name(), report.error());
}

}  // namespace throng
