#include <lanewise/nn/program.hpp>

#include "nn/optimise/draft.hpp"

namespace lanewise::nn {

struct detail::Executable {
    Recording recording;
    std::vector<Array> outputs;
    std::vector<std::string> steps;
    std::size_t work_bytes = 0;
};

Result<Program> Program::compile(const std::vector<Tensor>& outputs, const CompileOptions& options) {
    using namespace detail;
    Draft draft = LW_TRY(optimise(outputs, Purpose::inference, options));
    const Stream stream = Access::state(outputs.front())->stream();
    LW_TRY(fold_constants(stream, draft));
    auto executable = std::make_shared<Executable>();
    for (const Id id : draft.outputs) {
        Array& root = draft.values[draft.roots[id]].array;
        root.bytes = LW_TRY(stream.alloc<std::byte>(count_of(root.shape) * bytes_of(root.type)));
        executable->outputs.push_back(draft.array(id));
    }
    executable->work_bytes = LW_TRY(share_buffers(stream, draft));
    executable->recording = LW_TRY(stream.record([&] { return issue(stream, draft, draft.nodes); }));
    for (const Node& node : draft.nodes) executable->steps.push_back(node.operation.name);
    return Program(std::move(executable));
}

Result<void> Program::run() const { return executable_->recording.replay(); }
const std::vector<Array>& Program::outputs() const { return executable_->outputs; }
const std::vector<std::string>& Program::steps() const { return executable_->steps; }
std::size_t Program::work_bytes() const { return executable_->work_bytes; }

}  // namespace lanewise::nn
