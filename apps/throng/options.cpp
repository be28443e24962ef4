#include "options.hpp"

#include <throng/core/version.hpp>
#include <throng/voxel/files.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <type_traits>

namespace app {
namespace {

using samples::ChoiceSetting;
using samples::NumberSetting;

// CLI11's own conversion would read 010 as octal, and wrap -1 around to a huge count.
template <class Number>
void add_setting(CLI::App& command, const std::string& flag, const std::string& help, NumberSetting<Number> setting) {
  const auto parse = [flag, setting](const std::string& text) {
    Number number{};
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number);
    if (error != std::errc() || end != last || !(number >= setting.least && number <= setting.most)) {
      throw CLI::ValidationError(fmt::format("{} takes a {} from {} to {}, not \"{}\"", flag,
                                             std::is_integral_v<Number> ? "whole number" : "number", setting.least,
                                             setting.most, text));
    }
    *setting.value = number;
  };
  command.add_option_function<std::string>(flag, parse, help)
      ->type_name(std::is_integral_v<Number> ? "N" : "NUMBER")
      ->default_str(fmt::to_string(*setting.value));
}

void add_setting(CLI::App& command, const std::string& flag, const std::string& help, const ChoiceSetting& setting) {
  const std::string words = fmt::to_string(fmt::join(setting.words, "|"));
  const auto parse = [flag, setting, words](const std::string& text) {
    const auto word = std::ranges::find(setting.words, text);
    if (word == setting.words.end())
      throw CLI::ValidationError(fmt::format("{} takes {}, not \"{}\"", flag, words, text));
    setting.choose(static_cast<std::size_t>(word - setting.words.begin()));
  };
  command.add_option_function<std::string>(flag, parse, help)->type_name(words)->default_str(setting.words.front());
}

void add_setting(CLI::App& command, const std::string& flag, const std::string& help, samples::FlagSetting setting) {
  command.add_flag(flag, *setting.value, help);
}

void add_threads(CLI::App& command, std::uint32_t& threads) {
  add_setting(command, "--threads", "Threads, counting the main one; 0 for one on each CPU",
              NumberSetting<std::uint32_t>{&threads, 0, throng::max_threads});
}

void add_run_options(CLI::App& command, Request& request) {
  add_threads(command, request.settings.threads);
  command.add_option("--simd", request.simd, "SIMD target, such as AVX2; scalar forces the portable path")
      ->type_name("TARGET")
      ->capture_default_str();
  command
      .add_option_function<std::string>(
          "--trace", [&](const std::string& file) { request.trace_file = file; },
          "Write every job and system to a Chrome trace, which Perfetto opens")
      ->type_name("FILE");
}

void add_sample(CLI::App& parent, Command what, samples::Sample& sample, Request& request) {
  // Every frame's times are kept for the percentiles.
  constexpr std::uint32_t most_frames = 10'000'000;

  CLI::App& command = *parent.add_subcommand(sample.name(), sample.summary());
  command.group("Samples")->callback([&, what] {
    request.command = what;
    request.sample = &sample;
  });
  if (what != Command::graph) {
    RunSettings& settings = request.settings;
    add_setting(command, "--frames", "Frames of 1/60 s to run",
                NumberSetting<std::uint32_t>{&settings.frames, 0, most_frames});
    add_setting(command, "--seed", "Seed of the random numbers",
                NumberSetting<std::uint64_t>{&settings.seed, 0, std::numeric_limits<std::uint64_t>::max()});
    command.add_flag("--json", settings.json, "Print one JSON object");
  }
  if (what == Command::run) add_run_options(command, request);
  if (what == Command::verify) {
    add_setting(command, "--threads", "The most threads to try; 0 for 5",
                NumberSetting<std::uint32_t>{&request.settings.threads, 0, throng::max_threads});
  }
  for (const samples::Option& option : sample.options()) {
    std::visit([&](const auto& setting) { add_setting(command, "--" + option.name, option.help, setting); },
               option.setting);
  }
}

CLI::App& add_voxel_commands(CLI::App& program, Request& request) {
  CLI::App& parent = *program.add_subcommand("voxel", "Inspect, mesh, convert and generate voxel files");
  VoxelRequest& voxel = request.voxel;
  const auto add_command = [&](VoxelCommand what, const char* name, const char* summary) -> CLI::App& {
    CLI::App& command = *parent.add_subcommand(name, summary);
    command.callback([&, what] {
      request.command = Command::voxel;
      voxel.command = what;
    });
    if (what != VoxelCommand::generate) {
      command.add_option("FILE", voxel.input, "A block map (.json), a MagicaVoxel file (.vox) or Throng's own (.tvox)")
          ->type_name("")
          ->required();
      add_setting(command, "--max-memory", "Refuse a file whose blocks would take more MiB than this",
                  NumberSetting<std::uint64_t>{&voxel.max_mebibytes, 1, std::uint64_t{1} << 24U});
    }
    if (what == VoxelCommand::mesh || what == VoxelCommand::convert) {
      command.add_option("--blocks", voxel.table, "A block table in JSON, in place of the file's own")
          ->type_name("TABLE");
    }
    add_threads(command, voxel.threads);
    return command;
  };
  const auto names_a_format = [](const std::string& path) {
    const auto format = throng::voxel_format_for(path);
    return format ? std::string() : format.error().message;
  };
  const char* const output_help = "The file to write: a block map (.json) or Throng's own (.tvox)";

  add_command(VoxelCommand::info, "info", "Print a file's blocks, chunks, bounds and exposed faces")
      .add_flag("--json", voxel.json, "Print one JSON object");

  CLI::App& mesh = add_command(VoxelCommand::mesh, "mesh", "Mesh a file, and write binary glTF");
  mesh.add_option("-o,--output", voxel.output, "The file to write")
      ->type_name("OUT.glb")
      ->required()
      ->check([](const std::string& path) {
        return CLI::ignore_case(path).ends_with(".glb") ? "" : path + ": its name must end in .glb";
      });
  mesh.add_flag("--no-ao", voxel.no_occlusion, "Leave out ambient occlusion, which takes fewer triangles");
  mesh.add_flag("--opaque", voxel.opaque, "Treat glass as solid");

  add_command(VoxelCommand::convert, "convert", "Write a file in another format")
      .add_option("OUT", voxel.output, output_help)
      ->type_name("")
      ->required()
      ->check(names_a_format);

  CLI::App& generate = add_command(VoxelCommand::generate, "generate", "Make island terrain with ramps");
  generate.add_option("-o,--output", voxel.output, output_help)->type_name("OUT")->required()->check(names_a_format);
  add_setting(generate, "--blocks", "Exactly so many blocks",
              NumberSetting<std::size_t>{&voxel.island.blocks, 0, throng::max_island_blocks});
  add_setting(generate, "--seed", "Seed of the terrain",
              NumberSetting<std::uint64_t>{&voxel.island.seed, 0, std::numeric_limits<std::uint64_t>::max()});
  return parent;
}

/// CLI11 would only say that a subcommand is required.
void require_one_of_its_commands(CLI::App& parent, const std::string& noun) {
  parent.require_subcommand(0, 1)->prefix_command()->callback([&parent, noun] {
    const std::vector<std::string> unknown = parent.remaining();
    if (unknown.empty() && !parent.get_subcommands().empty()) return;
    std::vector<std::string> names;
    for (const CLI::App* command : parent.get_subcommands({})) names.push_back(command->get_name());
    throw CLI::ValidationError(fmt::format("expected a {} ({}){}", noun, fmt::join(names, ", "),
                                           unknown.empty() ? "" : fmt::format(", not \"{}\"", unknown.front())));
  });
}

}  // namespace

std::variant<Request, Exit> parse_command_line(int argc, const char* const* argv,
                                               std::span<const std::unique_ptr<samples::Sample>> all) {
  Request request;
  CLI::App program("Runs Throng's sample simulations, and works with voxel files.", "throng");
  program.option_defaults()->take_last();
  program.set_version_flag("--version", fmt::format("throng {}", throng::version()));
  program.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    return fmt::format("throng: {}\nAdd --help to see the options.\n", error.what());
  });
  const auto add_command = [&](Command what, const char* name, const char* summary) {
    CLI::App& command = *program.add_subcommand(name, summary);
    for (const std::unique_ptr<samples::Sample>& sample : all) add_sample(command, what, *sample, request);
    return &command;
  };
  const std::array commands{
      add_command(Command::run, "run", "Run a sample with no display, and print its times and its hash"),
      add_command(Command::verify, "verify", "Run a sample in several ways, and report where the runs first differ"),
      add_command(Command::graph, "graph", "Print a sample's systems and their order as Graphviz")};
  require_one_of_its_commands(add_voxel_commands(program, request), "voxel command");
  require_one_of_its_commands(program, "command");
  for (CLI::App* command : commands) require_one_of_its_commands(*command, "sample");

  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return Exit{program.exit(error) == 0 ? 0 : exit_wrong_usage};
  }
  return request;
}

}  // namespace app
