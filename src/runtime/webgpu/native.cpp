// platform.hpp, for wgpu-native.

#include "message/message.hpp"
#include "runtime/host/limits.hpp"
#include "runtime/host/system.hpp"
#include "runtime/webgpu/platform.hpp"
#include "runtime/webgpu/vulkan.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace lanewise::webgpu {
namespace {

constexpr std::uint32_t guessed_subgroup_size = 32;
constexpr auto subgroup_feature = static_cast<WGPUFeatureName>(WGPUNativeFeature_Subgroup);

std::string_view view_of(WGPUStringView string) {
    if (string.data == nullptr) return {};
    return {string.data, string.length == WGPU_STRLEN ? std::strlen(string.data) : string.length};
}

/// Removes ":NUMBER" from the end of `place`.
std::optional<std::uint32_t> take_last_number(std::string_view& place) {
    const std::size_t colon = place.rfind(':');
    std::uint32_t number = 0;
    if (colon == std::string_view::npos) return std::nullopt;
    if (std::from_chars(place.data() + colon + 1, place.data() + place.size(), number).ec != std::errc())
        return std::nullopt;
    place = place.substr(0, colon);
    return number;
}

std::optional<SourceLocation> location_in(std::string_view message) {
    // wgpuShaderModuleGetCompilationInfo aborts, so the place is taken from the excerpt's heading: "┌─ wgsl:3:11".
    const std::size_t heading = message.find("┌─ ");
    if (heading == std::string_view::npos) return std::nullopt;
    std::string_view place = message.substr(heading, message.find('\n', heading) - heading);
    const std::optional<std::uint32_t> column = take_last_number(place);
    const std::optional<std::uint32_t> line = take_last_number(place);
    if (!line || !column) return std::nullopt;
    return SourceLocation{.line = *line, .column = *column};
}

Error error_from(WGPUErrorType type, WGPUStringView message) {
    std::string_view words = view_of(message);
    words = words.substr(0, words.find_last_not_of(" \n") + 1);
    if (const std::size_t cause = words.find("Caused by:\n"); cause != std::string_view::npos) {
        words.remove_prefix(std::min(words.find_first_not_of(" \n", cause + std::strlen("Caused by:")), words.size()));
    }
    // The name of the C function means nothing to one who did not call it.
    if (words.starts_with("In wgpu") && words.contains('\n'))
        words.remove_prefix(words.find_first_not_of(" \n", words.find('\n')));
    // wgpu files these two under validation where another error wraps them. A shader's text may be quoted earlier.
    ErrorKind kind = ErrorKind::invalid_argument;
    if (words.ends_with("device is lost")) kind = ErrorKind::device_lost;
    if (type == WGPUErrorType_OutOfMemory || words.ends_with("Not enough memory left."))
        kind = ErrorKind::out_of_memory;
    return {kind, std::string(words), location_in(words)};
}

struct FoundAdapter {
    Adapter adapter;
    WGPUAdapterType type;
};

FoundAdapter describe_adapter(WGPUInstance instance, WGPUAdapter handle, const std::vector<VulkanCard>& cards) {
    WGPUAdapterInfo facts{.adapterType = WGPUAdapterType_Unknown};
    WGPULimits limits{};
    api().AdapterGetInfo(handle, &facts);
    api().AdapterGetLimits(handle, &limits);
    const auto card = std::ranges::find_if(cards, [&](const VulkanCard& each) {
        return each.vendor_id == facts.vendorID && each.device_id == facts.deviceID;
    });
    const VulkanCard known = card != cards.end() ? *card : VulkanCard{};

    DeviceInfo info{.model = std::string(view_of(facts.device)), .kind = DeviceKind::webgpu};
    info.is_software = facts.adapterType == WGPUAdapterType_CPU;
    info.compute_units = known.compute_units != 0 ? known.compute_units : guessed_compute_units;
    info.memory_bytes = known.memory_bytes != 0 ? known.memory_bytes : guessed_memory_bytes;
    if (info.is_software) {
        info.compute_units = host::thread_count().value_or(1);
        info.memory_bytes = std::min(info.memory_bytes, host::memory_limit());
    }
    // NVIDIA's driver allows a buffer of any size, but no allocation to hold it of over about 4 GiB. wgpu pads a
    // buffer.
    const std::size_t most_bytes = known.max_allocation_bytes != 0 ? known.max_allocation_bytes - 1 : SIZE_MAX;
    apply_limits(limits, std::min(info.memory_bytes, most_bytes), info);
    if (api().AdapterHasFeature(handle, subgroup_feature) != 0) {
        info.subgroup_size = known.subgroup_size != 0 ? known.subgroup_size : guessed_subgroup_size;
    }
    const bool has_timestamps = api().AdapterHasFeature(handle, WGPUFeatureName_TimestampQuery) != 0;
    const WGPUAdapterType type = facts.adapterType;
    api().AdapterInfoFreeMembers(facts);
    return {{instance, handle, limits, has_timestamps, std::move(info)}, type};
}

Result<std::vector<Adapter>> find_adapters() {
    if (!library()) return std::unexpected(library().error());
    const LavapipeOffer offer(api().folder);
    // OpenGL would list each GPU a second time, and writes to standard error where there is no display.
    const WGPUInstanceExtras extras{.chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
                                    .backends = WGPUInstanceBackend_Primary};
    const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
    WGPUInstance instance = api().CreateInstance(&descriptor);
    if (instance == nullptr) return failure(ErrorKind::driver, "webgpu: wgpu-native did not start; use the cpu device");

    std::vector<WGPUAdapter> handles(api().InstanceEnumerateAdapters(instance, nullptr, nullptr));
    if (handles.empty()) return std::vector<Adapter>();
    api().InstanceEnumerateAdapters(instance, nullptr, handles.data());
    const std::vector<VulkanCard> cards = vulkan_cards();
    std::vector<FoundAdapter> found;
    found.reserve(handles.size());
    for (WGPUAdapter handle : handles) found.push_back(describe_adapter(instance, handle, cards));

    const std::vector<std::string> extensions = vulkan_extensions();
    std::vector<Adapter> ordered;
    for (const WGPUAdapterType type :
         {WGPUAdapterType_DiscreteGPU, WGPUAdapterType_IntegratedGPU, WGPUAdapterType_Unknown, WGPUAdapterType_CPU}) {
        for (FoundAdapter& each : found) {
            if (each.type != type) continue;
            each.adapter.info.name = text("webgpu:{}", ordered.size());
            each.adapter.vulkan_extensions = extensions;
            ordered.push_back(each.adapter);
        }
    }
    return ordered;
}

}  // namespace

const Result<std::vector<Adapter>>& adapters() {
    static const auto& found = *new Result<std::vector<Adapter>>(find_adapters());
    return found;
}

bool may_have_hardware() {
    constexpr const char* nodes[] = {"/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"};
    return host::is_windows || host::is_apple || host::is_android || std::ranges::any_of(nodes, host::file_exists);
}

Result<WGPUDevice> request_device(const Adapter& adapter, DeviceListener& listener) {
    std::vector<WGPUFeatureName> features{WGPUFeatureName_TimestampQuery,
                                          WGPUFeatureName_ShaderF16,
                                          WGPUFeatureName_Float32Filterable,
                                          WGPUFeatureName_IndirectFirstInstance,
                                          subgroup_feature,
                                          static_cast<WGPUFeatureName>(WGPUNativeFeature_SubgroupBarrier)};
    std::erase_if(features, [&](WGPUFeatureName name) { return api().AdapterHasFeature(adapter.handle, name) == 0; });
    const auto on_loss = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* hearer, void*) {
        static_cast<DeviceListener*>(hearer)->on_error({ErrorKind::device_lost, std::string(view_of(message))});
    };
    const auto on_error = [](const WGPUDevice*, WGPUErrorType type, WGPUStringView message, void* hearer, void*) {
        static_cast<DeviceListener*>(hearer)->on_error(error_from(type, message));
    };
    const WGPUDeviceDescriptor descriptor{
        .requiredFeatureCount = features.size(),
        .requiredFeatures = features.data(),
        .requiredLimits = &adapter.limits,
        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                   .callback = on_loss,
                                   .userdata1 = &listener},
        .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = &listener}};

    struct Answer {
        WGPUDevice device = nullptr;
        std::string message;
    } answer;
    const auto on_answer = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* into, void*) {
        *static_cast<Answer*>(into) = {device, std::string(view_of(message))};
    };
    // wgpu-native answers before it returns, as it does for an error scope.
    api().AdapterRequestDevice(
        adapter.handle, &descriptor,
        {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_answer, .userdata1 = &answer});
    if (answer.device != nullptr) return answer.device;
    return failure(ErrorKind::driver, "{} ({}) could not be opened: {}", adapter.info.name, adapter.info.model,
                   answer.message);
}

std::optional<Error> end_catching_errors(WGPUDevice device, const LateError& /*tell*/) {
    std::optional<Error> first;
    const auto on_pop = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView message, void* into, void*) {
        auto& error = *static_cast<std::optional<Error>*>(into);
        if (type != WGPUErrorType_NoError && !error) error = error_from(type, message);
    };
    const WGPUPopErrorScopeCallbackInfo callback{
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_pop, .userdata1 = &first};
    api().DevicePopErrorScope(device, callback);
    api().DevicePopErrorScope(device, callback);
    return first;
}

Owned<WGPUShaderModule> create_module(WGPUDevice device, const std::string& source, const LateError& /*tell*/) {
    const WGPUShaderSourceWGSL code{.chain = {.sType = WGPUSType_ShaderSourceWGSL},
                                    .code = {source.data(), source.size()}};
    const WGPUShaderModuleDescriptor descriptor{.nextInChain = &code.chain};
    return Owned<WGPUShaderModule>(api().DeviceCreateShaderModule(device, &descriptor));
}

void submit_commands(WGPUQueue queue, std::span<const WGPUCommandBuffer> list) {
    api().QueueSubmit(queue, list.size(), list.data());
}

bool present(WGPUSurface surface) { return api().SurfacePresent(surface) == WGPUStatus_Success; }

void await_submitted_work(WGPUQueue queue, Countdown& countdown) {
    const auto on_done = [](WGPUQueueWorkDoneStatus status, void* counted, void*) {
        static_cast<Countdown*>(counted)->count(status == WGPUQueueWorkDoneStatus_Success);
    };
    ++countdown.left;
    api().QueueOnSubmittedWorkDone(
        queue, {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_done, .userdata1 = &countdown});
}

void await_mapping(WGPUBuffer buffer, std::size_t bytes, Countdown& countdown) {
    const auto on_mapped = [](WGPUMapAsyncStatus status, WGPUStringView, void* counted, void*) {
        static_cast<Countdown*>(counted)->count(status == WGPUMapAsyncStatus_Success);
    };
    ++countdown.left;
    api().BufferMapAsync(buffer, WGPUMapMode_Read, 0, bytes,
                         {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_mapped, .userdata1 = &countdown});
}

void poll_device(WGPUDevice device) { api().DevicePoll(device, 0, nullptr); }

double seconds_per_tick(WGPUQueue queue) { return api().QueueGetTimestampPeriod(queue) * 1e-9; }

}  // namespace lanewise::webgpu
