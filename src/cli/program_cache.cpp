#include "cli/program_cache.hpp"

#include "formats/mapped_file.hpp"
#include "message/message.hpp"
#include "toolchain.hpp"

#include <openssl/evp.h>

#include <array>
#include <map>
#include <memory>

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t programs_kept = 200;
constexpr int attempts = 3;

Result<fs::path> cache_folder() {
    const char* named = std::getenv("XDG_CACHE_HOME");
    const char* home = std::getenv("HOME");
    const bool is_named = named != nullptr && *named == '/';
    if (!is_named && (home == nullptr || *home == '\0')) {
        return failure(ErrorKind::not_found, "there is no folder to cache programs in; set HOME or XDG_CACHE_HOME");
    }
    fs::path folder = (is_named ? fs::path(named) : fs::path(home) / ".cache") / "lanewise/run";
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) return formats::system_failure(folder.string(), "create the cache folder", error.value());
    return folder;
}

Result<std::string> digest(const Compilation& compilation) {
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    bool works = context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1;
    const auto add = [&](std::string_view piece) {
        const std::size_t size = piece.size();
        works = works && EVP_DigestUpdate(context.get(), &size, sizeof size) == 1 &&
                EVP_DigestUpdate(context.get(), piece.data(), size) == 1;
    };
    for (const std::string& argument : compilation.command()) add(argument);
    for (const std::string& flag : toolchain::link_flags) add(flag);
    std::error_code ignored;
    for (const std::string& input : compilation.inputs()) {
        const formats::MappedFile file = LW_TRY(formats::MappedFile::open(input));
        add(fs::absolute(input, ignored).native());
        add(file.characters());
    }
    std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
    if (!works || EVP_DigestFinal_ex(context.get(), bytes.data(), nullptr) != 1) {
        return failure(ErrorKind::io, "OpenSSL cannot compute SHA-256");
    }
    std::string hexadecimal;
    for (const unsigned char byte : std::span(bytes).first(16)) hexadecimal += text("{:02x}", byte);
    return hexadecimal;
}

/// Drops what was used least recently. In time that includes the scratch folders of runs that were interrupted.
void make_room(const fs::path& folder) {
    std::error_code error;
    std::error_code ignored;
    std::multimap<fs::file_time_type, fs::path> by_age;
    for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error)) {
        by_age.emplace(entry->last_write_time(ignored), entry->path());
    }
    for (; by_age.size() >= programs_kept; by_age.erase(by_age.begin()))
        fs::remove_all(by_age.begin()->second, ignored);
}

}  // namespace

Result<fs::path> cached_program(const Source& source) {
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const Compilation compilation = LW_TRY(Compilation::prepare(source));
        const fs::path folder = LW_TRY(cache_folder());
        const std::string key = LW_TRY(digest(compilation));
        fs::path program = folder / text("{}-{}", fs::path(source.file).stem().string().substr(0, 64), key);

        std::error_code error;
        fs::last_write_time(program, fs::file_time_type::clock::now(), error);
        if (fs::exists(program, error)) return program;

        make_room(folder);
        const ScratchFolder scratch = LW_TRY(ScratchFolder::create_in(folder));
        const fs::path built = LW_TRY(compilation.make_program(scratch));
        // A file that was saved during the build would put the new program under the old name.
        if (digest(compilation) != key) continue;
        fs::rename(built, program, error);
        if (error) return formats::system_failure(program.string(), "write it", error.value());
        return program;
    }
    return failure(ErrorKind::io, "{}: it or a header keeps changing while it is compiled", source.file);
}

}  // namespace lanewise::cli
