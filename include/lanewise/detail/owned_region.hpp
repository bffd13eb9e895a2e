#pragma once
// The untyped part of every buffer.

#include <lanewise/detail/launch.hpp>
#include <lanewise/detail/shared.hpp>
#include <lanewise/result.hpp>

#include <cstddef>
#include <utility>

namespace lanewise::detail {

inline constexpr std::size_t buffer_alignment = 256;

/// A Region that keeps its allocation alive. It is empty once moved from.
class OwnedRegion {
public:
    OwnedRegion() = default;
    explicit OwnedRegion(Region region)
        : allocation_(region.allocation), offset_(region.offset), bytes_(region.bytes) {}
    OwnedRegion(const OwnedRegion&) = default;
    OwnedRegion(OwnedRegion&& other) noexcept
        : allocation_(std::move(other.allocation_)),
          offset_(std::exchange(other.offset_, 0)),
          bytes_(std::exchange(other.bytes_, 0)) {}
    OwnedRegion& operator=(OwnedRegion other) noexcept {
        allocation_ = std::move(other.allocation_);
        offset_ = other.offset_;
        bytes_ = other.bytes_;
        return *this;
    }
    ~OwnedRegion() = default;

    [[nodiscard]] Region region() const { return {allocation_.get(), offset_, bytes_}; }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    /// `offset` and `count` are in elements.
    [[nodiscard]] Result<OwnedRegion> slice(std::size_t offset, std::size_t count, std::size_t element_bytes) const;
    /// The whole elements of that size.
    [[nodiscard]] Result<OwnedRegion> as(std::size_t element_bytes, std::size_t alignment) const;
    [[nodiscard]] bool is_aligned_to(std::size_t bytes) const;
    /// For pinned memory only.
    [[nodiscard]] void* host_address() const;

private:
    Shared<Allocation> allocation_;
    std::size_t offset_ = 0;
    std::size_t bytes_ = 0;
};

/// Waits for the default stream and for the region's writers, and copies it to `destination`.
Result<void> read(Region region, void* destination);

}  // namespace lanewise::detail
