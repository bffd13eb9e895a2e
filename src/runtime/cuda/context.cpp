#include "runtime/cuda/context.hpp"

#include "message/message.hpp"
#include "runtime/cuda/driver.hpp"

#include <algorithm>

namespace lanewise::cuda {
namespace {

/// After one of these the driver refuses all further work in the process. Returns what to do, or null for any other.
const char* advice_if_sticky(Status status) {
    switch (status) {
        case Status::illegal_address:
        case Status::assert_failed:
        case Status::hardware_stack_error:
        case Status::illegal_instruction:
        case Status::misaligned_address:
        case Status::invalid_address_space:
        case Status::invalid_pc:
        case Status::launch_failed:
        case Status::tensor_memory_leak:
            return "a kernel faulted in unchecked code; look at its Unchecked views, pointers, recursion and inline "
                   "PTX, then restart the process";
        case Status::launch_timeout:
            return "a kernel ran past the display's time limit; split it, and restart the process";
        case Status::ecc_uncorrectable:
        case Status::nvlink_uncorrectable:
        case Status::contained: return "the hardware failed; check it with nvidia-smi, and restart the process";
        case Status::context_is_destroyed: return "another library reset it; restart the process";
        case Status::deinitialized: return "the process is exiting";
        default: return nullptr;
    }
}

}  // namespace

Error Context::error(Status status, std::string_view action) const {
    if (const char* advice = advice_if_sticky(status)) {
        return {ErrorKind::device_lost, text("{} is lost, with {}: {}", name, describe(api, status), advice)};
    }
    return {status == Status::out_of_memory ? ErrorKind::out_of_memory : ErrorKind::driver,
            text("{} could not {}: {}", name, action, describe(api, status))};
}

Result<FaultWord> Context::take_fault_word() {
    const std::scoped_lock lock(words_mutex_);
    if (free_words_.empty()) {
        constexpr std::size_t words = 512;
        void* block = nullptr;
        Address address = 0;
        LW_TRY(check(enter().cuMemHostAlloc(&block, words * sizeof(std::uint64_t), host_alloc_device_map),
                     "allocate a stream's fault record"));
        LW_TRY(check(api.cuMemHostGetDevicePointer_v2(&address, block, 0), "map a stream's fault record"));
        for (std::size_t word = words; word-- > 0;) {
            free_words_.push_back({static_cast<std::uint64_t*>(block) + word, address + word * sizeof(std::uint64_t)});
        }
    }
    const FaultWord word = free_words_.back();
    free_words_.pop_back();
    *word.host = 0;
    return word;
}

void Context::give_back(FaultWord word) {
    const std::scoped_lock lock(words_mutex_);
    free_words_.push_back(word);
}

void Context::open_link_to(const Context& peer) {
    const std::scoped_lock lock(peers_mutex_);
    if (std::ranges::contains(peers_, peer.handle_)) return;
    peers_.push_back(peer.handle_);
    // It fails where there is no link, or another library has opened it. The copy works either way.
    enter().cuCtxEnablePeerAccess(peer.handle_, 0);
}

Result<OwnedStream> create_stream(Context& context) {
    OwnedStream stream(context);
    LW_TRY(context.check(context.enter().cuStreamCreate(stream.out(), stream_non_blocking), "create a stream"));
    return stream;
}

}  // namespace lanewise::cuda
