#pragma once
// A texture comes back through a buffer whose rows are padded as WebGPU asks, and loses the padding on the host.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/awaitable.hpp>
#include <lanewise/detail/host_vector.hpp>
#include <lanewise/result.hpp>

#include <cstddef>
#include <cstring>
#include <vector>

namespace lanewise::detail {

struct TexelRows {
    std::size_t count = 0;
    std::size_t bytes = 0;
    std::size_t stride = 0;

    /// The rows, packed, from the padded bytes that `fill(void*)` writes.
    template <class T, class Fill>
    [[nodiscard]] Result<std::vector<T>> packed(Fill fill) const {
        std::vector<T> values = LW_TRY(filled_vector<T>(count * stride / sizeof(T), fill));
        auto* start = reinterpret_cast<std::byte*>(values.data());
        for (std::size_t row = 1; row < count && bytes < stride; ++row) {
            std::memmove(start + row * bytes, start + row * stride, bytes);
        }
        values.erase(values.begin() + count * bytes / sizeof(T), values.end());
        return values;
    }
};

struct PaddedTexels {
    Buffer<std::byte> buffer;
    TexelRows rows;
};

template <class T>
class [[nodiscard]] AwaitableTexels : public AwaitableWait {
public:
    explicit AwaitableTexels(const Result<PaddedTexels>& texels)
        : AwaitableWait(texels ? start_read(region_of(texels->buffer))
                               : AwaitableWait(std::unexpected(texels.error()))),
          rows_(texels ? texels->rows : TexelRows{}) {}

    Result<std::vector<T>> await_resume() const {
        return rows_.packed<T>([this](void* destination) { return finish(destination); });
    }

private:
    TexelRows rows_;
};

}  // namespace lanewise::detail
