// Compares records, exactly or within tolerances.
#include "net/prediction/prediction_check.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace throng::detail::net {
namespace {

using WordTolerances = std::span<const ValueCodec::WordTolerance>;

bool are_near(Words one, Words other, WordTolerances some, WordTolerances more) {
  if (one.size() != other.size()) return false;
  for (std::size_t i = 0; i < one.size(); ++i) {
    if (one[i] == other[i]) continue;
    const float error = std::abs(std::bit_cast<float>(one[i]) - std::bit_cast<float>(other[i]));
    const auto accepts = [&](const ValueCodec::WordTolerance& each) {
      return each.word == i && error <= each.max_error;
    };
    if (std::ranges::none_of(some, accepts) && std::ranges::none_of(more, accepts)) return false;
  }
  return true;
}

}  // namespace

PredictionCheck::PredictionCheck(const Schema& schema) : schema_(schema) {
  for (const NetType& net_type : schema.components) {
    types_.push_back({net_type.quantised_codec.step_tolerances()});
    has_steps_ = has_steps_ || net_type.quantised_codec.has_steps();
  }
}

void PredictionCheck::compile(const PredictionTolerances& tolerances) {
  has_inexact_types_ = true;
  for (std::size_t index = 0; const NetType& net_type : schema_.components) {
    TypeTolerances& compiled = types_[index++];
    compiled.is_inexact = std::ranges::count(tolerances.inexact_types, net_type.type) != 0;
    for (const auto& [type, name, max_error] : tolerances.tolerances) {
      if (type != net_type.type) continue;
      const auto field = std::ranges::find(type->description->fields, name, &Field::name);
      THRONG_ASSERT(field != type->description->fields.end());
      net_type.codec.append_tolerances(*field, max_error, compiled.if_inexact);
    }
  }
}

bool PredictionCheck::is_within_tolerance(Words predicted, Words authoritative) const {
  bool is_inexact = false;
  for (Words rest = predicted; !rest.empty() && !is_inexact;)
    is_inexact = types_[RecordComponent::take(rest).type].is_inexact;
  while (!predicted.empty() && !authoritative.empty()) {
    const RecordComponent ours = RecordComponent::take(predicted);
    const RecordComponent theirs = RecordComponent::take(authoritative);
    const TypeTolerances& type = types_[ours.type];
    if (ours.type != theirs.type || ours.is_on != theirs.is_on ||
        !are_near(ours.words, theirs.words, type.of_steps, is_inexact ? type.if_inexact : WordTolerances()))
      return false;
  }
  return predicted.empty() && authoritative.empty();
}

PredictionCheck::Verdict PredictionCheck::judge(const RecordList& predicted, const RecordList& authoritative,
                                                const PredictionTolerances& tolerances) {
  if (!has_inexact_types_ && !tolerances.inexact_types.empty()) compile(tolerances);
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
  if (has_steps_ || has_inexact_types_) last_ = authoritative;
  resting_ = std::move(resting);
  return verdict;
}

}  // namespace throng::detail::net
