#pragma once

#include "net/record.hpp"

#include <cstdint>
#include <map>
#include <vector>

namespace throng::detail::net {

/// Hides corrections. Between updates the world's floats are off by errors that fade. No tick ever sees those.
class Smoother {
 public:
  Smoother(Recorder& recorder, double fading_time);

  /// The predicted entities at one tick, by id, before and after a rollback.
  void note_correction(const RecordList& before, const RecordList& after);

  /// For one tick.
  void fade();
  void add_errors();
  void remove_errors();

 private:
  Recorder& recorder_;
  float share_kept_;

  /// By id and type, the way from what is shown to what is true.
  std::map<std::pair<std::uint64_t, std::size_t>, std::vector<float>> errors_;
  RecordList truths_;
};

}  // namespace throng::detail::net
