#include "runtime/cuda/cuda.hpp"

#include "message/message.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/graph.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/program.hpp"
#include "runtime/cuda/queue.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

namespace lanewise::cuda {
namespace {

struct Card {
    DeviceHandle handle = 0;
    DeviceInfo info;
};

std::uint32_t count_cards(const Api& api) {
    int count = 0;
    return api.cuDeviceGetCount(&count) == Status::success ? static_cast<std::uint32_t>(count) : 0;
}

/// LANEWISE_CUDA_LEVEL lets a new GPU run the images of an older one.
Result<std::uint32_t> highest_level() {
    const char* variable = std::getenv("LANEWISE_CUDA_LEVEL");
    const std::string_view chosen = variable != nullptr ? variable : "";
    if (chosen.empty()) return UINT32_MAX;
    if (chosen == "sm_75") return 75;
    if (chosen == "sm_80") return 80;
    return failure(ErrorKind::invalid_argument, "LANEWISE_CUDA_LEVEL is '{}'; set it to sm_75 or sm_80, or unset it",
                   chosen);
}

Result<Card> describe_card(const Api& api, std::uint32_t ordinal) {
    Card card{.info = {.name = text("cuda:{}", ordinal), .kind = DeviceKind::cuda}};
    const auto check = [&](Status status) -> Result<void> {
        if (status == Status::success) return {};
        return failure(ErrorKind::driver, "{} does not answer: {}; check it with nvidia-smi", card.info.name,
                       describe(api, status));
    };
    const auto attribute = [&](DeviceAttribute which) -> Result<std::uint32_t> {
        int value = 0;
        LW_TRY(check(api.cuDeviceGetAttribute(&value, which, card.handle)));
        return static_cast<std::uint32_t>(value);
    };
    LW_TRY(check(api.cuDeviceGet(&card.handle, static_cast<int>(ordinal))));
    char model[256] = {};
    LW_TRY(check(api.cuDeviceGetName(model, sizeof model - 1, card.handle)));
    card.info.model = model;
    LW_TRY(check(api.cuDeviceTotalMem_v2(&card.info.memory_bytes, card.handle)));
    card.info.compute_units = LW_TRY(attribute(DeviceAttribute::multiprocessor_count));
    card.info.compute_capability = 10 * LW_TRY(attribute(DeviceAttribute::compute_capability_major));
    card.info.compute_capability += LW_TRY(attribute(DeviceAttribute::compute_capability_minor));
    card.info.compute_capability = std::min(card.info.compute_capability, LW_TRY(highest_level()));
    card.info.max_shared_bytes = LW_TRY(attribute(DeviceAttribute::max_shared_memory_per_block_optin));
    card.info.max_buffer_bytes = card.info.max_view_bytes = card.info.memory_bytes;
    card.info.max_group_size = detail::max_group_size;
    card.info.subgroup_size = 32;
    return card;
}

class Backend final : public detail::Backend {
public:
    Backend(const Api& api, ContextHandle context, Card card)
        : card_(std::move(card)), context_(api, context, card_.info.name) {}

    Result<void> start() {
        filling_ = LW_TRY(Queue::create(context_));
        return {};
    }

    Context& context() { return context_; }
    [[nodiscard]] const DeviceInfo& info() const override { return card_.info; }

    Result<std::size_t> free_memory() override {
        std::size_t free = 0;
        std::size_t total = 0;
        LW_TRY(context_.check(context_.enter().cuMemGetInfo_v2(&free, &total), "measure its memory"));
        return free;
    }

    Result<std::unique_ptr<detail::Memory>> allocate(detail::Place place, std::size_t bytes,
                                                     const void* contents) override {
        if (place == detail::Place::pinned) {
            std::unique_ptr<detail::Memory> memory = LW_TRY(allocate_pinned(context_, bytes));
            auto* block = reinterpret_cast<void*>(memory->address);
            contents != nullptr ? std::memcpy(block, contents, bytes) : std::memset(block, 0, bytes);
            return memory;
        }
        std::unique_ptr<detail::Memory> memory = LW_TRY(allocate_on_device(context_, bytes));
        const detail::Location start{memory.get(), 0};
        const std::scoped_lock lock(filling_mutex_);
        LW_TRY(contents != nullptr ? filling_->write(start, {static_cast<const std::byte*>(contents), bytes})
                                   : filling_->zero(start, bytes));
        LW_TRY(filling_->finish());
        return memory;
    }

    Result<std::unique_ptr<detail::Memory>> allocate_unfilled(detail::Place place, std::size_t bytes) override {
        return place == detail::Place::pinned ? allocate_pinned(context_, bytes) : allocate_on_device(context_, bytes);
    }

    [[nodiscard]] std::optional<std::uint32_t> rank(const detail::KernelImage& image) const override {
        const std::uint32_t capability = card_.info.compute_capability;
        const bool exact = (image.flags & detail::image_exact_architecture) != 0;
        const bool runs = exact ? image.level == capability : image.level <= capability;
        if (image.kind != detail::ImageKind::ptx || !runs) return std::nullopt;
        return image.level * 2 + (exact ? 1 : 0);
    }

    Result<std::unique_ptr<detail::Program>> load(const detail::KernelInfo& kernel, const detail::KernelImage& image,
                                                  std::uint32_t group_size) override {
        return load_program(context_, kernel, image, group_size, card_.info);
    }

    Result<std::unique_ptr<detail::Queue>> create_queue() override { return Queue::create(context_); }

    Result<std::shared_ptr<detail::Sequence>> prepare(detail::Queue& /*queue*/,
                                                      std::span<const detail::Command> commands) override {
        return build_graph(context_, commands);
    }

private:
    Card card_;
    Context context_;
    std::mutex filling_mutex_;
    std::unique_ptr<Queue> filling_;  ///< Gives new memory its contents, without waiting for any user's stream.
};

}  // namespace

std::vector<DeviceInfo> list_devices() {
    const Result<Api>& api = driver();
    if (!api) return {};
    std::vector<DeviceInfo> devices;
    for (std::uint32_t ordinal = 0, count = count_cards(*api); ordinal < count; ++ordinal) {
        if (const Result<Card> card = describe_card(*api, ordinal)) devices.push_back(card->info);
    }
    return devices;
}

Result<std::unique_ptr<detail::Backend>> open_backend(std::uint32_t ordinal) {
    const Result<Api>& api = driver();
    if (!api) return std::unexpected(api.error());
    if (const std::uint32_t count = count_cards(*api); ordinal >= count) {
        return failure(ErrorKind::not_found,
                       "there is no cuda:{}: the NVIDIA driver sees {} GPU{}; `lanewise devices` lists what is here",
                       ordinal, count, count == 1 ? "" : "s");
    }
    Card card = LW_TRY(describe_card(*api, ordinal));
    ContextHandle context = nullptr;
    if (const Status status = api->cuDevicePrimaryCtxRetain(&context, card.handle); status != Status::success) {
        return failure(status == Status::out_of_memory ? ErrorKind::out_of_memory : ErrorKind::driver,
                       "{} could not be opened: {}; see with nvidia-smi whether another process holds it",
                       card.info.name, describe(*api, status));
    }
    auto backend = std::make_unique<Backend>(*api, context, std::move(card));
    LW_TRY(backend->start());
    return backend;
}

Context& context_of(detail::Backend& backend) { return static_cast<Backend&>(backend).context(); }

}  // namespace lanewise::cuda
