#include "net/smoother.hpp"

#include <algorithm>
#include <cmath>

namespace throng::detail::net {

Smoother::Smoother(Recorder& recorder, double fading_time)
    : recorder_(recorder),
      share_kept_(fading_time > 0 ? static_cast<float>(std::exp(-1 / recorder.schema().ticks_in(fading_time))) : 0) {}

void Smoother::note_correction(const RecordList& before, const RecordList& after) {
  std::vector<float> way;
  std::vector<float> goal;
  for (std::size_t i = 0; i < after.size() && share_kept_ > 0; ++i) {
    const std::uint64_t id = id_in(after[i]);
    const Words old_record = before.find(id);
    for (Words rest = after[i]; !rest.empty();) {
      const RecordPart part = RecordPart::take(rest);
      const SentType& sent = recorder_.schema().components[part.type];
      const std::optional<RecordPart> old = RecordPart::find(old_record, part.type);
      if (sent.plan.float_count() == 0 || sent.type->is_shared || !old || std::ranges::equal(old->words, part.words))
        continue;
      way.resize(sent.plan.float_count());
      goal.resize(sent.plan.float_count());
      sent.plan.read_floats(old->words, way);
      sent.plan.read_floats(part.words, goal);
      if (!sent.plan.subtract_floats(way, goal)) {
        errors_.erase({id, part.type});
        continue;
      }
      std::vector<float>& error = errors_[{id, part.type}];
      error.resize(way.size());
      std::ranges::transform(error, way, error.begin(), std::plus());
    }
  }
}

void Smoother::fade() {
  for (auto& [key, error] : errors_) {
    for (float& part : error) part *= share_kept_;
  }
  std::erase_if(errors_, [](const auto& each) {
    return std::ranges::none_of(each.second, [](float part) { return std::abs(part) > 1e-4F && std::isfinite(part); });
  });
}

void Smoother::add_errors() {
  std::vector<float> truth;
  for (const auto& [key, error] : errors_) {
    const auto [id, type] = key;
    const Entity entity = recorder_.directory().find(id);
    if (!recorder_.world().has<Replicated>(entity) || recorder_.world().has<Interpolated>(entity)) continue;
    if (truths_.size() == 0 || id_in(truths_[truths_.size() - 1]) != id) {
      recorder_.append_record(entity, truths_.words());
      truths_.end_record();
    }
    const std::optional<RecordPart> part = RecordPart::find(truths_[truths_.size() - 1], type);
    if (!part) continue;
    const SentType& sent = recorder_.schema().components[type];
    truth.resize(sent.plan.float_count());
    sent.plan.read_floats(part->words, truth);
    sent.plan.write_floats(truth, error, -1, recorder_.writable(entity, *sent.type));
  }
}

void Smoother::remove_errors() {
  for (std::size_t i = 0; i < truths_.size(); ++i) {
    if (const Entity entity = recorder_.directory().find(id_in(truths_[i])))
      std::ignore = recorder_.apply(entity, truths_[i]);
  }
  truths_.clear();
}

}  // namespace throng::detail::net
