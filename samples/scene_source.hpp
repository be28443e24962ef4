#pragma once

#include <throng/scene.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace samples {

/// Those of every module.
[[nodiscard]] const throng::Bakers& library_bakers();

/// A sample's scene: the one that is built into the program, or a file that is followed while it is edited.
class SceneSource {
 public:
  /// Says why the sample could not run on what a scene brought into an empty world, or returns null.
  using Check = const char* (*)(const throng::World& world);

  SceneSource(std::string name, std::string_view text, Check flaw_in)
      : name_(std::move(name)), text_(text), flaw_in_(flaw_in) {}

  /// Without a path, it takes the built-in one. If these two fail, the old scene stays.
  [[nodiscard]] throng::Result<void> open(const std::optional<std::string>& path);
  [[nodiscard]] throng::Result<bool> reload_if_changed();

  /// The built-in one, until another is opened.
  [[nodiscard]] throng::Scene scene() const;

 private:
  [[nodiscard]] throng::Result<void> adopt(const throng::Scene& scene, const std::string& path);

  std::string name_;
  std::string_view text_;
  Check flaw_in_;
  std::unique_ptr<throng::Scheduler> loader_ = std::make_unique<throng::Scheduler>(throng::SchedulerOptions{1});
  std::optional<throng::Scene> scene_;
  std::optional<throng::LiveScene> file_;
  std::string path_;
};

/// Whether what is instantiated from this entity will match a query for these components.
template <class... Components>
[[nodiscard]] bool is_prefab_with(const throng::World& world, throng::Entity entity) {
  return world.query<throng::With<throng::Prefab, Components...>>().contains(entity);
}

}  // namespace samples
