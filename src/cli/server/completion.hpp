#pragma once
// One accepted request, from its start to its last byte. Dropping it frees its places.

#include "cli/server/reply.hpp"
#include "cli/server/service.hpp"
#include "cli/stopwatch.hpp"

#include <functional>

namespace lanewise::cli::server {

class Completion {
public:
    /// All that can be wrong with a request is found here, while a status can still be sent.
    static Answer<Completion> start(Service& service, Route route, std::string_view body);

    [[nodiscard]] bool streams() const { return streams_; }

    using HasLeft = std::function<bool()>;
    Answer<std::string> collect(const HasLeft& has_left);
    /// False if the client has left. `send` says so too. A fault is the stream's last event.
    bool stream(const std::function<bool(std::string_view)>& send, const HasLeft& has_left);

private:
    struct Choice {
        llm::Generation generation;
        std::optional<llm::ReplyParser> parser;
        Delta unsent;
        std::size_t characters = 0;
        bool is_scored = false, counts_prompt = false, has_begun = false, has_ended = false;
    };

    Completion(Service& service, const Request& request, Service::Ticket ticket);

    void take(Choice& choice, std::optional<llm::Piece> piece);
    /// Takes the pieces that are there, or waits a moment for one. False once every choice has ended.
    Answer<bool> advance(const HasLeft& has_left);
    [[nodiscard]] llm::Usage usage() const;

    Service* service_;
    Service::Ticket ticket_;
    ReplyWriter writer_;
    bool streams_, calls_once_;
    std::vector<Choice> choices_;
    Stopwatch since_start_;
};

}  // namespace lanewise::cli::server
