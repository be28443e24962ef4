#include "save/read_plan.hpp"

#include "ecs/type_registry.hpp"
#include "save/numbers.hpp"

#include <algorithm>
#include <utility>

namespace throng::detail::save {
namespace {

using Kind = ReadStep::Kind;

/// Joins it to the last step where it can.
void append_step(ReadPlan& plan, Kind kind, ReadStep step) {
  if (!plan.steps.empty() && plan.steps.back().kind == kind) {
    ReadStep& last = plan.steps.back();
    if (kind == Kind::skip || (kind == Kind::copy && last.offset + last.size == step.offset)) {
      last.size += step.size;
      return;
    }
  }
  step.kind = kind;
  plan.is_flat = plan.is_flat && kind <= Kind::skip;
  plan.steps.push_back(std::move(step));
}

void append_skip(ReadPlan& plan, const Layout& layout) {
  append_step(plan, layout.has_fixed_size ? Kind::skip : Kind::skip_value,
              {.size = layout.least_size, .from = &layout});
}

bool has_elements(ValueKind kind) { return kind == ValueKind::array || kind == ValueKind::list; }

}  // namespace

const ReadPlan& ReadPlanner::plan(const Layout& from, const Description& to, const std::string& place) {
  ReadPlan& whole = plans_.emplace_back(ReadPlan{.steps = {}, .stored_size = from.least_size, .size = to.size});
  add_value(whole, {.from = &from, .to = &to, .place = place});
  return whole;
}

void ReadPlanner::refuse(const ReadStep& step) const {
  fault("{} was saved as {:?}, and is now {:?}. Declare a migration", step.place, name_of(directory_, *step.from),
        described_name(*step.to));
}

void ReadPlanner::add_value(ReadPlan& whole, ReadStep step) {
  const Layout& from = *step.from;
  const Description& to = *step.to;
  step.size = from.least_size;
  if (const std::string name = history_.renamed(from.name); to.is_declared && name != to.name) {
    step.conversion = history_.last_conversion(name, to.name);
    if (step.conversion != nullptr) {
      step.inner = &plan(from, *step.conversion->from->description, std::string(step.conversion->from->name));
      return append_step(whole, Kind::convert, step);
    }
    if (to.kind == ValueKind::structure || to.kind == ValueKind::custom) refuse(step);
  }

  if (is_number(from.kind) && is_number(to.kind) && (from.kind != to.kind || from.count != to.size)) {
    return append_step(whole, Kind::number, step);
  }
  if (has_elements(from.kind) && has_elements(to.kind)) return add_elements(whole, step);
  if (from.kind != to.kind) refuse(step);
  switch (to.kind) {
    case ValueKind::structure: return add_fields(whole, step);
    case ValueKind::custom: return append_step(whole, Kind::custom, step);
    case ValueKind::asset:
      step.inner = &plan(directory_.layouts[from.element], *to.content, step.place);
      return append_step(whole, Kind::asset, step);
    default: return append_step(whole, to.kind == ValueKind::boolean ? Kind::boolean : Kind::copy, step);
  }
}

void ReadPlanner::add_fields(ReadPlan& whole, const ReadStep& structure) {
  const Description& type = *structure.to;
  if (structure.from->fields.empty()) append_skip(whole, *structure.from);
  std::set<const Field*> filled;
  for (const StoredField& stored : structure.from->fields) {
    const Layout& layout = directory_.layouts[stored.layout];
    const std::string name = history_.renamed_field(type.name, stored.name);
    const auto field = std::ranges::find(type.fields, name, &Field::name);
    if (field == type.fields.end() || field->role == Role::derived) {
      losses_.insert(fmt::format("{} no longer saves the field {:?}", type.name, stored.name));
      append_skip(whole, layout);
      continue;
    }
    if (!filled.insert(&*field).second) fault("two saved fields of {} would both become {:?}", type.name, name);
    add_value(whole, {.offset = structure.offset + field->offset,
                      .from = &layout,
                      .to = field->type,
                      .place = fmt::format("{}.{}", type.name, name)});
  }
}

void ReadPlanner::add_elements(ReadPlan& whole, ReadStep step) {
  const Layout& from = *step.from;
  const Description& to = *step.to;
  step.inner = &plan(directory_.layouts[from.element], *to.element, step.place);
  if (to.kind == ValueKind::list && to.resize_list == nullptr) {
    fault("the elements of {} cannot be loaded. Give them a default constructor", step.place);
  }
  if (from.kind == ValueKind::list || to.kind == ValueKind::list) return append_step(whole, Kind::elements, step);

  const std::size_t room = to.size / to.element->size;
  if (from.count > room)
    losses_.insert(fmt::format("{} has only {} of its {} saved elements", step.place, room, from.count));
  append_step(whole, from.count <= room && step.inner->is_verbatim() ? Kind::copy : Kind::elements, step);
}

}  // namespace throng::detail::save
