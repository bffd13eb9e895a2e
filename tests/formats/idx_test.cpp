#include "formats/idx.hpp"

#include "formats/file_bytes.hpp"
#include "support/temporary_folder.hpp"

#include <zlib.h>

namespace lanewise::formats {
namespace {

using namespace test;
using namespace std::string_view_literals;

TEST_CASE("a gzipped IDX file is read through all its members, and refused if cut short or corrupt") {
    const TemporaryFolder folder;
    const std::filesystem::path path = folder.path() / "digits.gz";
    for (const std::string_view member : {"\0\0\x08\x01\0\0"sv, "\0\x03\x07\x08\x09"sv}) {
        gzFile file = gzopen(path.c_str(), "ab");
        gzwrite(file, member.data(), member.size());
        gzclose(file);
    }
    CHECK(must(read_idx(path)).values == std::vector<std::uint8_t>{7, 8, 9});

    std::string whole = read_file(path);
    for (std::size_t size = 0; size < whole.size(); ++size) {
        write_file(path, whole.substr(0, size));
        check_refused(read_idx(path), {path.string()});
    }
    whole[whole.size() - 8] ^= 1;
    write_file(path, whole);
    check_refused(read_idx(path), {path.string(), "incorrect data check", "damaged"});
}

}  // namespace
}  // namespace lanewise::formats
