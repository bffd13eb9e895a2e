// Arrays that pass to and from other libraries with no copy.

#include <lanewise/raw/cuda.hpp>

#include "native/arrays.hpp"
#include "native/loans.hpp"
#include "runtime/allocation.hpp"
#include "runtime/cuda/fence.hpp"
#include "runtime/cuda/raw/device_context.hpp"
#include "runtime/internals.hpp"

namespace lanewise::python {
namespace {

dlpack::Type dlpack_type(DType type) {
    const auto bits = static_cast<std::uint8_t>(8 * size_of(type));
    if (type == DType::boolean) return {dlpack::bool_code, bits};
    if (type == DType::bfloat16) return {dlpack::bfloat_code, bits};
    if (type == DType::complex64) return {dlpack::complex_code, bits};
    if (type >= DType::float16) return {dlpack::float_code, bits};
    return {std::to_underlying(type) % 2 == 1 ? dlpack::signed_code : dlpack::unsigned_code, bits};
}

DType type_of(dlpack::Type type) {
    for (std::size_t index = 0; index < dtype_count; ++index) {
        if (dlpack_type(static_cast<DType>(index)) == type) return static_cast<DType>(index);
    }
    refuse("DTypeError",
           text("Lanewise has no such element type (DLPack's code {}, of {} bits)", int{type.code}, int{type.bits}));
}

std::pair<std::int32_t, std::int32_t> dlpack_device(const Device& device) {
    if (is_host(device)) return {dlpack::cpu, 0};
    const std::string& name = device.info().name;
    return {device.info().kind == DeviceKind::cuda ? dlpack::cuda : dlpack::webgpu,
            std::stoi(name.substr(name.find(':') + 1))};
}

class BorrowedMemory final : public detail::Memory {
public:
    BorrowedMemory(std::byte* first, std::function<void()> release)
        : Memory(detail::Place::device, reinterpret_cast<std::uintptr_t>(first)), release_(std::move(release)) {}
    ~BorrowedMemory() override { release_(); }

private:
    std::function<void()> release_;
};

Result<Bytes> adopt_memory(const Device& device, std::byte* first, std::size_t size, std::function<void()> release) {
    if (!is_host(device)) return raw::adopt_cuda_memory(device, first, size, std::move(release));
    const auto allocation = detail::make_counted<detail::Allocation>(
        detail::Internals::of(device), std::make_unique<BorrowedMemory>(first, std::move(release)), size);
    allocation->exposed = true;
    return detail::Buffers::over<std::byte>(detail::OwnedRegion({allocation.get(), 0, size}));
}

/// Where a tensor's elements lie. The layout's offset counts from `start`.
struct Footprint {
    Layout layout;
    std::uintptr_t start;
    std::size_t bytes;
};

Footprint footprint_of(const dlpack::Tensor& tensor) {
    Layout layout{type_of(tensor.type), Sizes(tensor.shape, tensor.shape + std::max(tensor.rank, 0))};
    layout.strides = tensor.strides != nullptr ? Sizes(tensor.strides, tensor.strides + layout.shape.size())
                                               : packed_strides(layout.shape);
    check_layout(layout);
    const auto [first, end] = layout.bounds();
    layout.offset = -first;
    const auto item = static_cast<std::int64_t>(size_of(layout.type));
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset + first * item;
    if (start % item != 0)
        refuse("StrideError", text("the array does not start at a multiple of its elements' {} bytes", item));
    return {std::move(layout), start, static_cast<std::size_t>((end - first) * item)};
}

/// After a refusal, the tensor is still the caller's.
template <class Managed>
ArrayView take_over(Managed* managed, const SharedQueue& queue) {
    bool is_read_only = false;
    if constexpr (std::same_as<Managed, dlpack::Versioned>) {
        if (managed->major != 1)
            refuse("UnsupportedError", text("the array is of DLPack {}, and Lanewise reads 1", managed->major));
        is_read_only = (managed->flags & dlpack::read_only_flag) != 0;
    }
    const dlpack::Tensor& tensor = managed->tensor;
    const Device& device = queue->device;
    const bool is_on_host = tensor.device_type == dlpack::cpu || tensor.device_type == dlpack::cuda_host;
    const bool is_on_cuda = tensor.device_type == dlpack::cuda || tensor.device_type == dlpack::cuda_managed;
    if (!(is_host(device) ? is_on_host : is_on_cuda && device.info().kind == DeviceKind::cuda))
        refuse("DeviceError", text("{} cannot share this array's memory; copy it with `asarray`", device.info().name));

    auto [layout, start, size] = footprint_of(tensor);
    const auto release = deferred([managed] { dlpack::give_back(managed); });
    Bytes bytes = must(adopt_memory(device, reinterpret_cast<std::byte*>(start), size, release));
    return {std::make_shared<Storage>(device, std::move(bytes), queue, is_read_only, is_on_host), std::move(layout)};
}

template <class Managed>
ArrayView borrow_from(nb::handle capsule, const SharedQueue& queue) {
    ArrayView array = take_over(static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::name)), queue);
    PyCapsule_SetName(capsule.ptr(), Managed::used_name);
    return array;
}

/// What a type of array offers a launch.
struct Lender {
    const dlpack::Exchange* exchange = nullptr;
    nb::handle is_negated;  ///< PyTorch may keep a negation as a flag, which DLPack drops.
};

const Lender& lender_of(nb::handle array) {
    // The last type is remembered, and held so that no other gets its address.
    static nb::handle known;
    static Lender lender;
    if (array.type().is(known)) return lender;
    std::exchange(known, array.type().inc_ref()).dec_ref();
    std::exchange(lender, {}).is_negated.dec_ref();
    lender.is_negated = nb::getattr(known, "is_neg", nb::handle()).release();
    const nb::object capsule = nb::getattr(known, "__dlpack_c_exchange_api__", nb::handle());
    if (!PyCapsule_IsValid(capsule.ptr(), dlpack::Exchange::name)) return lender;
    const auto* table = static_cast<dlpack::Exchange*>(PyCapsule_GetPointer(capsule.ptr(), dlpack::Exchange::name));
    if (table->major == 1) lender.exchange = table;
    return lender;
}

/// Others take the long way, which checks more. A complex one may have a conjugation as a flag.
bool is_plain_cuda_tensor(const dlpack::Versioned& lent) {
    const dlpack::Tensor& tensor = lent.tensor;
    const auto address = reinterpret_cast<std::uintptr_t>(tensor.data);
    return lent.major == 1 && lent.flags == 0 && tensor.device_type == dlpack::cuda &&
           tensor.type.code != dlpack::complex_code && address >= std::uintptr_t{1} << 32 &&
           address < std::uintptr_t{1} << 47;
}

/// The producer has put its work before that of `queue`.
ArrayView borrow(nb::handle capsule, const SharedQueue& queue) {
    if (PyCapsule_IsValid(capsule.ptr(), dlpack::Versioned::name))
        return borrow_from<dlpack::Versioned>(capsule, queue);
    if (PyCapsule_IsValid(capsule.ptr(), dlpack::Managed::name)) return borrow_from<dlpack::Managed>(capsule, queue);
    refuse("InvalidArgumentError", "__dlpack__ gave no capsule of DLPack, or one that has been used");
}

/// The consumer's stream is known only by its handle, which may not outlive this call, so it is not adopted.
Result<void> hold_back(std::uintptr_t consumer, const Queue& producer) {
    cuda::Context& context = *LW_TRY(cuda::context_for(detail::Internals::of(producer.device), "__dlpack__"));
    const auto own = reinterpret_cast<cuda::StreamHandle>(LW_TRY(raw::cuda_handle(producer.stream)));
    const auto fence = LW_TRY(cuda::Fence::record(context, own, cuda::event_disable_timing));
    return context.check(context.enter().cuStreamWaitEvent(reinterpret_cast<cuda::StreamHandle>(consumer),
                                                           static_cast<cuda::Fence&>(*fence).event(), 0),
                         "order another library's stream");
}

void* hand_over(const ArrayView& array, std::optional<std::uintptr_t> consumer) {
    Storage& storage = *array.storage;
    const SharedQueue last = storage.last;
    if (!is_host(storage.device)) {
        void* address = must(raw::cuda_handle(storage.bytes));
        if (consumer) must(hold_back(*consumer, *last));
        return address;
    }
    // Memory from the pool is zeroed at its first use.
    const detail::Region region = region_of(storage.bytes);
    must(region.allocation->withdraw_from_pool());
    wait(*last);
    region.allocation->exposed = storage.is_shared_on_host = true;
    return reinterpret_cast<void*>(detail::start_of(region).address());
}

/// It holds no Python object, as its deleter may run on any thread.
template <class Managed>
nb::object lend_as(const ArrayView& array, std::byte* memory) {
    struct Loan {
        Managed managed;
        Bytes bytes;
        Sizes shape, strides;
    };
    auto* loan = new Loan{{}, array.storage->bytes, array.shape, array.strides};
    const auto [device_type, device_id] = dlpack_device(array.storage->device);
    loan->managed.tensor = {memory + (array.count() == 0 ? 0 : array.offset) * size_of(array.type),
                            device_type,
                            device_id,
                            static_cast<std::int32_t>(array.shape.size()),
                            dlpack_type(array.type),
                            loan->shape.data(),
                            loan->strides.data(),
                            0};
    loan->managed.context = loan;
    loan->managed.deleter = [](Managed* self) { delete static_cast<Loan*>(self->context); };
    if constexpr (std::same_as<Managed, dlpack::Versioned>)
        loan->managed.flags = array.storage->is_read_only ? dlpack::read_only_flag : 0;
    return nb::steal(PyCapsule_New(&loan->managed, Managed::name, [](PyObject* capsule) {
        if (!PyCapsule_IsValid(capsule, Managed::name)) return;
        auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::name));
        unused->deleter(unused);
    }));
}

nb::object lend(const ArrayView& array, std::optional<std::uintptr_t> consumer, bool is_versioned) {
    if (!is_versioned && array.storage->is_read_only)
        throw nb::buffer_error("only DLPack 1.0 can say that an array is read-only");
    auto* memory = static_cast<std::byte*>(hand_over(array, consumer));
    return is_versioned ? lend_as<dlpack::Versioned>(array, memory) : lend_as<dlpack::Managed>(array, memory);
}

}  // namespace

std::optional<ArrayView> borrow_for_launch(nb::handle array, SharedQueue& queue) {
    const auto [exchange, is_negated] = lender_of(array);
    if (exchange == nullptr || (is_negated && is_negated(array).is(Py_True))) return std::nullopt;
    dlpack::Versioned* lent = nullptr;
    if (exchange->lend(array.ptr(), &lent) != 0) return PyErr_Clear(), std::nullopt;
    std::unique_ptr<dlpack::Versioned, decltype(dlpack::give_back)> managed(lent);
    const dlpack::Tensor& tensor = lent->tensor;
    void* handle = nullptr;
    if (!is_plain_cuda_tensor(*lent) || exchange->current_stream(tensor.device_type, tensor.device_id, &handle) != 0)
        return PyErr_Clear(), std::nullopt;
    SharedQueue theirs = adopted_queue(tensor.device_id, reinterpret_cast<std::uintptr_t>(handle));
    if (!theirs || (queue && queue != theirs)) return std::nullopt;
    queue = std::move(theirs);
    auto [layout, start, size] = footprint_of(tensor);
    layout.offset += static_cast<std::int64_t>(start / size_of(layout.type));
    return std::optional<ArrayView>(std::in_place, hold_loan(queue, managed.release(), start, size), std::move(layout));
}

void bind_interchange(nb::module_& module) {
    module.def("borrow", &borrow, "capsule"_a, "stream"_a);
    module.def("lend", &lend, "array"_a, "consumer"_a.none(), "is_versioned"_a);
    module.def("dlpack_device", &dlpack_device, "device"_a);
    module.def("forbid_writes", [](const ArrayView& array) { array.storage->is_read_only = true; }, "array"_a);
}

}  // namespace lanewise::python
