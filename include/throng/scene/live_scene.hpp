#pragma once

#include <throng/scene/scene.hpp>

#include <memory>
#include <string>

namespace throng {

/// A scene that follows its file, with its includes and assets, while they are edited.
class LiveScene {
 public:
  /// As `Scene::load`. The scheduler must outlive it.
  [[nodiscard]] static Result<LiveScene> open(Scheduler& scheduler, std::string path, SceneOptions options = {});

  LiveScene(LiveScene&& other) noexcept;
  LiveScene& operator=(LiveScene&& other) noexcept;
  ~LiveScene();

  /// The last version that was right.
  [[nodiscard]] const Scene& scene() const;

  /// If a file has changed, it loads the scene again and returns true: pass that to `enter_scene`. If the new version
  /// is wrong, it keeps the old one and returns the error, once. While nothing changes, it costs a `stat` for each
  /// file.
  [[nodiscard]] Result<bool> reload_if_changed();

 private:
  struct State;
  explicit LiveScene(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace throng
