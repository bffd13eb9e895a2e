#include "formats/obj/file_search.hpp"

#include "formats/obj/statements.hpp"

#include <algorithm>

namespace lanewise::formats::obj {

std::string FileSearch::respelt(const std::string& path) {
    if (!files_.folder() || !is_local_name(path)) return path;
    std::filesystem::path found;
    for (const std::filesystem::path& part : std::filesystem::path(path).lexically_normal()) {
        if (part == ".." || part == "/") {
            found /= part;
            continue;
        }
        const auto [listing, is_new] = listings_.try_emplace(found);
        if (is_new && files_.may_read(found)) {
            std::error_code error;
            for (std::filesystem::directory_iterator entry(*files_.folder() / found / ".", error), end;
                 !error && entry != end; entry.increment(error)) {
                const std::string name = entry->path().filename().string();
                listing->second.emplace(lowered(name), name);
            }
        }
        const auto actual = listing->second.find(lowered(part.string()));
        if (actual == listing->second.end()) return path;
        found /= actual->second;
    }
    return found.generic_string();
}

Result<FoundFile> FileSearch::find(const std::string& folder, std::string_view written) {
    if (written.size() > 2 && written.starts_with('"') && written.ends_with('"')) {
        written = written.substr(1, written.size() - 2);
    }
    const auto from_folder = [&](std::string_view path) {
        return (path.starts_with('/') ? "" : folder) + std::string(path);
    };
    std::string slashed(written);
    std::ranges::replace(slashed, '\\', '/');
    const std::string name = slashed.substr(slashed.rfind('/') + 1);

    std::optional<Error> first_error;
    for (const std::string& path :
         {from_folder(written), from_folder(slashed), folder + name, (folder + "textures/").append(name)}) {
        for (const bool in_any_case : {false, true}) {
            const std::string spelling = in_any_case ? respelt(path) : path;
            const Result<MappedFile> file = files_.open(spelling);
            if (file) return FoundFile{*file, spelling.substr(0, spelling.rfind('/') + 1)};
            if (!first_error) first_error = file.error();
        }
    }
    return std::unexpected(*first_error);
}

}  // namespace lanewise::formats::obj
