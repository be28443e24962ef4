// The client's side of replication.
#include <throng/ecs/components.hpp>
#include <throng/ecs/time.hpp>

#include "net/pursuit.hpp"
#include "net/replica.hpp"
#include "net/smoother.hpp"

#include <deque>

namespace throng::detail::net {
namespace {

bool has_wrong_values(const RecordList& predicted, const RecordList& truth) {
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const Words own = predicted.find(id_in(truth[i]));
    if (!own.empty() && !std::ranges::equal(own, truth[i])) return true;
  }
  return false;
}

class Predictor final : public Pursuit, ClientParts {
 public:
  explicit Predictor(const ClientParts& parts)
      : ClientParts(parts),
        world_(ticker.world()),
        recorder_(ticker.recorder()),
        replica_(recorder_),
        smoother_(recorder_, options.smoothing_time) {}

  bool take_payload(BitReader& in, std::uint64_t tick) override { return replica_.take_packet(in, tick); }

  void take_message(Topic topic, BitReader& in) override {
    if (in.require(topic == Topic::block)) replica_.take_message(in);
  }

  void catch_up(std::uint32_t view_lag, const RunOptions& run_options) override {
    const std::optional<std::uint64_t> whole = replica_.take_whole_tick();
    if (!whole && (!has_started_ || ticker.tick() >= commands.end())) return;
    smoother_.remove_errors();
    if (whole) reconcile(*whole);
    if (static_cast<double>(commands.end()) > static_cast<double>(ticker.tick()) + most_ticks())
      leap_to(commands.end());
    for (; ticker.tick() < commands.end(); smoother_.fade()) predict(run_options);
    show(view_lag);
    smoother_.add_errors();
  }

  [[nodiscard]] bool has_started() const override { return has_started_; }

 private:
  /// The world at a tick of which the server sends a snapshot.
  struct Guess {
    std::uint64_t tick;
    Snapshot snapshot;
    RecordList records;
  };

  [[nodiscard]] double most_ticks() const { return ticker.schema().ticks_in(longest_rollback); }
  [[nodiscard]] std::vector<Entity> predicted_entities() const {
    return world_.query<With<Replicated>, Without<Interpolated>, Including<Disabled>>().entities();
  }

  [[nodiscard]] RecordList predicted_records() const {
    RecordList records;
    for (const Entity entity : predicted_entities()) {
      recorder_.append_record(entity, records.words());
      records.end_record();
    }
    return records.sorted_by_id();
  }

  void require(bool is_sound) const {
    if (!is_sound) connection.end("the server sent a malformed entity");
  }

  void show(std::uint32_t lag) {
    const std::uint64_t view = ticker.tick() - std::min<std::uint64_t>(lag, ticker.tick());
    if (std::exchange(shown_, view) != view) require(replica_.show(view, ticker.client));
  }

  void predict(const RunOptions& run_options) {
    TickInput input = commands.at(ticker.tick());
    show(input.view_lag);
    std::vector<Entity> not_its_own;
    for (const Entity entity : ticker.run({{ticker.client, std::move(input.words)}}, run_options)) {
      const Owner* owner = world_.try_get<const Owner>(entity);
      if (!is_predicted_by(world_.get<const Replicated>(entity), owner != nullptr ? owner->client : 0, ticker.client))
        not_its_own.push_back(entity);
    }
    if (!not_its_own.empty()) world_.destroy(not_its_own);
    shown_.reset();

    if (ticker.tick() % ticker.schema().options.ticks_per_snapshot != 0) return;
    guesses_.push_back({ticker.tick(), world_.snapshot(), predicted_records()});
    if (static_cast<double>(ticker.tick() - guesses_.front().tick) > most_ticks()) guesses_.pop_front();
  }

  /// Without a way back, the world is simply declared to be at that tick.
  void leap_to(std::uint64_t tick) {
    guesses_.clear();
    Time& time = world_.resource<Time>();
    time.tick = tick;
    time.elapsed = static_cast<double>(tick) * ticker.schema().tick_seconds();
  }

  void reconcile(std::uint64_t tick) {
    const RecordList truth = replica_.predicted_at(tick, ticker.client);
    stats.confirmed_tick = tick;
    while (!guesses_.empty() && guesses_.front().tick < tick) guesses_.pop_front();
    if (!std::exchange(has_started_, true) || guesses_.empty() || guesses_.front().tick != tick) {
      leap_to(tick);
      return adopt(truth);
    }
    if (guesses_.front().records == truth) return;

    const std::uint64_t reached = ticker.tick();
    ++stats.rollbacks;
    stats.corrections += has_wrong_values(guesses_.front().records, truth) ? 1U : 0U;
    stats.replayed_ticks += reached - tick;
    const RecordList before = predicted_records();
    world_.restore(guesses_.front().snapshot);
    guesses_.clear();
    adopt(truth);
    while (ticker.tick() < reached) predict({});
    smoother_.note_correction(before, predicted_records());
  }

  /// Makes the predicted entities exactly these.
  void adopt(const RecordList& truth) {
    Directory& directory = recorder_.directory();
    directory.read_again();
    std::vector<Entity> wrong = predicted_entities();
    std::erase_if(wrong, [&](Entity entity) { return !truth.find(directory.id_of(entity)).empty(); });
    if (!wrong.empty()) replica_.take_over(wrong, ticker.tick());
    world_.destroy(wrong);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      const Entity entity = directory.find(id_in(truth[i]));
      world_.remove<Interpolated>(entity ? entity : recorder_.spawn_for(truth[i]));
    }
    shown_.reset();
    show(commands.at(ticker.tick()).view_lag);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      if (const Entity entity = directory.find(id_in(truth[i]))) require(recorder_.apply(entity, truth[i]));
    }
  }

  World& world_;
  Recorder& recorder_;
  Replica replica_;
  Smoother smoother_;
  std::deque<Guess> guesses_;
  bool has_started_ = false;

  /// The tick as of which the world has its interpolated entities, unless a tick may have touched them since.
  std::optional<std::uint64_t> shown_;
};

}  // namespace

std::unique_ptr<Pursuit> make_predictor(const ClientParts& parts) { return std::make_unique<Predictor>(parts); }

}  // namespace throng::detail::net
