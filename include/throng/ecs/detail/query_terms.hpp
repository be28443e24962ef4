// Turns a query's template arguments into a signature, and into typed views of the columns that it visits.
#pragma once

#include <throng/ecs/detail/signature.hpp>
#include <throng/ecs/terms.hpp>
#include <throng/jobs/detail/callable.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace throng::detail {

template <class T>
struct RequiredColumn {
  T* values;

  explicit RequiredColumn(void* first) : values(static_cast<T*>(first)) {}
  [[nodiscard, gnu::always_inline]] T& at(std::size_t row) const { return values[row]; }
  [[nodiscard]] std::span<T> all(std::size_t rows) const { return {values, rows}; }
};

template <class T>
struct OptionalColumn {
  T* values;

  explicit OptionalColumn(void* first) : values(static_cast<T*>(first)) {}
  [[nodiscard, gnu::always_inline]] T* at(std::size_t row) const { return values != nullptr ? values + row : nullptr; }
  [[nodiscard]] std::span<T> all(std::size_t rows) const { return {values, values != nullptr ? rows : 0}; }
};

template <class... Left, class... Right>
TypeList<Left..., Right...> operator+(TypeList<Left...>, TypeList<Right...>);

template <class T>
Term data_term(Presence presence) {
  return {&type_of<std::remove_const_t<T>>(), presence, std::is_const_v<T> ? Access::read : Access::write};
}

template <class T>
struct TermTraits {
  using Columns = TypeList<RequiredColumn<T>>;
  static void append(std::vector<Term>& terms) { terms.push_back(data_term<T>(Presence::required)); }
};

template <class T>
struct TermTraits<Optional<T>> {
  using Columns = TypeList<OptionalColumn<T>>;
  static void append(std::vector<Term>& terms) { terms.push_back(data_term<T>(Presence::optional)); }
};

template <Presence Wanted, class... Components>
struct FilterTraits {
  using Columns = TypeList<>;
  static void append([[maybe_unused]] std::vector<Term>& terms) {
    (terms.push_back({&type_of<std::remove_const_t<Components>>(), Wanted, Access::none}), ...);
  }
};

template <class... Components>
struct TermTraits<With<Components...>> : FilterTraits<Presence::required, Components...> {};

template <class... Components>
struct TermTraits<Without<Components...>> : FilterTraits<Presence::absent, Components...> {};

/// One column view for each term that passes data, in order.
template <class... Terms>
using ColumnsOf = decltype((TypeList<>{} + ... + typename TermTraits<Terms>::Columns{}));

template <class... Terms>
const Signature& query_signature_of() {
  static_assert(!(std::is_same_v<std::remove_cv_t<Terms>, Entity> || ...),
                "do not list Entity in a query: give the callable an Entity as its first parameter");
  static const Signature& signature = []() -> const Signature& {
    std::vector<Term> terms;
    (TermTraits<Terms>::append(terms), ...);
    return register_signature(terms);
  }();
  return signature;
}

}  // namespace throng::detail
