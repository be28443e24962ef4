// Each takes any bytes, and aborts if a file that it accepts is not sound. scripts/fuzz runs them under libFuzzer.
#pragma once

#include <string>
#include <string_view>

namespace throng::test {

void fuzz_block_map(std::string_view bytes);
void fuzz_vox(std::string_view bytes);

/// Bytes that do not start as such a file does are made into the parts of one, so that they get past its checksums.
void fuzz_tvox(std::string_view bytes);

/// A quick stand-in for the fuzzer. The bytes are also saved as a seed for it, if THRONG_FUZZ_SEEDS names a folder.
void for_each_mutation(const std::string& bytes, void (*target)(std::string_view));

}  // namespace throng::test
