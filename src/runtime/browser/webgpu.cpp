// runtime/webgpu/platform.hpp, for the browser's own WebGPU.

#include "message/message.hpp"
#include "runtime/browser/library.hpp"
#include "runtime/host/event_loop.hpp"
#include "runtime/webgpu/exit.hpp"
#include "runtime/webgpu/platform.hpp"

#include <algorithm>
#include <charconv>
#include <deque>
#include <map>

namespace lanewise::webgpu {
namespace {

WGPUDevice only_device = nullptr;

/// What the browser finds wrong with the calls between two submissions.
struct Verdicts {
    std::map<std::uint64_t, std::function<void()>> errors;  ///< By the number of the question.
    std::uint64_t asked = 0;
    std::uint64_t answered = 0;
    Countdown* batch = nullptr;  ///< Null until it is submitted.
};

/// Oldest first. The last is the open batch's.
std::deque<Verdicts>& untold_verdicts() {
    static auto& untold = *new std::deque<Verdicts>(1);
    return untold;
}

/// A browser answers in no promised order, and a slow compiler's error may come after those that it causes in later
/// batches. So errors are told in the order of the calls, and a batch does not end before its own are.
void tell_verdicts() {
    std::deque<Verdicts>& untold = untold_verdicts();
    while (untold.front().batch != nullptr && untold.front().answered == untold.front().asked) {
        const Verdicts oldest = std::move(untold.front());
        untold.pop_front();
        for (const auto& [number, tell] : oldest.errors) tell();
        oldest.batch->count(true);
        host::note_change();
    }
}

Error error_from(WGPUErrorType type, const char* message) {
    if (type == WGPUErrorType_OutOfMemory) return {ErrorKind::out_of_memory, "the browser has no memory left for it"};
    const std::string_view words = message != nullptr ? message : "";
    return {type == WGPUErrorType_DeviceLost ? ErrorKind::device_lost : ErrorKind::invalid_argument,
            std::string(words.substr(0, words.find_last_not_of(" \n") + 1))};
}

/// One answer that is owed. It is passed as a callback's `userdata`, and `answer` frees it.
struct Question {
    explicit Question(LateError tell) : tell(std::move(tell)) {}

    static void answer(WGPUErrorType type, const char* message, void* userdata) {
        const std::unique_ptr<Question> asked(static_cast<Question*>(userdata));
        if (type != WGPUErrorType_NoError)
            asked->verdicts.errors[asked->number] = std::bind_front(asked->tell, error_from(type, message));
        ++asked->verdicts.answered;
        tell_verdicts();
    }

    LateError tell;
    Verdicts& verdicts = untold_verdicts().back();
    std::uint64_t number = verdicts.asked++;
};

/// Removes "NUMBER:" from the start of `words`.
std::uint32_t take_number(std::string_view& words) {
    std::uint32_t number = 0;
    std::from_chars(words.data(), words.data() + words.size(), number);
    words.remove_prefix(words.find(':') + 1);
    return number;
}

Result<std::vector<Adapter>> find_adapters() {
    std::string words;
    only_device = lanewise_gpu_device(
        [](WGPUErrorType, const char* message, void* into) { *static_cast<std::string*>(into) = message; }, &words);
    if (only_device == nullptr) return failure(ErrorKind::not_found, "webgpu: {}", words);
    WGPUSupportedLimits supported{};
    wgpuDeviceGetLimits(only_device, &supported);

    DeviceInfo info{.name = "webgpu:0", .model = std::move(words), .kind = DeviceKind::webgpu};
    info.is_software = lanewise_gpu_is_software();
    info.compute_units = guessed_compute_units;
    info.memory_bytes = std::max<std::size_t>(guessed_memory_bytes, supported.limits.maxBufferSize);
    info.subgroup_size = lanewise_gpu_subgroup_size();
    apply_limits(supported.limits, info.memory_bytes, info);
    // Timestamps could only be read by a wait, so events are timed as the host sees them end.
    return std::vector<Adapter>{
        {wgpuCreateInstance(nullptr), lanewise_gpu_adapter(), supported.limits, false, std::move(info)}};
}

}  // namespace

const Result<std::vector<Adapter>>& adapters() {
    static const auto& found = *new Result<std::vector<Adapter>>(find_adapters());
    return found;
}

bool may_have_hardware() { return true; }
void guard_exit(Gpu& /*gpu*/) {}

Result<WGPUDevice> request_device(const Adapter& /*adapter*/, DeviceListener& listener) {
    const WGPUErrorCallback hear = [](WGPUErrorType type, const char* message, void* hearer) {
        static_cast<DeviceListener*>(hearer)->on_error(error_from(type, message));
        host::note_change();
    };
    wgpuDeviceSetUncapturedErrorCallback(only_device, hear, &listener);
    lanewise_gpu_on_loss(hear, &listener);
    return only_device;
}

std::optional<Error> end_catching_errors(WGPUDevice device, const LateError& tell) {
    wgpuDevicePopErrorScope(device, Question::answer, new Question(tell));
    wgpuDevicePopErrorScope(device, Question::answer, new Question(tell));
    return std::nullopt;
}

Owned<WGPUShaderModule> create_module(WGPUDevice device, const std::string& source, const LateError& tell) {
    const WGPUShaderModuleWGSLDescriptor code{{.sType = WGPUSType_ShaderModuleWGSLDescriptor}, source.c_str()};
    const WGPUShaderModuleDescriptor descriptor{.nextInChain = &code.chain};
    Owned<WGPUShaderModule> module(wgpuDeviceCreateShaderModule(device, &descriptor));
    lanewise_gpu_judge_module(module.get(), Question::answer, new Question([tell](const Error& error) {
                                  std::string_view words = error.message();
                                  const SourceLocation place{.line = take_number(words), .column = take_number(words)};
                                  tell({error.kind(), std::string(words), place});
                              }));
    return module;
}

void submit_commands(WGPUQueue queue, std::span<const WGPUCommandBuffer> list) {
    // Together, one that is invalid would take the others with it. Its error is known from where it was finished.
    wgpuDevicePushErrorScope(only_device, WGPUErrorFilter_Validation);
    for (const WGPUCommandBuffer& commands : list) wgpuQueueSubmit(queue, 1, &commands);
    wgpuDevicePopErrorScope(only_device, Question::answer, new Question([](const Error&) {}));
}

void await_submitted_work(WGPUQueue queue, Countdown& countdown) {
    countdown.left += 2;
    untold_verdicts().back().batch = &countdown;
    untold_verdicts().emplace_back();
    tell_verdicts();
    const auto on_done = [](WGPUQueueWorkDoneStatus status, void* counted) {
        static_cast<Countdown*>(counted)->count(status == WGPUQueueWorkDoneStatus_Success);
        host::note_change();
    };
    wgpuQueueOnSubmittedWorkDone(queue, on_done, &countdown);
}

void await_mapping(WGPUBuffer buffer, std::size_t bytes, Countdown& countdown) {
    ++countdown.left;
    const auto on_mapped = [](WGPUBufferMapAsyncStatus status, void* counted) {
        static_cast<Countdown*>(counted)->count(status == WGPUBufferMapAsyncStatus_Success);
        host::note_change();
    };
    wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, bytes, on_mapped, &countdown);
}

void poll_device(WGPUDevice /*device*/) {}
double seconds_per_tick(WGPUQueue /*queue*/) { return 1e-9; }

// The browser shows a canvas's texture when control returns to it.
bool present(WGPUSurface /*surface*/) { return true; }

}  // namespace lanewise::webgpu
