#pragma once

#include "samples/bullets/target_finder.hpp"
#include "samples/sample.hpp"

#include <cstdint>

namespace samples::bullets {

struct Settings {
  std::uint32_t bullets = 100'000;
  std::uint32_t enemies = 2'000;
  float radius = 0.5F;
  std::uint32_t health = 1;
  bool swept = false;
  Method method = Method::automatic;
};

class BulletStorm final : public Sample {
 public:
  explicit BulletStorm(const Settings& settings = {}) : settings_(settings) {}

  [[nodiscard]] std::string name() const override { return "bullets"; }
  [[nodiscard]] std::string summary() const override { return "A storm of bullets against wandering enemies"; }
  [[nodiscard]] std::vector<Option> options() override;
  void populate(throng::World& world, std::uint64_t seed) const override;
  [[nodiscard]] throng::Schedule schedule() const override;
  [[nodiscard]] std::vector<Stat> stats(const throng::World& world) const override;

 private:
  Settings settings_;
};

}  // namespace samples::bullets
