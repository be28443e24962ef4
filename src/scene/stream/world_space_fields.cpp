// The list of the components that have fields in world space.
#include "scene/internal/world_space_fields.hpp"

#include <utility>

namespace throng::detail::scene {

WorldSpaceFields*& WorldSpaceFields::first() {
  static WorldSpaceFields* head = nullptr;
  return head;
}

WorldSpaceFields::WorldSpaceFields(const TypeInfo& type, Transform transform) noexcept
    : type_(type), transform_(transform), next_(std::exchange(first(), this)) {}

WorldSpaceFields::~WorldSpaceFields() {
  WorldSpaceFields** link = &first();
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

WorldSpaceFields::Transform WorldSpaceFields::find(const TypeInfo& type) {
  for (const WorldSpaceFields* each = first(); each != nullptr; each = each->next_) {
    if (&each->type_ == &type) return each->transform_;
  }
  return nullptr;
}

}  // namespace throng::detail::scene
