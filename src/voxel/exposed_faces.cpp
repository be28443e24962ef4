#include "voxel/surroundings.hpp"

namespace throng {

std::uint64_t VoxelWorld::exposed_faces() const {
  using namespace detail::voxel;
  const Directory& directory = WorldAccess::read(*this);
  Surroundings cubes;
  std::uint64_t count = 0;
  for (const auto& [chunk, contents] : directory.entries()) {
    const Row layers = contents.get()->layers();
    cubes.gather(directory, chunk, lowest_bit(layers), highest_bit(layers), false,
                 [](Block block) { return block.is_cube(); });
    for_each_bit(layers, [&](int y) {
      for (const Face face : all_faces) {
        Sheet exposed;
        for (std::size_t z = 0; z < side; ++z)
          exposed[z] = cubes.rows(y, Int3(0))[z] & ~cubes.rows(y, normal_of(face))[z];
        count += count_bits(exposed);
      }
    });
  }
  return count;
}

}  // namespace throng
