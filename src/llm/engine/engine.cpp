#include "llm/engine/engine.hpp"

#include "llm/engine/kernels/attention.hpp"
#include "runtime/internals.hpp"
#include "runtime/stream_state.hpp"

#include <algorithm>
#include <deque>

namespace lanewise::llm {
namespace {

/// The pass that the host waits for, and one behind it so that the device never idles.
constexpr std::uint32_t passes_in_flight = 2;

host::Until until_idle(const Stream& stream) { return (*detail::Internals::of(stream))->until_idle(); }

Result<void> write_zeros(const Stream& stream, const BufferSlice<float>& buffer) {
    const std::vector<float> zeros(std::min<std::size_t>(buffer.size(), 1 << 20));
    for (std::size_t first = 0; first < buffer.size(); first += zeros.size()) {
        const std::size_t count = std::min(zeros.size(), buffer.size() - first);
        LW_TRY(stream.write(LW_TRY(buffer.slice(first, count)), std::span(zeros).first(count)));
        LW_TRY(stream.wait());
    }
    return {};
}

/// Covers the steps from `first`.
void append_runs(std::vector<tensor::TokenRun>& runs, std::span<const Step> steps, std::uint32_t first,
                 std::uint32_t longest) {
    for (std::uint32_t index = first; index < steps.size(); ++index) {
        const bool continues = index != first && runs.back().count < longest &&
                               steps[index].text == steps[index - 1].text &&
                               steps[index].position == steps[index - 1].position + 1;
        if (!continues) runs.push_back({index});
        ++runs.back().count;
    }
}

}  // namespace

Result<Engine> Engine::load(const Device& device, const Checkpoint& checkpoint, const EngineOptions& options) {
    Engine engine(Launcher::for_device(device), checkpoint.config);
    Launcher& launcher = engine.launcher_;
    launcher.schedule = options.schedule.value_or(launcher.schedule);
    launcher.stream = LW_TRY(device.create_stream());

    Arena arena(device.info().max_buffer_bytes);
    Packer packer(launcher.stream, arena, std::min(options.max_shard_bytes, device.info().max_view_bytes));
    const std::uint32_t positions =
        std::min(options.context != 0 ? options.context : usual_context, checkpoint.config.context);
    const std::size_t max_embedding_bytes =
        device.info().kind == DeviceKind::cuda ? options.max_embedding_bytes : SIZE_MAX;
    const DeviceWeights shapes = LW_TRY(pack_weights(packer, checkpoint, positions, max_embedding_bytes));
    const Plan plan = LW_TRY(plan_capacity(device, launcher.schedule, checkpoint, shapes, arena.bytes(), options));
    LW_TRY(arena.allocate(device));
    engine.capacity_ = plan.capacity;
    engine.weights_ = LW_TRY(pack_weights(packer, checkpoint, positions, max_embedding_bytes));
    engine.space_ = LW_TRY(Workspace::create(device, checkpoint.config, plan.heads, plan.capacity));
    if (options.commits_cache && device.info().kind == DeviceKind::cpu) {
        for (const BufferSlice<float>& cache : engine.space_.caches) LW_TRY(write_zeros(launcher.stream, cache));
    }
    engine.returns_ = LW_TRY(device.create_stream());
    engine.returned_ = LW_TRY(device.alloc_pinned<std::uint32_t>(engine.space_.drawn.size()));
    engine.logits_ = LW_TRY(device.alloc_pinned<float>(checkpoint.config.vocabulary));
    engine.pages_.resize(engine.space_.pages.size());
    // A browser tells of any error at the first pass.
    if (host::may_block()) LW_TRY(launcher.stream.wait());
    return engine;
}

Result<void> Engine::set_pages(std::uint32_t text, std::span<const std::uint32_t> pages) {
    const std::size_t list = std::size_t{text} * capacity_.pages_per_text();
    const auto same =
        static_cast<std::size_t>(std::ranges::mismatch(pages, std::span(pages_).subspan(list)).in1 - pages.begin());
    const auto changed = pages.subspan(same);
    if (changed.empty()) return {};
    LW_TRY(launcher_.stream.write(LW_TRY(space_.pages.slice(list + same, changed.size())), changed));
    std::ranges::copy(changed, &pages_[list + same]);
    return {};
}

Result<PassKind> Engine::upload(std::span<const Step> steps, std::uint32_t outputs) {
    std::vector<Progress> progress;
    progress.reserve(steps.size());
    for (const Step& step : steps) {
        Progress& own = progress.emplace_back(progress_of(step));
        own.pages = step.text * capacity_.pages_per_text();
        own.cell = pages_[own.pages + step.position / page_cells] * page_cells + step.position % page_cells;
    }
    LW_TRY(launcher_.stream.write(space_.progress, progress));

    PassKind kind{{static_cast<std::uint32_t>(steps.size())},
                  {outputs},
                  std::ranges::max(steps, {}, &Step::position).position + 1};
    if (!capacity_.has_tensor_cores) return kind;
    const std::uint32_t longest = tensor::longest_run(space_.heads);
    std::vector<tensor::TokenRun> runs;
    append_runs(runs, steps.first(outputs), 0, longest);
    kind.outputs.runs = runs.size();
    append_runs(runs, steps, outputs, longest);
    kind.all.runs = runs.size();
    LW_TRY(launcher_.stream.write(space_.runs, runs));
    return kind;
}

Result<void> Engine::queue_lone_pass(std::uint32_t outputs, std::uint32_t position) {
    const bool is_long = launcher_.schedule != Schedule::cpu && position >= long_context;
    const std::uint32_t runs = capacity_.has_tensor_cores ? 1 : 0;
    const PassKind kind{{1, runs}, {outputs, runs}, is_long ? capacity_.context : 1};
    std::optional<Recording>& pass = passes_[2 * outputs + is_long];
    if (!pass)
        pass = LW_TRY(launcher_.stream.record([&] { return issue_pass(launcher_, config_, weights_, space_, kind); }));
    return pass->replay();
}

Task<Result<std::vector<std::uint32_t>>> Engine::run_async(std::span<const Step> steps, std::uint32_t outputs) {
    const PassKind kind = LW_CO_TRY(upload(steps, outputs));
    LW_CO_TRY(steps.size() == 1 ? queue_lone_pass(outputs, steps.front().position)
                                : issue_pass(launcher_, config_, weights_, space_, kind));
    LW_CO_TRY(launcher_.stream.copy(returned_, space_.drawn));
    co_await until_idle(launcher_.stream);
    LW_CO_TRY(launcher_.stream.wait());
    std::vector<std::uint32_t> tokens(outputs);
    for (std::uint32_t index = 0; index < outputs; ++index)
        tokens[index] = returned_.span()[drawn_index(index, steps[index].position)];
    co_return tokens;
}

Task<Result<std::span<float>>> Engine::logits_async(std::uint32_t output) {
    const std::size_t size = config_.vocabulary;
    LW_CO_TRY(launcher_.stream.copy(logits_, LW_CO_TRY(space_.logits.slice(output * size, size))));
    co_await until_idle(launcher_.stream);
    LW_CO_TRY(launcher_.stream.wait());
    co_return logits_.span();
}

Result<Event> Engine::queue_token(std::uint32_t position) {
    LW_TRY(queue_lone_pass(1, position));
    LW_TRY(returns_.wait_for(LW_TRY(launcher_.stream.mark())));
    const std::uint32_t place = drawn_index(0, position);
    LW_TRY(returns_.copy(LW_TRY(returned_.slice(place, 1)), LW_TRY(space_.drawn.slice(place, 1))));
    return returns_.mark();
}

Task<Result<void>> Engine::continue_text_async(Step first, std::uint32_t count, OnToken on_token) {
    LW_CO_TRY(upload({&first, 1}, 1));
    std::deque<Event> in_flight;
    const std::uint32_t end = first.position + count;
    for (std::uint32_t position = first.position, queued = position; position < end; ++position) {
        for (; queued < std::min(position + passes_in_flight, end); ++queued)
            in_flight.push_back(LW_CO_TRY(queue_token(queued)));
        co_await host::Until([&] { return in_flight.front().done(); });
        LW_CO_TRY(in_flight.front().wait());
        in_flight.pop_front();
        const std::uint32_t token = returned_.span()[drawn_index(0, position)];
        if (!on_token(token) || token == no_token) break;
    }
    co_await until_idle(launcher_.stream);
    LW_CO_TRY(launcher_.stream.wait());
    co_await until_idle(returns_);
    co_return returns_.wait();
}

}  // namespace lanewise::llm
