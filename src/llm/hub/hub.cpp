#include "llm/hub/hub.hpp"

#include "llm/hub/cache.hpp"
#include "llm/hub/shard_index.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <functional>

namespace lanewise::llm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view weights_name = "model.safetensors";
constexpr std::string_view index_name = "model.safetensors.index.json";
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
    std::string suffix = fs::path(name).extension().string();
    for (char& letter : suffix) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    std::error_code error;
    return !std::ranges::contains(file_suffixes, suffix) && !fs::is_directory(owner, error);
}

bool is_file(const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error);
}

/// Tries to put a file in the snapshot. False if the repository does not have it.
using Obtain = std::function<Result<bool>(std::string_view name)>;

/// The files that a model needs. The optional ones come first, so a snapshot that has the rest has those too.
Result<void> gather(const fs::path& snapshot, ModelParts parts, const Obtain& obtain) {
    const auto have = [&](std::string_view name) { return is_file(snapshot / name) ? true : obtain(name); };
    const auto need = [&](std::string_view name) -> Result<void> {
        if (LW_TRY(have(name))) return {};
        return failure(ErrorKind::not_found, "the repository has no {}", name);
    };
    for (const std::string_view name : {"generation_config.json", "tokenizer_config.json", "config.json"}) {
        if (const Result<bool> found = have(name); !found) return std::unexpected(found.error());
    }
    LW_TRY(need("tokenizer.json"));
    if (parts == ModelParts::tokenizer) return {};

    LW_TRY(need("config.json"));
    if (LW_TRY(have(weights_name))) return {};
    if (!LW_TRY(have(index_name))) {
        return failure(ErrorKind::not_found, "the repository has neither {} nor {}", weights_name, index_name);
    }
    for (const std::string& shard : LW_TRY(hub::read_shard_names(snapshot / index_name))) LW_TRY(need(shard));
    return {};
}

std::optional<fs::path> whole_snapshot(const hub::RepositoryCache& cache, ModelParts parts) {
    const std::optional<std::string> commit = cache.main_commit();
    if (!commit || !gather(cache.snapshot(*commit), parts, [](std::string_view) { return false; })) return std::nullopt;
    return cache.snapshot(*commit);
}

/// Asks about a file, not through the hub's API, because mirrors often serve nothing but files.
Result<std::string> latest_commit(hub::HttpClient& client, std::string_view repository, ModelParts parts,
                                  std::chrono::seconds timeout) {
    const std::string_view name = parts == ModelParts::all ? "config.json" : "tokenizer.json";
    const auto file = hub::describe_file(client, repository, "main", name, timeout);
    if (file) return file->commit;
    if (file.error().kind() != ErrorKind::not_found) return std::unexpected(file.error());
    return failure(ErrorKind::not_found,
                   "there is no such file here, and {} has no such model with a {} (HTTP 404); for a GGUF model, "
                   "download its file and give the path",
                   client.settings().endpoint, name);
}

Result<fs::path> download_snapshot(hub::HttpClient& client, const hub::RepositoryCache& cache,
                                   std::string_view repository, ModelParts parts, std::chrono::seconds timeout) {
    const std::string commit = LW_TRY(latest_commit(client, repository, parts, timeout));
    LW_TRY(gather(cache.snapshot(commit), parts, [&](std::string_view name) -> Result<bool> {
        const auto file = hub::describe_file(client, repository, commit, name, timeout);
        if (!file && file.error().kind() == ErrorKind::not_found) return false;
        const Result<void> added = file ? cache.add(client, commit, *file) : std::unexpected(file.error());
        if (!added) return failure(added.error().kind(), "cannot download {}: {}", name, added.error().message());
        return true;
    }));
    // Only now, so that an update that breaks off leaves the earlier commit in use.
    LW_TRY(cache.set_main_commit(commit));
    return cache.snapshot(commit);
}

Result<fs::path> locate_repository(std::string_view repository, ModelParts parts) {
    const hub::Settings settings = LW_TRY(hub::read_settings());
    const hub::RepositoryCache cache(settings.cache, repository);
    const std::optional<fs::path> cached = whole_snapshot(cache, parts);
    if (settings.offline) {
        if (cached) return *cached;
        return failure(ErrorKind::not_found, "there is no whole copy in {}, and HF_HUB_OFFLINE forbids a download",
                       settings.cache.string());
    }
    hub::HttpClient client = LW_TRY(hub::HttpClient::open(settings));
    const auto timeout = cached ? std::min(cached_answer_timeout, settings.answer_timeout) : settings.answer_timeout;
    Result<fs::path> latest = download_snapshot(client, cache, repository, parts, timeout);
    if (latest || !cached) return latest;
    std::fputs(text("using the cached copy of {}: {}\n", repository, latest.error().message()).c_str(), stderr);
    return *cached;
}

}  // namespace

Result<fs::path> locate_model(std::string_view name_or_path, ModelParts parts) {
    std::error_code error;
    if (fs::exists(name_or_path, error)) return fs::path(name_or_path);
    if (!is_repository_name(name_or_path)) {
        if (error) return failure(ErrorKind::io, "{}: {}", name_or_path, error.message());
        return failure(ErrorKind::not_found, "{}: no such file or folder{}", name_or_path,
                       name_or_path.contains('/') ? "" : " (a Hugging Face name has the form OWNER/REPO)");
    }
    Result<fs::path> snapshot = locate_repository(name_or_path, parts);
    if (!snapshot) return failure(snapshot.error().kind(), "{}: {}", name_or_path, snapshot.error().message());
    return snapshot;
}

}  // namespace lanewise::llm
