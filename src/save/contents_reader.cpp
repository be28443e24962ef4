#include "ecs/field_bytes.hpp"
#include "save/contents.hpp"
#include "save/type_finder.hpp"
#include "save/value_reader.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <set>
#include <utility>

namespace throng::detail::save {
namespace {

/// What becomes of one stored type.
struct Target {
  /// Null if it is dropped.
  const TypeInfo* type = nullptr;

  /// Null if there is nothing to read.
  const ReadPlan* plan = nullptr;
};

/// Plain values, which any thread can fill.
struct FlatColumn {
  const Section* section;
  const TypeInfo* type;
  const ReadPlan* plan;
  std::byte* values;
  std::size_t count;
};

class ContentsReader {
 public:
  ContentsReader(const SaveFile& file, const LoadOptions& options)
      : file_(file), directory_(file.directory()), options_(options), targets_(directory_.types.size()) {}

  Contents read(Scheduler& scheduler) && {
    file_.require_unpacked_size_within(options_.max_memory);
    for (const StoredTable& table : directory_.tables) read_table(table);
    fill_flat_columns(scheduler);
    contents_.entities = directory_.entities;
    contents_.free_ids = read_section<Entity>(file_, directory_.free_ids);
    contents_.retired_indices = read_section<std::uint32_t>(file_, directory_.retired_indices);
    values_.charge(contents_.indices(), sizeof(EntitySlot) + sizeof(Entity));

    contents_.resources = read_boxes(directory_.resources);
    require_different(contents_.resources, [](const BoxedValue& box) { return &box.type(); });
    for (const StoredSystem& system : directory_.systems) {
      contents_.systems[system.name] = {system.last_run, read_boxes(system.locals)};
    }
    for (const StoredQueue& queue : directory_.queues) read_queue(queue);
    for (const StoredValues& additions : directory_.additions) read_additions(additions);

    file_.check_unread_blocks();
    check_contents(contents_);
    contents_.losses = {losses_.begin(), losses_.end()};
    return std::move(contents_);
  }

 private:
  [[nodiscard]] const TypeInfo* find_type(const StoredType& stored) const {
    const std::vector<const TypeInfo*> found = finder_.named(history_.todays_name(stored.name), stored.spelling);
    return found.size() == 1 && !history_.is_removed(stored.name) ? found.front() : nullptr;
  }

  Target choose_target(const StoredType& stored) {
    const TypeInfo* type = find_type(stored);
    if (type == nullptr || !can_construct(*type)) {
      if (stored.is_derived) return {};
      if (!options_.allow_losses && !history_.is_removed(stored.name)) {
        if (type != nullptr) fault("{} cannot be loaded. Give it a default constructor", type->name);
        fault("{}. Declare that the type was renamed or removed", finder_.complaint(history_.todays_name(stored.name)));
      }
      losses_.insert(fmt::format("the type {:?} was left out", stored.name));
      return {};
    }
    if (stored.is_derived) return {type};
    const bool keeps_values = type->description != nullptr && role_of(*type) != Role::derived;
    if (stored.layout == no_layout) {
      // A tag, which may since have been converted to something else.
      if (!keeps_values || type->is_tag || history_.renamed(stored.name) == type->name) return {type};
      return {type, &planner_.plan(tags_.emplace_back(Layout{.name = stored.name}), *type->description,
                                   std::string(type->name))};
    }
    if (keeps_values)
      return {type, &planner_.plan(directory_.layouts[stored.layout], *type->description, std::string(type->name))};
    losses_.insert(fmt::format("{} no longer saves its values", type->name));
    return {type};
  }

  const Target& target_of(const StoredValues& values) {
    std::optional<Target>& target = targets_[values.type];
    if (!target) target = choose_target(directory_.types[values.type]);
    return *target;
  }

  template <class T, class TypeOf>
  static void require_different(const std::vector<T>& all, const TypeOf& type_of) {
    std::set<const TypeInfo*> seen;
    for (const T& each : all) {
      if (!seen.insert(type_of(each)).second) fault("two saved types would both become {}", type_of(each)->name);
    }
  }

  void read_values(const StoredValues& stored, std::byte* values, std::size_t count) {
    const ReadPlan* plan = target_of(stored).plan;
    if (plan == nullptr) return;
    SectionReader in(file_, stored.bytes);
    values_.read(in, *plan, values, count);
    in.require_end();
  }

  BoxedValue read_box(const StoredValues& stored) {
    const TypeInfo& type = *target_of(stored).type;
    values_.charge(1, type.size);
    BoxedValue box(type);
    construct_values(type, static_cast<std::byte*>(box.get()), 1);
    read_values(stored, static_cast<std::byte*>(box.get()), 1);
    return box;
  }

  std::vector<BoxedValue> read_boxes(const std::vector<StoredValues>& all) {
    std::vector<BoxedValue> boxes;
    for (const StoredValues& stored : all) {
      if (target_of(stored).type != nullptr) boxes.push_back(read_box(stored));
    }
    return boxes;
  }

  Archetype& make_table(const StoredTable& stored) {
    std::vector<ColumnKey> keys;
    std::vector<BoxedValue> shared_values;
    values_.charge(stored.rows(), sizeof(Entity));
    for (const StoredColumn& column : stored.columns) {
      const TypeInfo* type = target_of(column.values).type;
      if (type == nullptr) continue;
      if (type->is_shared) {
        const void* value = shared_values.emplace_back(read_box(column.values)).get();
        keys.push_back({type, shared_fields_of(*type, value), value});
      } else {
        values_.charge(stored.rows(), type->size);
        keys.push_back({type});
      }
    }
    require_different(keys, [](const ColumnKey& key) { return key.type; });
    Archetype& table = *contents_.tables.emplace_back(std::make_unique<Archetype>(0, keys));
    table.append_rows(stored.rows(), 0);

    // Before anything can fail, since the table destroys its rows.
    for (const Column& column : table.value_columns()) {
      if (column.type().move != nullptr) construct_values(column.type(), column.data, table.size());
    }
    return table;
  }

  void read_table(const StoredTable& stored) {
    Archetype& table = make_table(stored);
    flat_columns_.push_back(
        {&stored.entities, &type_of<Entity>(), &entity_plan_, table.entity_column().data, table.size()});
    std::ranges::copy(read_section<std::uint32_t>(file_, stored.ranks), table.entity_column().written);
    for (const StoredColumn& stored_column : stored.columns) {
      const auto [type, plan] = target_of(stored_column.values);
      if (type == nullptr) continue;
      const Column& column = *table.find(*type);
      read_switches(stored_column.off_bits, column, table.size());
      std::ranges::copy(read_section<std::uint32_t>(file_, stored_column.ranks), column.written);
      if (!column.has_row_values()) continue;

      const bool is_plain = type->move == nullptr;
      if (is_plain && plan != nullptr && plan->is_flat) {
        flat_columns_.push_back({&stored_column.values.bytes, type, plan, column.data, table.size()});
        continue;
      }
      if (is_plain) construct_values(*type, column.data, table.size());
      read_values(stored_column.values, column.data, table.size());
    }
  }

  void read_switches(const Section& off_bits, const Column& column, std::size_t rows) {
    if (off_bits.size == 0) return;
    if (!column.type().switchable) {
      losses_.insert(fmt::format("{} can no longer be switched off", column.type().name));
      return;
    }
    SectionReader(file_, off_bits).read_into({reinterpret_cast<std::byte*>(column.off_bits), off_bits.size});
    require_valid(rows % 64 == 0 || column.off_bits[rows / 64] >> (rows % 64) == 0, "a switch lies past the last row");
  }

  void fill_flat_columns(Scheduler& scheduler) {
    std::vector<Result<void>> results(flat_columns_.size());
    scheduler.run_parallel({.name = "load columns", .count = results.size(), .batch = 1}, [&](IndexRange one) {
      const FlatColumn& column = flat_columns_[one.begin];
      results[one.begin] = catch_fault([&] {
        if (!column.plan->is_verbatim()) construct_values(*column.type, column.values, column.count);
        SectionReader in(file_, *column.section);
        ValueReader::read_flat(in, *column.plan, column.values, column.count);
        in.require_end();
      });
    });
    for (const Result<void>& result : results) or_fault(result);
  }

  void read_queue(const StoredQueue& stored) {
    const TypeInfo* type =
        stored.count != 0 ? target_of(stored.events).type : find_type(directory_.types[stored.events.type]);
    if (type == nullptr) return;
    values_.charge(stored.count, type->size);
    ValueList events(*type);
    if (stored.count != 0) {
      construct_values(*type, events.append(stored.count), stored.count);
      read_values(stored.events, events.at(0), stored.count);
    }
    std::map<std::string, EventQueue::Reader> readers;
    for (const StoredReader& reader : stored.readers) readers[reader.system] = {reader.next, reader.runs_away};
    if (!contents_.events.add({std::move(events), stored.first_recent, stored.first_since_run, std::move(readers)})) {
      fault("two saved types of event would both become {}", type->name);
    }
  }

  void read_additions(const StoredValues& stored) {
    require_valid(stored.bytes.size == 0 || stored.bytes.size == contents_.indices() * sizeof(std::uint32_t),
                  "a record of additions does not fit its entities");
    const TypeInfo* type = find_type(directory_.types[stored.type]);
    if (type == nullptr) return;
    values_.charge(contents_.indices(), sizeof(Version));
    contents_.additions.emplace_back(type, read_section<std::uint32_t>(file_, stored.bytes));
  }

  const SaveFile& file_;
  const Directory& directory_;
  const LoadOptions& options_;
  History history_{options_.migrations};
  TypeFinder finder_;
  std::set<std::string> losses_;
  ReadPlanner planner_{directory_, history_, losses_};
  ValueReader values_{file_, options_.max_memory};
  std::vector<std::optional<Target>> targets_;
  std::deque<Layout> tags_;
  ReadPlan entity_plan_{{{.size = sizeof(Entity)}}, sizeof(Entity), sizeof(Entity)};
  std::vector<FlatColumn> flat_columns_;
  Contents contents_;
};

}  // namespace

bool can_construct(const TypeInfo& type) { return type.construct != nullptr || type.move == nullptr; }

void construct_values(const TypeInfo& type, std::byte* values, std::size_t count) {
  if (type.is_tag || count == 0) return;
  if (type.construct == nullptr) {
    std::fill_n(values, count * type.size, std::byte{0});
  } else if (type.move == nullptr) {
    type.construct(values);
    fill_values(type, values + type.size, values, count - 1);
  } else {
    for (std::size_t i = 0; i < count; ++i) type.construct(values + i * type.size);
  }
}

Contents read_contents(Scheduler& scheduler, const SaveFile& file, const LoadOptions& options) {
  return ContentsReader(file, options).read(scheduler);
}

}  // namespace throng::detail::save
