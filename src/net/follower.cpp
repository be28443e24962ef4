// The client's side when only inputs travel.
#include <throng/save/load.hpp>

#include "net/conductor.hpp"
#include "net/pursuit.hpp"

#include <deque>

namespace throng::detail::net {
namespace {

class Follower final : public Pursuit, ClientParts {
 public:
  explicit Follower(const ClientParts& parts) : ClientParts(parts) {}

  bool take_payload(BitReader& /*in*/, std::uint64_t /*tick*/) override { return true; }

  void take_message(Topic topic, BitReader& in) override {
    if (topic == Topic::world) return take_world(in);
    if (!in.require(topic == Topic::frame && has_started_)) return;
    const Frame& before = confirmed_.empty() ? settled_ : confirmed_.back().frame;
    Confirmed next{read_frame(in, ticker.schema(), before)};
    if (is_hashed_tick(ticker.schema(), settled_tick_ + confirmed_.size() + 1)) next.hash = in.get(32);
    confirmed_.push_back(std::move(next));
    if (static_cast<double>(confirmed_.size()) > ticker.schema().ticks_in(600))
      connection.end("the client fell ten minutes behind");
  }

  void catch_up(std::uint32_t /*view_lag*/, const RunOptions& run_options) override {
    if (!has_started_) return;
    for (; !confirmed_.empty() && !guesses_.empty() && guesses_.front().frame == confirmed_.front().frame;
         guesses_.pop_front())
      settle(guesses_.front().hash);

    // A client that is far behind runs no more than this in one update, and so stays in touch.
    auto ticks_left = static_cast<std::size_t>(ticker.schema().ticks_in(2 * longest_update)) + 1;
    if (!confirmed_.empty() && !guesses_.empty()) {
      ++stats.rollbacks;
      stats.replayed_ticks += guesses_.size();
      ticks_left += guesses_.size();
      ticker.world().restore(guesses_.front().before);
      guesses_.clear();
    }
    for (; !confirmed_.empty() && ticks_left > 0; --ticks_left)
      settle(run(settled_, confirmed_.front().frame, run_options));
    for (; ticks_left > 0 && ticker.tick() < commands.end() &&
           guesses_.size() < ticker.schema().options.max_predicted_ticks;
         --ticks_left) {
      Guess& guess = guesses_.emplace_back(Guess{ticker.world().snapshot(), likely_frame()});
      guess.hash = run(guess.frame, guess.frame, run_options);
    }
  }

  [[nodiscard]] bool has_started() const override { return has_started_; }

 private:
  struct Confirmed {
    Frame frame;

    /// The low half.
    std::optional<std::uint64_t> hash = {};
  };

  struct Guess {
    Snapshot before;
    Frame frame;
    std::uint64_t hash = 0;
  };

  void take_world(BitReader& in) {
    Frame last = read_frame(in, ticker.schema(), {});
    const Bytes bytes = in.get_rest();
    if (in.has_failed()) return;
    const auto loaded =
        SavedWorld::read({bytes.begin(), bytes.end()}, "the server's world").and_then([&](const SavedWorld& saved) {
          return load_world(ticker.world(), saved,
                            {.schedules = {&ticker.schedule()}, .max_memory = options.max_world_bytes});
        });
    if (!loaded || !loaded->losses.empty())
      return connection.end(loaded ? "the server's world: " + loaded->losses.front() : loaded.error().message);
    has_started_ = in.require(ticker.tick() < last_tick);
    awaits_repair_ = false;
    settled_ = std::move(last);
    settled_tick_ = ticker.tick();
    confirmed_.clear();
    guesses_.clear();
  }

  /// Returns the hash afterwards, if it is needed.
  std::uint64_t run(const Frame& before, const Frame& frame, const RunOptions& run_options) {
    ticker.announce(before, frame);
    ticker.run(frame, run_options);
    return is_hashed_tick(ticker.schema(), ticker.tick()) ? ticker.world().hash() : 0;
  }

  /// The first confirmed tick has been run, with this result.
  void settle(std::uint64_t hash) {
    const std::optional<std::uint64_t> wanted = confirmed_.front().hash;
    settled_ = std::move(confirmed_.front().frame);
    confirmed_.pop_front();
    ++settled_tick_;
    if (!wanted || awaits_repair_) return;
    if (wanted == (hash & 0xFFFF'FFFFU)) {
      stats.confirmed_tick = settled_tick_;
      stats.confirmed_hash = hash;
      return;
    }
    awaits_repair_ = true;
    ++stats.desyncs;
    stats.desync_tick = settled_tick_ - 1;
    BitWriter report = message_about(Topic::desync);
    put_tick(report, stats.desync_tick);
    connection.stream().push(report.bytes());
  }

  /// The others hold their inputs, and press nothing.
  [[nodiscard]] Frame likely_frame() const {
    Frame frame = settled_;
    for (auto& [client, words] : frame) {
      for (const std::uint32_t press : ticker.schema().presses()) words[press] = 0;
      if (client == ticker.client) words = commands.at(ticker.tick()).words;
    }
    return frame;
  }

  bool has_started_ = false;
  bool awaits_repair_ = false;

  /// The frame of the last tick that has been both run and confirmed. The two queues start at the tick after that.
  Frame settled_;
  std::uint64_t settled_tick_ = 0;
  std::deque<Confirmed> confirmed_;
  std::deque<Guess> guesses_;
};

}  // namespace

std::unique_ptr<Pursuit> make_follower(const ClientParts& parts) { return std::make_unique<Follower>(parts); }

}  // namespace throng::detail::net
