// Queries for tools, whose types are known only by name.
#pragma once

#include <throng/core/error.hpp>
#include <throng/ecs/any_query.hpp>
#include <throng/ecs/detail/erased_callable.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace throng {

class World;

/// A read-only view of a component, or of a field of one. It lasts as long as a reference would.
class ValueView {
 public:
  ValueView() = default;
  ValueView(const void* value, const detail::Description* type) : value_(value), type_(type) {}

  /// False for a missing component or field.
  explicit operator bool() const { return value_ != nullptr; }
  [[nodiscard]] const void* data() const { return value_; }

  /// The described fields, in order.
  [[nodiscard]] std::vector<std::string_view> field_names() const;
  [[nodiscard]] ValueView field(std::string_view name) const;

  /// Such as `{current: 3, place: [1, 0, 2.5]}`. A value without a description is `?`.
  [[nodiscard]] std::string text() const;

 private:
  const void* value_ = nullptr;
  const detail::Description* type_ = nullptr;
};

struct NamedValue {
  std::string_view name;
  ValueView value;
};

/// All of an entity's components, by name. A dead entity has none.
[[nodiscard]] std::vector<NamedValue> components_of(const World& world, Entity entity);

/// A type's name is the one in its description, or else the one in C++, with its namespace.
struct QueryNames {
  std::vector<std::string> all = {};
  std::vector<std::string> any = {};
  std::vector<std::string> none = {};
  std::vector<std::string> optional = {};
};

/// A query that is built at run time. It only reads, and lasts as long as its world.
class DynamicQuery : public AnyQuery {
 public:
  /// Fails if a name is unknown or ambiguous.
  [[nodiscard]] static Result<DynamicQuery> build(const World& world, const QueryNames& names);

  /// Calls `callable(Entity, std::span<const ValueView>)` for each entity, in order.
  /// The views are of the `all` components and then the `optional` ones.
  template <class Callable>
  void each(Callable&& callable) const {
    visit([&](Entity entity, std::span<const ValueView> values) { callable(entity, values); });
  }

 private:
  explicit DynamicQuery(const detail::QueryHandle& handle) : AnyQuery(handle) {}

  void visit(detail::Callback<Entity, std::span<const ValueView>> callback) const;
};

}  // namespace throng
