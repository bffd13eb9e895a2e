#pragma once
// Stacks of their own for a kernel's threads, and the switch between them.

#include <cstddef>
#include <vector>

namespace lanewise::check {

#if defined(__x86_64__) && !defined(_WIN32)
inline constexpr bool has_fibers = true;
#else
inline constexpr bool has_fibers = false;
#endif

/// Where a fiber that is not running will go on. One may be abandoned, if nothing on its stack needs destroying.
using Context = void*;

/// A fiber that will call `start(argument)`, which must never return, on the stack that ends at `top`.
Context make_context(std::byte* top, void (*start)(void*), void* argument);
/// Saves the running fiber in `from`, and goes on with `to`.
void switch_context(Context& from, Context to);

/// Blocks of one size, aligned to a page, which cost only the pages that are touched.
class StackPool {
public:
    StackPool() = default;
    StackPool(const StackPool&) = delete;
    StackPool& operator=(const StackPool&) = delete;
    ~StackPool() { keep_at_most(0); }

    /// Makes every block at least this long. Needs: none is taken.
    void resize(std::size_t bytes);
    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    /// Null if there is no memory.
    std::byte* take();
    void give_back(std::byte* block) { free_.push_back(block); }
    void keep_at_most(std::size_t blocks);

private:
    std::size_t bytes_ = 0;
    std::size_t mapped_ = 0;
    std::vector<std::byte*> free_;  ///< It has room for all that are mapped.
};

}  // namespace lanewise::check
