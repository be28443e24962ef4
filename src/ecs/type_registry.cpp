// The one registry of types and signatures in the process.
#include <throng/core/detail/arena.hpp>
#include <throng/ecs/detail/signature.hpp>
#include <throng/ecs/detail/type_info.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

namespace throng::detail {
namespace {

struct RegisteredType {
  TypeInfo info;
  std::string name;

  /// The executables and shared libraries that have registered it.
  std::vector<const void*> images;
};

struct RegisteredSignature {
  Signature signature;
  std::vector<std::size_t> record_offsets;
};

struct TermOrder {
  bool operator()(const std::vector<Term>& a, const std::vector<Term>& b) const {
    const auto key = [](const Term& term) { return std::tuple(term.type->index, term.presence, term.access); };
    return std::ranges::lexicographical_compare(a, b, {}, key, key);
  }
};

struct Registry {
  std::mutex mutex;
  std::multimap<std::string, RegisteredType, std::less<>> types;
  std::map<std::vector<Term>, RegisteredSignature, TermOrder> signatures;
};

/// Never destroyed, because worlds with static storage use it during exit.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

/// The part of "... [with T = Name]" that is the type.
std::string_view type_in(std::string_view spelling) {
  constexpr std::string_view lead = "T = ";
  spelling.remove_prefix(spelling.find(lead) + lead.size());
  spelling.remove_suffix(1);
  return spelling;
}

bool is_private_to_its_file(std::string_view name) {
  return name.find("{anonymous}") != std::string_view::npos ||
         name.find("(anonymous namespace)") != std::string_view::npos;
}

void lay_out_record(RegisteredSignature& registered) {
  Signature& signature = registered.signature;
  std::size_t end = sizeof(Entity);
  signature.record_alignment = alignof(Entity);
  for (const Term& term : signature.terms) {
    registered.record_offsets.push_back(align_up(end, term.type->alignment));
    end = registered.record_offsets.back() + term.type->size;
    signature.record_alignment = std::max(signature.record_alignment, term.type->alignment);
  }
  signature.record_size = align_up(end, signature.record_alignment);
  signature.record_offsets = registered.record_offsets;
}

}  // namespace

// Within one image the linker merges the callers for one type, so a second call with the same name is another type.
// Between images only the name is left to go by.
const TypeInfo& register_type(const TypeOps& ops, std::string_view spelling, const void* image) {
  const std::string_view name = type_in(spelling);
  Registry& all = registry();
  const std::scoped_lock locked(all.mutex);
  if (!is_private_to_its_file(name)) {
    for (auto [same_name, end] = all.types.equal_range(name); same_name != end; ++same_name) {
      RegisteredType& known = same_name->second;
      if (known.info.size != ops.size || std::ranges::count(known.images, image) != 0) continue;
      known.images.push_back(image);
      return known.info;
    }
  }
  const auto index = static_cast<std::uint32_t>(all.types.size());
  RegisteredType& added = all.types.emplace(name, RegisteredType{{ops, index, {}}, {}, {image}})->second;
  added.name = ops.description != nullptr ? ops.description->name : name;
  added.info.name = added.name;
  return added.info;
}

const Signature& register_signature(std::span<const Term> terms) {
  Registry& all = registry();
  const std::scoped_lock locked(all.mutex);
  const auto index = static_cast<std::uint32_t>(all.signatures.size());
  const auto [entry, added] = all.signatures.try_emplace({terms.begin(), terms.end()});
  Signature& signature = entry->second.signature;
  if (added) {
    signature.index = index;
    signature.terms = entry->first;
    lay_out_record(entry->second);
  }
  return signature;
}

}  // namespace throng::detail
