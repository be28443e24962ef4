// Client-side prediction with server reconciliation: the client's side of replication. See Yahn W. Bernier, "Latency
// Compensating Methods in Client/Server In-game Protocol Design and Optimization".
//
// The client runs the game's schedule ahead of the server, so that its own input acts at once. It saves a checkpoint at
// each tick for which the server will send a snapshot. When that snapshot is complete, the client compares the two. If
// they differ, it rolls back to the checkpoint, applies the server's state, and replays its commands up to the present.
#include <throng/ecs/components.hpp>
#include <throng/ecs/time.hpp>

#include "core/internal/assert.hpp"
#include "net/client/sync_mode.hpp"
#include "net/prediction/error_smoothing.hpp"
#include "net/prediction/prediction_check.hpp"
#include "net/replication/event_relay.hpp"
#include "net/replication/presentation_relay.hpp"
#include "net/replication/snapshot_buffer.hpp"

#include <deque>

namespace throng::detail::net {
namespace {

class PredictingClient final : public SyncMode, ClientContext {
 public:
  explicit PredictingClient(const ClientContext& context)
      : ClientContext(context),
        world_(runner.world()),
        entity_codec_(runner.entity_codec()),
        snapshots_(entity_codec_),
        smoother_(entity_codec_, options.smoothing_time),
        check_(runner.schema()),
        events_(static_cast<std::uint64_t>(max_rollback_ticks())),
        presentation_events_(runner.schema()) {
    world_.set_resource(PredictionTolerances());
  }

  void begin_payload(std::uint32_t sequence) override { sequence_ = sequence; }

  bool handle_payload(BitReader& in, std::uint64_t tick) override {
    return snapshots_.handle_packet(in, tick, sequence_);
  }

  void handle_message(MessageType type, BitReader& in) override {
    if (type == MessageType::event)
      return read_event_kind(in) == EventKind::relayed ? events_.receive(in) : presentation_events_.receive(in);
    if (in.require(type == MessageType::block)) snapshots_.handle_message(in);
  }

  [[nodiscard]] ClientView view_for(std::uint64_t tick, std::uint32_t view_lag) const override {
    const std::uint64_t max_lag = tick > first_tick_ ? tick - first_tick_ : 1;
    return {static_cast<std::uint32_t>(std::min<std::uint64_t>(view_lag, max_lag)), shown_};
  }

  SimulationStep simulate(std::uint32_t view_lag, const RunOptions& run_options) override {
    advance(view_lag, run_options);
    if (has_started_) deliver_presentation_events();
    const std::uint64_t before = std::exchange(last_commands_end_, commands.end());
    return {before != 0 ? static_cast<std::uint32_t>(commands.end() - before) : 0, clock.progress()};
  }

  void stop() override { smoother_.remove_offsets(); }

  [[nodiscard]] bool has_started() const override { return has_started_; }

 private:
  void advance(std::uint32_t view_lag, const RunOptions& run_options) {
    const std::optional<std::uint64_t> complete_tick = snapshots_.take_complete_tick();
    if (!complete_tick && (!has_started_ || runner.tick() >= commands.end())) return;
    view_lag_ = view_lag;
    smoother_.remove_offsets();
    if (complete_tick) reconcile(*complete_tick);
    if (static_cast<double>(commands.end()) > static_cast<double>(runner.tick()) + max_rollback_ticks())
      skip_to(commands.end());
    for (; runner.tick() < commands.end(); smoother_.decay()) predict(run_options);
    shown_ = snapshots_.received();
    interpolate({view_lag, shown_});
    smoother_.apply_offsets();
  }

  /// The server's copy of an event waits until its tick is final, so that the feed knows whether it was predicted.
  void deliver_presentation_events() {
    const std::uint64_t final_end = stats.confirmed_tick;
    const std::uint64_t last_tick = std::min(view_of(view_lag_), final_end - std::min<std::uint64_t>(final_end, 1));
    feed.end_update(presentation_events_.take_due(last_tick, entity_codec_.id_map()), final_end, runner.wire_ids());
  }

  /// The predicted world at a tick for which the server sends a snapshot.
  struct Checkpoint {
    std::uint64_t tick;
    Snapshot snapshot;

    /// The predicted entities, sorted by id.
    RecordList records;
  };

  [[nodiscard]] double max_rollback_ticks() const { return runner.schema().ticks_in(max_rollback_seconds); }
  [[nodiscard]] std::vector<Entity> predicted_entities() const {
    return world_.query<With<Replicated>, Without<Interpolated>, Including<Disabled>>().entities();
  }

  [[nodiscard]] RecordList predicted_records() const {
    RecordList records;
    for (const Entity entity : predicted_entities()) {
      entity_codec_.append_record(entity, records.words());
      records.end_record();
    }
    return records.sorted_by_id();
  }

  void close_unless(bool is_valid) const {
    if (!is_valid) connection.close("the server sent a malformed entity");
  }

  /// Returns the input of the next tick. A tick that has no command gets the present view, and one whose command was
  /// given before anything was shown gets the first snapshots. Otherwise the view would jump back.
  [[nodiscard]] TickInput next_input() const {
    TickInput input = commands.at(runner.tick());
    if (input.view.lag == 0) input.view = {view_lag_, snapshots_.received()};
    if (runner.tick() < first_commands_end_) input.view.received = first_received_;
    return input;
  }

  /// Returns the tick to show. It waits at the first snapshot, so that predicted entities can refer to all of that.
  [[nodiscard]] std::uint64_t view_of(std::uint32_t lag) const {
    return std::max(runner.tick() - std::min<std::uint64_t>(lag, runner.tick()), first_tick_);
  }

  /// Updates the interpolated entities to a view from the world's tick.
  void interpolate(const ClientView& view) {
    const std::pair wanted(view_of(view.lag), view.received);
    if (std::exchange(applied_view_, wanted) != wanted)
      close_unless(snapshots_.interpolate(wanted.first, runner.client, &view.received));
  }

  /// Runs one tick, with the interpolated entities as the player saw them when giving that tick's input.
  void predict(const RunOptions& run_options) {
    THRONG_ASSERT(has_started_);
    TickInput input = next_input();
    interpolate(input.view);
    events_.deliver(runner.tick(), view_of(input.view.lag), runner.is_replay(), entity_codec_.id_map(),
                    runner.resource<EventRelay>());

    // Destroy the entities that the tick spawned but this client does not predict. They will come from the server.
    std::vector<Entity> unpredicted;
    const InputFrame frame{{{runner.client, std::move(input.words)}}};
    for (const Entity entity : runner.run(frame, frame, run_options)) {
      const Owner* owner = world_.try_get<const Owner>(entity);
      if (!is_predicted_by(world_.get<const Replicated>(entity), owner != nullptr ? owner->client : 0, runner.client))
        unpredicted.push_back(entity);
    }
    feed.collect(world_, runner.wire_ids());
    entity_codec_.destroy_copies(unpredicted);
    applied_view_.reset();

    if (runner.tick() % runner.schema().options.ticks_per_snapshot != 0) return;
    last_snapshot_ = world_.snapshot();
    checkpoints_.push_back({runner.tick(), last_snapshot_, predicted_records()});
    if (static_cast<double>(runner.tick() - checkpoints_.front().tick) > max_rollback_ticks()) checkpoints_.pop_front();
  }

  /// Sets the world's tick without simulating, when there is no checkpoint to return to or the gap is too long.
  void skip_to(std::uint64_t tick) {
    checkpoints_.clear();
    feed.roll_back(tick);
    Time& time = world_.resource<Time>();
    time.tick = tick;
    time.elapsed = static_cast<double>(tick) * runner.schema().tick_seconds();
  }

  /// Checks the prediction against the complete snapshot of `tick`, and rolls back and replays if it was wrong.
  void reconcile(std::uint64_t tick) {
    const RecordList authoritative = snapshots_.predicted_at(tick, runner.client);
    stats.confirmed_tick = tick;
    if (!has_started_) {
      first_tick_ = tick;
      first_commands_end_ = commands.end();
      first_received_ = snapshots_.received();
    }
    while (!checkpoints_.empty() && checkpoints_.front().tick < tick) checkpoints_.pop_front();
    if (!std::exchange(has_started_, true) || checkpoints_.empty() || checkpoints_.front().tick != tick) {
      skip_to(tick);
      return apply_server_state(authoritative);
    }
    const PredictionCheck::Verdict verdict =
        check_.judge(checkpoints_.front().records, authoritative, runner.resource<PredictionTolerances>());
    if (verdict == PredictionCheck::Verdict::accepted) return;

    const std::uint64_t present_tick = runner.tick();
    ++stats.rollbacks;
    stats.corrections += verdict == PredictionCheck::Verdict::wrong ? 1U : 0U;
    stats.replayed_ticks += present_tick - tick;
    const RecordList before = predicted_records();
    world_.restore(checkpoints_.front().snapshot);
    checkpoints_.clear();
    feed.roll_back(tick);
    apply_server_state(authoritative);
    while (runner.tick() < present_tick) predict({});
    smoother_.add_correction(before, predicted_records());
  }

  /// Makes the predicted entities exactly those of the server's records. An entity that is no longer predicted is
  /// interpolated from now on if the server still has it, and is otherwise destroyed.
  void apply_server_state(const RecordList& authoritative) {
    NetIdMap& id_map = entity_codec_.id_map();
    id_map.rebuild();
    std::vector<Entity> stale = predicted_entities();
    std::erase_if(stale, [&](Entity entity) { return !authoritative.find(id_map.id_of(entity)).empty(); });
    if (!stale.empty()) snapshots_.start_interpolating(stale, runner.tick());
    entity_codec_.destroy_copies(stale);
    for (std::size_t i = 0; i < authoritative.size(); ++i) {
      const Entity entity = id_map.find(record_id(authoritative[i]));
      world_.remove<Interpolated>(entity ? entity : entity_codec_.spawn_copy(authoritative[i]));
    }
    applied_view_.reset();
    interpolate(next_input().view);
    for (std::size_t i = 0; i < authoritative.size(); ++i) {
      if (const Entity entity = id_map.find(record_id(authoritative[i])))
        close_unless(entity_codec_.apply(entity, authoritative[i]));
    }
  }

  World& world_;
  EntityCodec& entity_codec_;
  SnapshotBuffer snapshots_;
  ErrorSmoother smoother_;
  PredictionCheck check_;
  EventInbox events_;
  PresentationInbox presentation_events_;

  /// The sequence number of the packet that is being handled.
  std::uint32_t sequence_ = 0;

  /// The states that a rollback can return to, sorted by tick.
  std::deque<Checkpoint> checkpoints_;

  /// This outlives the checkpoints, so that the next snapshot can share the level with it and need not copy it.
  Snapshot last_snapshot_;

  // Whether a complete snapshot has arrived. For the first: its tick, the end of the commands, and what had arrived.
  bool has_started_ = false;
  std::uint64_t first_tick_ = 0;
  std::uint64_t first_commands_end_ = 0;
  ReceivedSnapshots first_received_;

  /// The tick after the newest command, as of the last update.
  std::uint64_t last_commands_end_ = 0;

  /// The lag that the last update asked for, in ticks.
  std::uint32_t view_lag_ = 0;

  /// The snapshots from which the last update has interpolated.
  ReceivedSnapshots shown_;

  /// The tick that the interpolated entities show, and by which snapshots. It is empty if a tick may have modified
  /// them.
  std::optional<std::pair<std::uint64_t, ReceivedSnapshots>> applied_view_;
};

}  // namespace

std::unique_ptr<SyncMode> make_predicting_client(const ClientContext& context) {
  return std::make_unique<PredictingClient>(context);
}

}  // namespace throng::detail::net
