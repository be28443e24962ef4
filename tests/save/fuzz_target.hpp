#pragma once

#include <string_view>

namespace throng::test {

/// Takes any bytes as a save, ignoring its checksums, and aborts if a world that it accepts is not sound.
/// scripts/fuzz runs it under libFuzzer.
void fuzz_save(std::string_view bytes);

}  // namespace throng::test
