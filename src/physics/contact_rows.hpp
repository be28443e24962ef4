// The contacts as the solver works on them: eight to a block, one in each lane, with no pushed body in two.
// Lanes never mix, so vectors of any width give the same bits.
#pragma once

#include "physics/collision.hpp"
#include "physics/memory.hpp"
#include "physics/mover.hpp"
#include "physics/softness.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace throng::detail::physics {

inline constexpr std::size_t block_lanes = 8;

template <class T>
using Lanes = std::array<T, block_lanes>;

struct VectorLanes {
  Lanes<float> x;
  Lanes<float> y;
  Lanes<float> z;
};

/// One direction in which a contact pushes.
struct ContactRow {
  /// What a unit of impulse does to the spin of b, and against that of a.
  VectorLanes on_a;
  VectorLanes on_b;
  Lanes<float> mass;
  Lanes<float> impulse;
};

struct PointRow : ContactRow {
  Lanes<float> first_gap;
  Lanes<float> gap;

  /// From where the friction acts.
  Lanes<float> lever;
  Lanes<float> greatest_impulse;
};

struct alignas(32) ContactBlock {
  /// `no_index` in an unused lane.
  Lanes<std::uint32_t> contacts;

  // Seats. What cannot be pushed is written to a seat that nothing reads.
  Lanes<std::uint32_t> read_a;
  Lanes<std::uint32_t> read_b;
  Lanes<std::uint32_t> write_a;
  Lanes<std::uint32_t> write_b;

  Lanes<float> inverse_mass_a;
  Lanes<float> inverse_mass_b;
  Lanes<float> spin_weight_a;
  Lanes<float> spin_weight_b;
  Lanes<float> friction;
  VectorLanes normal;
  std::array<VectorLanes, 2> tangents;

  /// Friction acts once for the whole patch: along two tangents, and about the normal.
  std::array<ContactRow, 2> slides;
  Lanes<float> slide_coupling;

  /// The most in any lane. With one, nothing further is read but its row.
  std::size_t point_count;
  bool bounces;
  alignas(32) std::array<PointRow, max_patch_points> points;
  ContactRow twist;
};

/// What preparing a contact needs of a body, in groups of four floats.
struct alignas(64) Inertia {
  Vec3 centre{0};
  float inverse_mass = 0;
  Vec3 basis_x{0};
  float spin_weight = 0;
  Vec4 basis_y{0};
  Vec4 basis_z{0};
};

/// All that the kernels touch besides the blocks. The bodies are by seat, and seat 0 stands still.
struct ContactScene {
  Contact* contacts;
  ContactLink* links;
  const Inertia* inertias;
  Motion* motions;
  const Motion* travels;

  /// As they were before any constraint acted in this step.
  const Motion* first_motions;

  float substep;
  float max_push_speed;
  float min_bounce_speed;
  Softness between_bodies;
  Softness against_walls;
};

/// Fills in blocks that have their contacts and seats, and applies the last step's impulses.
void prepare_contacts(const ContactScene& scene, std::span<ContactBlock> blocks);
void solve_contacts(const ContactScene& scene, std::span<ContactBlock> blocks, Pass pass);

/// Writes the forces to the contacts, and then makes them bounce.
void finish_contacts(const ContactScene& scene, std::span<ContactBlock> blocks);

}  // namespace throng::detail::physics
