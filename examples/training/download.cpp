#include "download.hpp"

#include <curl/curl.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>

namespace {

namespace fs = std::filesystem;
using lanewise::Result;

constexpr std::size_t largest_download = 16 << 20;
constexpr std::pair<const char*, const char*> digests[] = {
    {"train-images-idx3-ubyte.gz", "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"},
    {"train-labels-idx1-ubyte.gz", "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"},
    {"t10k-images-idx3-ubyte.gz", "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"},
    {"t10k-labels-idx1-ubyte.gz", "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"},
};

std::unexpected<lanewise::Error> cannot_download(const std::string& place, const std::string& why) {
    return std::unexpected(
        lanewise::Error(lanewise::ErrorKind::io, place + ": " + why + "; give a folder of MNIST's files with --data"));
}

std::string digest_of(const std::string& bytes) {
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest);
    std::string digits;
    for (const unsigned char byte : digest) digits += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    return digits;
}

Result<std::string> fetch(const std::string& url) {
    const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
    std::string body;
    char reason[CURL_ERROR_SIZE] = "the download failed";
    const curl_write_callback append = [](char* bytes, std::size_t /*one*/, std::size_t count,
                                          void* to) -> std::size_t {
        return static_cast<std::string*>(to)->append(bytes, count).size() <= largest_download ? count : 0;
    };
    curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 30L);
    curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, 30L);
    curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, reason);
    curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append);
    curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
    if (curl_easy_perform(curl.get()) != CURLE_OK) return cannot_download(url, reason);
    return body;
}

Result<void> replace_file(const fs::path& file, const std::string& contents) {
    const fs::path partial = file.string() + "." + std::to_string(getpid());
    std::error_code error;
    fs::create_directories(file.parent_path(), error);
    const bool is_written = (std::ofstream(partial, std::ios::binary) << contents << std::flush).good();
    if (is_written) fs::rename(partial, file, error);
    if (is_written && !error) return {};
    fs::remove(partial, error);
    return cannot_download(file.string(), "cannot be written");
}

}  // namespace

Result<fs::path> download_mnist(const std::string& mirror) {
    const char* const cache = std::getenv("XDG_CACHE_HOME");
    const char* const home = std::getenv("HOME");
    const fs::path base =
        cache != nullptr && *cache != '\0' ? fs::path(cache) : fs::path(home != nullptr ? home : ".") / ".cache";
    fs::path folder = base / "lanewise/mnist";
    for (const auto& [name, digest] : digests) {
        if (digest_of((std::ostringstream() << std::ifstream(folder / name, std::ios::binary).rdbuf()).str()) == digest)
            continue;
        const std::string url = mirror + "/" + name;
        std::fprintf(stderr, "downloading %s\n", url.c_str());
        const std::string body = LW_TRY(fetch(url));
        if (digest_of(body) != digest) return cannot_download(url, "its SHA-256 is not that of MNIST's file");
        LW_TRY(replace_file(folder / name, body));
    }
    return folder;
}
