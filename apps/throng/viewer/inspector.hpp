#pragma once

#include <throng/ecs/world.hpp>

#include <optional>
#include <string>

namespace app {

/// The arguments of `set_field`.
struct FieldEdit {
  throng::Entity entity;
  std::string component;
  std::string path;
  std::string text;
};

/// An entity's components. A click on a reference selects that entity.
[[nodiscard]] std::optional<FieldEdit> show_entity(const throng::World& world, throng::Entity& selected);

/// A click on one selects its first entity.
void show_archetypes(const throng::World& world, throng::Entity& selected);

[[nodiscard]] std::string label_of(throng::Entity entity);

}  // namespace app
