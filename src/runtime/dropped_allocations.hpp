#pragma once
// Holds the memory of dropped buffers until the work that uses it has ended.

#include "runtime/allocation.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

namespace lanewise::detail {

/// Roughly the bytes; a small block counts for more, so that a limit on weight also bounds their number.
inline std::size_t weight_of(std::size_t bytes) { return std::max<std::size_t>(bytes, 256 << 10); }

/// For an allocation with no reference left. `busy` remembers the streams found working, so that a sweep asks the
/// device about each only once.
bool is_in_use(const Allocation& allocation, std::vector<const StreamState*>& busy);

class DroppedAllocations {
public:
    /// Frees `allocation` at once if no work uses it.
    void add(std::unique_ptr<Allocation> allocation);
    /// Frees those whose work has ended.
    void sweep();
    /// Waits for the work, and frees them all. A fault stays on its stream.
    void drain();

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
