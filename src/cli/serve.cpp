// lanewise serve: an OpenAI-compatible HTTP server for one language model.

#include "cli/model_flags.hpp"
#include "cli/server/http_server.hpp"
#include "llm/model/loaded_model.hpp"
#include "message/message.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace lanewise::cli {
namespace {

constexpr std::uint32_t max_queue = 4096;

struct ServeSettings {
    ModelFlags model{.options = {.parallel = 32}};
    server::Settings server;
    std::string alias;
    std::uint32_t queue = 128;
};

/// Clients need not learn where the file lies.
std::string public_name(const std::string& name) {
    std::error_code ignored;
    if (!std::filesystem::exists(name, ignored)) return name;
    std::filesystem::path path = std::filesystem::absolute(name, ignored).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    return (path.extension() == ".gguf" ? path.stem() : path.filename()).string();
}

Result<void> serve(ServeSettings options) {
    if (options.server.port > UINT16_MAX)
        return failure(ErrorKind::invalid_argument, "--port must be from 0 to {}", UINT16_MAX);
    if (options.queue > max_queue)
        return failure(ErrorKind::invalid_argument, "--queue must be from 0 to {}", max_queue);
    if (const char* key = std::getenv("LANEWISE_API_KEY"); key != nullptr && options.server.api_key.empty())
        options.server.api_key = key;
    // A port that is taken is reported before a long download.
    server::HttpServer http = LW_TRY(server::HttpServer::bind(options.server));

    const Device device = LW_TRY(Device::open(options.model.device));
    const llm::ModelOptions settings = options.model.model_options();
    llm::EngineOptions engine = llm::engine_options(settings);
    engine.commits_cache = true;
    const auto model = LW_TRY(
        llm::detail::LoadedModel::load(device, LW_TRY(llm::ModelSource::open(options.model.name, settings)), engine));
    if (!LW_TRY(model->chat())->has_own_template()) {
        std::fputs(
            "lanewise: warning: the model has no chat template, so a plain one serves; --chat-template names another\n",
            stderr);
    }
    const llm::Capacity& capacity = model->capacity();
    std::fprintf(stderr, "%s on %s: %u requests at once, a context of %u tokens, and a cache of %u\n",
                 options.model.name.c_str(), device.info().name.c_str(), capacity.texts, capacity.context,
                 capacity.pages * llm::page_cells);
    server::Service service(model, options.alias.empty() ? public_name(options.model.name) : options.alias,
                            capacity.texts + options.queue);
    return http.run(service);
}

}  // namespace

Command serve_command() {
    const auto options = std::make_shared<ServeSettings>();
    std::vector<Option> flags = options->model.flags_for_chat();
    flags.append_range(std::vector<Option>{
        {"--host", "The address to listen on", &options->server.host},
        {"--port", "0 takes any free one", &options->server.port},
        {"--api-key", "The bearer token that clients must send (default: LANEWISE_API_KEY, or none)",
         &options->server.api_key},
        {"--allow-origin", "A web page's origin that may call the server; may be repeated", &options->server.origins},
        {"--alias", "The model's name in replies (default: its file's)", &options->alias},
        {"--parallel", "Requests that are computed at once", &options->model.options.parallel},
        {"--queue", "Requests that may wait; more get 429", &options->queue},
        {"--max-request-bytes", "Larger requests get 413", &options->server.max_request_bytes},
        {"--cache-tokens", "What the key and value cache holds over all requests (default: suits the memory)",
         &options->model.options.cache_tokens},
    });
    return {"serve", "Serve a language model over OpenAI's HTTP interface", std::move(flags),
            [options] { return serve(*options); }};
}

}  // namespace lanewise::cli
