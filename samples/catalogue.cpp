#include "samples/boids/boids.hpp"
#include "samples/bullets/bullets.hpp"
#include "samples/sample.hpp"
#include "samples/seekers/seekers.hpp"

namespace samples {

std::vector<std::unique_ptr<Sample>> catalogue() {
  std::vector<std::unique_ptr<Sample>> all;
  all.push_back(std::make_unique<bullets::BulletStorm>());
  all.push_back(std::make_unique<seekers::Seekers>());
  all.push_back(std::make_unique<boids::Boids>());
  return all;
}

}  // namespace samples
