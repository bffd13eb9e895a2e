#include "formats/atomic_file.hpp"

#include "formats/system_failure.hpp"

#include <atomic>
#include <utility>

namespace lanewise::formats {

AtomicFile::AtomicFile(std::filesystem::path destination, std::filesystem::path temporary, system::Output output)
    : destination_(std::move(destination)), temporary_(std::move(temporary)), output_(output) {}

AtomicFile::AtomicFile(AtomicFile&& other) noexcept
    : destination_(std::move(other.destination_)),
      temporary_(std::exchange(other.temporary_, {})),
      output_(std::exchange(other.output_, std::nullopt)) {}

AtomicFile::~AtomicFile() { discard(); }

void AtomicFile::discard() {
    if (const auto output = std::exchange(output_, std::nullopt)) system::close(*output);
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(std::exchange(temporary_, {}), ignored);
}

Result<void> AtomicFile::check(std::error_code error) {
    if (!error) return {};
    discard();
    return system_failure(destination_.string(), "write it", error);
}

Result<AtomicFile> AtomicFile::create(const std::filesystem::path& destination) {
    std::filesystem::path target = destination;
    std::error_code error;
    if (const auto existing = std::filesystem::status(destination, error); exists(existing)) {
        if (!is_regular_file(existing)) {
            return failure(ErrorKind::invalid_argument, "{}: cannot write it: not a regular file",
                           destination.string());
        }
        target = system::real_path(destination, error);
        if (error) return system_failure(destination.string(), "write it", error);
    }

    static std::atomic<unsigned> serial = 0;
    while (true) {
        // The name does not include the destination's, which may already be as long as a name can be.
        auto temporary = target.parent_path() / text(".lanewise-{}-{}.partial", system::process_number(), serial++);
        const auto output = system::create_new(temporary, target);
        if (output) return AtomicFile(std::move(target), std::move(temporary), *output);
        if (output.error() != std::errc::file_exists) {
            return system_failure(destination.string(), "write it", output.error());
        }
    }
}

Result<void> AtomicFile::write(std::span<const std::byte> bytes) {
    return check(output_ ? system::write_all(*output_, bytes) : std::make_error_code(std::errc::bad_file_descriptor));
}

Result<void> AtomicFile::commit() {
    if (!output_) return check(std::make_error_code(std::errc::bad_file_descriptor));
    const system::Output output = *output_;
    LW_TRY(check(system::flush(output)));
    // Windows does not rename a file that is open.
    system::close(output);
    output_.reset();
    LW_TRY(check(system::rename_over(temporary_, destination_)));
    temporary_.clear();
    return {};
}

Result<void> write_atomically(const std::filesystem::path& destination, std::string_view contents) {
    AtomicFile file = LW_TRY(AtomicFile::create(destination));
    LW_TRY(file.write(std::as_bytes(std::span(contents))));
    return file.commit();
}

}  // namespace lanewise::formats
