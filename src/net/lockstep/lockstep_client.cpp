// The client's side of lockstep. It predicts the other clients' inputs, rolls back when a frame from the server differs
// from the prediction, and compares hashes to detect a desync.
#include <throng/save/load.hpp>

#include "core/internal/assert.hpp"
#include "net/lockstep/lockstep_server.hpp"
#include "net/sync_mode.hpp"
#include "net/transport/limits.hpp"

#include <deque>

namespace throng::detail::net {
namespace {

class LockstepClient final : public SyncMode, ClientContext {
 public:
  explicit LockstepClient(const ClientContext& context) : ClientContext(context) {}

  /// A payload holds only the server's tick, which the caller has read.
  bool handle_payload(BitReader& /*in*/, std::uint64_t /*tick*/) override { return true; }

  void handle_message(MessageType type, BitReader& in) override {
    if (type == MessageType::save) return handle_save(in);
    if (!in.require(type == MessageType::frame && has_started_)) return;
    const InputFrame& before = server_frames_.empty() ? confirmed_frame_ : server_frames_.back().frame;
    ServerFrame next{read_frame(in, runner.schema(), before)};
    if (is_hashed_tick(runner.schema(), confirmed_tick_ + server_frames_.size() + 1)) next.hash = in.read_bits(32);
    server_frames_.push_back(std::move(next));
    if (static_cast<double>(server_frames_.size()) > runner.schema().ticks_in(600))
      connection.close("the client fell ten minutes behind");
  }

  void simulate(std::uint32_t /*view_lag*/, const RunOptions& run_options) override {
    if (!has_started_) return;

    // A tick whose inputs were predicted correctly is confirmed without being run again.
    for (;
         !server_frames_.empty() && !predictions_.empty() && predictions_.front().frame == server_frames_.front().frame;
         predictions_.pop_front())
      confirm_tick(predictions_.front().hash);

    // Limit the ticks in one update, so that a client that is far behind still services its connection.
    auto ticks_left = static_cast<std::size_t>(runner.schema().ticks_in(2 * max_update_seconds)) + 1;
    if (!server_frames_.empty() && !predictions_.empty()) {
      ++stats.rollbacks;
      stats.replayed_ticks += predictions_.size();
      ticks_left += predictions_.size();
      runner.world().restore(predictions_.front().before);
      predictions_.clear();
    }
    THRONG_ASSERT(server_frames_.empty() || predictions_.empty());
    for (; !server_frames_.empty() && ticks_left > 0; --ticks_left)
      confirm_tick(run(confirmed_frame_, server_frames_.front().frame, run_options));

    // Predict from the last confirmed tick toward the newest command.
    for (; ticks_left > 0 && runner.tick() < commands.end() &&
           predictions_.size() < runner.schema().options.max_predicted_ticks;
         --ticks_left) {
      last_snapshot_ = runner.world().snapshot();
      PredictedTick& predicted = predictions_.emplace_back(PredictedTick{last_snapshot_, predict_frame()});
      predicted.hash = run(predicted.frame, predicted.frame, run_options);
    }
  }

  [[nodiscard]] bool has_started() const override { return has_started_; }

 private:
  /// A tick's inputs, as the server decided them.
  struct ServerFrame {
    InputFrame frame;

    /// The low 32 bits of the server's hash after the tick, if it is a hashed tick.
    std::optional<std::uint64_t> hash = {};
  };

  /// A tick that was run with predicted inputs: the world before it, those inputs, and the hash after it.
  struct PredictedTick {
    Snapshot before;
    InputFrame frame;
    std::uint64_t hash = 0;
  };

  /// Replaces the world with the server's save, on joining or after a desync.
  void handle_save(BitReader& in) {
    InputFrame last = read_frame(in, runner.schema(), {});
    const Bytes bytes = in.read_remaining();
    if (in.has_failed()) return;
    const auto loaded =
        SavedWorld::read({bytes.begin(), bytes.end()}, "the server's world").and_then([&](const SavedWorld& saved) {
          return load_world(runner.world(), saved,
                            {.schedules = {&runner.schedule()}, .max_memory = options.max_world_bytes});
        });
    if (!loaded || !loaded->losses.empty())
      return connection.close(loaded ? "the server's world: " + loaded->losses.front() : loaded.error().message);
    has_started_ = in.require(runner.tick() < max_tick);
    is_desynced_ = false;
    confirmed_frame_ = std::move(last);
    confirmed_tick_ = runner.tick();
    server_frames_.clear();
    predictions_.clear();
  }

  /// Runs one tick. Returns the world's hash after it, or 0 if it is not a hashed tick.
  std::uint64_t run(const InputFrame& before, const InputFrame& frame, const RunOptions& run_options) {
    runner.send_joins_and_leaves(before, frame);
    runner.run(frame, run_options);
    return is_hashed_tick(runner.schema(), runner.tick()) ? runner.world().hash() : 0;
  }

  /// Retires the first of the server's frames, whose tick has been run and gave this hash. It reports a desync if the
  /// server's hash differs.
  void confirm_tick(std::uint64_t hash) {
    THRONG_ASSERT(has_started_ && !server_frames_.empty());
    const std::optional<std::uint64_t> expected = server_frames_.front().hash;
    confirmed_frame_ = std::move(server_frames_.front().frame);
    server_frames_.pop_front();
    ++confirmed_tick_;
    if (!expected || is_desynced_) return;
    if (expected == (hash & 0xFFFF'FFFFU)) {
      stats.confirmed_tick = confirmed_tick_;
      stats.confirmed_hash = hash;
      return;
    }
    is_desynced_ = true;
    ++stats.desyncs;
    stats.desync_tick = confirmed_tick_ - 1;
    BitWriter report = begin_message(MessageType::desync);
    write_tick(report, stats.desync_tick);
    connection.stream().push(report.bytes());
  }

  /// Predicts that the other clients hold their last inputs, and press nothing.
  [[nodiscard]] InputFrame predict_frame() const {
    InputFrame frame = confirmed_frame_;
    for (auto& [client, words] : frame) {
      for (const std::uint32_t press : runner.schema().presses()) words[press] = 0;
      if (client == runner.client) words = commands.at(runner.tick()).words;
    }
    return frame;
  }

  bool has_started_ = false;

  /// True from a desync until the next save arrives. Hashes are not compared meanwhile.
  bool is_desynced_ = false;

  // The frame of the last tick that has been both run and confirmed, and the tick after it. Both queues start there.
  InputFrame confirmed_frame_;
  std::uint64_t confirmed_tick_ = 0;
  std::deque<ServerFrame> server_frames_;
  std::deque<PredictedTick> predictions_;

  /// This outlives the predictions, so that the next snapshot can share the level with it and need not copy it.
  Snapshot last_snapshot_;
};

}  // namespace

std::unique_ptr<SyncMode> make_lockstep_client(const ClientContext& context) {
  return std::make_unique<LockstepClient>(context);
}

}  // namespace throng::detail::net
