// The siege: a cooperative horde game that uses every module. docs/siege.md describes it.
#pragma once

#include "samples/sample.hpp"
#include "samples/scene_source.hpp"

namespace samples::siege {

struct Settings {
  // Each of these two overrides the scene's value, if it is given.
  std::optional<std::uint32_t> raiders = {};
  std::optional<std::uint32_t> bullets = {};

  /// The number of players. Any further players in the scene are removed.
  std::uint32_t players = 4;

  /// How many ticks a client predicts ahead of the server's confirmed inputs. Nearly every frame re-simulates them all.
  std::uint32_t predicted_ticks = 0;

  /// A scene file to use instead of the built-in siege.json.
  std::optional<std::string> scene = {};
};

class Siege final : public Sample {
 public:
  explicit Siege(Settings settings = {});

  [[nodiscard]] std::string name() const override { return "siege"; }
  [[nodiscard]] std::string summary() const override { return "Up to four players hold an island against a horde"; }
  [[nodiscard]] std::vector<Option> options() override;
  [[nodiscard]] throng::Result<void> prepare() override { return source_.open(settings_.scene); }
  [[nodiscard]] throng::Result<bool> reload_if_changed() override { return source_.reload_if_changed(); }
  void populate(throng::World& world, std::uint64_t seed) const override;
  [[nodiscard]] throng::Schedule schedule() const override;
  [[nodiscard]] std::vector<Stat> stats(const throng::World& world) const override;
  void apply_option(throng::World& world, std::string_view option, std::uint64_t seed) const override;
  throng::Camera set_up_stage(throng::Stage& stage, const throng::World& world) const override;
  void annotate(const throng::World& world, const throng::DebugDraw& draw) const override;

  [[nodiscard]] throng::ProtocolOptions protocol_options() const override;
  void declare_types(throng::Protocol& protocol) const override;
  [[nodiscard]] std::optional<throng::Vec3> place_of(const throng::World& world,
                                                     throng::ClientId client) const override;
  [[nodiscard]] std::optional<throng::Vec3> aim_point(const throng::World& world,
                                                      const throng::Ray& sight) const override;
  [[nodiscard]] Gamepad play(const throng::World& world, throng::ClientId client) const override;
  void steer(throng::Client& client, const throng::World& world, const Gamepad& gamepad) const override;
  [[nodiscard]] bool is_playable_alone() const override { return true; }

 private:
  Settings settings_;
  SceneSource source_;
};

}  // namespace samples::siege
