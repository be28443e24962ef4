#pragma once

#include <throng/physics/joint.hpp>

#include "physics/mover.hpp"
#include "physics/softness.hpp"

#include <array>
#include <cstddef>

namespace throng::detail::physics {

/// One end of a joint, during a step.
struct JointEnd {
  /// At the start of the step. For what stands still, the mover is a default one at its position.
  Mover mover;
  RigidTransform pose;

  Motion* motion;
  const Motion* travel;

  /// What the joint adds to the motion it adds here too, so that the contacts do not take it for theirs.
  Motion* baseline;
};

/// A joint as up to six rows that hold something fixed, and one along which it is free, for its limits and its motor.
///
/// The rows are made orthogonal to one another, as the bodies' masses see them. Solving them in turn then solves them
/// all at once, and a motor feels the whole of what it drives.
class JointRows {
 public:
  JointRows(Joint& joint, const JointEnd& other, const JointEnd& body, float substep);

  /// For where the bodies now are.
  void aim();
  void warm_start();
  void solve(Pass pass);

  /// Writes what the joint keeps.
  void finish() const;

  /// Whether its motor ran in the last step, and did not stall.
  [[nodiscard]] static bool is_driven(const Joint& joint);

 private:
  struct Row {
    Vec3 linear;
    Vec3 on_other;
    Vec3 on_body;

    /// About the anchor, in the world's own measure.
    Vec3 torque;
    float error;
    float mass;
  };

  /// Where the two are, from the body's centre.
  struct Stance {
    Vec3 anchor;
    Vec3 other_anchor;
    Vec3 other_centre;
    Quat rotation;

    /// The rotation that the body would have if the joint were as it was attached.
    Quat rest;
  };

  // Among the impulses, after those of the fixed rows.
  static constexpr std::size_t motor = 6;
  static constexpr std::size_t at_lower = 7;
  static constexpr std::size_t at_upper = 8;

  [[nodiscard]] Stance stance() const;
  [[nodiscard]] Row push_row(const Stance& now, Vec3 direction, Vec3 point_of_other) const;
  [[nodiscard]] Row turn_row(Vec3 axis, float error) const;
  [[nodiscard]] float coupling(const Row& one, const Row& other) const;
  [[nodiscard]] Row made_orthogonal(Row row) const;
  void hold(const Row& row);
  void hold_point(const Stance& now);
  void hold_rotation(const Stance& now);
  void leave_free(const Row& row);
  void aim_hinge(const Stance& now, Vec3 axis);

  [[nodiscard]] float speed(const Row& row) const;
  void apply(const Row& row, float impulse) const;
  void solve_limit(std::size_t limit, float side, float gap, Pass pass);
  [[nodiscard]] float free_impulse() const { return impulses_[motor] + impulses_[at_lower] - impulses_[at_upper]; }

  Joint* joint_;
  JointEnd other_;
  JointEnd body_;
  float substep_;
  Softness softness_;
  Softness limit_softness_;

  std::array<Row, 6> rows_{};
  std::size_t row_count_ = 0;

  /// Its error is the joint's position. Without such a direction, its mass is 0.
  Row free_{};
  std::array<float, 9> impulses_{};
};

}  // namespace throng::detail::physics
