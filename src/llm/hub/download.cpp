#include "llm/hub/download.hpp"

#include "llm/hub/open_file.hpp"
#include "llm/hub/progress.hpp"
#include "message/message.hpp"

#include <thread>

namespace lanewise::llm::hub {
namespace {

/// Attempts in a row that may end no further on. One that is slow to fail is not repeated.
constexpr int most_fruitless_attempts = 3;
constexpr std::chrono::milliseconds retry_pause(250);

/// Asks for the bytes that `partial` lacks. ErrorKind::io means that another attempt may do better.
Result<void> fetch_rest(HttpClient& client, const RemoteFile& file, OpenFile& partial, Progress& progress) {
    bool first = true;
    const BodySink sink = [&](const Response& response, std::string_view bytes) -> Result<void> {
        if (std::exchange(first, false)) {
            if (response.status == 200) {
                LW_TRY(partial.clear());  // The server ignored the range.
            } else if (!response.header("content-range").starts_with(text("bytes {}-", partial.size()))) {
                LW_TRY(partial.clear());
                return failure(ErrorKind::io, "the server sent the wrong part of the file");
            }
        }
        if (bytes.size() > file.size - partial.size()) {
            LW_TRY(partial.clear());
            return failure(ErrorKind::bad_data, "the server sent more than the {} bytes it announced", file.size);
        }
        LW_TRY(partial.append(bytes));
        progress.update(partial.size());
        return {};
    };
    const Response response = LW_TRY(client.get(file.url, partial.size(), sink));
    if (response.status == 416) LW_TRY(partial.clear());
    if (!response.succeeded()) return std::unexpected(refusal(response));
    if (partial.size() < file.size) return failure(ErrorKind::io, "the server's answer ended early");
    return {};
}

Result<void> fill(HttpClient& client, const RemoteFile& file, OpenFile& partial) {
    Progress progress(file.name, partial.size(), file.size);
    std::uint64_t furthest = partial.size();
    for (int fruitless = 0; partial.size() < file.size;) {
        const auto started = std::chrono::steady_clock::now();
        const Result<void> outcome = fetch_rest(client, file, partial, progress);
        if (outcome) break;
        if (outcome.error().kind() != ErrorKind::io) return outcome;
        if (partial.size() > furthest) {
            furthest = partial.size();
            fruitless = 0;
            continue;
        }
        const bool slow = std::chrono::steady_clock::now() - started >= client.settings().stall_timeout;
        if (slow || ++fruitless == most_fruitless_attempts) {
            return failure(ErrorKind::io, "{}; {} of {} are kept, and the next run resumes from there",
                           outcome.error().message(), readable_size(partial.size()), readable_size(file.size));
        }
        std::this_thread::sleep_for(retry_pause * fruitless);
    }
    return {};
}

Result<bool> matches_hash(const RemoteFile& file, const OpenFile& content) {
    const bool is_sha256 = file.etag.size() == 64 && file.etag.find_first_not_of("0123456789abcdef") == file.etag.npos;
    if (!is_sha256) return true;
    return LW_TRY(content.sha256()) == file.etag;
}

Result<void> check_room(const std::filesystem::path& folder, std::uint64_t needed) {
    std::error_code error;
    const std::uint64_t available = std::filesystem::space(folder, error).available;
    if (error || needed <= available) return {};
    return failure(ErrorKind::io, "it needs {}, but {} has {} free; HF_HOME chooses another cache",
                   readable_size(needed), folder.string(), readable_size(available));
}

}  // namespace

Result<void> download(HttpClient& client, const RemoteFile& file, const std::filesystem::path& blob) {
    OpenFile partial = LW_TRY(OpenFile::open(blob.string() + ".incomplete"));
    if (partial.size() > file.size) LW_TRY(partial.clear());
    LW_TRY(check_room(blob.parent_path(), file.size - partial.size()));
    while (true) {
        const bool resumed = partial.size() > 0;
        LW_TRY(fill(client, file, partial));
        if (LW_TRY(matches_hash(file, partial))) return partial.rename(blob);
        LW_TRY(partial.clear());
        // Where an earlier run's bytes may be at fault, the whole file gets one more chance.
        if (!resumed) return failure(ErrorKind::bad_data, "the bytes received do not match its SHA-256; try again");
    }
}

}  // namespace lanewise::llm::hub
