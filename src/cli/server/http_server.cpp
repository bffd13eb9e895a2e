#include "cli/server/http_server.hpp"

#include "cli/server/completion.hpp"
#include "cli/server/connection_threads.hpp"
#include "cli/system/system.hpp"
#include "message/message.hpp"

// The usual 5 would make a burst of clients wait a second for the kernel to try again.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#include <httplib.h>

namespace lanewise::cli::server {
namespace {

using Handled = httplib::Server::HandlerResponse;

constexpr const char* page_html =
#include "page.html.inc"
    ;
constexpr const char* page_script =
#include "page.js.inc"
    ;
constexpr const char* page_policy =
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; connect-src 'self'; img-src data:; "
    "frame-ancestors 'none'";
constexpr const char* json_type = "application/json";

/// A connection holds a thread. These serve the idle ones, refusals and /health while the queue is full.
constexpr std::size_t spare_threads = 128, waiting_connections = 1024;
constexpr std::chrono::seconds stalled_client{30};
/// A body that is too large is read and dropped up to this size, since most clients hear no reply while they send.
constexpr std::uint64_t discarded_bytes = 1 << 30;

constexpr auto open_paths = std::to_array<std::string_view>({"/", "/page.js", "/health"});
constexpr auto completion_routes = std::to_array<std::pair<const char*, Route>>(
    {{"/v1/chat/completions", Route::chat}, {"/v1/completions", Route::text}});

class Connections final : public httplib::TaskQueue {
public:
    explicit Connections(std::size_t most_threads) : threads_(most_threads, waiting_connections) {}

    bool enqueue(std::function<void()> task) override { return threads_.add(std::move(task)); }
    void shutdown() override { threads_.finish(); }

private:
    ConnectionThreads threads_;
};

void fail(httplib::Response& response, const Fault& fault) {
    response.status = fault.status;
    if (fault.status == 429) response.set_header("Retry-After", "1");
    if (fault.status == 401) response.set_header("WWW-Authenticate", "Bearer");
    response.set_content(fault.json(), json_type);
}

Fault too_large(const Settings& settings) {
    return {413,
            text("the request is larger than the limit of {} bytes", settings.max_request_bytes),
            {},
            "request_too_large"};
}

bool is_completion(const httplib::Request& request) {
    return std::ranges::any_of(completion_routes, [&](const auto& route) { return request.path == route.first; });
}

/// The library would keep the whole body of any other request in memory.
bool may_be_routed(const httplib::Request& request) {
    if (request.method == "POST") return is_completion(request);
    const bool has_body =
        request.has_header("Transfer-Encoding") || request.get_header_value("Content-Length", "0") != "0";
    return (request.method == "GET" || request.method == "HEAD") && !has_body;
}

Handled guard(const Settings& settings, const httplib::Request& request, httplib::Response& response) {
    const std::string origin = request.get_header_value("Origin");
    std::optional<Fault> fault = check_origin(settings, origin, request.get_header_value("Host"));
    if (!origin.empty() && allows_origin(settings, origin)) {
        response.set_header("Access-Control-Allow-Origin", origin);
        response.set_header("Vary", "Origin");
        if (request.method == "OPTIONS") {
            response.set_header("Access-Control-Allow-Headers", "Authorization, *");
            response.status = 204;
            return Handled::Handled;
        }
    }
    if (!fault && !std::ranges::contains(open_paths, request.path))
        fault = check_key(settings, request.get_header_value("Authorization"));
    if (!fault && may_be_routed(request)) return Handled::Unhandled;
    response.status = 404;
    if (fault) fail(response, *fault);
    return Handled::Handled;
}

/// For what the library refuses by itself.
Handled explain(const Settings& settings, const httplib::Request& request, httplib::Response& response) {
    if (!response.body.empty()) return Handled::Unhandled;
    if (response.status == 404 && is_completion(request)) {
        response.set_header("Allow", "POST");
        fail(response, {405, "this route takes POST"});
    } else if (response.status == 413) {
        fail(response, too_large(settings));
    } else {
        fail(response, {response.status,
                        response.status == 404 ? "there is no such route" : httplib::status_message(response.status)});
    }
    return Handled::Handled;
}

/// The body is read here, whatever its type is said to be: the library would take curl's for a form.
void complete(const Settings& settings, Service& service, Route route, const httplib::Request& request,
              httplib::Response& response, const httplib::ContentReader& read) {
    if (request.is_multipart_form_data()) return fail(response, {415, "the request must be JSON, and not a form"});
    std::string body;
    std::uint64_t received = 0;
    const bool is_whole = read([&](const char* data, std::size_t size) {
        received += size;
        if (received <= settings.max_request_bytes) body.append(data, size);
        return true;
    });
    if (response.status == 413 || received > settings.max_request_bytes) return fail(response, too_large(settings));
    if (!is_whole)
        return fail(response, {400, "the request's body is cut short, or is in an encoding that is not supported"});

    Answer<Completion> started = Completion::start(service, route, body);
    if (!started) return fail(response, started.error());
    response.status = 200;
    if (!started->streams()) {
        const Answer<std::string> reply = started->collect(request.is_connection_closed);
        return reply ? response.set_content(*reply, json_type) : fail(response, reply.error());
    }
    response.set_header("Cache-Control", "no-cache");
    response.set_header("X-Accel-Buffering", "no");
    const auto completion = std::make_shared<Completion>(std::move(*started));
    response.set_chunked_content_provider("text/event-stream", [completion, has_left = request.is_connection_closed](
                                                                   std::size_t, httplib::DataSink& sink) {
        if (!completion->stream([&](std::string_view events) { return sink.write(events.data(), events.size()); },
                                has_left))
            return false;
        sink.done();
        return true;
    });
}

void add_routes(httplib::Server& server, const Settings& settings, Service& service) {
    using In = const httplib::Request&;
    using Out = httplib::Response&;
    using formats::JsonValue;
    for (const auto& [path, route] : completion_routes) {
        server.Post(path, [&, route](In request, Out response, const httplib::ContentReader& read) {
            complete(settings, service, route, request, response, read);
        });
    }
    server.Get("/v1/models", [&](In, Out response) {
        response.set_content(
            JsonValue(JsonValue::Object{{"object", "list"}, {"data", JsonValue::Array{service.description()}}}).dump(),
            json_type);
    });
    server.Get("/v1/models/(.{1,1024})", [&](In request, Out response) {
        if (request.matches[1] != service.name())
            return fail(response, {404, "there is no such model", "model", "model_not_found"});
        response.set_content(service.description().dump(), json_type);
    });
    server.Get("/health", [&](In, Out response) {
        if (service.is_draining()) return fail(response, {503, "the server is shutting down"});
        response.set_content(R"({"status":"ok"})", json_type);
    });
    server.Get("/metrics", [&](In, Out response) {
        response.set_content(service.report(), "text/plain; version=0.0.4; charset=utf-8");
    });
    server.Get("/", [](In, Out response) {
        response.set_header("Content-Security-Policy", page_policy);
        response.set_content(page_html, "text/html; charset=utf-8");
    });
    server.Get("/page.js",
               [](In, Out response) { response.set_content(page_script, "text/javascript; charset=utf-8"); });

    server.set_pre_routing_handler([&](In request, Out response) { return guard(settings, request, response); });
    server.set_error_handler([&](In request, Out response) { return explain(settings, request, response); });
    server.set_exception_handler([](In, Out response, const std::exception_ptr&) {
        fail(response, {500, "the server could not finish the request"});
    });
    server.set_post_routing_handler([&](In request, Out response) {
        service.metrics().count_reply(is_completion(request) ? request.path : "other", response.status);
    });
}

}  // namespace

Result<HttpServer> HttpServer::bind(const Settings& settings) {
    HttpServer http;
    http.settings_ = settings;
    http.server_ = std::make_shared<httplib::Server>();
    httplib::Server& server = *http.server_;
    // The library's own choice, SO_REUSEPORT, would let two servers share the port and its clients.
    server.set_socket_options(system::claim_port_alone);
    server.set_tcp_nodelay(true)
        .set_payload_max_length(std::max(settings.max_request_bytes, discarded_bytes))
        .set_write_timeout(stalled_client);
    server.set_default_headers({{"X-Content-Type-Options", "nosniff"}});

    std::ignore = system::take_bind_error();
    const int wanted = static_cast<int>(settings.port);
    const int port = wanted == 0                                  ? server.bind_to_any_port(settings.host)
                     : server.bind_to_port(settings.host, wanted) ? wanted
                                                                  : -1;
    if (port < 0) {
        const std::error_code cause = system::take_bind_error();
        return failure(ErrorKind::io, "cannot listen on {} port {}: {}", settings.host, wanted,
                       cause ? cause.message() : "the host is not known");
    }
    http.settings_.port = static_cast<std::uint32_t>(port);
    return http;
}

Result<void> HttpServer::run(Service& service) {
    httplib::Server& server = *server_;
    add_routes(server, settings_, service);
    server.new_task_queue = [&] { return new Connections(service.max_choices() + spare_threads); };
    if (const std::error_code error = system::catch_first_stop_signal())
        return failure(ErrorKind::io, "the server cannot wait for a signal to stop: {}", error.message());

    const std::string& host = settings_.host;
    if (!is_loopback(host) && settings_.api_key.empty())
        std::fputs("lanewise: warning: with no --api-key, whoever reaches this address can use the model\n", stderr);
    std::fprintf(stderr, "listening on http://%s:%u\n", (host.contains(':') ? "[" + host + "]" : host).c_str(),
                 settings_.port);
    bool has_listened = false;
    std::thread listener([&] {
        has_listened = server.listen_after_bind();
        system::ask_to_stop();
    });
    system::wait_until_asked_to_stop();

    // Stopping the library first would cut the streams.
    std::fputs("finishing the open requests\n", stderr);
    service.drain();
    server.wait_until_ready();
    server.stop();
    listener.join();
    if (!has_listened) return failure(ErrorKind::io, "the server can no longer accept connections");
    return {};
}

}  // namespace lanewise::cli::server
