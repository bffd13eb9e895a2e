#include "llm/hub/listing.hpp"

#include "formats/json.hpp"
#include "llm/hub/remote_file.hpp"
#include "message/message.hpp"

namespace lanewise::llm::hub {
namespace {

constexpr std::size_t max_listing_size = 8 << 20;  ///< In bytes.

}  // namespace

Result<Listing> parse_listing(std::string_view source, std::string_view name) {
    const formats::Json root = LW_TRY(formats::Json::parse(source, name));
    Listing listing;
    for (const formats::Json& entry : LW_TRY(LW_TRY(root.at("siblings")).elements())) {
        const auto path = LW_TRY(entry.get<std::string_view>("rfilename"));
        if (is_plain_path(path)) {
            listing.files.emplace(path);
        } else if (path.ends_with(".gguf")) {
            ++listing.left_out;
        }
    }
    return listing;
}

Result<std::string> fetch_listing(HttpClient& client, std::string_view repository, std::chrono::seconds timeout) {
    std::string source;
    const BodySink sink = [&](const Response&, std::string_view bytes) -> Result<void> {
        if (bytes.size() > max_listing_size - source.size()) {
            return failure(ErrorKind::bad_data, "the hub's list of files is beyond the limit of {} MiB",
                           max_listing_size >> 20);
        }
        source += bytes;
        return {};
    };
    const Response response =
        LW_TRY(client.get(text("{}/api/models/{}", client.settings().endpoint, repository), 0, sink, timeout));
    if (!response.succeeded()) return std::unexpected(refusal(response));
    return source;
}

}  // namespace lanewise::llm::hub
