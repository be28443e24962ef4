#include "samples/bullets/bullets.hpp"
#include "samples/sample.hpp"

namespace samples {

std::vector<std::unique_ptr<Sample>> catalogue() {
  std::vector<std::unique_ptr<Sample>> all;
  all.push_back(std::make_unique<bullets::BulletStorm>());
  return all;
}

}  // namespace samples
