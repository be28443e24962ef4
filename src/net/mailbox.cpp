#include "net/mailbox.hpp"

#include <fmt/format.h>

namespace throng::detail::net {

// A word takes a byte for each seven of its bits, so text takes its own size.
Result<BitWriter> Mailbox::write(const TypeInfo& type, const void* message) const {
  const std::size_t index = recorder_.schema().index_of_message(type);
  WordVector words;
  recorder_.schema().messages[index].plan.encode(message, recorder_.names(), words);
  BitWriter out = message_about(Topic::message);
  out.put(index, 16);
  for (Word word : words) {
    for (; word >= 0x80; word >>= 7U) out.put((word & 0x7FU) | 0x80U, 8);
    out.put(word, 8);
  }
  if (out.size() <= max_message_bytes) return out;
  return failure(
      fmt::format("this {} takes {} bytes, and a message may take {}", type.name, out.size(), max_message_bytes));
}

void Mailbox::read(BitReader& in, ClientId from) {
  const std::size_t index = in.get(16);
  if (!in.require(index < recorder_.schema().messages.size())) return;
  WordVector words;
  unsigned shift = 0;
  for (const std::byte each : in.get_rest()) {
    const auto bits = static_cast<Word>(each);
    if (shift == 0) words.push_back(0);
    words.back() |= (bits & 0x7FU) << shift;
    shift = bits >= 0x80 && shift < 28 ? shift + 7 : 0;
  }
  const SentType& sent = recorder_.schema().messages[index];
  BoxedValue message = sent.default_value();
  if (!in.require(shift == 0 && sent.plan.decode(words, recorder_.names(), message.get()))) return;
  if (from != 0) sent.plan.tame(message.get());
  letters_.push_back({from, std::move(message)});
}

void Mailbox::each(const TypeInfo& type, Callback<ClientId, const void*> visit) const {
  std::ignore = recorder_.schema().index_of_message(type);
  for (const Letter& letter : letters_) {
    if (&letter.message.type() == &type) visit(letter.from, letter.message.get());
  }
}

}  // namespace throng::detail::net
