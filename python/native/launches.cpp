// Launches a C++ kernel that was compiled into a library of its own, by its table of parameters.

#include "native/loans.hpp"
#include "runtime/internals.hpp"

#include <dlfcn.h>
#include <nanobind/stl/complex.h>

#include <cstring>

namespace lanewise::python {
namespace {

using detail::Access;
using detail::DescribedParameter;

/// The library is never closed, since devices know their kernels by address.
detail::DescribedKernel open_kernel(const std::filesystem::path& path) {
    void* library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* describe = library != nullptr ? ::dlsym(library, "lanewise_describe_kernel") : nullptr;
    if (describe == nullptr) refuse("BadDataError", text("a compiled kernel does not load: {}", ::dlerror()));
    detail::DescribedKernel kernel{};
    reinterpret_cast<void (*)(detail::DescribedKernel*)>(describe)(&kernel);
    return kernel;
}

/// Fills one launch's argument block.
class Call {
public:
    Call(const detail::DescribedKernel& kernel, nb::handle grid, SharedQueue queue)
        : kernel_(kernel), queue_(std::move(queue)) {
        std::memset(block_, 0, kernel.block_bytes);
        const std::size_t rank = std::max(kernel.rank, 1U);
        if (std::int64_t size = 0; nb::try_cast(grid, size)) {
            grid_.push_back(size);
        } else if (!nb::try_cast(grid, grid_)) {
            throw nb::type_error("a launch starts with its size: an integer, or a tuple of them");
        }
        if (grid_.size() != rank || std::ranges::min(grid_) < 0)
            refuse("ShapeError", text("kernel {} takes {} size{} of 0 or more, not {}", kernel.info->name, rank,
                                      rank == 1 ? "" : "s", tuple_of(grid_)));
        for (std::uint32_t axis = 0; axis < kernel.rank; ++axis) {
            const detail::Divisor divisor(static_cast<std::uint32_t>(grid_[axis]));
            std::memcpy(block_ + kernel.grid_offset + axis * sizeof divisor, &divisor, sizeof divisor);
        }
        arrays_.reserve(kernel.parameter_count);
        views_.reserve(kernel.parameter_count);
    }

    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
        if (borrowed_.empty()) return;
        borrowed_.clear();
        close_loans_if_full();
    }

    /// False for another library's array that Python must borrow.
    bool add(nb::handle argument) {
        const DescribedParameter& parameter = kernel_.parameters[position_++];
        const ArrayView* array = nullptr;
        if (nb::try_cast(argument, array, false) && array != nullptr) {
            if (!parameter.is_array)
                refuse("DTypeError", text("{} is an array, where a single value is needed", subject()));
            add_array(parameter, *array);
        } else if (parameter.is_array) {
            std::optional<ArrayView> borrowed = borrow_for_launch(argument, queue_);
            if (!borrowed) return false;
            borrowed_.reserve(kernel_.parameter_count);
            add_array(parameter, borrowed_.emplace_back(std::move(*borrowed)));
        } else {
            add_value(parameter, argument);
        }
        return true;
    }

    void launch(std::size_t shared_bytes) {
        std::uint64_t count = 1;
        for (const std::uint64_t size : grid_) {
            if (__builtin_mul_overflow(count, size, &count)) count = UINT64_MAX;
        }
        const detail::Launch launch{kernel_.info,        count,         kernel_.group_size, block_,
                                    kernel_.block_bytes, views_.data(), views_.size(),      shared_bytes};
        submit(
            arrays_, [&](const Stream& stream) { return detail::submit(**detail::Internals::of(stream), launch); },
            queue_);
    }

private:
    [[nodiscard]] std::string subject() const {
        return text("argument {} of kernel {}", position_, kernel_.info->name);
    }

    void add_array(const DescribedParameter& parameter, const ArrayView& array) {
        if (parameter.type != array.type && (parameter.type != DType::other || parameter.rank != 0))
            refuse("DTypeError",
                   text("{} is {}, and the kernel takes {}", subject(), name_of(array.type), name_of(parameter.type)));
        const bool is_contiguous = array.is_contiguous();
        if (parameter.access != Access::read && (array.storage->is_read_only || !is_contiguous))
            array.require_writable(subject());
        if (parameter.rank != 0) {
            add_shape(parameter, array);
        } else if (!is_contiguous) {
            refuse("StrideError", text("{} has strides {}, and a Slice has no gaps; copy it, or take a View", subject(),
                                       tuple_of(array.strides)));
        }
        const Bytes bytes = array.bytes();
        if (bytes.size() % parameter.bytes != 0 || !bytes.is_aligned_to(parameter.alignment))
            refuse("DTypeError",
                   text("{} does not hold whole, aligned elements of {} bytes", subject(), parameter.bytes));
        const std::size_t count = bytes.size() / parameter.bytes;
        if (parameter.access == Access::disjoint && parameter.rank == 0 && std::cmp_less(count, grid_.front()))
            refuse("ShapeError",
                   text("{} is a Disjoint of {} elements, and the launch has {}", subject(), count, grid_.front()));
        views_.push_back({region_of(bytes), count, parameter.access, parameter.offset, position_});
        arrays_.push_back(&array);
    }

    void add_shape(const DescribedParameter& parameter, const ArrayView& array) {
        const Sizes& shape = array.shape;
        if (shape.size() != parameter.rank ||
            (parameter.access == Access::disjoint && !std::ranges::equal(shape, grid_, std::greater_equal{}))) {
            refuse("ShapeError",
                   text("{} has shape {}, and must have {} dimensions{}", subject(), tuple_of(shape), parameter.rank,
                        parameter.access == Access::disjoint ? " that hold " + tuple_of(grid_) : ""));
        }
        auto* fields = reinterpret_cast<std::uint32_t*>(block_ + parameter.offset + sizeof(detail::ViewSlot));
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const std::int64_t stride = shape[axis] > 1 && array.count() != 0 ? array.strides[axis] : 1;
            if (stride < 0 || (axis + 1 == shape.size() && stride != 1))
                refuse("StrideError", text("{} has strides {}; a View's last is 1, and none is negative", subject(),
                                           tuple_of(array.strides)));
            fields[axis] = static_cast<std::uint32_t>(shape[axis]);
            fields[shape.size() + axis] = static_cast<std::uint32_t>(stride);
        }
    }

    void add_value(const DescribedParameter& parameter, nb::handle argument) {
        const bool fits =
            parameter.type == DType::other ? copy_bytes(parameter, argument) : with_dtype(parameter.type, [&]<class T> {
                std::conditional_t<std::same_as<T, half> || std::same_as<T, bfloat16>, float, T> given{};
                if (!convert_number(argument, given)) return false;
                const T value(given);
                std::memcpy(block_ + parameter.offset, &value, sizeof value);
                return true;
            });
        if (fits) return;
        const std::string wanted =
            parameter.type == DType::other ? text("a struct of {} bytes", parameter.bytes) : name_of(parameter.type);
        refuse("DTypeError",
               text("{} is {:.80}, which is no value of {}", subject(), nb::repr(argument).c_str(), wanted));
    }

    template <class T>
    static bool convert_number(nb::handle argument, T& value) {
        // An integer is never made from a float, or from a string.
        if constexpr (std::integral<T>) {
            if (!PyIndex_Check(argument.ptr()) && !std::same_as<T, bool>) return false;
        }
        return nb::try_cast(argument, value);
    }

    bool copy_bytes(const DescribedParameter& parameter, nb::handle argument) {
        Py_buffer buffer;
        if (PyObject_GetBuffer(argument.ptr(), &buffer, PyBUF_SIMPLE) != 0) return PyErr_Clear(), false;
        const bool fits = std::cmp_equal(buffer.len, parameter.bytes);
        if (fits) std::memcpy(block_ + parameter.offset, buffer.buf, parameter.bytes);
        PyBuffer_Release(&buffer);
        return fits;
    }

    const detail::DescribedKernel& kernel_;
    SharedQueue queue_;
    Sizes grid_;
    std::uint32_t position_ = 0;
    std::vector<ArrayView> borrowed_;
    std::vector<const ArrayView*> arrays_;
    std::vector<detail::ViewBinding> views_;
    alignas(256) std::byte block_[detail::max_argument_bytes];
};

bool launch_kernel(const detail::DescribedKernel& kernel, nb::handle grid, const nb::tuple& arguments,
                   SharedQueue queue, std::size_t shared_bytes) {
    if (kernel.info == nullptr) refuse("InvalidArgumentError", "a template has no code until it has types");
    if (arguments.size() != kernel.parameter_count) {
        throw nb::type_error(text("kernel {} takes {} arguments after its size, and {} were given", kernel.info->name,
                                  kernel.parameter_count, arguments.size())
                                 .c_str());
    }
    Call call(kernel, grid, std::move(queue));
    for (const nb::handle argument : arguments) {
        if (!call.add(argument)) return false;
    }
    call.launch(shared_bytes);
    return true;
}

}  // namespace

void bind_launches(nb::module_& module) {
    nb::class_<detail::DescribedKernel>(module, "CompiledKernel")
        .def(nb::new_(&open_kernel), "path"_a)
        .def_prop_ro("is_template", [](const detail::DescribedKernel& self) { return self.info == nullptr; })
        .def(
            "takes_array",
            [](const detail::DescribedKernel& self, std::size_t position) {
                return position < self.parameter_count && self.parameters[position].is_array;
            },
            "position"_a)
        .def("launch", &launch_kernel, "grid"_a.none(), "arguments"_a, "stream"_a.none(), "shared_bytes"_a,
             nb::sig("def launch(self, grid: object, arguments: tuple[object, ...], stream: Stream | None, "
                     "shared_bytes: int) -> bool"));
}

}  // namespace lanewise::python
