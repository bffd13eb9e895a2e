#pragma once
// Linux hands out more memory than it has, and kills the process that touches it. So the device keeps its own count.

#include "runtime/backend.hpp"

#include <atomic>
#include <cstddef>
#include <memory>

namespace lanewise::cpu {

class MemoryBudget {
public:
    explicit MemoryBudget(std::size_t bytes) : total(bytes), left_(bytes) {}

    [[nodiscard]] std::size_t left() const { return left_.load(); }
    /// Takes nothing unless all of it is left.
    bool take(std::size_t bytes);
    void give_back(std::size_t bytes) { left_ += bytes; }

    const std::size_t total;

private:
    std::atomic<std::size_t> left_;
};

/// A large allocation takes no page until that page is touched.
Result<std::unique_ptr<detail::Memory>> allocate_zeroed(MemoryBudget& budget, detail::Place place, std::size_t bytes);

}  // namespace lanewise::cpu
