#include <throng/save/migrations.hpp>

#include "save/history.hpp"

#include <algorithm>
#include <utility>

namespace throng {

Migrations& Migrations::rename_type(std::string from, std::string to) {
  renamings_.push_back({"", std::move(from), std::move(to)});
  return *this;
}

Migrations& Migrations::rename_field(std::string type, std::string from, std::string to) {
  renamings_.push_back({std::move(type), std::move(from), std::move(to)});
  return *this;
}

Migrations& Migrations::rename_system(std::string from, std::string to) {
  system_renamings_.push_back({"", std::move(from), std::move(to)});
  return *this;
}

Migrations& Migrations::add_resource(std::string type) {
  added_resources_.push_back(std::move(type));
  return *this;
}

Migrations& Migrations::remove_type(std::string name) {
  removed_.push_back(std::move(name));
  return *this;
}

namespace detail::save {
namespace {

/// `game.Item` in `DynamicBuffer<game.Item, 4>`.
std::string_view innermost(std::string_view name) {
  name.remove_prefix(name.rfind('<') + 1);
  return name.substr(0, name.find_first_of(",>["));
}

void replace_name(std::string& name, std::string_view from, std::string_view to) {
  const std::string_view part = name == from ? name : innermost(name);
  if (part == from) name.replace(static_cast<std::size_t>(part.data() - name.data()), part.size(), to);
}

}  // namespace

std::string History::renamed(std::string_view stored_type) const {
  std::string name(stored_type);
  for (const Renaming& renaming : migrations_.renamings_) {
    if (renaming.type.empty()) replace_name(name, renaming.from, renaming.to);
  }
  return name;
}

// Counting the steps ends a cycle of conversions.
std::string History::todays_name(std::string_view stored_type) const {
  std::string name = renamed(stored_type);
  for (std::size_t step = 0; step < migrations_.conversions_.size(); ++step) {
    const Conversion* conversion = conversion_from(name);
    if (conversion == nullptr) conversion = conversion_from(innermost(name));
    if (conversion != nullptr) replace_name(name, conversion->from->name, conversion->to->name);
  }
  return name;
}

std::string History::renamed_field(std::string_view type, std::string_view stored_field) const {
  for (const Renaming& renaming : migrations_.renamings_) {
    if (renaming.from == stored_field && !renaming.type.empty() && renamed(renaming.type) == type)
      stored_field = renaming.to;
  }
  return std::string(stored_field);
}

std::string History::renamed_system(std::string name) const {
  for (const Renaming& renaming : migrations_.system_renamings_) {
    if (name == renaming.from || name.starts_with(renaming.from + " (condition "))
      name.replace(0, renaming.from.size(), renaming.to);
  }
  return name;
}

bool History::is_added_resource(std::string_view type) const {
  return std::ranges::any_of(migrations_.added_resources_,
                             [&](std::string_view added) { return todays_name(added) == type; });
}

bool History::is_removed(std::string_view stored_type) const {
  const std::string today = todays_name(stored_type);
  return std::ranges::any_of(migrations_.removed_, [&](std::string_view removed) {
    return removed == stored_type || removed == today || removed == innermost(today);
  });
}

const Conversion* History::last_conversion(std::string_view from, std::string_view to) const {
  const Conversion* conversion = conversion_from(from);
  for (std::size_t step = 0; conversion != nullptr && step < migrations_.conversions_.size(); ++step) {
    if (conversion->to->name == to) return conversion;
    conversion = conversion_from(conversion->to->name);
  }
  return nullptr;
}

const Conversion* History::conversion_from(std::string_view type) const {
  const auto found =
      std::ranges::find(migrations_.conversions_, type, [](const Conversion& each) { return each.from->name; });
  return found != migrations_.conversions_.end() ? &*found : nullptr;
}

}  // namespace detail::save
}  // namespace throng
