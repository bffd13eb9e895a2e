#include "runtime/webgpu/timeline.hpp"

#include "message/message.hpp"
#include "runtime/host/event_loop.hpp"
#include "runtime/host/parallel_copy.hpp"
#include "runtime/host/wakeup.hpp"
#include "wgsl_interface/bindings.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

namespace lanewise::webgpu {
namespace {

constexpr std::size_t staging_bytes = 4 * Timeline::most_staged_bytes;
/// A submission costs the host about as much as ten dispatches.
constexpr std::size_t commands_per_batch = 64;
constexpr std::size_t most_running_batches = 256;
constexpr std::size_t most_running_bytes = 4 * transfer_bytes;

/// A wait as short as a token's is spun through, unless the kernels need the host's cores. A longer one naps.
constexpr host::Microseconds hardware_spin{20'000};
constexpr host::Microseconds software_spin{200};
constexpr std::uint32_t nap_microseconds = 100;

}  // namespace

Result<void> Timeline::open() {
    constexpr BufferUsage usage =
        WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    staging_ = LW_TRY(context_.make_buffer(usage, staging_bytes));
    return {};
}

Result<void> Timeline::make_room(std::size_t bytes) {
    return staged_.size() + bytes > staging_bytes ? submit() : Result<void>();
}

Position Timeline::stage(std::span<const std::byte> bytes) {
    const Position start{&staging_, staged_.size()};
    staged_.insert(staged_.end(), bytes.begin(), bytes.end());
    staged_.resize(round_up(staged_.size(), binding_alignment));
    return start;
}

WGPUCommandEncoder Timeline::open_encoder() {
    if (!encoder_) encoder_.reset(api().DeviceCreateCommandEncoder(context_.device(), nullptr));
    ++open_->commands;
    return encoder_.get();
}

void Timeline::end_pass() {
    if (pass_) api().ComputePassEncoderEnd(pass_.get());
    pass_.reset();
}

void Timeline::finish_encoder() {
    end_pass();
    if (encoder_) finished_.emplace_back(api().CommandEncoderFinish(encoder_.get(), nullptr));
    encoder_.reset();
}

std::unexpected<Error> Timeline::abandon_batch(const Error& cause) {
    // Any stream may have had work in the batch, and none may take its buffers' old contents for results.
    return context_.lose(text("queued work could not be submitted: {}", cause.message()));
}

Result<void> Timeline::check_shared(const std::function<void()>& calls) {
    // A browser's word on the batch is only that it holds an invalid object. The word on that object came before.
    const Result<void> outcome = context_.checked(
        std::cref(calls), [this](const Error& error) { abandon_batch(context_.take_stray_error().error_or(error)); });
    return outcome ? outcome : abandon_batch(outcome.error());
}

WGPUCommandEncoder Timeline::encoder() {
    end_pass();
    return open_encoder();
}

Result<void> Timeline::encode_apart(const std::function<void(WGPUCommandEncoder)>& encode) {
    Owned<WGPUCommandBuffer> commands;
    LW_TRY(context_.checked([&] {
        const Owned<WGPUCommandEncoder> own(api().DeviceCreateCommandEncoder(context_.device(), nullptr));
        encode(own.get());
        commands.reset(api().CommandEncoderFinish(own.get(), nullptr));
    }));
    LW_TRY(check_shared([&] { finish_encoder(); }));
    finished_.push_back(std::move(commands));
    ++open_->commands;
    return {};
}

Result<void> Timeline::dispatch(const Dispatch& dispatch, const std::shared_ptr<FaultWord>& fault) {
    // A browser has not yet said whether it accepts a user's shader and bindings.
    if (host::is_browser && !dispatch.pipeline->is_generated)
        return encode_apart([&](WGPUCommandEncoder own) { dispatch.encode_as_pass(own); });
    WGPUCommandEncoder outer = open_encoder();
    if (!pass_) pass_.reset(api().CommandEncoderBeginComputePass(outer, nullptr));
    dispatch.encode(pass_.get());
    if (dispatch.reports_faults && !std::ranges::contains(faults_, fault)) faults_.push_back(fault);
    return {};
}

void Timeline::copy(Position to, Position from, std::size_t bytes) {
    api().CommandEncoderCopyBufferToBuffer(encoder(), from.buffer->handle.get(), from.offset, to.buffer->handle.get(),
                                           to.offset, bytes);
}

Result<void> Timeline::write(Position to, std::span<const std::byte> bytes) {
    return write_with(bytes.size(), [&] {
        api().QueueWriteBuffer(context_.queue(), to.buffer->handle.get(), to.offset, bytes.data(), bytes.size());
    });
}

Result<void> Timeline::write_with(std::size_t bytes, const std::function<void()>& call) {
    // The queue writes before the next batch that it is given.
    LW_TRY(submit());
    LW_TRY(context_.checked(std::cref(call)));
    open_encoder();
    open_->transferred_bytes += bytes;
    return submit();
}

Result<void> Timeline::read(std::span<std::byte> to, Position from) {
    LW_TRY(open_->readbacks.add(pool_, encoder(), from, to.size(), [to](std::span<const std::byte> bytes) {
        host::parallel_copy(to.data(), bytes.data(), bytes.size());
    }));
    open_->destinations.emplace_back(to);
    open_->transferred_bytes += to.size();
    return {};
}

void Timeline::at_end(std::function<void()> action) {
    open_encoder();
    open_->actions.push_back(std::move(action));
}

std::uint64_t Timeline::last_to_fill(std::span<const std::byte> memory) const {
    const auto fills = [&](const Batch& batch) {
        return std::ranges::any_of(batch.destinations, [&](std::span<const std::byte> filled) {
            return std::less()(filled.data(), std::to_address(memory.end())) &&
                   std::less()(memory.data(), std::to_address(filled.end()));
        });
    };
    if (fills(*open_)) return submitted_ + 1;
    for (std::size_t count = running_.size(); count > 0; --count) {
        if (fills(*running_[count - 1])) return ended_ + count;
    }
    return 0;
}

Result<void> Timeline::collect_faults() {
    for (const std::shared_ptr<FaultWord>& fault : std::exchange(faults_, {})) {
        const auto keep_first = [fault](std::span<const std::byte> bytes) {
            wgsl_interface::FaultRecord record{};
            std::memcpy(&record, bytes.data(), sizeof record);
            std::uint64_t none = 0;
            fault->word.compare_exchange_strong(none, std::uint64_t{record.image_tag} << 32 | record.site);
        };
        LW_TRY(open_->readbacks.add(pool_, encoder(), {&fault->record, 0}, fault->record.bytes, keep_first));
        api().CommandEncoderClearBuffer(encoder(), fault->record.handle.get(), 0, fault->record.bytes);
    }
    return {};
}

Result<void> Timeline::submit() {
    LW_TRY(context_.usable());
    if (open_->commands == 0) {
        staged_.clear();
        return {};
    }
    if (const Result<void> collected = collect_faults(); !collected) return abandon_batch(collected.error());
    // wgpu-native aborts when it is given invalid commands, so they are judged first.
    LW_TRY(check_shared([&] {
        finish_encoder();
        if (staged_.empty()) return;
        api().QueueWriteBuffer(context_.queue(), staging_.handle.get(), 0, staged_.data(), staged_.size());
    }));

    std::vector<WGPUCommandBuffer> list(finished_.size());
    std::ranges::transform(finished_, list.begin(), &Owned<WGPUCommandBuffer>::get);
    submit_commands(context_.queue(), list);
    await_submitted_work(context_.queue(), open_->countdown);
    open_->readbacks.map(open_->countdown);
    running_bytes_ += open_->transferred_bytes;
    running_.push_back(std::exchange(open_, std::make_unique<Batch>()));
    ++submitted_;
    finished_.clear();
    staged_.clear();
    retire();
    return context_.usable();
}

Result<void> Timeline::pace(Lock& lock) {
    if (running_.empty() || open_->commands >= commands_per_batch || open_->transferred_bytes >= transfer_bytes / 2) {
        LW_TRY(submit());
    }
    while ((running_.size() > most_running_batches || running_bytes_ > most_running_bytes) && host::may_block())
        LW_TRY(wait(lock, ended_ + 1));
    return {};
}

void Timeline::retire() {
    while (!running_.empty() && running_.front()->countdown.left == 0 && context_.usable()) {
        Batch& batch = *running_.front();
        if (batch.countdown.failed) {
            context_.lose("work that was submitted did not end");
            return;
        }
        batch.readbacks.deliver(pool_);
        for (const std::function<void()>& action : batch.actions) action();
        running_bytes_ -= batch.transferred_bytes;
        running_.pop_front();
        ++ended_;
    }
}

bool Timeline::has_ended(std::uint64_t batch) {
    if (batch > ended_ && batch <= submitted_ && context_.usable()) {
        poll_device(context_.device());
        retire();
    }
    return batch <= ended_ || !context_.usable();
}

Result<void> Timeline::wait(Lock& lock, std::uint64_t batch) {
    if (batch > submitted_) LW_TRY(submit());
    if constexpr (host::is_browser) {
        LW_TRY(host::page::block_until([&] { return has_ended(batch); }));
    } else {
        spin_until_ended(lock, batch);
    }
    return context_.usable();
}

void Timeline::spin_until_ended(Lock& lock, std::uint64_t batch) {
    const host::Microseconds spin = context_.info().is_software ? software_spin : hardware_spin;
    for (const host::Clock::time_point start = host::Clock::now(); !has_ended(batch);) {
        lock.unlock();
        if (host::Clock::now() - start < spin) {
            for (int pass = 0; pass < 64; ++pass) host::pause_briefly();
            host::yield();
        } else {
            host::nap(nap_microseconds);
        }
        lock.lock();
    }
}

void Timeline::settle(Lock& lock) { std::ignore = wait(lock, submitted_); }

}  // namespace lanewise::webgpu
