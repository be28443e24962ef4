#include "network.hpp"

#include "meter.hpp"
#include "progress_bar.hpp"
#include "run_files.hpp"
#include "samples/match.hpp"
#include "saved_run.hpp"
#include "viewer/seat.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <limits>
#include <thread>

namespace app {
namespace {

using namespace throng;

/// An hour's.
constexpr std::size_t frames_timed = 216'000;

volatile std::sig_atomic_t is_interrupted = 0;

/// The first signal ends the run in good order, and a second ends the process.
void catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int caught) {
      is_interrupted = 1;
      std::signal(caught, SIG_DFL);
    });
  }
}

class Pace {
 public:
  /// Until the next frame is due. After a stall, a quarter of a second is made up for.
  void wait() {
    constexpr auto frame = std::chrono::nanoseconds(std::chrono::seconds(1)) / 60;
    due_ = std::max(due_ + frame, Clock::now() - 15 * frame);
    std::this_thread::sleep_until(due_);
  }

  /// Since the last call.
  double take_seconds() {
    const Clock::time_point then = std::exchange(asked_, Clock::now());
    return std::chrono::duration<double>(asked_ - then).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point due_ = Clock::now();
  Clock::time_point asked_ = due_;
};

bool has_limit(const RunSettings& settings) { return settings.given.contains("--frames"); }

bool goes_on(const RunSettings& settings, const Meter& meter) {
  return is_interrupted == 0 && (!has_limit(settings) || meter.ticks() < settings.frames);
}

Result<std::optional<NetKey>> key_of(const NetworkSettings& network) {
  if (!network.key) return std::nullopt;
  return NetKey::load(*network.key);
}

std::string news_of(const ServerEvent& event) {
  switch (event.kind) {
    case ServerEvent::Kind::joined: return fmt::format("client {} joined", event.client);
    case ServerEvent::Kind::left: return fmt::format("client {} left: {}", event.client, event.reason);
    case ServerEvent::Kind::refused: return "a client was refused: " + event.reason;
    default: return fmt::format("client {} lost step in tick {}, and gets the world again", event.client, event.tick);
  }
}

RunReport run_server(const samples::Sample& sample, Server server, const World& world, const RunSettings& settings) {
  Meter meter(world.scheduler(), frames_timed);
  std::array<std::uint64_t, 4> counts{};
  for (Pace pace; goes_on(settings, meter); pace.wait()) {
    meter.time([&](const RunOptions& options) { return server.update(samples::frame_seconds, options); });
    for (const ServerEvent& event : server.events()) {
      warn(news_of(event));
      ++counts[static_cast<std::size_t>(event.kind)];
    }
  }
  RunReport report = meter.report(sample, world);
  report.stats.insert(report.stats.end(),
                      {{"joined", counts[0]}, {"left", counts[1]}, {"refused", counts[2]}, {"desyncs", counts[3]}});
  return report;
}

/// The sample that the server runs, with its options and its seed. No file that they name is read.
Result<samples::Sample*> greet(Client& client, std::span<const std::unique_ptr<samples::Sample>> all,
                               std::uint64_t& seed) {
  for (Pace pace; client.state() == ClientState::connecting && is_interrupted == 0; pace.wait())
    client.update(pace.take_seconds());
  if (client.state() != ClientState::greeted) return failure(is_interrupted != 0 ? "interrupted" : client.reason());
  SaveNotes notes = client.server_notes();
  const auto found = std::ranges::find(all, notes["sample"], [](const auto& sample) { return sample->name(); });
  if (found == all.end())
    return failure(fmt::format("it runs {:?}, which is no sample of this program", notes["sample"]));
  return adopt_notes(notes, {}, **found, seed).map([&] { return found->get(); });
}

Result<void> take_part(samples::Participant& participant, Meter& meter, const RunSettings& settings, Seat* seat) {
  const Client& client = participant.client;
  for (Pace pace; client.state() != ClientState::closed && is_interrupted == 0;) {
    if (participant.is_playing() && !goes_on(settings, meter)) break;
    const std::optional<samples::Gamepad> gamepad =
        seat != nullptr ? seat->read_gamepad(participant) : participant.play();
    if (!gamepad) break;
    meter.time([&](const RunOptions& options) { return participant.update(pace.take_seconds(), *gamepad, options); });
    if (seat == nullptr) {
      pace.wait();
    } else if (const Result<void> shown = seat->show(participant); !shown) {
      return shown;
    }
  }
  if (meter.ticks() == 0 && !participant.is_playing())
    return failure(client.reason().empty() ? "interrupted" : client.reason());
  if (participant.is_playing()) return {};
  if (has_limit(settings)) return failure(fmt::format("{}, after {} frames", client.reason(), meter.ticks()));
  warn(client.reason());
  return {};
}

RunReport report_of(const samples::Participant& participant, const Meter& meter) {
  RunReport report = meter.report(participant.sample, participant.simulation.world);
  const ClientStats stats = participant.client.stats();
  const double seconds = static_cast<double>(std::max<std::uint64_t>(meter.ticks(), 1)) * samples::frame_seconds;
  report.stats.insert(
      report.stats.end(),
      {{"client", std::uint64_t{participant.client.id()}},
       {"confirmed_tick", stats.confirmed_tick},
       {"round_trip_ms", static_cast<float>(1000 * stats.traffic.round_trip)},
       {"down_kbit", static_cast<float>(static_cast<double>(stats.traffic.bytes_received) * 8 / 1000 / seconds)},
       {"rollbacks", stats.rollbacks},
       {"corrections", stats.corrections},
       {"desyncs", stats.desyncs}});
  return report;
}

}  // namespace

Result<RunReport> serve(samples::Sample& sample, RunSettings settings, const NetworkSettings& network, Tracer* tracer) {
  const Result<std::optional<NetKey>> key = key_of(network);
  const Result<RunFiles> files = key.and_then([&](const auto& /*key*/) { return RunFiles::check(settings); });
  if (!files) return failure(files.error().message);
  Scheduler scheduler({.threads = settings.threads, .tracer = tracer});
  std::vector<std::string> losses;
  Result<samples::Simulation> simulation = start_run(sample, scheduler, settings, losses);
  if (!simulation) return failure(simulation.error().message);

  Result<Server> server =
      Server::listen(simulation->world, simulation->schedule, sample.protocol(),
                     {network.listen, static_cast<std::uint16_t>(network.port), network.is_public},
                     {.key = *key, .notes = notes_of_run(sample, settings.seed), .max_clients = network.max_clients});
  if (!server) return failure(server.error().message);
  catch_interruptions();
  warn(fmt::format("serving {} on {}:{}", sample.name(), network.listen, server->port()));
  RunReport report = run_server(sample, std::move(*server), simulation->world, settings);
  report.losses = std::move(losses);
  return files->write(sample, simulation->world).map([&] { return report; });
}

Result<RunReport> join(std::span<const std::unique_ptr<samples::Sample>> all, RunSettings settings,
                       const NetworkSettings& network, Tracer* tracer) {
  const Result<std::optional<NetKey>> key = key_of(network);
  const Result<RunFiles> files = key.and_then([&](const auto& /*key*/) { return RunFiles::check(settings); });
  if (!files) return failure(files.error().message);
  Scheduler scheduler({.threads = settings.threads, .tracer = tracer});

  // It outlives the seat, whose stage shows its world.
  std::optional<samples::Participant> participant;
  const Result<std::unique_ptr<Seat>> seat = network.is_bot ? nullptr : open_seat(settings.view);
  if (!seat) return failure(seat.error().message + ". With --bot, a client needs no window");
  Result<Client> client = Client::connect(network.server, {.key = *key});
  if (!client) return failure(client.error().message);
  catch_interruptions();
  const Result<samples::Sample*> sample = greet(*client, all, settings.seed);
  if (!sample) return failure(network.server + ": " + sample.error().message);

  participant.emplace(**sample, scheduler, settings.seed, std::move(*client));
  Meter meter(scheduler, frames_timed);
  if (const Result<void> done = take_part(*participant, meter, settings, seat->get()); !done)
    return failure(network.server + ": " + done.error().message);
  return files->write(**sample, participant->simulation.world).map([&] { return report_of(*participant, meter); });
}

}  // namespace app
