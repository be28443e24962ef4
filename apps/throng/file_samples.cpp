#include "file_samples.hpp"

#include <throng/physics.hpp>
#include <throng/save.hpp>

#include "progress_bar.hpp"
#include "samples/scene_source.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>

namespace app {
namespace {

using namespace throng;

class FileSample : public samples::Sample {
 public:
  FileSample(ShownFile shown, Scheduler& loader) : file(std::move(shown)), scheduler(loader) {}

  [[nodiscard]] std::string name() const override { return file.path; }
  [[nodiscard]] std::string summary() const override { return {}; }
  [[nodiscard]] std::vector<samples::Option> options() override { return {}; }

  [[nodiscard]] Schedule schedule() const override {
    Schedule frame;
    add_transform_propagation(frame);
    return frame;
  }

  [[nodiscard]] std::vector<samples::Stat> stats(const World& world) const override {
    std::uint64_t blocks = 0;
    world.query<const Voxels>().each([&](const Voxels& voxels) { blocks += voxels.world.block_count(); });
    return {{"blocks", blocks}};
  }

  /// What has no looks of its own would otherwise be invisible.
  void annotate(const World& world, const DebugDraw& draw) const override {
    if (!world.query<With<Collider>, Without<Shared<Model>, Voxels>>().empty()) draw_physics(world, draw);
  }

  Camera dress(Stage& stage, const World& /*world*/) const override {
    stage.set_lighting({.sun_direction = {-0.35F, 0.8F, 0.55F}});
    return {.eye = {5.5F, 5.2F, 8}, .field_of_view = pi / 6};
  }

 protected:
  ShownFile file;
  Scheduler& scheduler;
};

class SceneFile final : public FileSample {
 public:
  using FileSample::FileSample;

  [[nodiscard]] Result<void> prepare() override {
    if (file.table) return failure(file.path + ": it is not a voxel file, so it takes no --blocks");
    // A game's own components have no bearing on how its scene looks.
    return LiveScene::open(scheduler, file.path, {.bakers = &samples::library_bakers(), .load = {.allow_losses = true}})
        .map([&](LiveScene opened) {
          for (const std::string& loss : opened.scene().losses()) warn(file.path + ": " + loss);
          scene_ = std::move(opened);
        });
  }

  void populate(World& world, std::uint64_t /*seed*/) const override {
    scene_->scene().spawn(world);
    update_transforms(world);
  }

  [[nodiscard]] Result<bool> reload_if_changed() override { return scene_->reload_if_changed(); }

 private:
  std::optional<LiveScene> scene_;
};

class VoxelFile final : public FileSample {
 public:
  VoxelFile(ShownFile shown, Scheduler& loader, VoxelProgress& progress)
      : FileSample(std::move(shown), loader), progress_(progress) {}

  [[nodiscard]] Result<void> prepare() override {
    const Result<BlockTable> given = file.table ? BlockTable::load(*file.table) : BlockTable();
    if (!given) return failure(given.error().message);
    return load_voxels(scheduler, file.path, {.max_memory = file.max_mebibytes << 20U, .progress = &progress_})
        .and_then([&](VoxelMap map) {
          voxels_ = {std::move(map.world), Asset(file.table ? *given : map.table)};
          if (const Result<void> known = voxels_.table->check_shapes_of(voxels_.world); !known)
            warn(file.path + ": " + known.error().message + ", so it is drawn as a cube; give it one with --blocks");
          return load_atlas();
        });
  }

  void populate(World& world, std::uint64_t /*seed*/) const override { world.spawn(voxels_, WorldTransform{}); }

 private:
  /// Only a table that the user named can name a further file.
  Result<void> load_atlas() {
    const std::string& image = voxels_.table->atlas().image;
    if (image.empty()) return {};
    if (!file.table) {
      warn("the blocks will have no textures; for those, name the block table with --blocks");
      return {};
    }
    return load_texture((std::filesystem::path(*file.table).parent_path() / image).string()).map([&](Texture texture) {
      voxels_.atlas = Asset(std::move(texture));
    });
  }

  VoxelProgress& progress_;
  Voxels voxels_;
};

/// Scenes and block maps are both JSON objects, and the first key that belongs to only one of them decides.
bool is_scene(const std::string& path) {
  if (path.ends_with(".throng") || SavedWorld::open(path)) return true;
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  struct Decided {
    bool is_scene;
  };
  using Json = nlohmann::json;
  bool is_object = false;
  const auto look = [&](int depth, Json::parse_event_t event, const Json& key) {
    is_object = is_object || event == Json::parse_event_t::object_start;
    if (depth != 1 || event != Json::parse_event_t::key) return depth == 0;
    if (key == "keys" || key == "values") throw Decided{false};     // NOLINT(bugprone-std-exception-baseclass)
    if (key == "objects" || key == "prefabs") throw Decided{true};  // NOLINT(bugprone-std-exception-baseclass)
    return false;
  };
  try {
    std::ifstream stream(path, std::ios::binary);
    std::ignore = Json::parse(stream, look, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  } catch (const Decided& decided) {
    return decided.is_scene;
  }
  return is_object;
}

}  // namespace

std::optional<std::string> sample_saved_in(const std::string& path) {
  const Result<SavedWorld> saved = SavedWorld::open(path);
  return saved && saved->notes().contains("sample") ? std::optional(saved->notes().at("sample")) : std::nullopt;
}

std::unique_ptr<samples::Sample> sample_of_file(const ShownFile& file, Scheduler& scheduler, VoxelProgress& progress) {
  if (is_scene(file.path)) return std::make_unique<SceneFile>(file, scheduler);
  return std::make_unique<VoxelFile>(file, scheduler, progress);
}

bool is_file(const samples::Sample& sample) { return dynamic_cast<const FileSample*>(&sample) != nullptr; }
bool is_voxel_file(const samples::Sample& sample) { return dynamic_cast<const VoxelFile*>(&sample) != nullptr; }

}  // namespace app
