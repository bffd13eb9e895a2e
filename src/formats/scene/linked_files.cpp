#include "formats/scene/linked_files.hpp"

#include "formats/json_text.hpp"
#include "formats/system/files.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <charconv>

namespace lanewise::formats {
namespace {

bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// "//host/file" or "scheme://host/file".
bool names_a_host(std::string_view uri) {
    const std::size_t slash = uri.find('/');
    return slash != uri.npos && uri.substr(slash).starts_with("//") && (slash == 0 || uri[slash - 1] == ':');
}

std::string_view without_file_scheme(std::string_view uri) {
    for (const std::string_view start : {"file:///", "file://localhost/"}) {
        if (uri.starts_with(start)) return uri.substr(start.size() - 1);
    }
    return uri;
}

}  // namespace

bool is_local_name(std::string_view path) {
    constexpr std::size_t longest = 4096;
    return !path.empty() && path.size() <= longest && !path.contains('\0') && system::can_be_path(path) &&
           !system::is_network_path(path);
}

std::string percent_decoded(std::string_view uri) {
    std::string decoded;
    for (std::size_t at = 0; at < uri.size(); ++at) {
        std::uint8_t byte = 0;
        const char* digits = uri.data() + at + 1;
        const bool escaped =
            uri[at] == '%' && uri.size() - at > 2 && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        decoded += escaped ? static_cast<char>(byte) : uri[at];
        if (escaped) at += 2;
    }
    return decoded;
}

Result<std::filesystem::path> LinkedFiles::resolve(std::string_view path) const {
    const auto missing = [&](std::string_view why) {
        return failure(ErrorKind::not_found, "cannot find \"{}\": {}", printable(path), why);
    };
    if (!folder_) return missing("the scene was loaded from memory, with no folder");
    if (!is_local_name(path)) return missing("it is not a file's name");
    std::error_code error;
    const std::filesystem::path folder = system::real_path(folder_->empty() ? "." : *folder_, error);
    if (error) return missing(error.message());

    std::filesystem::path real = system::real_path(folder / path, error);
    // An absent file is judged by its spelling, so that a path with `..` does not tell what exists outside.
    if (!allow_outside_ && !lies_within(error ? (folder / path).lexically_normal() : real, folder)) {
        return failure(ErrorKind::invalid_argument,
                       "\"{}\" leads outside the scene's folder; if you trust the scene, pass --allow-outside-files "
                       "(in a program, set SceneOptions::allow_outside_files)",
                       printable(path));
    }
    if (error) return missing(error.message());
    if (!std::filesystem::is_regular_file(real, error)) return missing("it is not a regular file");
    return real;
}

bool LinkedFiles::may_read(const std::filesystem::path& path) const {
    if (!folder_) return false;
    std::error_code error;
    const std::filesystem::path folder = system::real_path(*folder_ / ".", error);
    std::filesystem::path real = system::real_path(folder / path, error);
    return !error && (allow_outside_ || lies_within(real, folder));
}

Result<MappedFile> LinkedFiles::open(std::string_view path) {
    const std::filesystem::path real = LW_TRY(resolve(path));
    if (const auto known = opened_.find(real); known != opened_.end()) return known->second;
    const MappedFile file = LW_TRY(MappedFile::open(real));
    budget_.add_source(file.bytes().size());
    return opened_[real] = file;
}

Result<MappedFile> LinkedFiles::open_uri(std::string_view uri) {
    const std::string_view path = without_file_scheme(uri);
    if (names_a_host(path)) {
        return failure(ErrorKind::not_found,
                       "\"{}\" is on the network, which a scene may not reach; put the file beside the scene and name "
                       "it there",
                       printable(uri));
    }
    std::vector<std::string> spellings{percent_decoded(path), std::string(path)};
    for (std::size_t i = 0; i < 2 && spellings[0].contains('\\'); ++i) {
        std::string slashed = spellings[i];
        std::ranges::replace(slashed, '\\', '/');
        spellings.push_back(std::move(slashed));
    }
    std::optional<Error> first_error;
    for (const std::string& spelling : spellings) {
        Result<MappedFile> file = open(spelling);
        if (file || file.error().kind() != ErrorKind::not_found) return file;
        if (!first_error) first_error = file.error();
    }
    return std::unexpected(*first_error);
}

}  // namespace lanewise::formats
