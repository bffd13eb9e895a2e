#pragma once
// Where an access lies, once its root is known.

#include <llvm/IR/IRBuilder.h>

#include <cstdint>

namespace lanewise::compiler::wgsl {

inline constexpr std::uint32_t word_bytes = 4;
inline constexpr std::uint32_t quad_bytes = 16;

/// `origin + steps * unit + constant` bytes into a root, modulo 2^32. With the parts kept apart, the index of a word
/// is a sum of indices, and not a count of bytes shifted back down.
struct Offset {
    llvm::Value* origin;              ///< Where a view starts, or zero.
    llvm::Value* steps;               ///< Signed.
    std::uint32_t unit = quad_bytes;  ///< A power of two, at most a quad.
    std::int64_t constant = 0;
};

/// The largest unit that divides `bytes`.
inline std::uint32_t unit_dividing(std::int64_t bytes) { return llvm::MinAlign(bytes, quad_bytes); }

/// `index` is an i32.
Offset advance(llvm::IRBuilderBase& builder, Offset offset, llvm::Value* index, std::int64_t scale);

/// The distance from the origin. `unit` must divide the offset's own, and its constant.
llvm::Value* steps_in(llvm::IRBuilderBase& builder, const Offset& offset, std::uint32_t unit);

/// The index of the byte, word or quad that holds the offset, for a `width` of 1, 4 or 16.
llvm::Value* index_in(llvm::IRBuilderBase& builder, const Offset& offset, std::uint32_t width);

/// How many bits lie below the offset in its word.
llvm::Value* bits_into_word(llvm::IRBuilderBase& builder, const Offset& offset);

struct Place {
    std::uint32_t root;
    Offset offset;

    [[nodiscard]] Place operator+(std::int64_t bytes) const {
        Place moved = *this;
        moved.offset.constant += bytes;
        return moved;
    }
};

/// What known bits prove, up to a word. Quads are only for data that asks for them: they set their root's type.
llvm::Align known_alignment(const Place& place, const llvm::DataLayout& layout);

/// `ptr @wgsl.place(i32 root, i32 origin, i32 steps, i32 unit, i64 constant)`: between resolve_pointers and
/// call_words, the only kind of pointer.
llvm::CallInst* pointer_to(llvm::IRBuilderBase& builder, const Place& place);
Place place_of(const llvm::Value& pointer);

}  // namespace lanewise::compiler::wgsl
