#include "formats/atomic_file.hpp"
#include "formats/file_bytes.hpp"
#include "formats/mapped_file.hpp"
#include "formats/model_format.hpp"
#include "support/temporary_folder.hpp"

#include <sys/stat.h>

namespace lanewise::formats {
namespace {

using namespace test;
namespace fs = std::filesystem;

auto count_entries(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

TEST_CASE("a mapping outlives its handle through its owner") {
    const TemporaryFolder folder;
    std::optional file = must(MappedFile::open(folder.write("a", "contents")));
    const auto owner = file->owner();
    const std::string_view characters = file->characters();
    file.reset();
    CHECK(characters == "contents");
    CHECK(must(MappedFile::open(folder.write("empty", ""))).bytes().empty());
}

TEST_CASE("only regular files are mapped") {
    const TemporaryFolder folder;
    CHECK(error_of(MappedFile::open(folder / "absent")).kind() == ErrorKind::not_found);
    check_refused(MappedFile::open(folder.path()), {folder.path().string(), "folder"});
    REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
    check_refused(MappedFile::open(folder / "pipe"), {"pipe", "not a regular file"});
}

TEST_CASE("an atomic file replaces its destination only when committed") {
    const TemporaryFolder folder;
    const fs::path path = folder.write("out", "old");
    const std::string_view part = "new";
    for (const bool commit : {false, true}) {
        {
            AtomicFile file = must(AtomicFile::create(path));
            must(file.write(std::as_bytes(std::span(part))));
            must(file.write(std::as_bytes(std::span(part))));
            CHECK(read_file(path) == "old");
            if (commit) must(file.commit());
        }
        CHECK(read_file(path) == (commit ? "newnew" : "old"));
        CHECK(count_entries(folder.path()) == 1);
    }
}

TEST_CASE("an atomic write keeps links and permissions, and refuses what it cannot replace") {
    const TemporaryFolder folder;
    fs::permissions(folder.write("target", "old"), fs::perms::owner_all);
    fs::create_symlink("target", folder / "link");
    must(write_atomically(folder / "link", "new"));
    CHECK(read_file(folder / "target") == "new");
    CHECK(fs::status(folder / "target").permissions() == fs::perms::owner_all);
    check_refused(write_atomically(folder.path(), "new"), {"not a regular file"});
    check_refused(write_atomically(folder / "absent/out", "new"), {"absent/out", "No such file"});
}

TEST_CASE("a model's format is recognised by its content") {
    const TemporaryFolder folder;
    const auto recognise = [&](const std::string& bytes) {
        return recognise_model_format(must(MappedFile::open(folder.write("model.gguf", bytes))));
    };
    CHECK(must(recognise("GGUF")) == ModelFormat::gguf);
    CHECK(must(recognise(counted("{}"))) == ModelFormat::safetensors);
    CHECK(must(recognise("24ka")) == ModelFormat::llama2c);
    // 640 is stored as the two bytes that begin a pickle, and 123 as an opening brace.
    CHECK(must(recognise(counted("{}" + std::string(638, ' ')))) == ModelFormat::safetensors);
    CHECK(must(recognise(packed(640, 1728, 123, 10, 10, -32000, 256))) == ModelFormat::llama2c);

    check_refused(recognise(""), {"model.gguf", "empty"});
    check_refused(recognise("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n"),
                  {"Git LFS pointer"});
    check_refused(recognise("PK\x03\x04" + std::string(40, '\0')), {"pickle"});
    check_refused(recognise("\x80\x02\x8A\x0Al\xFC\x9C"), {"pickle"});
    check_refused(recognise("\x1F\x8B\x08"), {"gzip"});
    check_refused(recognise("<!DOCTYPE html>"), {"web page"});
    check_refused(recognise(R"({"model_type": "llama"})"), {"is JSON"});
    check_refused(recognise(std::string(4096, '\0')), {"not a model"});
}

}  // namespace
}  // namespace lanewise::formats
