#include "cli/server/completion.hpp"

#include <algorithm>

namespace lanewise::cli::server {
namespace {

/// How soon a client that leaves is noticed, when no token comes.
constexpr std::chrono::milliseconds patience{50};
/// No client sees it. It is what proxies log for one that has left.
constexpr int client_left = 499;

std::string decoded(const llm::Tokenizer& tokenizer, std::span<const llm::Token> tokens) {
    if (!tokens.empty() && tokens.front() == tokenizer.start_token()) tokens = tokens.subspan(1);
    std::string words;
    for (const llm::Token& token : tokens) words += tokenizer.piece(token, &token == tokens.data());
    return words;
}

}  // namespace

Completion::Completion(Service& service, const Request& request, Service::Ticket ticket)
    : service_(&service),
      ticket_(std::move(ticket)),
      writer_(request, service.name(), service.model().tokenizer()),
      streams_(request.streams),
      calls_once_(request.calls_once) {}

Answer<Completion> Completion::start(Service& service, Route route, std::string_view body) {
    Answer<Request> request = read_request(route, body, service.model());
    if (!request) return std::unexpected(request.error());
    Answer<Service::Ticket> ticket = service.admit(request->orders.size());
    if (!ticket) return std::unexpected(ticket.error());

    Completion completion(service, *request, std::move(*ticket));
    for (const llm::Order& order : request->orders) {
        Result<llm::Generation> generation = service.model().start(order);
        if (!generation) return std::unexpected(Fault::of_request(generation.error()));
        Choice choice{.generation = std::move(*generation),
                      .is_scored = order.options.log_probabilities.has_value(),
                      .counts_prompt = completion.choices_.size() % request->choices_per_prompt == 0};
        if (route == Route::chat) choice.parser.emplace(request->is_thinking, request->tools);
        if (request->echoes) choice.unsent.parts.content = decoded(service.model().tokenizer(), order.prompt);
        completion.choices_.push_back(std::move(choice));
    }
    return completion;
}

void Completion::take(Choice& choice, std::optional<llm::Piece> piece) {
    Metrics& metrics = service_->metrics();
    if (!std::exchange(choice.has_begun, true) && choice.counts_prompt) {
        metrics.time_first_token(since_start_.seconds());
        metrics.prompt_tokens += choice.generation.usage().prompt_tokens;
        metrics.reused_tokens += choice.generation.usage().reused_tokens;
    }
    Delta& delta = choice.unsent;
    if (!piece) {
        if (choice.parser) delta.add(choice.parser->finish());
        if (calls_once_ && delta.parts.calls.size() > 1) delta.parts.calls.resize(1);
        delta.ending = choice.generation.ending();
        choice.has_ended = true;
        return;
    }
    delta.add(choice.parser ? choice.parser->push(piece->text) : llm::ReplyParts{.content = piece->text});
    if (!piece->token) return;
    ++metrics.new_tokens;
    if (!choice.is_scored) return;
    if (delta.scored.empty()) delta.offset = choice.characters;
    choice.characters += count_characters(service_->model().tokenizer().spelling(*piece->token));
    delta.scored.push_back(std::move(*piece));
}

Answer<bool> Completion::advance(const HasLeft& has_left) {
    if (has_left()) return std::unexpected(Fault{client_left, "the client has left"});
    const auto open = std::ranges::find(choices_, false, &Choice::has_ended);
    if (open == choices_.end()) return false;
    const auto is_ready = [](const Choice& choice) { return !choice.has_ended && choice.generation.is_ready(); };
    if (std::ranges::none_of(choices_, is_ready)) std::ignore = open->generation.is_ready(patience);
    for (Choice& choice : choices_) {
        if (!is_ready(choice)) continue;
        Result<std::optional<llm::Piece>> piece = choice.generation.next();
        if (!piece) return std::unexpected(Fault{500, piece.error().message()});
        take(choice, std::move(*piece));
    }
    return true;
}

llm::Usage Completion::usage() const {
    llm::Usage total;
    for (const Choice& choice : choices_) {
        const llm::Usage own = choice.generation.usage();
        total.prompt_tokens += choice.counts_prompt ? own.prompt_tokens : 0;
        total.reused_tokens += choice.counts_prompt ? own.reused_tokens : 0;
        total.new_tokens += own.new_tokens;
    }
    return total;
}

Answer<std::string> Completion::collect(const HasLeft& has_left) {
    Answer<bool> goes_on = true;
    while (goes_on == true) goes_on = advance(has_left);
    if (!goes_on) {
        service_->metrics().abandoned += goes_on.error().status == client_left;
        return std::unexpected(goes_on.error());
    }
    std::vector<Delta> whole;
    whole.reserve(choices_.size());
    for (Choice& choice : choices_) whole.push_back(std::move(choice.unsent));
    return writer_.whole(whole, usage());
}

bool Completion::stream(const std::function<bool(std::string_view)>& send, const HasLeft& has_left) {
    std::string events;
    for (std::size_t index = 0; index < choices_.size(); ++index) events += writer_.opening(index);
    while (events.empty() || send(std::exchange(events, {}))) {
        const Answer<bool> goes_on = advance(has_left);
        if (goes_on == false) return send(writer_.closing(usage()));
        if (!goes_on && goes_on.error().status == client_left) break;
        if (!goes_on) return send(event(goes_on.error().json()));
        for (std::size_t index = 0; index < choices_.size(); ++index)
            events += writer_.chunk(index, std::exchange(choices_[index].unsent, {}));
    }
    ++service_->metrics().abandoned;
    return false;
}

}  // namespace lanewise::cli::server
