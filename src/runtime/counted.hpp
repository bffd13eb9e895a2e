#pragma once
// The count behind a Shared<T>.

#include <lanewise/detail/shared.hpp>

#include <atomic>
#include <cstddef>
#include <utility>

namespace lanewise::detail {

class Counted {
public:
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;

    void add_reference() { references_.fetch_add(1, std::memory_order_relaxed); }
    /// Fails for an object that is on its way to being destroyed.
    bool add_reference_if_alive() {
        std::size_t count = references_.load(std::memory_order_relaxed);
        while (count != 0 && !references_.compare_exchange_weak(count, count + 1, std::memory_order_relaxed)) {
        }
        return count != 0;
    }
    [[nodiscard]] bool has_one_reference() const { return references_.load(std::memory_order_acquire) == 1; }
    /// Whether it was the last.
    bool drop_reference() { return references_.fetch_sub(1, std::memory_order_acq_rel) == 1; }

protected:
    Counted() = default;
    ~Counted() = default;

private:
    std::atomic<std::size_t> references_ = 0;
};

template <class T, class... Values>
Shared<T> make_counted(Values&&... values) {
    return Shared<T>(new T(std::forward<Values>(values)...));
}

}  // namespace lanewise::detail
