// The arena: a small multiplayer shooter that shows replication, prediction, lag compensation and lockstep.
#pragma once

#include "samples/sample.hpp"

#include <cstdint>

namespace samples::arena {

struct Settings {
  std::uint32_t enemies = 1000;
  throng::NetMode mode = throng::NetMode::replicated;
};

class Arena final : public Sample {
 public:
  explicit Arena(const Settings& settings = {}) : settings_(settings) {}

  [[nodiscard]] std::string name() const override { return "arena"; }
  [[nodiscard]] std::string summary() const override { return "Players move and shoot among wandering enemies"; }
  [[nodiscard]] std::vector<Option> options() override;
  void populate(throng::World& world, std::uint64_t seed) const override;
  [[nodiscard]] throng::Schedule schedule() const override;
  [[nodiscard]] std::vector<Stat> stats(const throng::World& world) const override;
  void apply_option(throng::World& world, std::string_view option, std::uint64_t seed) const override;
  throng::Camera set_up_stage(throng::Stage& stage, const throng::World& world) const override;

  [[nodiscard]] std::uint32_t default_clients() const override { return 4; }
  [[nodiscard]] throng::ProtocolOptions protocol_options() const override;
  void declare_types(throng::Protocol& protocol) const override;
  void populate_client(throng::World& world, std::uint64_t seed) const override;
  [[nodiscard]] std::optional<throng::Vec3> place_of(const throng::World& world,
                                                     throng::ClientId client) const override;
  [[nodiscard]] Gamepad play(const throng::World& world, throng::ClientId client) const override;
  void steer(throng::Client& client, const throng::World& world, const Gamepad& gamepad) const override;
  void stop_moving(throng::World& world) const override;

 private:
  Settings settings_;
};

}  // namespace samples::arena
