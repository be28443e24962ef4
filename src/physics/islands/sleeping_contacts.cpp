// Moves contacts between the list of awake ones and the pages of sleeping ones.
#include "physics/islands/sleeping_contacts.hpp"

#include "physics/stable_sort.hpp"

#include <algorithm>
#include <iterator>

namespace throng::detail::physics {
namespace {

constexpr std::uint32_t owners_per_page = 64;

std::uint64_t page_bit_of(Entity owner) { return std::uint64_t{1} << owner.index() % owners_per_page; }

Entity entity_from_bits(std::uint64_t bits) {
  return {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32U)};
}

SleepingContact packed(const Contact& contact) {
  return {contact.owner.bits(),   contact.other.bits(), contact.normal,         contact.points, contact.forces,
          contact.friction_force, contact.twist,        contact.rolling_torque, contact.count,  contact.owner_is_a};
}

Contact unpacked(const SleepingContact& kept) {
  return {.owner = entity_from_bits(kept.owner),
          .other = entity_from_bits(kept.other),
          .normal = kept.normal,
          .points = kept.points,
          .forces = kept.forces,
          .friction_force = kept.friction_force,
          .twist = kept.twist,
          .count = kept.count,
          .owner_is_a = kept.owner_is_a,
          .rolling_torque = kept.rolling_torque};
}

std::span<const SleepingContact> contacts_in(const ContactPage& page) {
  return page.contacts ? *page.contacts : std::span<const SleepingContact>();
}

ContactPage page_of(std::vector<SleepingContact> contacts) {
  if (contacts.empty()) return {};
  std::uint64_t owners = 0;
  for (const SleepingContact& contact : contacts) owners |= page_bit_of(entity_from_bits(contact.owner));
  return {owners, Asset(std::move(contacts))};
}

bool is_sleeper(const ProxyTable& table, Entity owner) {
  const std::span<const std::uint64_t> bits = table.sleeper_bits();
  const std::size_t page = owner.index() / owners_per_page;
  return page < bits.size() && (bits[page] & page_bit_of(owner)) != 0;
}

/// Empties `cache.sleeping_contacts`. Those whose owners no longer sleep are appended to `woken`.
void fill_pages(const ProxyTable& table, ContactCache& cache, std::vector<Contact>& woken) {
  const std::vector<Contact> waiting = std::exchange(cache.sleeping_contacts, {});
  for (auto next = waiting.begin(); next != waiting.end();) {
    if (!is_sleeper(table, next->owner)) {
      woken.push_back(*next++);
      continue;
    }
    const std::size_t index = next->owner.index() / owners_per_page;
    if (index >= cache.pages.size()) cache.pages.resize(index + 1);
    const std::span<const SleepingContact> before = contacts_in(cache.pages[index]);
    std::vector<SleepingContact> contacts(before.begin(), before.end());
    for (; next != waiting.end() && next->owner.index() / owners_per_page == index; ++next)
      contacts.push_back(packed(*next));
    cache.pages[index] = page_of(std::move(contacts));
  }
}

}  // namespace

void take_woken_contacts(const ProxyTable& table, ContactCache& cache) {
  std::vector<Contact> woken;
  fill_pages(table, cache, woken);
  const std::span<const std::uint64_t> bits = table.sleeper_bits();
  for (std::size_t index = 0; index < cache.pages.size(); ++index) {
    ContactPage& page = cache.pages[index];
    if ((page.owners & ~(index < bits.size() ? bits[index] : 0)) == 0) continue;
    std::vector<SleepingContact> kept;
    for (const SleepingContact& contact : contacts_in(page))
      is_sleeper(table, entity_from_bits(contact.owner)) ? kept.push_back(contact) : woken.push_back(unpacked(contact));
    page = page_of(std::move(kept));
  }
  stable_sort_by(woken, &Contact::key);

  // Merge from the back, so that the contacts before the first new one are not touched.
  std::vector<Contact>& all = cache.contacts;
  std::size_t old = all.size();
  all.resize(old + woken.size());
  for (std::size_t left = woken.size(); left > 0;) {
    Contact& last = all[old + left - 1];
    last = old > 0 && all[old - 1].key() > woken[left - 1].key() ? all[--old] : woken[--left];
  }
}

void put_away_sleeping_contacts(const ProxyTable& table, ContactCache& cache) {
  const auto is_asleep = [&](const Contact& contact) { return is_sleeper(table, contact.owner); };
  std::ranges::copy_if(cache.contacts, std::back_inserter(cache.sleeping_contacts), is_asleep);
  std::erase_if(cache.contacts, is_asleep);
  fill_pages(table, cache, cache.contacts);
}

}  // namespace throng::detail::physics
