#pragma once

#include "native/devices.hpp"
#include "native/strided.hpp"

#include <initializer_list>
#include <span>

namespace lanewise::python {

/// Memory that arrays share. It is only touched under the GIL.
struct Storage {
    Device device;
    Bytes bytes;
    SharedQueue last;  ///< That used it. Any other waits for this one first.
    bool is_read_only = false;
    /// Another library has it on the host, and would not wait for a stream. So each call that uses it waits.
    bool is_shared_on_host = false;
};

/// The base of Python's Array. Invariant: its elements lie in its storage, and span fewer than 2^32.
struct ArrayView : Layout {
    std::shared_ptr<Storage> storage;

    ArrayView(std::shared_ptr<Storage> memory, Layout layout);
    ArrayView(const ArrayView&) = default;
    ArrayView(ArrayView&&) noexcept = default;
    ArrayView& operator=(const ArrayView&) = delete;
    ~ArrayView();

    /// From the lowest element to the highest.
    [[nodiscard]] Bytes bytes() const;
    /// The same, for an array with no gaps.
    [[nodiscard]] Bytes flat() const;
    template <class T>
    [[nodiscard]] BufferSlice<T> flat() const {
        require(detail::dtype_of<T>);
        return must(flat().as<T>());
    }
    template <class T, std::size_t Rank>
    [[nodiscard]] ShapedBuffer<T, Rank> shaped() const {
        return must(lanewise::shaped(flat<T>(), extent<Rank>()));
    }
    template <std::size_t Rank>
    [[nodiscard]] Extent<Rank> extent() const {
        if (shape.size() != Rank)
            refuse("ShapeError", text("an array has {} dimensions, where {} are needed", shape.size(), Rank));
        Extent<Rank> sizes;
        std::ranges::copy(shape, sizes.values);
        return sizes;
    }

    void require(DType wanted) const;
    /// It is not read-only, and no two of its elements are one.
    void require_writable(std::string_view what) const;
};

const char* name_of(DType type);
/// As Python writes a tuple.
std::string tuple_of(const Sizes& sizes);
/// An error unless it is within the limits of an array.
void check_layout(const Layout& layout);
Sizes packed_strides(const Sizes& shape);

/// Another library's CUDA array, by DLPack's table of functions, which is far quicker than `__dlpack__` but orders
/// nothing. So it gives nothing unless that library's current stream is adopted, and is `queue` or can be put there.
std::optional<ArrayView> borrow_for_launch(nb::handle array, SharedQueue& queue);

/// Puts `queue` after the arrays' earlier work. Null entries are passed over. True if the caller must wait afterwards.
bool take_turn(const SharedQueue& queue, std::span<const ArrayView* const> arrays);

/// Queues `work(stream)` without the GIL. The default is the current stream of the first array's device.
void submit(std::span<const ArrayView* const> arrays, const auto& work, SharedQueue queue = {}) {
    if (!queue) queue = current_queue(arrays.empty() ? current_device() : arrays.front()->storage->device);
    const bool must_wait = take_turn(queue, arrays);
    without_gil([&] { return work(queue->stream); });
    if (must_wait) wait(*queue);
}
void submit(std::initializer_list<const ArrayView*> arrays, const auto& work) { submit(std::span(arrays), work); }

}  // namespace lanewise::python
