#include "llm/jinja/template.hpp"

#include "llm/jinja/renderer.hpp"
#include "llm/jinja/variables.hpp"

namespace lanewise::llm::jinja {
namespace {

/// Runs `work` under a new budget, and turns what it throws into an error.
template <class Work>
auto guarded(std::string_view name, const Work& work) -> Result<decltype(work())> {
    Budget fresh;
    Fault fault;
    try {
        return work();
    } catch (Fault& thrown) {
        fault = std::move(thrown);
    } catch (const std::bad_alloc&) {
        fault = {ErrorKind::out_of_memory, "out of memory", fresh.line};
    }
    return std::unexpected(Error(fault.kind, std::string(name) + ':' + std::to_string(fault.line) + ": " + fault.cause,
                                 SourceLocation{std::string(name), fault.line}));
}

}  // namespace

Result<Template> Template::compile(std::string_view source, std::string_view name) {
    return guarded(name, [&] {
        if (source.size() > max_source_bytes) exceed(max_source_bytes, "bytes of source");
        auto program = std::make_shared<Program>();
        program->name = name;
        parse(source, *program);
        resolve(*program);
        return Template(std::move(program));
    });
}

Result<MarkedText> Template::render(const formats::JsonValue& variables,
                                    std::span<const std::string_view> trusted_paths) const {
    return guarded(program_->name, [&] {
        const Text output = Renderer(*program_, import_variables(variables, trusted_paths)).render();
        return output.marked();
    });
}

}  // namespace lanewise::llm::jinja
