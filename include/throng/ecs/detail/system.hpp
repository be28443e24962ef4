// Reads a system's needs from its signature, and calls it with them.
#pragma once

#include <throng/ecs/commands.hpp>
#include <throng/ecs/detail/system_descriptor.hpp>
#include <throng/ecs/query.hpp>
#include <throng/ecs/system_parameters.hpp>

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace throng::detail {

template <class T>
struct Parameter {
  static_assert(sizeof(T) == 0,
                "a system takes Query, Res, Local, Commands& and Scheduler&; to take components, use add_each");
};

template <class... Terms>
struct Parameter<Query<Terms...>> {
  static Need need() { return {.kind = Need::Kind::query, .query = &query_signature_of<Terms...>()}; }
  static Query<Terms...> get(const SystemContext& /*context*/, void* slot) {
    return Query<Terms...>(*static_cast<const QueryState*>(slot));
  }
};

template <class T>
struct Parameter<Res<T>> {
  static Need need() {
    return {.kind = Need::Kind::resource, .type = &type_of<std::remove_const_t<T>>(), .writes = !std::is_const_v<T>};
  }
  static Res<T> get(const SystemContext& /*context*/, void* slot) { return Res<T>(*static_cast<T*>(slot)); }
};

template <class T>
struct Parameter<Local<T>> {
  static Need need() {
    return {.kind = Need::Kind::local, .type = &type_of<T>(), .construct_local = [](void* place) { new (place) T(); }};
  }
  static Local<T> get(const SystemContext& /*context*/, void* slot) { return Local<T>(*static_cast<T*>(slot)); }
};

template <>
struct Parameter<Commands> {
  static Need need() { return {}; }
  static Commands& get(const SystemContext& context, void* /*slot*/) { return *context.commands; }
};

template <>
struct Parameter<Scheduler> {
  static Need need() { return {}; }
  static Scheduler& get(const SystemContext& context, void* /*slot*/) { return *context.scheduler; }
};

template <class Callable, class Parameters = ParametersOf<Callable>,
          class Indices = std::make_index_sequence<Parameters::size>>
struct System;

template <class Callable, class... Parameters, std::size_t... Index>
struct System<Callable, TypeList<Parameters...>, std::index_sequence<Index...>> {
  static SystemDescriptor describe(Callable callable) {
    return {{Parameter<std::remove_cvref_t<Parameters>>::need()...}, erase_callable(std::move(callable)), &run};
  }

  static void run(const void* erased, [[maybe_unused]] const SystemContext& context) {
    // Named, the arguments can bind to parameters that are references too.
    [erased](auto&&... arguments) {
      (*static_cast<const Callable*>(erased))(arguments...);
    }(Parameter<std::remove_cvref_t<Parameters>>::get(context, context.slots[Index])...);
  }
};

}  // namespace throng::detail
