// A system that is called once for each entity. Its parameters make a query, and each becomes a view whose `at`
// gives the argument for one row.
#pragma once

#include <throng/ecs/detail/system.hpp>
#include <throng/ecs/time.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace throng::detail {

/// What the parameters of one call are drawn from.
struct EachSource {
  const Entity* entities;
  void* const* column;
  void* slot;
  Commands* commands;
};

template <class T>
struct SameForEachRow {
  T value;

  [[nodiscard, gnu::always_inline]] T at(std::size_t /*row*/) const { return value; }
};

/// The defaults: a parameter that adds no term and needs nothing from the world.
template <class... Terms>
struct EachDefaults {
  using QueryTerms = TypeList<Terms...>;
  static constexpr std::size_t columns = ColumnsOf<Terms...>::size;
  static Need need() { return {}; }
};

/// A component. Only a plain `T&` writes.
template <class Declared, class Plain = std::remove_cvref_t<Declared>>
struct EachParameter : EachDefaults<std::conditional_t<std::is_same_v<Declared, Plain&>, Plain, const Plain>> {
  static auto view(const EachSource& source) {
    return RequiredColumn<std::conditional_t<std::is_same_v<Declared, Plain&>, Plain, const Plain>>(*source.column);
  }
};

template <class Declared, class T>
struct EachParameter<Declared, T*> : EachDefaults<Optional<T>> {
  static auto view(const EachSource& source) { return OptionalColumn<T>(*source.column); }
};

template <class Declared>
struct EachParameter<Declared, Entity> : EachDefaults<> {
  struct View {
    const Entity* entities;
    [[nodiscard, gnu::always_inline]] const Entity& at(std::size_t row) const { return entities[row]; }
  };
  static View view(const EachSource& source) { return {source.entities}; }
};

template <class Filter>
struct EachFilter : EachDefaults<Filter> {
  static SameForEachRow<Filter> view(const EachSource& /*source*/) { return {}; }
};

template <class Declared, class... Components>
struct EachParameter<Declared, With<Components...>> : EachFilter<With<Components...>> {};

template <class Declared, class... Components>
struct EachParameter<Declared, Without<Components...>> : EachFilter<Without<Components...>> {};

template <class Declared, class T>
struct EachParameter<Declared, Res<T>> : EachDefaults<> {
  static_assert(std::is_const_v<T>, "add_each runs in parallel, so it may only read a resource: take Res<const T>");
  static Need need() { return Parameter<Res<T>>::need(); }
  struct View {
    T* __restrict resource;
    [[nodiscard, gnu::always_inline]] Res<T> at(std::size_t /*row*/) const { return Res<T>(*resource); }
  };
  static View view(const EachSource& source) { return {static_cast<T*>(source.slot)}; }
};

template <class Declared>
struct EachParameter<Declared, Commands> : EachDefaults<> {
  static SameForEachRow<Commands&> view(const EachSource& source) { return {*source.commands}; }
};

template <class T>
inline constexpr bool needs_whole_system = std::is_same_v<T, Scheduler>;
template <class... Terms>
inline constexpr bool needs_whole_system<Query<Terms...>> = true;
template <class T>
inline constexpr bool needs_whole_system<Local<T>> = true;

/// As components these would match no entity, and the system would silently never run.
template <class T, class Plain = std::remove_cvref_t<T>>
inline constexpr bool is_mistaken_for_component = std::is_same_v<Plain, Time> || std::is_same_v<Plain, World> ||
                                                  std::is_same_v<Plain, CommandBuffer> || std::is_arithmetic_v<T>;

template <class T>
inline constexpr bool is_optional_term = false;
template <class T>
inline constexpr bool is_optional_term<Optional<T>> = true;

template <class Callable, class Parameters = ParametersOf<Callable>,
          class Indices = std::make_index_sequence<Parameters::size>>
struct EachSystem;

template <class Callable, class... Parameters, std::size_t... Index>
struct EachSystem<Callable, TypeList<Parameters...>, std::index_sequence<Index...>> {
  static_assert(!(needs_whole_system<std::remove_cvref_t<Parameters>> || ...),
                "add_each cannot take a Query, a Local or the Scheduler: use add, and call par_each in the system");
  static_assert(!(is_mistaken_for_component<Parameters> || ...),
                "add_each would take this parameter for a component: use Res<const Time>, Res<const T> or Commands&");
  static_assert(!(is_optional_term<std::remove_cvref_t<Parameters>> || ...),
                "in add_each, take an optional component as a pointer");
  static_assert((EachParameter<Parameters>::columns + ... + 0) <= max_query_columns,
                "a system takes at most 32 components");

  /// The query's need comes after those of the parameters.
  static SystemDescriptor describe(Callable callable) {
    using Terms = decltype((TypeList<>{} + ... + typename EachParameter<Parameters>::QueryTerms{}));
    return {{EachParameter<Parameters>::need()..., query_need(Terms{})}, erase_callable(std::move(callable)), &run};
  }

 private:
  struct Call {
    const Callable& callable;
    void* const* slots;
  };

  template <class... Terms>
  static Need query_need(TypeList<Terms...> /*terms*/) {
    return Parameter<Query<Terms...>>::need();
  }

  static constexpr std::size_t columns_before(std::size_t parameter) {
    return ((Index < parameter ? EachParameter<Parameters>::columns : 0) + ... + 0);
  }

  static void run(const void* erased, const SystemContext& context) {
    constexpr bool records = (std::is_same_v<Parameters, Commands&> || ...);
    const Call call{*static_cast<const Callable*>(erased), context.slots};
    const auto& query = *static_cast<const QueryState*>(context.slots[sizeof...(Parameters)]);
    visit_in_parallel(query, records ? context.commands : nullptr, &visit, &call);
  }

  static void visit(const void* erased, Rows rows, [[maybe_unused]] void* const* columns,
                    [[maybe_unused]] Commands* commands) {
    const Call& call = *static_cast<const Call*>(erased);
    loop(call.callable, rows.size(),
         EachParameter<Parameters>::view(
             {rows.entities.data(), columns + columns_before(Index), call.slots[Index], commands})...);
  }

  /// Rows are independent, and nothing writes the resources. GCC vectorises over GLM's types only when told both,
  /// and believes `__restrict` only of a real function's parameters.
  template <class... Views>
  [[gnu::noinline]] static void loop(const Callable& callable, std::size_t count, Views... views) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (std::size_t row = 0; row < count; ++row) callable(views.at(row)...);
  }
};

}  // namespace throng::detail
