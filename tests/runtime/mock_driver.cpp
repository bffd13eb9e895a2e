#include "runtime/mock_driver.hpp"

#include "message/message.hpp"
#include "runtime/cuda/driver.hpp"
#include "support/outcome.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace lanewise::cuda {

using Work = std::vector<std::function<void()>>;

struct MockQueue {
    Work work;
    std::size_t done = 0;

    void run_to(std::size_t end) {
        while (done < end) work[done++]();
    }
};

struct OpaqueStream {
    std::shared_ptr<MockQueue> queue = std::make_shared<MockQueue>();
    std::unique_ptr<Work> capture;
};
struct OpaqueEvent {
    std::shared_ptr<MockQueue> queue;
    std::size_t position = 0;
};
struct OpaqueFunction {
    std::string symbol;
    unsigned shared_limit = 48 << 10;
};
struct OpaqueModule {
    OpaqueFunction function;
};
struct OpaqueGraph {
    Work work;
};
struct OpaqueExecutableGraph {
    Work work;
};

}  // namespace lanewise::cuda

namespace lanewise::test {
namespace {

using namespace cuda;
using Blocks = std::map<std::uint64_t, std::size_t>;

std::recursive_mutex mutex;
std::deque<MockCard>& cards = *new std::deque<MockCard>;
int version = 0;
thread_local MockCard* current = nullptr;

/// A call that needs a context.
template <class Body>
Status in_context(Body body) {
    const std::scoped_lock lock(mutex);
    if (current == nullptr) return Status{201};
    ++current->calls;
    if (current->sticky != Status::success) return current->sticky;
    if constexpr (std::is_void_v<decltype(body())>) {
        body();
        return Status::success;
    } else {
        return body();
    }
}

template <class T>
Status answer(T* out, T value) {
    *out = value;
    return Status::success;
}

template <class T>
Status create(T** out, T object = {}) {
    return in_context([&] {
        ++current->live_objects;
        *out = new T(std::move(object));
    });
}

template <class T>
Status destroy(T* object) {
    return in_context([&] {
        --current->live_objects;
        delete object;
    });
}

std::size_t free_bytes() {
    std::size_t free = current->memory_bytes;
    for (const auto& [address, bytes] : current->device_blocks) free -= bytes;
    return free;
}

/// Fresh memory is not zero.
void* add_block(Blocks& blocks, std::size_t bytes) {
    ++current->allocations;
    void* block = std::memset(std::aligned_alloc(256, (bytes + 255) / 256 * 256), 0xAB, bytes);
    blocks[reinterpret_cast<std::uint64_t>(block)] = bytes;
    return block;
}

void remove_block(Blocks& blocks, void* block) {
    if (blocks.erase(reinterpret_cast<std::uint64_t>(block)) == 0) current->misuses.emplace_back("a bad free");
    std::free(block);
}

bool holds(const Blocks& blocks, const void* start, std::size_t bytes) {
    const auto address = reinterpret_cast<std::uint64_t>(start);
    auto block = blocks.upper_bound(address);
    if (block == blocks.begin()) return false;
    --block;
    return address + bytes <= block->first + block->second;
}

bool is_allocated(const Blocks& blocks, const void* start, std::size_t bytes) {
    if (holds(blocks, start, bytes)) return true;
    current->misuses.emplace_back("work on memory that is not allocated");
    return false;
}

void* pointer(Address address) { return reinterpret_cast<void*>(address); }

Status put(StreamHandle stream, const std::string& what, std::function<void()> work) {
    return in_context([&] {
        current->trace.push_back(stream->capture ? "captured " + what : what);
        current->streams.push_back(stream);
        // A wait on another card may be what runs it.
        (stream->capture ? *stream->capture : stream->queue->work).emplace_back([card = current, work] {
            MockCard* const waiting = std::exchange(current, card);
            work();
            current = waiting;
        });
    });
}

Status synchronize(StreamHandle stream) {
    return in_context([&] {
        ++current->host_waits;
        stream->queue->run_to(stream->queue->work.size());
    });
}

Status copy(StreamHandle stream, void* to, const Blocks& to_blocks, const void* from, const Blocks& from_blocks,
            std::size_t bytes) {
    return put(stream, "copy", [=, &to_blocks, &from_blocks] {
        if (is_allocated(to_blocks, to, bytes) && is_allocated(from_blocks, from, bytes)) std::memcpy(to, from, bytes);
    });
}

void run_kernel(const std::string& symbol, const MockArguments& arguments) {
    if (symbol == "fault") {
        auto* word = static_cast<std::uint64_t*>(pointer(arguments.header.fault_address));
        if (!is_allocated(current->pinned_blocks, word, sizeof *word) || *word != 0) return;
        *word = std::uint64_t{arguments.header.image_tag} << 32 | arguments.value;
        return;
    }
    const std::span words(static_cast<std::uint32_t*>(pointer(arguments.words.address)), arguments.words.count);
    if (!is_allocated(current->device_blocks, words.data(), words.size_bytes())) return;
    for (std::uint32_t& word : words) word += arguments.value;
}

Status launch(const LaunchConfig* config, FunctionHandle function, void** parameters, void** /*extra*/) {
    if (config->shared_bytes > function->shared_limit) return Status::invalid_value;
    if (const std::scoped_lock lock(mutex); current != nullptr) current->shared_bytes.push_back(config->shared_bytes);
    const bool overlapped = config->attribute_count == 1 && config->attributes->value == 1 &&
                            config->attributes->id == LaunchAttributeId::programmatic_stream_serialization;
    return put(config->stream,
               text("launch {}x{}{}", config->grid[0], config->block[0], overlapped ? " overlapped" : ""),
               [function, arguments = *static_cast<MockArguments*>(parameters[0])] {
                   run_kernel(function->symbol, arguments);
               });
}

void add_devices(Api& api) {
    api.cuInit = [](unsigned) { return Status::success; };
    api.cuDriverGetVersion = [](int* out) { return answer(out, version); };
    api.cuGetErrorName = [](Status status, const char** out) {
        return answer(out, status == Status::illegal_address ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_OTHER");
    };
    api.cuGetErrorString = [](Status, const char** out) { return answer(out, "as the mock was told"); };
    api.cuDeviceGetCount = [](int* out) { return answer(out, static_cast<int>(cards.size())); };
    api.cuDeviceGet = [](DeviceHandle* out, int ordinal) { return answer(out, ordinal); };
    api.cuDeviceGetName = [](char* name, int length, DeviceHandle) {
        std::strncpy(name, "Mock GPU", length);
        return Status::success;
    };
    api.cuDeviceGetAttribute = [](int* out, DeviceAttribute attribute, DeviceHandle card) {
        switch (attribute) {
            case DeviceAttribute::multiprocessor_count: return answer(out, 132);
            case DeviceAttribute::compute_capability_major: return answer(out, cards[card].capability / 10);
            case DeviceAttribute::compute_capability_minor: return answer(out, cards[card].capability % 10);
            case DeviceAttribute::max_shared_memory_per_block_optin: return answer(out, 227 << 10);
        }
        return Status::invalid_value;
    };
    api.cuDeviceTotalMem_v2 = [](std::size_t* out, DeviceHandle card) { return answer(out, cards[card].memory_bytes); };
    api.cuDevicePrimaryCtxRetain = [](ContextHandle* out, DeviceHandle card) {
        return answer(out, reinterpret_cast<ContextHandle>(&cards[card]));
    };
    api.cuCtxGetCurrent = [](ContextHandle* out) { return answer(out, reinterpret_cast<ContextHandle>(current)); };
    api.cuCtxSetCurrent = [](ContextHandle context) { return answer(&current, reinterpret_cast<MockCard*>(context)); };
}

void add_memory(Api& api) {
    api.cuMemGetInfo_v2 = [](std::size_t* free, std::size_t* total) {
        return in_context([&] {
            *free = free_bytes();
            *total = current->memory_bytes;
        });
    };
    api.cuMemAlloc_v2 = [](Address* out, std::size_t bytes) {
        return in_context([&] {
            if (bytes == 0) return Status::invalid_value;
            if (bytes > free_bytes()) return Status::out_of_memory;
            return answer(out, reinterpret_cast<Address>(add_block(current->device_blocks, bytes)));
        });
    };
    api.cuMemFree_v2 = [](Address block) {
        return in_context([&] { remove_block(current->device_blocks, pointer(block)); });
    };
    api.cuMemHostAlloc = [](void** out, std::size_t bytes, unsigned) {
        return in_context([&] { *out = add_block(current->pinned_blocks, bytes); });
    };
    api.cuMemHostGetDevicePointer_v2 = [](Address* out, void* block, unsigned) {
        return answer(out, reinterpret_cast<Address>(block));
    };
    api.cuMemFreeHost = [](void* block) { return in_context([&] { remove_block(current->pinned_blocks, block); }); };
    api.cuMemsetD8Async = [](Address to, unsigned char value, std::size_t bytes, StreamHandle stream) {
        return put(stream, "fill", [=] {
            if (is_allocated(current->device_blocks, pointer(to), bytes)) std::memset(pointer(to), value, bytes);
        });
    };
    api.cuMemcpyHtoDAsync_v2 = [](Address to, const void* from, std::size_t bytes, StreamHandle stream) {
        return copy(stream, pointer(to), current->device_blocks, from, current->pinned_blocks, bytes);
    };
    api.cuMemcpyDtoDAsync_v2 = [](Address to, Address from, std::size_t bytes, StreamHandle stream) {
        return copy(stream, pointer(to), current->device_blocks, pointer(from), current->device_blocks, bytes);
    };
    api.cuCtxEnablePeerAccess = [](ContextHandle peer, unsigned) {
        return in_context([&] { current->linked_peers.push_back(reinterpret_cast<MockCard*>(peer)->ordinal); });
    };
    api.cuMemcpyPeerAsync = [](Address to, ContextHandle to_context, Address from, ContextHandle from_context,
                               std::size_t bytes, StreamHandle stream) {
        return copy(stream, pointer(to), reinterpret_cast<MockCard*>(to_context)->device_blocks, pointer(from),
                    reinterpret_cast<MockCard*>(from_context)->device_blocks, bytes);
    };
    api.cuMemcpyDtoHAsync_v2 = [](void* to, Address from, std::size_t bytes, StreamHandle stream) {
        return in_context([&] {
            if (holds(current->pinned_blocks, to, bytes)) {
                return copy(stream, to, current->pinned_blocks, pointer(from), current->device_blocks, bytes);
            }
            return put(stream, "read", [=] { std::memcpy(to, pointer(from), bytes); });
        });
    };
}

void add_kernels(Api& api) {
    api.cuModuleLoadDataEx = [](ModuleHandle* out, const void* image, unsigned, JitOption* options, void** values) {
        return in_context([&] {
            if (options[0] == JitOption::error_log_buffer && options[1] == JitOption::error_log_buffer_size_bytes) {
                current->compiler_log.copy(static_cast<char*>(values[0]), reinterpret_cast<std::size_t>(values[1]));
            }
            if (current->load_status != Status::success) return current->load_status;
            current->loaded.emplace_back(static_cast<const char*>(image));
            return answer(out, new OpaqueModule);
        });
    };
    api.cuModuleUnload = [](ModuleHandle module) { return in_context([&] { delete module; }); };
    api.cuModuleGetFunction = [](FunctionHandle* out, ModuleHandle module, const char* symbol) {
        module->function.symbol = symbol;
        return answer(out, &module->function);
    };
    api.cuFuncSetAttribute = [](FunctionHandle function, FunctionAttribute, int bytes) {
        return answer(&function->shared_limit, static_cast<unsigned>(bytes));
    };
    api.cuOccupancyMaxActiveBlocksPerMultiprocessor = [](int* out, FunctionHandle, int threads, std::size_t bytes) {
        return answer(out, std::min(2048 / threads, static_cast<int>((228 << 10) / (bytes + 1024))));
    };
    api.cuLaunchCooperativeKernel = [](FunctionHandle function, unsigned grid, unsigned, unsigned, unsigned block,
                                       unsigned, unsigned, unsigned shared_bytes, StreamHandle stream,
                                       void** parameters) {
        const LaunchConfig config{{grid, 1, 1}, {block, 1, 1}, shared_bytes, stream, nullptr, 0};
        const Status status = launch(&config, function, parameters, nullptr);
        if (status == Status::success) current->trace.back() += " cooperative";
        return status;
    };
    api.cuLaunchKernelEx = launch;
    api.cuLaunchKernel = [](FunctionHandle function, unsigned grid, unsigned, unsigned, unsigned block, unsigned,
                            unsigned, unsigned shared_bytes, StreamHandle stream, void** parameters, void** extra) {
        const LaunchConfig config{{grid, 1, 1}, {block, 1, 1}, shared_bytes, stream, nullptr, 0};
        return launch(&config, function, parameters, extra);
    };
}

void add_streams(Api& api) {
    api.cuStreamCreate = [](StreamHandle* out, unsigned) { return create(out); };
    api.cuStreamDestroy_v2 = destroy<OpaqueStream>;
    api.cuStreamSynchronize = synchronize;
    api.cuStreamQuery = [](StreamHandle stream) {
        return in_context(
            [&] { return stream->queue->done == stream->queue->work.size() ? Status::success : Status::not_ready; });
    };
    api.cuStreamWaitEvent = [](StreamHandle stream, EventHandle event, unsigned) {
        return put(stream, "wait", [event = *event] { event.queue->run_to(event.position); });
    };
    api.cuEventCreate = [](EventHandle* out, unsigned) { return create(out); };
    api.cuEventDestroy_v2 = destroy<OpaqueEvent>;
    api.cuEventRecord = [](EventHandle event, StreamHandle stream) {
        return in_context([&] {
            *event = {stream->queue, stream->queue->work.size() + 1};
            return put(stream, "event", [] {});
        });
    };
    api.cuEventQuery = [](EventHandle event) {
        return in_context([&] {
            ++current->host_waits;
            event->queue->run_to(event->position);
        });
    };
    api.cuEventElapsedTime = [](float* out, EventHandle, EventHandle) { return answer(out, 250.F); };
}

void add_graphs(Api& api) {
    api.cuStreamBeginCapture_v2 = [](StreamHandle stream, CaptureMode) {
        return in_context([&] { stream->capture = std::make_unique<Work>(); });
    };
    api.cuStreamEndCapture = [](StreamHandle stream, GraphHandle* out) {
        return create(out, {*std::exchange(stream->capture, nullptr)});
    };
    api.cuGraphDestroy = destroy<OpaqueGraph>;
    api.cuGraphInstantiateWithFlags = [](ExecutableGraphHandle* out, GraphHandle graph, unsigned long long) {
        return create(out, {graph->work});
    };
    api.cuGraphExecDestroy = destroy<OpaqueExecutableGraph>;
    api.cuGraphUpload = [](ExecutableGraphHandle, StreamHandle stream) { return put(stream, "upload", [] {}); };
    api.cuGraphLaunch = [](ExecutableGraphHandle graph, StreamHandle stream) {
        return put(stream, "graph", [work = graph->work] {
            for (const auto& step : work) step();
        });
    };
}

}  // namespace

const Api& mock_api() {
    static const Api api = [] {
        Api functions{};
        for (const auto add : {add_devices, add_memory, add_kernels, add_streams, add_graphs}) add(functions);
        return functions;
    }();
    return api;
}

MockCard& new_card(int driver_version) {
    if (cards.empty()) replace_driver(mock_api());
    version = driver_version;
    return cards.emplace_back(MockCard{.ordinal = static_cast<int>(cards.size())});
}

Device MockCard::open() const { return must(Device::open(text("cuda:{}", ordinal))); }

}  // namespace lanewise::test
