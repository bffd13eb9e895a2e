#include "formats/idx.hpp"

#include "formats/mapped_file.hpp"
#include "message/message.hpp"

#include <zlib.h>

#include <algorithm>
#include <utility>

namespace lanewise::formats {
namespace {

constexpr std::uint8_t unsigned_bytes = 8;
constexpr std::size_t piece_bytes = 1 << 20;

/// Reads a file that is gzipped, in one member or several, or else plain.
class Unzipper {
public:
    explicit Unzipper(MappedFile file) : file_(std::move(file)), unread_(file_.characters()) {
        constexpr int gzip_wrapper = 16 + MAX_WBITS;
        if (is_zipped_) status_ = inflateInit2(&stream_, gzip_wrapper);
    }
    Unzipper(const Unzipper&) = delete;
    Unzipper& operator=(const Unzipper&) = delete;
    ~Unzipper() { inflateEnd(&stream_); }

    [[nodiscard]] const std::string& name() const { return file_.name(); }

    /// Up to `count` bytes; fewer only at a sound end of the file.
    Result<std::vector<std::uint8_t>> read(std::size_t count) {
        std::vector<std::uint8_t> bytes;
        if (!is_zipped_) {
            bytes.assign_range(unread_.substr(0, count));
            unread_.remove_prefix(bytes.size());
            return bytes;
        }
        while (status_ == Z_OK && bytes.size() < count) {
            const std::size_t had = bytes.size();
            bytes.resize(std::min(count, had + piece_bytes));
            bytes.resize(had + inflate_into(std::span(bytes).subspan(had)));
        }
        if (status_ == Z_OK || status_ == Z_STREAM_END) return bytes;
        const char* cause = status_ == Z_BUF_ERROR ? "unexpected end of file" : stream_.msg;
        return failure(ErrorKind::bad_data, "{}: {}; the file is damaged", name(),
                       cause != nullptr ? cause : zError(status_));
    }

private:
    [[nodiscard]] bool is_at_member() const { return unread_.starts_with("\x1F\x8B"); }

    std::size_t inflate_into(std::span<std::uint8_t> piece) {
        const std::size_t offered = std::min(unread_.size(), piece_bytes);
        stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(unread_.data()));
        stream_.avail_in = offered;
        stream_.next_out = piece.data();
        stream_.avail_out = piece.size();
        status_ = inflate(&stream_, Z_NO_FLUSH);
        unread_.remove_prefix(offered - stream_.avail_in);
        if (status_ == Z_STREAM_END && is_at_member()) status_ = inflateReset(&stream_);
        return piece.size() - stream_.avail_out;
    }

    MappedFile file_;
    std::string_view unread_;
    bool is_zipped_ = is_at_member();
    z_stream stream_{};
    int status_ = Z_OK;
};

}  // namespace

Result<IdxArray> read_idx(const std::filesystem::path& path) {
    Unzipper file(LW_TRY(MappedFile::open(path)));
    const std::string& name = file.name();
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
