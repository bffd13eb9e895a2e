#include "llm/hub/mock_hub.hpp"

#include <httplib.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace lanewise::test {
namespace {

struct Listener {
    httplib::Server server;
    std::thread thread;
    std::string origin;

    void start() {
        origin = "http://127.0.0.1:" + std::to_string(server.bind_to_any_port("127.0.0.1"));
        thread = std::thread([this] { server.listen_after_bind(); });
        server.wait_until_ready();
    }

    void stop() {
        server.stop();
        if (thread.joinable()) thread.join();
    }
};

/// Every route ends in a group that matches the file's name.
std::string name_in(const httplib::Request& request) { return request.matches[request.matches.size() - 1]; }

bool is_weights(const std::string& name) { return name.ends_with(".safetensors") || name.ends_with(".gguf"); }

bool refuses(const HubState& state, const httplib::Request& request, httplib::Response& response) {
    if (state.required_token.empty() || request.get_header_value("Authorization") == "Bearer " + state.required_token)
        return false;
    response.status = 401;
    return true;
}

}  // namespace

struct MockHub::Servers {
    std::mutex mutex;
    std::condition_variable stopping;
    bool stopped = false;
    HubState shared_state;
    std::vector<HubRequest> requests;
    Listener hub, storage;

    HubState record(const httplib::Request& request, bool to_storage) {
        const std::scoped_lock lock(mutex);
        requests.push_back({request.method, name_in(request), request.get_header_value("Range"),
                            request.get_header_value("Authorization"), to_storage});
        return shared_state;
    }

    void send(HubState state, const httplib::Request& request, httplib::Response& response) {
        const std::string name = name_in(request);
        const HubFile& file = state.files.at(name);
        if (!is_weights(name) || request.method == "HEAD") {
            response.set_content(file.content, "application/octet-stream");
            return;
        }
        const std::string body = file.content + state.surplus;
        // httplib cuts the body to the request's ranges itself, and offers no other way to disobey them.
        auto& ranges = const_cast<httplib::Request&>(request).ranges;
        if (state.ignores_range) ranges.clear();
        if (state.misplaces_range && !ranges.empty()) ranges.front().first = 0;
        response.set_content_provider(
            body.size(), "application/octet-stream",
            [this, body, state](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                const std::size_t allowed = state.breaks_at > offset ? state.breaks_at - offset : 0;
                const std::size_t count = std::min({length, allowed, state.breaks_after});
                if (count > 0) sink.write(body.data() + offset, count);
                if (count == length) return true;
                std::unique_lock lock(mutex);
                if (state.stalls) stopping.wait(lock, [this] { return stopped; });
                return false;
            });
    }

    void list(const httplib::Request& request, httplib::Response& response) {
        const HubState state = record(request, false);
        if (refuses(state, request, response)) return;
        std::string listing = R"({"siblings": [{"rfilename": ".gitattributes"})";
        for (const auto& [name, file] : state.files) listing += R"(, {"rfilename": ")" + name + R"("})";
        response.set_content(state.listing.empty() ? listing + "]}" : state.listing, "application/json");
    }

    void resolve(const httplib::Request& request, httplib::Response& response) {
        const HubState state = record(request, false);
        const std::string name = name_in(request);
        const std::string revision = request.matches[1];
        const auto file = state.files.find(name);
        if (refuses(state, request, response)) return;
        if (file == state.files.end() || (revision != "main" && revision != state.commit)) {
            response.status = 404;
            return;
        }
        const std::string etag = '"' + file->second.etag + '"';
        response.set_header("X-Repo-Commit", state.commit);
        if (!state.redirects) {
            response.set_header("ETag", etag);
            send(state, request, response);
            return;
        }
        response.set_header("ETag", R"(W/"of-the-redirect")");
        response.set_header("X-Linked-Etag", etag);
        response.set_content("Redirecting", "text/plain");
        if (is_weights(name)) {
            response.set_header("X-Linked-Size", std::to_string(file->second.content.size()));
            response.set_redirect(storage.origin + "/stored/" + name, 302);
        } else {
            response.set_redirect("/api/resolve-cache/" + name, 307);
        }
    }
};

MockHub::MockHub() : servers_(std::make_unique<Servers>()) {
    Servers& all = *servers_;
    all.hub.server.Get("/owner/model/resolve/([^/]+)/(.+)",
                       [&all](const auto& request, auto& response) { all.resolve(request, response); });
    all.hub.server.Get("/api/models/owner/(model)",
                       [&all](const auto& request, auto& response) { all.list(request, response); });
    all.hub.server.Get("/api/resolve-cache/(.+)", [&all](const auto& request, auto& response) {
        all.send(all.record(request, false), request, response);
    });
    all.storage.server.Get("/stored/(.+)", [&all](const auto& request, auto& response) {
        all.send(all.record(request, true), request, response);
    });
    all.storage.start();
    all.hub.start();
}

MockHub::~MockHub() { stop(); }

std::string MockHub::endpoint() const { return servers_->hub.origin; }

void MockHub::set(HubState state) {
    const std::scoped_lock lock(servers_->mutex);
    servers_->shared_state = std::move(state);
}

std::vector<HubRequest> MockHub::take_requests() {
    const std::scoped_lock lock(servers_->mutex);
    return std::exchange(servers_->requests, {});
}

void MockHub::stop() {
    {
        const std::scoped_lock lock(servers_->mutex);
        servers_->stopped = true;
    }
    servers_->stopping.notify_all();
    servers_->hub.stop();
    servers_->storage.stop();
}

}  // namespace lanewise::test
