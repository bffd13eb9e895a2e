#pragma once
// Holds the memory of dropped buffers until the work that uses it has ended.

#include "runtime/allocation.hpp"

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

namespace lanewise::detail {

class DroppedAllocations {
public:
    /// Frees `allocation` at once if no work uses it.
    void add(std::unique_ptr<Allocation> allocation);
    /// Frees those whose work has ended.
    void sweep();
    /// Waits for the work, and frees them all. A fault stays on its stream.
    void drain();

    /// Roughly the bytes held; a small allocation counts for more, which also bounds their number.
    [[nodiscard]] std::size_t weight() const { return weight_.load(); }

private:
    using List = std::vector<std::unique_ptr<Allocation>>;

    List take_all();
    void free(std::unique_ptr<Allocation>& allocation);

    std::mutex freeing_;  ///< Held while the list is taken out, so that no drain returns before its memory is back.
    std::mutex list_mutex_;
    List list_;
    std::atomic<std::size_t> weight_ = 0;
};

}  // namespace lanewise::detail
