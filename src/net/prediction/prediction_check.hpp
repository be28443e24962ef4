// Decides whether a snapshot calls for a rollback.
//
// Most entities are predicted bit for bit, and any difference is a misprediction. There are two errors that a rollback
// cannot remove, and which are therefore accepted while they are small:
// - A rigid body's steps depend on warm-start forces that only the server has, and on the order of the server's entity
//   handles. It may be off by the world's `PredictionTolerances`.
// - A prediction may depend on an interpolated entity, of which the client has only rounded floats. So a float that has
//   a step may be off by that step.
#pragma once

#include "ecs/internal/replication_resources.hpp"
#include "net/replication/record.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::net {

/// Compares the predicted entities with the server's, one snapshot after another. The schema must outlive it.
class PredictionCheck {
 public:
  enum class Verdict : std::uint8_t {
    /// The client keeps its prediction.
    accepted,

    /// No value is wrong, but an entity was spawned or destroyed, or an inexact one has come to rest and is to get the
    /// server's exact state.
    outdated,

    /// An entity has a wrong value.
    wrong
  };

  explicit PredictionCheck(const Schema& schema);

  /// Both lists have the exact records of one tick, and are sorted by id.
  [[nodiscard]] Verdict judge(const RecordList& predicted, const RecordList& authoritative,
                              const PredictionTolerances& tolerances);

 private:
  /// The tolerances of one of the schema's components.
  struct TypeTolerances {
    std::vector<ValueCodec::WordTolerance> of_steps;

    // Whether the type makes its entity inexact, and the further tolerances that hold for such an entity.
    bool is_inexact = false;
    std::vector<ValueCodec::WordTolerance> if_inexact = {};
  };

  void compile(const PredictionTolerances& tolerances);
  [[nodiscard]] bool is_within_tolerance(Words predicted, Words authoritative) const;

  const Schema& schema_;

  /// These are indexed like `Schema::components`.
  std::vector<TypeTolerances> types_;

  // Whether any type has a step, and whether the world's tolerances have been compiled.
  bool has_steps_ = false;
  bool has_inexact_types_ = false;

  // The server's records in the last snapshot, and the sorted ids of those that were as in the snapshot before it.
  RecordList last_;
  std::vector<std::uint64_t> resting_;
};

}  // namespace throng::detail::net
