#include "viewer/window.hpp"

#include <throng/ecs/inspect.hpp>
#include <throng/scene.hpp>

#include "file_samples.hpp"
#include "progress_bar.hpp"
#include "viewer/controls.hpp"
#include "viewer/inspector.hpp"

#include <SDL_keyboard.h>

#include <cmath>
#include <thread>

namespace app {
namespace {

using namespace throng;

constexpr float left_width = 270;
constexpr float right_width = 340;
constexpr float timeline_height = 150;

constexpr const char* key_help =
    "click        select, dig or place\n"
    "drag         turn; right: pan\n"
    "wheel        zoom\n"
    "W A S D Q E  move; Shift: faster\n"
    "C            orbit or fly\n"
    "F, Home      selection, first view\n"
    "Space        pause\n"
    "Left, Right  a tick back, or on\n"
    "1 2 3        select, dig, place\n"
    "H            hide the panels\n"
    "Ctrl+Q       close";

}  // namespace

Window::Window(GlScreen& screen, Ui& ui, Playback& playback, TraceRecorder& recorder, const ViewSettings& settings)
    : screen_(screen), ui_(ui), playback_(playback), recorder_(recorder), settings_(settings) {
  follow_setup();
  rig_.camera = first_view_;
  set_playing(settings.plays);
}

void Window::set_playing(bool plays) {
  player_ = plays && playback_.sample().is_playable_alone() ? std::optional(PlayerRig()) : std::nullopt;
  rig_.flies = rig_.flies && !player_;
  playback_.let_go();
}

void Window::follow_setup() {
  if (stage_ && staged_setup_ == playback_.setup()) return;
  staged_setup_ = playback_.setup();
  stage_.emplace(playback_.world(),
                 StageOptions{.only_active_chunks = !is_file(playback_.sample()), .chunk_budget = 256});
  if (!is_file(playback_.sample())) {
    first_view_ = set_scene(playback_.sample(), *stage_, playback_.world(), settings_);
    return;
  }

  // A file is framed in the space between the panels.
  const Vec2 whole(settings_.width, settings_.height);
  const Vec2 free = glm::max(whole - Vec2(left_width + right_width, timeline_height), whole / 4.0F + 1.0F);
  ViewSettings between = settings_;
  between.width = static_cast<int>(free.x);
  between.height = static_cast<int>(free.y);
  CameraRig rig{set_scene(playback_.sample(), *stage_, playback_.world(), between)};
  rig.camera.field_of_view = 2 * std::atan(whole.y / 2 / rig.camera.focal_length());
  rig.camera.height = settings_.height;
  rig.pan(Vec2(left_width - right_width, -timeline_height) / 2.0F);
  first_view_ = rig.camera;
}

void Window::report(const std::string& message) {
  message_ = message;
  if (!message.empty()) warn(message);
}

void Window::follow_files() {
  if (Clock::now() < next_look_at_files_) return;
  next_look_at_files_ = Clock::now() + std::chrono::milliseconds(250);
  const Result<bool> reloaded = playback_.sample().reload_if_changed();
  if (!reloaded) return report(reloaded.error().message);
  if (!*reloaded) return;
  report(message_of(playback_.restart()));
}

void Window::press(const SDL_Keysym& key) {
  switch (key.sym) {
    case SDLK_SPACE: playback_.paused = !playback_.paused; break;
    case SDLK_LEFT:
      playback_.paused = true;
      playback_.seek(std::max<std::uint64_t>(playback_.tick(), 1) - 1);
      break;
    case SDLK_RIGHT: playback_.step_on(); break;
    case SDLK_1: block_tools_.tool = Tool::select; break;
    case SDLK_2: block_tools_.tool = Tool::dig; break;
    case SDLK_3: block_tools_.tool = Tool::place; break;
    case SDLK_c: rig_.flies = !rig_.flies && !player_; break;
    case SDLK_h: shows_panels_ = !shows_panels_; break;
    case SDLK_f:
      if (const Box box = stage_->bounds(selected_); !box.empty())
        rig_.camera = rig_.camera.framing(box.expanded(glm::length(box.size())));
      break;
    case SDLK_HOME: rig_.camera = first_view_; break;
    case SDLK_ESCAPE: selected_ = {}; break;
    case SDLK_p: set_playing(!player_); break;
    default: break;
  }
}

void Window::steer_camera(float seconds) {
  const ImGuiIO& io = ImGui::GetIO();
  if (!io.WantCaptureMouse) {
    if (ImGui::IsMouseDragging(ImGuiMouseButton_Left)) rig_.turn({io.MouseDelta.x, io.MouseDelta.y});
    if (ImGui::IsMouseDragging(ImGuiMouseButton_Right) || ImGui::IsMouseDragging(ImGuiMouseButton_Middle))
      rig_.pan(in_pixels(io.MouseDelta));
    if (io.MouseWheel != 0) rig_.zoom(io.MouseWheel);
  }
  if (io.WantTextInput || io.KeyCtrl) return;
  const Uint8* held = SDL_GetKeyboardState(nullptr);
  const Vec3 way(held[SDL_SCANCODE_D] - held[SDL_SCANCODE_A], held[SDL_SCANCODE_E] - held[SDL_SCANCODE_Q],
                 held[SDL_SCANCODE_S] - held[SDL_SCANCODE_W]);
  if (way != Vec3(0)) rig_.move(way * (std::min(seconds, 0.25F) * (io.KeyShift ? 2 : 0.5F)));
}

void Window::use_pointer() {
  const ImGuiIO& io = ImGui::GetIO();
  const bool is_click =
      ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
      io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left] < io.MouseDragThreshold * io.MouseDragThreshold;
  if (io.WantCaptureMouse || (!is_click && block_tools_.tool == Tool::select)) return;
  const std::optional<Pick> pick = stage_->pick(rig_.camera, in_pixels(io.MousePos) + 0.5F);
  if (block_tools_.tool == Tool::select || (pick && !pick->block)) {
    if (is_click) selected_ = pick ? pick->entity : Entity{};
    if (is_click && pick && pick->block) block_tools_.take_up(pick->block.block);
  } else if (pick && is_click) {
    block_tools_.apply(playback_.world(), *pick);
    playback_.note_edit();
  } else if (pick) {
    block_tools_.outline(playback_.world(), *pick, stage_->overlay());
  }
}

void Window::show_left_panel() {
  constexpr ImGuiTreeNodeFlags open = ImGuiTreeNodeFlags_DefaultOpen;
  if (const std::optional<std::string> outcome = show_transport(playback_)) report(*outcome);
  const auto choose_camera = [&](bool flies, bool plays) {
    rig_.flies = flies;
    set_playing(plays);
  };
  if (ImGui::RadioButton("orbit", !rig_.flies && !player_)) choose_camera(false, false);
  ImGui::SameLine();
  if (ImGui::RadioButton("fly", rig_.flies)) choose_camera(true, false);
  if (playback_.sample().is_playable_alone()) {
    ImGui::SameLine();
    if (ImGui::RadioButton("play (P)", player_.has_value())) choose_camera(false, true);
  }
  if (player_) ImGui::TextUnformatted(player_help);
  if (ImGui::CollapsingHeader("Options", open)) {
    if (const std::optional<std::string> outcome = show_options(playback_)) report(*outcome);
  }
  if (!playback_.world().query<With<Voxels>>().empty() && ImGui::CollapsingHeader("Blocks", open)) block_tools_.show();
  if (ImGui::CollapsingHeader("Frames", open)) {
    profiler_.show_frames();
    ImGui::TextWrapped("%s", screen_.device().c_str());
  }
  if (ImGui::CollapsingHeader("Keys", open)) ImGui::TextUnformatted(key_help);
}

void Window::show_panels() {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  if (begin_panel("Throng", {0, 0}, {left_width, size.y})) show_left_panel();
  ImGui::End();

  World& world = playback_.world();
  const float right = size.x - right_width;
  std::optional<FieldEdit> edit;
  if (begin_panel("Inspector", {right, 0}, {right_width, 0.6F * size.y})) edit = show_entity(world, selected_);
  ImGui::End();
  if (begin_panel("Archetypes", {right, 0.6F * size.y}, {right_width, 0.4F * size.y}))
    show_archetypes(world, selected_);
  ImGui::End();
  if (begin_panel("Timeline", {left_width, size.y - timeline_height}, {right - left_width, timeline_height}))
    profiler_.show_timeline();
  ImGui::End();

  is_dragging_value_ = is_dragging_value_ && ImGui::IsMouseDown(ImGuiMouseButton_Left);
  if (!edit) return;
  const Result<void> done = set_field(world, edit->entity, edit->component, edit->path, edit->text);
  report(message_of(done));
  if (!done) return;
  if (world.has<WorldTransform>(edit->entity)) update_transforms(world);

  // All of one drag is one edit.
  playback_.note_edit(std::exchange(is_dragging_value_, ImGui::IsMouseDown(ImGuiMouseButton_Left)));
}

void Window::show_notices(const Frame& frame) {
  most_chunks_waiting_ = frame.chunks_waiting != 0 ? std::max(most_chunks_waiting_, frame.chunks_waiting) : 0;
  if (frame.chunks_waiting != 0)
    show_progress_bar("meshing",
                      1 - static_cast<float>(frame.chunks_waiting) / static_cast<float>(most_chunks_waiting_));

  const std::string& notice = message_.empty() && !frame.problems.empty() ? frame.problems.front() : message_;
  if (notice.empty()) return;
  if (begin_panel("Problem", {left_width, 0}, {ImGui::GetIO().DisplaySize.x - left_width - right_width, 0}))
    ImGui::TextWrapped("%s", notice.c_str());
  ImGui::End();
}

std::string Window::title() const {
  std::string title = playback_.sample().name();
  if (player_) title += ", played";
  if (playback_.paused) title += fmt::format(", paused at tick {}", playback_.tick());
  if (selected_) title += ", " + label_of(selected_);
  return title + " - Throng";
}

Result<void> Window::run() {
  const auto milliseconds_since = [](Clock::time_point then) {
    return std::chrono::duration<double, std::milli>(Clock::now() - then).count();
  };
  FrameTimes times;
  for (bool is_last = false; !is_last && ui_.begin_frame();) {
    is_last = ui_.is_asked_to_quit();
    const Clock::time_point start = Clock::now();
    const Camera last_camera = rig_.camera;
    if (player_) playback_.steer(PlayerRig::read(ui_, rig_, playback_.sample(), playback_.world()));
    for (const SDL_Keysym& key : ui_.keys_pressed()) press(key);
    follow_files();
    if (shows_panels_) show_panels();
    follow_setup();
    rig_.camera = screen_.fit(rig_.camera);
    if (!player_) steer_camera(static_cast<float>(times.frame / 1000));
    if (!is_usable(rig_.camera)) rig_.camera = screen_.fit(last_camera);
    if (!player_) use_pointer();
    playback_.advance(times.frame / 1000);
    if (player_) player_->follow(rig_, playback_.sample().place_of(playback_.world(), 0), playback_.moment());

    const Clock::time_point stepped = Clock::now();
    playback_.sample().annotate(playback_.world(), stage_->overlay());
    if (selected_) {
      const Box box = stage_->bounds(selected_);
      if (!box.empty()) stage_->overlay().box(box.expanded(0.03F * glm::length(box.size())), {255, 200, 0});
    }
    const Frame& frame = stage_->gather(rig_.camera, playback_.moment());
    times.gather = milliseconds_since(stepped);
    times.step = playback_.take_step_time().value_or(0);
    if (auto zones = recorder_.take(); times.step > 0) profiler_.note_zones(std::move(zones));

    const Clock::time_point gathered = Clock::now();
    show_notices(frame);
    const Result<DrawStats> counts = screen_.draw(frame);
    if (!counts) return failure(counts.error().message);
    ui_.end_frame();
    ui_.set_title(title());
    times.draw = milliseconds_since(gathered);
    std::this_thread::sleep_until(start + shortest_frame);
    times.frame = milliseconds_since(start);
    profiler_.note_frame(times, *counts);
  }
  return {};
}

}  // namespace app
