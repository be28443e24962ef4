// Tells whether a description lists all of a struct's fields.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace throng::detail {

struct FieldLayout {
  template <class T>
  static constexpr FieldLayout of(std::size_t offset) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): 1 unless T is an array
    return {offset, offset + sizeof(T), alignof(T), sizeof(T) / sizeof(std::remove_all_extents_t<T>)};
  }

  std::size_t begin;
  std::size_t end;
  std::size_t alignment;

  /// How many values it takes in its struct's braces.
  std::size_t initialisers;
};

/// Whether the fields fill `size` bytes, each once, with no more padding than their alignments need.
constexpr bool leave_only_padding(std::span<const FieldLayout> fields, std::size_t size, std::size_t alignment) {
  std::size_t end = 0;
  for (std::size_t placed = 0; placed < fields.size(); ++placed) {
    // An index, because under UBSan g++ cannot compare a pointer with null at compile time.
    std::size_t next = fields.size();
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].begin >= end && (next == fields.size() || fields[i].begin < fields[next].begin)) next = i;
    }
    if (next == fields.size() || fields[next].begin - end >= fields[next].alignment) return false;
    end = fields[next].end;
  }
  return size - end < alignment;
}

template <std::size_t Place>
struct AnyInitialiser {
  template <class T>
  operator T() const;
};

template <class Derived>
struct BaseInitialiser {
  template <class Base>
    requires(std::is_base_of_v<Base, Derived> && !std::is_same_v<Base, Derived>)
  operator Base() const;
};

template <class T, std::size_t... Place>
constexpr bool takes_initialisers(std::index_sequence<Place...> /*places*/) {
  return requires { T{AnyInitialiser<Place>{}...}; };
}

/// A small field could hide where padding would be. Only in a plain aggregate does that show: its braces then have
/// a place for one more value.
template <class T, auto Fields>
constexpr bool lists_every_field() {
  constexpr std::size_t most_to_count = 256;
  constexpr std::size_t listed = [] {
    std::size_t sum = 0;
    for (const FieldLayout& field : Fields) sum += field.initialisers;
    return sum;
  }();
  if constexpr (!leave_only_padding(Fields, sizeof(T), alignof(T))) {
    return std::is_empty_v<T>;
  } else if constexpr (!std::is_aggregate_v<T> || listed > most_to_count || requires { T{BaseInitialiser<T>{}}; }) {
    return true;
  } else {
    return !takes_initialisers<T>(std::make_index_sequence<listed + 1>());
  }
}

}  // namespace throng::detail
