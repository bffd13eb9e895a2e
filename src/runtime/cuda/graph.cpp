#include "runtime/cuda/graph.hpp"

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/program.hpp"

#include <mutex>
#include <variant>

namespace lanewise::cuda {
namespace {

/// Earlier drivers cannot capture a programmatic dependent launch.
constexpr int first_driver_with_overlap_in_graphs = 12030;

/// The driver defers freeing a graph that is still running.
struct Graph final : detail::Sequence {
    explicit Graph(Context& context) : executable(context) {}
    OwnedExecutableGraph executable;
};

Result<void> issue_all(const Context& context, StreamHandle stream, std::span<const detail::Command> commands) {
    const bool can_overlap = driver_version(context.api) >= first_driver_with_overlap_in_graphs;
    bool follows_launch = false;
    for (const detail::Command& command : commands) {
        const auto* call = std::get_if<detail::KernelCall>(&command);
        LW_TRY(call != nullptr ? issue(context, stream, *call, can_overlap && follows_launch)
                               : issue(context, stream, std::get<detail::Copy>(command)));
        follows_launch = call != nullptr;
    }
    return {};
}

Result<OwnedGraph> capture(Context& context, StreamHandle stream, std::span<const detail::Command> commands) {
    OwnedGraph graph(context);
    const Api& api = context.enter();
    const std::scoped_lock lock(context.capture_mutex);
    LW_TRY(context.check(api.cuStreamBeginCapture_v2(stream, CaptureMode::relaxed), "begin a graph"));
    const Result<void> issued = issue_all(context, stream, commands);
    const Status ended = api.cuStreamEndCapture(stream, graph.out());
    LW_TRY(issued);
    LW_TRY(context.check(ended, "capture a graph"));
    return graph;
}

}  // namespace

Result<std::shared_ptr<detail::Sequence>> build_graph(Context& context, std::span<const detail::Command> commands) {
    const OwnedStream stream = LW_TRY(create_stream(context));
    const OwnedGraph captured = LW_TRY(capture(context, stream.get(), commands));
    auto graph = std::make_shared<Graph>(context);
    const Api& api = context.enter();
    LW_TRY(context.check(api.cuGraphInstantiateWithFlags(graph->executable.out(), captured.get(), 0), "build a graph"));
    LW_TRY(context.check(api.cuGraphUpload(graph->executable.get(), stream.get()), "upload a graph"));
    LW_TRY(context.check(api.cuStreamSynchronize(stream.get()), "upload a graph"));
    return graph;
}

Result<void> issue(const Context& context, StreamHandle stream, const detail::Sequence& graph) {
    const ExecutableGraphHandle executable = static_cast<const Graph&>(graph).executable.get();
    return context.check(context.enter().cuGraphLaunch(executable, stream), "replay a recording");
}

}  // namespace lanewise::cuda
