#include <throng/core/trace.hpp>
#include <throng/jobs/scheduler.hpp>
#include <throng/render/stage.hpp>

#include "render/extents.hpp"
#include "render/line_board.hpp"
#include "render/packer.hpp"
#include "render/runs.hpp"
#include "render/voxel_packer.hpp"

#include <deque>

namespace throng {

using namespace detail::render;

namespace {

template <class... Filters>
auto models_in(const World& world) {
  return world.query<const WorldTransform, const Shared<Model>, Optional<const Shared<Material>>, Optional<const Tint>,
                     Filters...>();
}

template <class Query, class Visit>
void visit_runs(const Query& query, const Visit& visit) {
  query.each_chunk([&](Rows rows, std::span<const WorldTransform> transforms, const Shared<Model>& model,
                       const Shared<Material>* material, std::span<const Tint> tints) {
    visit(Run{.entities = rows.entities,
              .offset = rows.offset,
              .model = &model.value,
              .material = material != nullptr ? &material->value : &plain_material,
              .transforms = transforms.data(),
              .tinters = tints.data()});
  });
}

bool has_shadows(const Frame& frame) {
  const auto casts = [](const auto& batch) { return batch.material.casts_shadows; };
  const auto receives = [](const auto& batch) {
    return batch.material.receives_shadows && !batch.material.unlit && batch.instances.seen;
  };
  return (std::ranges::any_of(frame.batches, casts) || std::ranges::any_of(frame.chunks, casts)) &&
         (std::ranges::any_of(frame.batches, receives) || std::ranges::any_of(frame.chunks, receives) ||
          std::ranges::any_of(frame.glass, receives));
}

}  // namespace

struct Stage::State {
  struct Scenery {
    Look look;
    WorldTransform placement;
    Entity none;
  };

  State(World& shown, const StageOptions& given) : world(shown), options(given) {}

  void follow_world();
  void list_runs();
  void note_histories(std::optional<Moment> moment);
  void note_static_changes();
  void take_lines(std::uint64_t steps);

  World& world;
  StageOptions options;
  Lighting lighting;
  std::vector<std::unique_ptr<Source>> sources;
  std::deque<Scenery> scenery;

  /// Those of each source, then the moving models, and then the rest.
  std::vector<Run> runs;

  /// For each of those groups but the last.
  std::vector<std::size_t> run_ends;
  std::vector<History> histories = std::vector<History>(1);
  std::vector<const Entity*> claimed_rows;
  ChangeMark last_frame;

  std::shared_ptr<LineBoard> board = LineBoard::of(world);
  DebugDraw overlay = DebugDraw::create();
  std::uint64_t era = board->era();
  std::uint64_t edition = 0;

  /// Those at which the board's lines were new.
  std::uint64_t steps_of_lines = 0;

  Packer packer;
  VoxelPacker voxel_packer;
  Frame frame;
};

void Stage::State::list_runs() {
  runs.clear();
  run_ends.clear();
  for (const std::unique_ptr<Source>& source : sources) {
    source->list(world, runs);
    run_ends.push_back(runs.size());
  }

  // An archetype that is drawn at its positions is not drawn again at its transforms.
  claimed_rows.clear();
  for (const Run& run : runs) claimed_rows.push_back(run.entities.data());
  std::ranges::sort(claimed_rows);
  std::size_t offset = 0;
  const auto add = [&](Run run) {
    const auto claim = std::ranges::lower_bound(claimed_rows, run.entities.data());
    if (claim != claimed_rows.end() && std::ranges::less_equal()(*claim, &run.entities.back())) return;
    run.offset = std::exchange(offset, offset + run.size());
    run.is_static = run_ends.size() > sources.size();
    runs.push_back(run);
  };
  visit_runs(models_in<With<LocalTransform>>(world), add);
  run_ends.push_back(runs.size());
  visit_runs(models_in<Without<LocalTransform>>(world), add);

  for (const Scenery& piece : scenery) {
    runs.push_back({.entities = {&piece.none, 1},
                    .model = &piece.look.model,
                    .material = &piece.look.material,
                    .transforms = &piece.placement});
  }
}

void Stage::State::note_histories(std::optional<Moment> moment) {
  for (std::size_t i = 0; i < run_ends.size(); ++i) {
    const std::size_t first = i == 0 ? 0 : run_ends[i - 1];
    const std::span<Run> own = std::span(runs).subspan(first, run_ends[i] - first);
    histories[i].note(world.scheduler(), own, moment, options.max_move);
    for (Run& run : own) run.history = histories[i].lags() ? &histories[i] : nullptr;
  }
}

void Stage::State::note_static_changes() {
  const auto mark = [&](const Run& run) { packer.mark_changed(*run.model, *run.material); };
  visit_runs(models_in<Without<LocalTransform>, Changed<WorldTransform>>(world).since(last_frame), mark);
  visit_runs(models_in<Without<LocalTransform>, Changed<Tint>>(world).since(last_frame), mark);
  last_frame = world.mark();
}

void Stage::State::take_lines(std::uint64_t steps) {
  if (std::exchange(edition, board->edition()) != board->edition()) steps_of_lines = steps;
  frame.lines.clear();
  if (steps == steps_of_lines) frame.lines = board->lines();
  overlay.take(frame.lines);
}

void Stage::State::follow_world() {
  board->update(world);
  if (std::exchange(era, board->era()) == board->era()) return;
  last_frame = {};
  for (History& history : histories) history = {};
}

Stage::Stage(World& world, const StageOptions& options) : state_(std::make_unique<State>(world, options)) {}
Stage::Stage(Stage&& other) noexcept = default;
Stage& Stage::operator=(Stage&& other) noexcept = default;
Stage::~Stage() = default;

void Stage::add_source(std::unique_ptr<Source> source) {
  state_->sources.push_back(std::move(source));
  state_->histories.emplace(state_->histories.end() - 1);
}

void Stage::add_scenery(Look look, const WorldTransform& placement) {
  state_->scenery.push_back({std::move(look), placement, {}});
}

void Stage::set_lighting(const Lighting& lighting) { state_->lighting = lighting; }
void Stage::set_options(const StageOptions& options) { state_->options = options; }
const DebugDraw& Stage::overlay() const { return state_->overlay; }

const Frame& Stage::gather(const Camera& camera, std::optional<Moment> moment) {
  State& state = *state_;
  const World& world = state.world;
  const TraceZone zone(world.scheduler().tracer(), "gather");
  Frame& frame = state.frame;
  const auto* own_lighting = world.try_resource<Lighting>();
  frame.camera = camera;
  frame.lighting = own_lighting != nullptr ? *own_lighting : state.lighting;
  frame.point_size = state.options.point_size;
  frame.batches.clear();
  frame.chunks.clear();
  frame.glass.clear();
  frame.problems.clear();
  frame.chunks_waiting = 0;

  const View view(camera, frame.lighting, state.options);
  if (!world.query<With<Model>>().empty())
    frame.problems.emplace_back("an entity with a plain Model is not drawn: give it Shared{model}");
  if (!world.query<With<Material>>().empty())
    frame.problems.emplace_back("a plain Material has no effect: give the entity Shared{material}");
  state.follow_world();
  state.note_static_changes();
  state.list_runs();
  state.note_histories(moment);
  state.packer.pack(world.scheduler(), view, state.runs, frame);
  state.voxel_packer.pack(world, view, moment, state.options, frame);
  state.take_lines(moment ? moment->steps : world.resource<Time>().tick);

  const auto blended = std::ranges::partition(frame.batches, [](const ModelBatch& batch) { return !batch.distance; });
  std::ranges::sort(blended, {}, [](const ModelBatch& batch) { return -*batch.distance; });
  frame.shadows = has_shadows(frame) ? view.shadows : std::nullopt;
  return frame;
}

std::optional<Pick> Stage::pick(const Camera& camera, Vec2 pixel) {
  state_->list_runs();
  return pick_among(state_->world, state_->runs, state_->packer.shapes(), camera, pixel);
}

Box Stage::bounds() {
  state_->list_runs();
  return bounds_among(state_->world, state_->runs, state_->packer.shapes(), std::nullopt);
}

Box Stage::bounds(Entity entity) {
  state_->list_runs();
  return bounds_among(state_->world, state_->runs, state_->packer.shapes(), entity);
}

}  // namespace throng
