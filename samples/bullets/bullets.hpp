#pragma once

#include <throng/scene/live_scene.hpp>

#include "samples/bullets/target_finder.hpp"
#include "samples/sample.hpp"
#include "samples/scene_source.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace samples::bullets {

struct Settings {
  // Each of these four that is given replaces the scene's value.
  std::optional<std::uint32_t> bullets = {};
  std::optional<std::uint32_t> enemies = {};
  std::optional<float> radius = {};
  std::optional<std::uint32_t> health = {};
  bool swept = false;
  Method method = Method::automatic;

  /// In place of the built-in storm.json.
  std::optional<std::string> scene = {};
};

class BulletStorm final : public Sample {
 public:
  explicit BulletStorm(Settings settings = {});

  [[nodiscard]] std::string name() const override { return "bullets"; }
  [[nodiscard]] std::string summary() const override { return "A storm of bullets against wandering enemies"; }
  [[nodiscard]] std::vector<Option> options() override;
  [[nodiscard]] throng::Result<void> prepare() override;
  void populate(throng::World& world, std::uint64_t seed) const override;
  [[nodiscard]] throng::Schedule schedule() const override;
  [[nodiscard]] std::vector<Stat> stats(const throng::World& world) const override;
  void retune(throng::World& world, std::string_view option, std::uint64_t seed) const override;
  throng::Camera dress(throng::Stage& stage, const throng::World& world) const override;
  [[nodiscard]] throng::Result<bool> reload_if_changed() override;

 private:
  void follow_scene();

  Settings settings_;
  SceneSource source_;

  /// What the scene itself says.
  Settings from_scene_;
};

}  // namespace samples::bullets
