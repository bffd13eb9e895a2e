#pragma once
// Invariant: a loader pays here before it allocates, so a small file cannot take much memory or time.

#include <lanewise/scene.hpp>

#include <cstdint>
#include <mutex>
#include <string>

namespace lanewise::formats {

/// Any thread may use it.
class Budget {
public:
    explicit Budget(const SceneOptions& options) : most_(options.max_bytes), expansion_(options.max_expansion) {}
    /// To try spending on, while no other thread uses the original.
    Budget(const Budget& other)
        : most_(other.most_),
          expansion_(other.expansion_),
          source_bytes_(other.source_bytes_),
          geometry_bytes_(other.geometry_bytes_),
          total_bytes_(other.total_bytes_) {}

    /// Each byte of the scene's files allows more geometry.
    void add_source(std::uint64_t bytes);

    /// Pays for geometry, keys or structure. `where.place()` begins the error.
    template <class Where>
    Result<void> spend(std::uint64_t count, std::uint64_t bytes_each, const Where& where) {
        if (try_spend(count, bytes_each, true)) return {};
        return refusal(count, bytes_each, where.place(), true);
    }

    /// An image of one colour is tiny and still in earnest, so only the total limits pixels.
    Result<void> spend_on_pixels(std::uint64_t bytes, std::string_view place);

private:
    [[nodiscard]] std::uint64_t geometry_allowance() const;
    bool try_spend(std::uint64_t count, std::uint64_t bytes_each, bool geometry);
    std::unexpected<Error> refusal(std::uint64_t count, std::uint64_t bytes_each, std::string_view place,
                                   bool geometry);

    std::mutex mutex_;
    std::uint64_t most_;
    std::uint64_t expansion_;
    std::uint64_t source_bytes_ = 0;
    std::uint64_t geometry_bytes_ = 0;
    std::uint64_t total_bytes_ = 0;
};

}  // namespace lanewise::formats
