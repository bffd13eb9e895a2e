#include "native/arrays.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>

namespace lanewise::python {
namespace {

constexpr std::array dtype_names{"bool",  "int8",   "uint8",   "int16",    "uint16",  "int32",   "uint32",
                                 "int64", "uint64", "float16", "bfloat16", "float32", "float64", "complex64"};
static_assert(dtype_names.size() == dtype_count);

using HostBytes = nb::ndarray<std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using ConstHostBytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

ArrayView allocate(const Device& device, DType type, const Sizes& shape, bool is_zeroed) {
    const Layout layout{type, shape, packed_strides(shape)};
    check_layout(layout);
    const SharedQueue queue = current_queue(device);
    const std::size_t size = layout.count() * size_of(type);
    Bytes bytes = without_gil([&] {
        return is_zeroed ? queue->stream.alloc<std::byte>(size) : queue->stream.alloc_for_overwrite<std::byte>(size);
    });
    return {std::make_shared<Storage>(device, std::move(bytes), queue), layout};
}

Bytes flat_of_size(const ArrayView& array, std::size_t size) {
    Bytes bytes = array.flat();
    if (bytes.size() != size)
        refuse("ShapeError", text("an array of {} bytes cannot be copied with {}", bytes.size(), size));
    return bytes;
}

void write(const ArrayView& array, const ConstHostBytes& from) {
    array.require_writable("the array");
    const Bytes bytes = flat_of_size(array, from.size());
    submit({&array}, [&](const Stream& stream) {
        return stream.write(bytes, std::as_bytes(std::span(from.data(), from.size())));
    });
}

void read(const ArrayView& array, const HostBytes& to) {
    const Bytes bytes = flat_of_size(array, to.size());
    // The read would wait for both, but not answer Ctrl-C.
    const SharedQueue last = array.storage->last;
    const SharedQueue& usual = default_queue(array.storage->device);
    if (last && last != usual) wait(*last);
    wait(*usual);
    without_gil([&] { return detail::read(region_of(bytes), to.data()); });
}

}  // namespace

ArrayView::ArrayView(std::shared_ptr<Storage> memory, Layout layout)
    : Layout(std::move(layout)), storage(std::move(memory)) {
    check_layout(*this);
    if (const auto [first, end] = bounds(); first < 0 || end * size_of(type) > storage->bytes.size())
        refuse("ShapeError",
               text("shape {} with strides {} leaves the array's memory", tuple_of(shape), tuple_of(strides)));
}

ArrayView::~ArrayView() {
    storage.reset();
    release_borrowed();
}

Bytes ArrayView::bytes() const {
    const auto [first, end] = bounds();
    return must(storage->bytes.slice(first * size_of(type), (end - first) * size_of(type)));
}

Bytes ArrayView::flat() const {
    if (!is_contiguous())
        refuse("StrideError",
               text("an array of shape {} has strides {}, and must have no gaps", tuple_of(shape), tuple_of(strides)));
    return bytes();
}

void ArrayView::require(DType wanted) const {
    if (type != wanted)
        refuse("DTypeError", text("an array is {}, where {} is needed", name_of(type), name_of(wanted)));
}

void ArrayView::require_writable(std::string_view what) const {
    if (storage->is_read_only) refuse("InvalidArgumentError", text("{} would be written, and is read-only", what));
    if (is_contiguous()) return;
    std::vector<std::pair<std::int64_t, std::int64_t>> axes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] > 1) axes.emplace_back(std::abs(strides[axis]), shape[axis]);
    }
    std::ranges::sort(axes);
    for (std::int64_t reach = 0; const auto [stride, size] : axes) {
        if (stride <= reach)
            refuse("StrideError",
                   text("{} would be written, and its strides {} make elements overlap", what, tuple_of(strides)));
        reach += stride * (size - 1);
    }
}

const char* name_of(DType type) { return type == DType::other ? "a struct" : dtype_names[std::to_underlying(type)]; }

std::string tuple_of(const Sizes& sizes) {
    std::string words;
    for (const std::int64_t size : sizes) words += text("{}{}", words.empty() ? "" : ", ", size);
    return text("({}{})", words, sizes.size() == 1 ? "," : "");
}

void check_layout(const Layout& layout) {
    const Sizes& shape = layout.shape;
    if (shape.size() > max_rank || layout.strides.size() != shape.size() ||
        std::ranges::any_of(shape, [](auto size) { return size < 0; }))
        refuse("ShapeError", text("shape {} is not up to {} sizes of 0 or more", tuple_of(shape), max_rank));
    // In floating point, since these may overflow anything else.
    double count = 1, span = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto size = static_cast<double>(std::max<std::int64_t>(shape[axis], 1));
        count *= size;
        span += (size - 1) * std::abs(static_cast<double>(layout.strides[axis]));
    }
    if (std::max(count, span) >= 0x1p32 || std::abs(static_cast<double>(layout.offset)) >= 0x1p48)
        refuse("ShapeError", text("shape {} is too large: an array spans fewer than 2^32 elements", tuple_of(shape)));
}

Sizes packed_strides(const Sizes& shape) {
    Sizes strides(shape.size());
    std::uint64_t step = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; step *= std::max<std::int64_t>(shape[axis], 1))
        strides[axis] = static_cast<std::int64_t>(step);
    return strides;
}

bool take_turn(const SharedQueue& queue, std::span<const ArrayView* const> arrays) {
    release_borrowed();
    bool must_wait = false;
    for (const ArrayView* array : arrays) {
        if (array == nullptr) continue;
        Storage& storage = *array->storage;
        if (!is_same(storage.device, queue->device)) {
            refuse("DeviceError", text("an array is on {}, and the work is on {}; move it with `to`",
                                       storage.device.info().name, queue->device.info().name));
        }
        must_wait |= storage.is_shared_on_host;
        if (storage.last == queue) continue;
        if (storage.last) must(queue->stream.wait_for(must(storage.last->stream.mark())));
        storage.last = queue;
    }
    return must_wait;
}

void bind_arrays(nb::module_& module) {
    nb::enum_<DType> types(module, "DType", "The type of an array's elements.");
    for (std::size_t index = 0; index < dtype_count; ++index)
        types.value(dtype_names[index], static_cast<DType>(index));

    nb::class_<ArrayView>(module, "ArrayView")
        .def(nb::init<const ArrayView&>(), "other"_a)
        .def(
            "__init__",
            [](ArrayView* self, const ArrayView& base, DType type, Sizes shape, Sizes strides, std::int64_t offset) {
                new (self) ArrayView(base.storage, {type, std::move(shape), std::move(strides), offset});
            },
            "base"_a, "dtype"_a, "shape"_a, "strides"_a, "offset"_a)
        .def_prop_ro("dtype", [](const ArrayView& self) { return self.type; })
        .def_prop_ro(
            "shape", [](const ArrayView& self) { return nb::tuple(nb::cast(self.shape)); },
            nb::sig("def shape(self) -> tuple[int, ...]"))
        .def_prop_ro(
            "strides", [](const ArrayView& self) { return nb::tuple(nb::cast(self.strides)); },
            nb::sig("def strides(self) -> tuple[int, ...]"), "In elements, as in PyTorch.")
        .def_prop_ro("ndim", [](const ArrayView& self) { return self.shape.size(); })
        .def_prop_ro("size", [](const ArrayView& self) { return self.count(); })
        .def_prop_ro("itemsize", [](const ArrayView& self) { return size_of(self.type); })
        .def_prop_ro("is_contiguous", [](const ArrayView& self) { return self.is_contiguous(); })
        .def_prop_ro("device", [](const ArrayView& self) { return self.storage->device; });
    module.def("offset_of", [](const ArrayView& array) { return array.offset; }, "array"_a);
    module.def("packed_strides", &packed_strides, "shape"_a);
    module.def("allocate", &allocate, "device"_a, "dtype"_a, "shape"_a, "is_zeroed"_a);
    module.def("write", &write, "array"_a, "source"_a);
    module.def("read", &read, "array"_a, "destination"_a.noconvert());
}

}  // namespace lanewise::python
