#pragma once
// Turns the body of a request for a completion into orders for the model. docs/serving.md lists the members.

#include "cli/server/fault.hpp"
#include "llm/model/loaded_model.hpp"

namespace lanewise::cli::server {

enum class Route : std::uint8_t { chat, text };

inline constexpr std::uint32_t max_choices = 64;

struct Request {
    Route route = Route::chat;
    std::vector<llm::Order> orders;  ///< One a choice.
    std::uint32_t choices_per_prompt = 1;
    bool streams = false, streams_usage = false, echoes = false;
    bool is_thinking = false;         ///< Each reply begins inside <think>.
    formats::JsonValue::Array tools;  ///< Those that a reply may call.
    bool calls_once = false;
};

Answer<Request> read_request(Route route, std::string_view body, const llm::detail::LoadedModel& model);

}  // namespace lanewise::cli::server
