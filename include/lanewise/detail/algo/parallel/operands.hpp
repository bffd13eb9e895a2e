#pragma once
// The checks of one-dimensional arguments.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/arguments.hpp>

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace lanewise::algo::detail::parallel {

struct Operand {
    template <class T>
    Operand(std::string_view called, const BufferSlice<T>& elements)
        : name(called), region(region_of(elements)), size(elements.size()) {}

    std::string_view name;
    Region region;
    std::uint64_t size;
};

bool share_bytes(Region a, Region b);

Result<void> check_same_size(std::string_view operation, const Operand& first, const Operand& second);

/// An error unless each input has the size of `out`, and is apart from it. `InPlace::allowed` lets one be `out` itself.
Result<void> check_matching(std::string_view operation, const Operand& out, std::initializer_list<Operand> inputs,
                            InPlace in_place);

Result<void> check_separate(std::string_view operation, const Operand& out, std::initializer_list<Operand> others);

/// An error unless `result` is one element, apart from the others.
Result<void> check_result(std::string_view operation, const Operand& result, std::initializer_list<Operand> others);

/// An error unless `out` has at least the elements of `in`.
Result<void> check_room(std::string_view operation, const Operand& out, const Operand& in);

/// An `unsupported` error if the operand has more than `most` elements.
Result<void> check_limit(std::string_view operation, const Operand& operand, std::uint64_t most);

}  // namespace lanewise::algo::detail::parallel
