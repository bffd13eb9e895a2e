#pragma once
// Runs a kernel that maps one buffer to another.

#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/lanewise.hpp>

#include <cstdint>
#include <vector>

namespace lanewise::test {

using Word = std::uint32_t;
using Words = std::vector<Word>;
using Input = Slice<const Word>;
using Output = Slice<Word>;

/// `count` scattered values below `limit`; the same for the same `seed`.
inline Words random_words(std::size_t count, Word limit = 1000, std::uint64_t seed = 1) {
    Words words(count);
    for (Word& word : words) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        word = static_cast<Word>(seed >> 32) % limit;
    }
    return words;
}

/// `count` values, of which the one at `i` is `function(i)`.
template <class Function>
auto tabulate(std::size_t count, Function function) {
    std::vector<decltype(function(Word{}))> values(count);
    for (Word i = 0; i < count; ++i) values[i] = function(i);
    return values;
}

/// What `kernel(group, input, output)` writes, with one thread, and one output, for each input.
template <std::uint32_t N, class Kernel>
Result<Words> run_groups(const Device& device, const Words& input, Kernel kernel) {
    const auto in = LW_TRY(device.upload(input));
    const auto out = LW_TRY(device.alloc<Word>(input.size()));
    LW_TRY(device.launch(Groups<N>{input.size() / N}, kernel, in, out));
    return out.read();
}

/// `function` of each input, computed on the device.
template <class Value, class Function>
auto map_on(const Device& device, const std::vector<Value>& input, Function function)
    -> Result<std::vector<decltype(function(input[0]))>> {
    using Mapped = decltype(function(input[0]));
    const auto in = LW_TRY(device.upload(input));
    const auto out = LW_TRY(device.alloc<Mapped>(input.size()));
    const auto kernel = [function](Index i, Slice<const Value> x, Disjoint<Mapped> y) { y[i] = function(x[i]); };
    LW_TRY(device.launch(input.size(), kernel, in, out));
    return out.read();
}

/// `function` of each input, computed by the host's compiler.
template <class Value, class Function>
auto map_on_host(const std::vector<Value>& input, Function function) {
    return tabulate(input.size(), [&](Word i) { return function(input[i]); });
}

}  // namespace lanewise::test
