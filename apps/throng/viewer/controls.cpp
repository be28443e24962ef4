#include "viewer/controls.hpp"

#include "output.hpp"
#include "settings.hpp"
#include "viewer/ui.hpp"

namespace app {
namespace {

std::optional<std::string> option_field(const samples::Option& option) {
  const char* label = option.name.c_str();
  const std::string text = text_of(option.setting).value_or("");
  if (const auto* choice = std::get_if<samples::ChoiceSetting>(&option.setting))
    return choice_field(label, text, choice->words);
  if (const auto* flag = std::get_if<samples::FlagSetting>(&option.setting)) {
    bool is_on = *flag->value;
    return ImGui::Checkbox(label, &is_on) ? std::optional<std::string>(is_on ? "true" : "false") : std::nullopt;
  }
  return text_field(label, text);
}

}  // namespace

std::optional<std::string> show_transport(Playback& playback) {
  std::optional<std::string> outcome;
  ImGui::BeginDisabled(playback.is_still());
  if (ImGui::Button(playback.paused ? "Play" : "Pause", {60, 0})) playback.paused = !playback.paused;
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (ImGui::Button("Step", {60, 0})) playback.step_on();
  ImGui::SameLine();
  if (ImGui::Button("Restart", {60, 0})) outcome = message_of(playback.restart());

  std::uint64_t tick = playback.tick();
  const std::uint64_t earliest = playback.earliest_tick();
  const std::uint64_t latest = playback.latest_tick();
  if (ImGui::SliderScalar("tick", ImGuiDataType_U64, &tick, &earliest, &latest)) playback.seek(tick);
  if (ImGui::IsItemActive()) playback.paused = true;
  ImGui::SliderFloat("speed", &playback.speed, 0.02F, 8, "%.2f",
                     ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
  return outcome;
}

std::optional<std::string> show_options(Playback& playback) {
  std::optional<std::string> outcome;
  for (const samples::Option& option : playback.sample().options()) {
    if (const std::optional<std::string> text = option_field(option))
      outcome = message_of(playback.set_option(option, *text));
    if (ImGui::IsItemHovered() && !ImGui::IsItemActive()) ImGui::SetTooltip("%s", option.help.c_str());
  }
  show("{:<16}{}", "entities", playback.world().entity_count());
  for (const samples::Stat& stat : playback.sample().stats(playback.world()))
    show("{:<16}{}", stat.name, text_of(stat));
  return outcome;
}

}  // namespace app
