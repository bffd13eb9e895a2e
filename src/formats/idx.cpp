#include "formats/idx.hpp"

#include "formats/mapped_file.hpp"
#include "message/message.hpp"

#include <zlib.h>

#include <algorithm>
#include <memory>

namespace lanewise::formats {
namespace {

constexpr std::uint8_t unsigned_bytes = 8;
constexpr std::size_t piece_bytes = 1 << 20;

class Unzipper {
public:
    explicit Unzipper(const std::filesystem::path& path)
        : name_(path.string()), file_(gzopen(name_.c_str(), "rbe"), gzclose) {}

    /// Up to `count` bytes; fewer only at a sound end of the file.
    Result<std::vector<std::uint8_t>> read(std::size_t count) const {
        if (!file_) return failure(ErrorKind::io, "{}: cannot be opened", name_);
        std::vector<std::uint8_t> bytes;
        for (int got = 1; got > 0 && bytes.size() < count;) {
            const std::size_t had = bytes.size();
            bytes.resize(std::min(count, had + piece_bytes));
            got = gzread(file_.get(), &bytes[had], static_cast<unsigned>(bytes.size() - had));
            int status = Z_OK;
            // zlib's message begins with the file's name.
            if (const char* reason = gzerror(file_.get(), &status); status != Z_OK)
                return failure(ErrorKind::bad_data, "{}; the file is damaged", reason);
            bytes.resize(had + got);
        }
        return bytes;
    }

private:
    std::string name_;
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

}  // namespace

Result<IdxArray> read_idx(const std::filesystem::path& path) {
    // It names the cause where there is no regular file.
    const std::string name = LW_TRY(MappedFile::open(path)).name();
    const Unzipper file(path);
    const std::vector<std::uint8_t> magic = LW_TRY(file.read(4));
    if (magic.size() < 4 || magic[0] != 0 || magic[1] != 0 || magic[2] != unsigned_bytes) {
        return failure(ErrorKind::bad_data, "{}: is not an IDX file of unsigned bytes", name);
    }
    IdxArray array;
    std::uint64_t count = 1;
    while (array.sizes.size() < magic[3]) {
        const std::vector<std::uint8_t> size = LW_TRY(file.read(4));
        if (size.size() < 4) return failure(ErrorKind::bad_data, "{}: the header is cut short", name);
        count *= array.sizes.emplace_back(std::uint32_t{size[0]} << 24 | size[1] << 16 | size[2] << 8 | size[3]);
        if (count > UINT32_MAX) return failure(ErrorKind::bad_data, "{}: it claims 2^32 elements or more", name);
    }
    array.values = LW_TRY(file.read(count + 1));
    if (array.values.size() == count) return array;
    if (array.values.size() > count)
        return failure(ErrorKind::bad_data, "{}: it goes on beyond its {} elements", name, count);
    return failure(ErrorKind::bad_data, "{}: it is cut short, with {} of its {} elements", name, array.values.size(),
                   count);
}

}  // namespace lanewise::formats
