// Decides whether a snapshot calls for a rollback.
//
// Most entities are predicted bit for bit, and any difference is a misprediction. A rigid body is not: its steps depend
// on warm-start forces that only the server has, and on the order of the server's entity handles. A rollback cannot
// remove that error, so it is accepted while it is within the world's `PredictionTolerances`.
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

  explicit PredictionCheck(const Schema& schema) : schema_(schema) {}

  /// Both lists are of one tick, and sorted by id.
  [[nodiscard]] Verdict judge(const RecordList& predicted, const RecordList& authoritative,
                              const PredictionTolerances& tolerances);

 private:
  /// The tolerances of one of the schema's components.
  struct TypeTolerances {
    bool is_inexact = false;
    std::vector<ValueCodec::WordTolerance> words = {};
  };

  void compile(const PredictionTolerances& tolerances);
  [[nodiscard]] bool is_within_tolerance(Words predicted, Words authoritative) const;

  const Schema& schema_;

  /// These are indexed like `Schema::components`. The list is empty until the world has tolerances.
  std::vector<TypeTolerances> types_;

  // The server's records in the last snapshot, and the sorted ids of those that were as in the snapshot before it.
  RecordList last_;
  std::vector<std::uint64_t> resting_;
};

}  // namespace throng::detail::net
