#include "save/file_view.hpp"

#include "jobs/checksum.hpp"
#include "save/numbers.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <utility>

namespace throng::detail::save {
namespace {

/// JSON has no infinity or NaN, and a float should show the digits of a float.
Json real_json(double real, Bytes bytes) {
  if (std::isnan(real)) {
    return fmt::format("NaN({:#x})",
                       std::get<std::uint64_t>(number_at(ValueKind::unsigned_integer, bytes.size(), bytes.data())));
  }
  if (std::isinf(real)) return fmt::to_string(real);
  if (bytes.size() == sizeof(float)) {
    const std::string digits = fmt::to_string(static_cast<float>(real));
    std::from_chars(digits.data(), digits.data() + digits.size(), real);
  }
  return real;
}

Json number_json(const Layout& layout, Bytes bytes) {
  const Number number = number_at(layout.kind, bytes.size(), bytes.data());
  if (layout.kind == ValueKind::boolean) return std::get<std::uint64_t>(number) != 0;
  if (layout.kind == ValueKind::real) return real_json(std::get<double>(number), bytes);
  return std::visit([](auto whole) { return Json(whole); }, number);
}

/// A string, unless that would lose bytes.
Json text_json(Bytes bytes) {
  Json text = as_text(bytes);
  if (json_text(text) == text.dump(-1, ' ', false, Json::error_handler_t::ignore)) return text;
  Json numbers = Json::array();
  for (const std::byte byte : bytes) numbers.push_back(std::to_integer<int>(byte));
  return numbers;
}

Json entity_json(Entity entity) {
  return entity ? Json{{"index", entity.index()}, {"generation", entity.generation()}} : Json();
}

}  // namespace

std::string printable(std::string_view name) {
  const std::string quoted = fmt::format("{:?}", name);
  return quoted.size() == name.size() + 2 ? std::string(name) : quoted;
}

FileView::FileView(const SaveFile& file, std::uint64_t max_memory) : file_(file), directory_(file.directory()) {
  file.require_unpacked_size_within(max_memory);
  for (const Layout& layout : directory_.layouts) {
    if (layout.kind == ValueKind::custom || layout.kind == ValueKind::asset) pools_.try_emplace(&layout, file, layout);
  }
  for (const StoredTable& stored : directory_.tables) {
    TableView& table = tables_.emplace_back(TableView{read_section<Entity>(file, stored.entities), {}});
    for (const StoredColumn& column : stored.columns) {
      table.columns.push_back(read_column(column.values, stored.rows()));
      table.columns.back().off_bits = read_section<std::uint8_t>(file, column.off_bits);
    }
  }
  file.check_unread_blocks();
}

FileView::ColumnView FileView::read_column(const StoredValues& values, std::size_t count) const {
  ColumnView column{&directory_.types[values.type], read_section<std::byte>(file_, values.bytes)};
  if (column.type->layout == no_layout) return column;
  if (column.type->is_shared) count = 1;
  const Layout& layout = directory_.layouts[column.type->layout];
  SectionReader in(column.bytes);
  if (layout.has_fixed_size) {
    in.skip(count * layout.least_size);
  } else {
    for (column.starts.push_back(0); count != 0; --count) {
      skip_values(in, directory_, layout, 1);
      column.starts.push_back(column.bytes.size() - in.left());
    }
  }
  in.require_end();
  return column;
}

Bytes FileView::bytes_at(const ColumnView& column, std::size_t row) const {
  if (column.type->layout == no_layout) return {};
  if (column.type->is_shared) return column.bytes;
  if (!column.starts.empty()) return Bytes(column.bytes).first(column.starts[row + 1]).subspan(column.starts[row]);
  const std::size_t size = directory_.layouts[column.type->layout].least_size;
  return Bytes(column.bytes).subspan(row * size, size);
}

Json FileView::value_at(const ColumnView& column, std::size_t row) const {
  if (column.type->layout == no_layout) return column.type->is_derived ? Json() : Json::object();
  SectionReader in(bytes_at(column, row));
  return read_value(in, directory_.layouts[column.type->layout]);
}

Json FileView::read_value(SectionReader& in, const Layout& layout) const {
  switch (layout.kind) {
    case ValueKind::entity: return entity_json(in.read<Entity>());
    case ValueKind::array:
    case ValueKind::list: return read_elements(in, layout);
    case ValueKind::custom:
    case ValueKind::asset: return read_pooled(in.read<std::uint32_t>(), layout);
    case ValueKind::structure: {
      if (layout.fields.empty()) in.skip(1);
      Json fields = Json::object();
      for (const StoredField& field : layout.fields)
        fields[field.name] = read_value(in, directory_.layouts[field.layout]);
      return fields;
    }
    default: return number_json(layout, in.take(layout.count));
  }
}

Json FileView::read_elements(SectionReader& in, const Layout& layout) const {
  const Layout& element = directory_.layouts[layout.element];
  std::uint32_t count = layout.kind == ValueKind::list ? in.read<std::uint32_t>() : layout.count;
  if (element.name == "char" && element.least_size == 1) return text_json(in.take(count));
  Json elements = Json::array();
  for (; count != 0; --count) elements.push_back(read_value(in, element));
  return elements;
}

Json FileView::read_pooled(std::uint32_t number, const Layout& layout) const {
  if (number == 0 && layout.kind == ValueKind::asset) return nullptr;
  const StoredPool::Entry& entry = pools_.at(&layout).entry(number);
  return {{"hash", fmt::format("{:016x}", entry.hash)}, {"bytes", entry.bytes.size()}};
}

Json FileView::resources() const {
  Json resources = Json::object();
  for (const StoredValues& stored : directory_.resources)
    resources[directory_.types[stored.type].name] = value_at(read_column(stored, 1), 0);
  return resources;
}

Json FileView::locals() const {
  Json systems = Json::object();
  for (const StoredSystem& system : directory_.systems) {
    for (const StoredValues& local : system.locals) {
      systems[system.name].push_back(
          {{"type", directory_.types[local.type].name}, {"value", value_at(read_column(local, 1), 0)}});
    }
  }
  return systems;
}

Json FileView::history() const {
  const auto digest_of = [this](const Section& ranks) {
    return fmt::format("{:016x}", checksum_of(read_section<std::byte>(file_, ranks)));
  };
  Json history = Json::object();
  for (const StoredSystem& system : directory_.systems) history["last runs"][system.name] = system.last_run;
  for (const StoredValues& added : directory_.additions)
    history["additions"][directory_.types[added.type].name] = digest_of(added.bytes);
  for (const StoredTable& table : directory_.tables) {
    history["arrivals"].push_back(digest_of(table.ranks));
    for (const StoredColumn& column : table.columns)
      history["changes"][directory_.types[column.values.type].name].push_back(digest_of(column.ranks));
  }
  return history;
}

Json FileView::events() const {
  Json queues = Json::object();
  for (const StoredQueue& stored : directory_.queues) {
    if (stored.count == 0) continue;
    const ColumnView column = read_column(stored.events, stored.count);
    Json& queue = queues[column.type->name] = {{"count", stored.count},
                                               {"recent", stored.count - stored.first_recent},
                                               {"since_last_run", stored.count - stored.first_since_run},
                                               {"unread", Json::object()},
                                               {"values", Json::array()}};
    for (const StoredReader& reader : stored.readers) queue["unread"][reader.system] = stored.count - reader.next;
    const bool has_values = column.type->layout != no_layout && !column.type->is_shared;
    for (std::size_t i = 0; has_values && i < stored.count; ++i) queue["values"].push_back(value_at(column, i));
  }
  return queues;
}

}  // namespace throng::detail::save
