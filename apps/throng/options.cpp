#include "options.hpp"

#include <throng/core/version.hpp>
#include <throng/voxel/files.hpp>

#include "settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <array>
#include <limits>

namespace app {
namespace {

using samples::NumberSetting;

void add_setting(CLI::App& command, const std::string& flag, const std::string& help, const samples::Setting& setting) {
  if (const auto* plain = std::get_if<samples::FlagSetting>(&setting)) {
    command.add_flag(flag, *plain->value, help);
    return;
  }
  const auto parse = [flag, setting](const std::string& text) {
    if (const throng::Result<void> done = assign(setting, text); !done)
      throw CLI::ValidationError(flag + " " + done.error().message);
  };
  command.add_option_function<std::string>(flag, parse, help)
      ->type_name(placeholder_of(setting))
      ->default_str(text_of(setting).value_or(""));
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
  using samples::FileSetting;
  add_setting(command, "--trace", "Write every job and system to a Chrome trace, which Perfetto opens",
              FileSetting{&request.trace_file});
  add_setting(command, "--load", "Go on from a save, with its seed and options, for --frames more",
              FileSetting{&request.settings.load});
  add_setting(command, "--save", "Save the world after the last frame", FileSetting{&request.settings.save});
  command.add_flag("--compress", request.settings.compress, "Compress the save")->needs("--save");
}

void add_sample(CLI::App& parent, Command what, samples::Sample& sample, Request& request) {
  // Every frame's times are kept for the percentiles.
  constexpr std::uint32_t most_frames = 10'000'000;

  CLI::App& command = *parent.add_subcommand(sample.name(), sample.summary());
  command.group("Samples")->callback([&, what] {
    request.command = what;
    request.sample = &sample;
    for (const CLI::Option* option : command.parse_order()) request.settings.given.insert(option->get_name());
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
  for (const samples::Option& option : sample.options())
    add_setting(command, "--" + option.name, option.help, option.setting);
}

void add_file_commands(CLI::App& program, Request& request) {
  FileRequest& files = request.files;
  const auto add_command = [&](Command what, const char* name, const char* summary) -> CLI::App& {
    return *program.add_subcommand(name, summary)->callback([&request, what] { request.command = what; });
  };
  const auto add_file = [](CLI::App& command, const char* name, std::string& path, const char* help) {
    command.add_option(name, path, help)->type_name("")->required();
  };
  const auto add_output_options = [&](CLI::App& command, const char* limit_help) {
    command.add_flag("--json", files.json, "Print one JSON object");
    add_setting(command, "--limit", limit_help,
                samples::OverrideSetting<std::uint32_t>{&files.limit, 0, throng::max_entities});
  };

  CLI::App& bake = add_command(Command::bake, "bake", "Turn a scene's JSON into a file that loads fast");
  add_file(bake, "SCENE", files.input, "The scene, in JSON");
  bake.add_option("-o,--output", files.other, "The file to write")->type_name("OUT.throng")->required();
  bake.add_flag("--compress", files.compress, "Compress it");

  add_command(Command::schema, "schema", "Print a JSON Schema of scenes, for completion in editors");

  CLI::App& inspect =
      add_command(Command::inspect, "inspect", "Show the types and entities of any save or baked scene");
  add_file(inspect, "FILE", files.input, "A save or a baked scene");
  add_output_options(inspect, "Show so many entities of each archetype: by default 10, or with --json all");

  CLI::App& diff = add_command(Command::diff, "diff", "Compare two saves or baked scenes; exits with 1 if they differ");
  add_file(diff, "A", files.input, "The first");
  add_file(diff, "B", files.other, "The second");
  add_output_options(diff, "Show so many differences: by default 100");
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
              NumberSetting<std::uint64_t>{&voxel.island.blocks, 0, throng::max_island_blocks});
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
  CLI::App program("Runs Throng's sample simulations, and works with scenes, saves and voxel files.", "throng");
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
  add_file_commands(program, request);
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
