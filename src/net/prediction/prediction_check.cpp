// Compares records, exactly or within tolerances.
#include "net/prediction/prediction_check.hpp"

#include "net/encoding/quantisation.hpp"

#include <algorithm>
#include <cmath>

namespace throng::detail::net {
namespace {

bool are_near(Words one, Words other, std::span<const ValueCodec::WordTolerance> tolerances) {
  if (one.size() != other.size()) return false;
  for (std::size_t i = 0; i < one.size(); ++i) {
    if (one[i] == other[i]) continue;
    const auto found = std::ranges::find(tolerances, i, &ValueCodec::WordTolerance::word);
    if (found == tolerances.end()) return false;
    const float error = std::abs(dequantise_float(one[i], found->step) - dequantise_float(other[i], found->step));
    if (!(error <= found->max_error)) return false;
  }
  return true;
}

}  // namespace

void PredictionCheck::compile(const PredictionTolerances& tolerances) {
  for (const NetType& net_type : schema_.components) {
    TypeTolerances& compiled = types_.emplace_back();
    compiled.is_inexact = std::ranges::count(tolerances.inexact_types, net_type.type) != 0;
    for (const auto& [type, name, max_error] : tolerances.tolerances) {
      if (type != net_type.type) continue;
      const auto field = std::ranges::find(type->description->fields, name, &Field::name);
      THRONG_ASSERT(field != type->description->fields.end());
      net_type.codec.append_tolerances(*field, max_error, compiled.words);
    }
  }
}

bool PredictionCheck::is_within_tolerance(Words predicted, Words authoritative) const {
  if (types_.empty()) return false;
  bool is_inexact = false;
  while (!predicted.empty() && !authoritative.empty()) {
    const RecordComponent ours = RecordComponent::take(predicted);
    const RecordComponent theirs = RecordComponent::take(authoritative);
    const TypeTolerances& type = types_[ours.type];
    if (ours.type != theirs.type || ours.is_on != theirs.is_on || !are_near(ours.words, theirs.words, type.words))
      return false;
    is_inexact = is_inexact || type.is_inexact;
  }
  return is_inexact && predicted.empty() && authoritative.empty();
}

PredictionCheck::Verdict PredictionCheck::judge(const RecordList& predicted, const RecordList& authoritative,
                                                const PredictionTolerances& tolerances) {
  if (types_.empty() && !tolerances.inexact_types.empty()) compile(tolerances);
  Verdict verdict = predicted.size() == authoritative.size() ? Verdict::accepted : Verdict::outdated;
  std::vector<std::uint64_t> resting;
  for (std::size_t i = 0; i < authoritative.size(); ++i) {
    const Words theirs = authoritative[i];
    const std::uint64_t id = record_id(theirs);
    const bool rests = std::ranges::equal(theirs, last_.find(id));
    if (rests) resting.push_back(id);

    const Words ours = predicted.find(id);
    if (std::ranges::equal(ours, theirs)) continue;
    if (!ours.empty() && !is_within_tolerance(ours, theirs)) {
      verdict = Verdict::wrong;
    } else if (ours.empty() || (rests && !std::ranges::binary_search(resting_, id))) {
      verdict = std::max(verdict, Verdict::outdated);
    }
  }
  if (!types_.empty()) last_ = authoritative;
  resting_ = std::move(resting);
  return verdict;
}

}  // namespace throng::detail::net
