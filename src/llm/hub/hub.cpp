#include "llm/hub/hub.hpp"

#include "formats/letter_case.hpp"
#include "llm/hub/cache.hpp"
#include "llm/hub/gguf_choice.hpp"
#include "llm/hub/snapshot.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace lanewise::llm {
namespace {

namespace fs = std::filesystem;

constexpr auto file_suffixes =
    std::to_array<std::string_view>({".gguf", ".safetensors", ".bin", ".json", ".model", ".pt", ".pth"});
/// A model that is already here is not worth a long wait for news of a later commit.
constexpr std::chrono::seconds cached_answer_timeout(3);

bool is_repository_name(std::string_view name) {
    const std::size_t slash = name.find('/');
    if (slash == std::string_view::npos) return false;
    const std::string_view owner = name.substr(0, slash);
    // "--" joins the two parts in the cache, so the hub forbids it in either.
    if (!hub::is_plain_name(owner) || !hub::is_plain_name(name.substr(slash + 1)) || name.contains("--")) return false;
    const std::string suffix = formats::lower_case(fs::path(name).extension().string());
    std::error_code error;
    return !std::ranges::contains(file_suffixes, suffix) && !fs::is_directory(owner, error);
}

struct Request {
    std::string_view repository;
    std::string_view selector;  ///< What follows the colon: a tag, a GGUF file's plain path, or nothing.
    ModelParts parts;
};

std::optional<fs::path> find_cached(const hub::RepositoryCache& cache, const Request& request) {
    const hub::Obtain nothing = [](std::string_view) { return false; };
    for (const std::string& commit : cache.main_history()) {
        fs::path snapshot = cache.snapshot(commit);
        if (request.selector.empty() && hub::gather_folder(snapshot, request.parts, nothing)) return snapshot;
        const hub::Listing listing = cache.listing(commit);
        if (request.selector.empty() && !hub::has_only_gguf(listing)) continue;
        const Result<std::string> file = hub::is_gguf_name(request.selector)
                                             ? std::string(request.selector)
                                             : hub::choose_gguf(listing, request.selector);
        if (file && hub::gather_gguf(snapshot, *file, nothing)) return snapshot / *file;
    }
    return std::nullopt;
}

/// Brings a model of the main branch into the cache. The cache's main commit moves last, so that an update that breaks
/// off leaves the earlier commit in use.
struct Update {
    hub::HttpClient& client;
    const hub::RepositoryCache& cache;
    Request request;
    std::chrono::seconds timeout;

    /// Asks about a file, not through the hub's API, because mirrors often serve nothing but files.
    [[nodiscard]] Result<std::string> latest_commit(std::string_view name) const {
        const auto file = hub::describe_file(client, request.repository, "main", name, timeout);
        if (file) return file->commit;
        if (file.error().kind() != ErrorKind::not_found) return std::unexpected(file.error());
        return failure(ErrorKind::not_found,
                       "there is no such file here, and {} has no such model with a {} (HTTP 404)",
                       client.settings().endpoint, name);
    }

    [[nodiscard]] hub::Obtain obtain_from(const std::string& commit) const {
        return [this, commit](std::string_view name) -> Result<bool> {
            const auto file = hub::describe_file(client, request.repository, commit, name, timeout);
            if (!file && file.error().kind() == ErrorKind::not_found) return false;
            const Result<void> added = file ? cache.add(client, commit, *file) : std::unexpected(file.error());
            if (!added) return failure(added.error().kind(), "cannot download {}: {}", name, added.error().message());
            return true;
        };
    }

    [[nodiscard]] Result<fs::path> folder() const {
        const std::string commit =
            LW_TRY(latest_commit(request.parts == ModelParts::all ? "config.json" : "tokenizer.json"));
        LW_TRY(hub::gather_folder(cache.snapshot(commit), request.parts, obtain_from(commit)));
        LW_TRY(cache.set_main_commit(commit));
        return cache.snapshot(commit);
    }

    /// `listing` is the hub's JSON, where that chose the file.
    [[nodiscard]] Result<fs::path> gguf(std::string_view file, std::string_view listing = {}) const {
        const std::string commit = LW_TRY(latest_commit(file));
        LW_TRY(hub::gather_gguf(cache.snapshot(commit), file, obtain_from(commit)));
        if (!listing.empty()) LW_TRY(cache.keep_listing(commit, listing));
        LW_TRY(cache.set_main_commit(commit));
        return cache.snapshot(commit) / file;
    }

    [[nodiscard]] Result<fs::path> run() const {
        if (hub::is_gguf_name(request.selector)) return gguf(request.selector);
        std::optional<Error> no_folder;
        if (request.selector.empty()) {
            Result<fs::path> found = folder();
            if (found || found.error().kind() != ErrorKind::not_found) return found;
            no_folder = found.error();
        }
        const Result<std::string> source = hub::fetch_listing(client, request.repository, timeout);
        if (!source) {
            if (no_folder && source.error().kind() == ErrorKind::not_found) return std::unexpected(*no_folder);
            return failure(source.error().kind(), "{}cannot list its GGUF files: {}",
                           no_folder ? no_folder->message() + "; " : "", source.error().message());
        }
        const hub::Listing listing = LW_TRY(hub::parse_listing(*source, "the hub's list of files"));
        if (no_folder && !hub::has_only_gguf(listing)) return std::unexpected(*no_folder);
        return gguf(LW_TRY(hub::choose_gguf(listing, request.selector)), *source);
    }
};

Result<fs::path> locate_in_repository(const Request& request) {
    const hub::Settings settings = LW_TRY(hub::read_settings());
    const hub::RepositoryCache cache(settings.cache, request.repository);
    const std::optional<fs::path> cached = find_cached(cache, request);
    if (settings.offline) {
        if (cached) return *cached;
        return failure(ErrorKind::not_found, "there is no whole copy in {}, and HF_HUB_OFFLINE forbids a download",
                       settings.cache.string());
    }
    hub::HttpClient client = LW_TRY(hub::HttpClient::open(settings));
    const auto timeout = cached ? std::min(cached_answer_timeout, settings.answer_timeout) : settings.answer_timeout;
    Result<fs::path> latest = Update{client, cache, request, timeout}.run();
    if (latest || !cached) return latest;
    std::fputs(text("using the cached copy of {}: {}\n", request.repository, latest.error().message()).c_str(), stderr);
    return *cached;
}

}  // namespace

Result<fs::path> locate_model(std::string_view name_or_path, ModelParts parts) {
    std::error_code error;
    if (fs::exists(name_or_path, error)) return fs::path(name_or_path);
    const std::size_t colon = name_or_path.find(':');
    const bool selects = colon != std::string_view::npos;
    const Request request{name_or_path.substr(0, colon), selects ? name_or_path.substr(colon + 1) : "", parts};
    if (!is_repository_name(request.repository)) {
        if (error) return failure(ErrorKind::io, "{}: {}", name_or_path, error.message());
        return failure(ErrorKind::not_found, "{}: no such file or folder{}", name_or_path,
                       name_or_path.contains('/') ? "" : " (a Hugging Face name has the form OWNER/REPO)");
    }
    if (selects && !hub::is_plain_path(request.selector)) {
        return failure(ErrorKind::invalid_argument,
                       "{}: the colon should be followed by a tag such as Q4_K_M, or by a GGUF file's name",
                       name_or_path);
    }
    Result<fs::path> snapshot = locate_in_repository(request);
    if (!snapshot) return failure(snapshot.error().kind(), "{}: {}", name_or_path, snapshot.error().message());
    return snapshot;
}

}  // namespace lanewise::llm
