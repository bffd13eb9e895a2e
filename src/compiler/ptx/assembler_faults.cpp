#include "compiler/ptx/assembler_faults.hpp"

#include "message/message.hpp"

#include <string_view>

namespace lanewise::compiler::ptx {
namespace {

constexpr std::size_t none = std::string::npos;

/// It negates 16 bits in 32 and does not wrap the result, so -(-32768) comes out positive. It wraps a product.
void negate_by_multiplying(std::string& ptx) {
    constexpr std::string_view negation = "\tneg.s16 ";
    for (std::size_t at = ptx.find(negation); at != none; at = ptx.find(negation, at)) {
        const std::size_t end = ptx.find(';', at);
        if (end == none) break;
        ptx.insert(end, ", -1");
        ptx.replace(at, negation.size(), "\tmul.lo.s16 ");
    }
}

/// By the names that LLVM gives its registers. 0 for any other.
int bits_of_register(std::string_view name) {
    const std::string_view kind = name.substr(0, name.find_first_of("0123456789"));
    return kind == "%rs" ? 16 : kind == "%r" ? 32 : kind == "%rd" ? 64 : 0;
}

std::string store_of_copies(std::string store) {
    const std::string_view opcode = std::string_view(store).substr(0, store.find(' '));
    const int stored = opcode.ends_with(".b8") ? 8 : opcode.ends_with(".b16") ? 16 : opcode.ends_with(".b32") ? 32 : 64;
    std::string copies;
    for (std::size_t at = store.find('%', store.find(']')); at != none; at = store.find('%', at + 1)) {
        const std::string name = store.substr(at, store.find_first_of(",};", at) - at);
        const int bits = bits_of_register(name);
        if (bits <= stored) continue;
        const std::string copy = text("%stored{}", at);
        copies += text(".reg .b{} {}; mov.b{} {}, {}; ", bits, copy, bits, copy, name);
        store.replace(at, name.size(), copy);
    }
    return copies.empty() ? store : "{ " + copies + store + " }";
}

/// Asked to store the low bits of a register that a floating-point instruction wrote, it converts the number instead.
/// A copy of the register has lost that type.
void store_low_bits_from_copies(std::string& ptx) {
    constexpr std::string_view start = "\n\tst.";
    std::string mended;
    std::size_t done = 0;
    for (std::size_t at = ptx.find(start); at != none; at = ptx.find(start, done)) {
        const std::size_t first = at + 2;
        const std::size_t end = ptx.find(';', first);
        if (end == none) break;
        mended.append(ptx, done, first - done);
        done = end + 1;
        mended += store_of_copies(ptx.substr(first, done - first));
    }
    ptx.replace(0, done, mended);
}

}  // namespace

std::string avoid_assembler_faults(std::string ptx) {
    negate_by_multiplying(ptx);
    store_low_bits_from_copies(ptx);
    return ptx;
}

}  // namespace lanewise::compiler::ptx
