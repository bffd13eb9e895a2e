#pragma once
// How shaped buffers, chunks and tiles become a kernel's views. See Flat for a plain buffer.
// `rank` is that of a launch which can own the parts, or 0 for any; `owned` names the parts in an error.

#include <lanewise/detail/placeholders.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/shaped_view.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::detail {

/// In place of a view that an arrangement cannot give.
template <Access>
struct NoView {};

template <class T, std::size_t Rank>
struct Shaped {
    using Element = T;
    using Readable = View<const T, Rank>;
    using Writable = View<T, Rank>;
    using Own = Disjoint<T>;
    static constexpr std::size_t rank = Rank;
    static constexpr const char* owned = "elements";

    std::uint32_t extents[Rank] = {};
    std::uint32_t strides[Rank] = {};

    Shaped() = default;
    explicit Shaped(Strided<Rank> wide) {
        each_dimension<Rank>([&](std::size_t dimension) {
            extents[dimension] = static_cast<std::uint32_t>(wide.extents[dimension]);
            strides[dimension] = static_cast<std::uint32_t>(wide.strides[dimension]);
        });
    }

    /// The host cannot transpose, and a last stride that the compiler knows saves a multiplication in each access.
    [[nodiscard]] Strided<Rank> layout() const {
        Strided<Rank> wide{};
        each_dimension<Rank>([&](std::size_t dimension) {
            wide.extents[dimension] = extents[dimension];
            wide.strides[dimension] = dimension == Rank - 1 ? 1 : strides[dimension];
        });
        return wide;
    }

    [[nodiscard]] Writable whole(T* first, std::size_t /*count*/) const {
        return Maker::make<Writable>(first, layout(), true);
    }

    template <class Thread>
    [[nodiscard]] Own own(T* first, std::size_t /*count*/, Thread thread) const {
        std::size_t elements = 1;
        each_dimension<Rank>([&](std::size_t dimension) { elements *= extents[dimension]; });
        return Maker::make<Own>(first + layout().offset(place_of(thread)), elements);
    }
};

template <class T>
struct Chunked {
    using Element = T;
    using Readable = NoView<Access::read>;
    using Writable = NoView<Access::write>;
    using Own = Disjoint<Slice<T>>;
    static constexpr std::size_t rank = 0;
    static constexpr const char* owned = "chunks";

    std::uint64_t length;
    std::uint64_t chunks;

    template <class Thread>
    [[nodiscard]] Own own(T* first, std::size_t count, Thread /*thread*/) const {
        const std::uint64_t start = length * lanewise_global_id();
        const std::uint64_t rest = count - start;
        return Maker::make<Own>(Maker::make<Slice<T>>(first + start, rest < length ? rest : length), chunks);
    }
};

template <class T, std::size_t Rank>
struct Tiled {
    using Element = T;
    using Readable = NoView<Access::read>;
    using Writable = NoView<Access::write>;
    using Own = Disjoint<View<T, Rank>>;
    static constexpr std::size_t rank = Rank;
    static constexpr const char* owned = "tiles";

    Shaped<T, Rank> whole;
    std::uint32_t tile[Rank];
    std::uint64_t tiles;

    template <class Thread>
    [[nodiscard]] Own own(T* first, std::size_t /*count*/, Thread thread) const {
        Strided<Rank> part = whole.layout();
        Subscripts<Rank> origin = place_of(thread);
        each_dimension<Rank>([&](std::size_t dimension) {
            const std::uint32_t start = static_cast<std::uint32_t>(origin[dimension]) * tile[dimension];
            const std::uint32_t rest = whole.extents[dimension] - start;
            origin.values[dimension] = start;
            part.extents[dimension] = rest < tile[dimension] ? rest : tile[dimension];
        });
        return Maker::make<Own>(Maker::make<View<T, Rank>>(first + part.offset(origin), part, true), tiles);
    }
};

}  // namespace lanewise::detail
