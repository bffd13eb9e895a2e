// A damaged file either gives an error that names it, or a checkpoint that keeps its invariant.

#include "llm/checkpoint/random_model.hpp"
#include "llm/checkpoint/summary.hpp"
#include "llm/checkpoint/tiny_models.hpp"

#include <algorithm>
#include <random>

namespace lanewise::llm {
namespace {

using namespace test;

struct Subject {
    std::filesystem::path model;
    std::filesystem::path file;
    std::size_t header_bytes;
    std::size_t padding_bytes = 0;  ///< At most this many at the end are not needed.
};

template <class Trial>
void for_each_subject(Trial trial) {
    const TemporaryFolder folder;
    for (const TinyGguf& tiny : {tiny_llama_gguf(), tiny_gpt2_gguf()}) {
        const auto path = tiny.save(folder);
        trial(Subject{path, path, 1500, 31});
    }
    const auto quantised = folder / "quantised.gguf";
    must(write_random_gguf({"q", 1, 32, 32, 2, 1, 8, 8, formats::ElementType::q4_0, formats::ElementType::q8_0},
                           quantised, 1));
    trial(Subject{quantised, quantised, 1200, 31});

    for (TinyFolder tiny : {tiny_llama_folder(), tiny_gpt2_folder()}) {
        tiny.config["rope_scaling"] = R"({"rope_type":"llama3","factor":8,"low_freq_factor":1,"high_freq_factor":4})";
        tiny.config["eos_token_id"] = "[1,2]";
        trial(Subject{tiny.save(folder), folder / "model.safetensors", 2200});
        trial(Subject{tiny.save(folder), folder / "config.json", 1000});
    }
    const auto legacy = folder.write("legacy.bin", packed(4, 6, 1, 2, 1, 5, 3) + std::string(632, '\0'));
    trial(Subject{legacy, legacy, 28});
    const auto newer =
        folder.write("newer.bin", "24ka" + packed(1, 4, 6, 1, 2, 1, 5, 3, true) + std::string(219 + 608, '\0'));
    trial(Subject{newer, newer, 40});
}

void require_clear(const Error& error, const Subject& subject) {
    INFO(error.message());
    REQUIRE(error.message().starts_with(subject.model.string()));
    REQUIRE(std::ranges::none_of(error.message(), [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }));
}

TEST_CASE("a file cut at any length is refused") {
    for_each_subject([](const Subject& subject) {
        must(open_checkpoint(subject.model));
        std::size_t length = std::filesystem::file_size(subject.file) - subject.padding_bytes;
        for (std::size_t step = 1; length > 0; step = length > subject.header_bytes + 61 ? 61 : 1) {
            length -= step;
            CAPTURE(subject.file, length);
            std::filesystem::resize_file(subject.file, length);
            require_clear(error_of(open_checkpoint(subject.model)), subject);
        }
    });
}

void mutate(std::string& bytes, std::size_t header_bytes, std::mt19937& random) {
    const std::size_t at = random() % std::min(header_bytes, bytes.size());
    const auto overwrite = [&](const std::string& patch) { patch.copy(&bytes[at], bytes.size() - at); };
    switch (random() % 5) {
        case 0: bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8); break;
        case 1: bytes[at] = static_cast<char>(random()); break;
        case 2: bytes[at] = "0129-e.[{\""[random() % 10]; break;
        case 3: overwrite(packed(std::uint32_t{random() % 2 == 0 ? 0 : ~0U >> random() % 2})); break;
        default: overwrite(packed(~std::uint64_t{0} << random() % 64)); break;
    }
}

TEST_CASE("a file with random damage to its header is refused or opens soundly") {
    std::mt19937 random(7);
    int opened = 0;
    int refused = 0;
    for_each_subject([&](const Subject& subject) {
        const std::string original = read_file(subject.file);
        for (int round = 0; round < 1000; ++round) {
            CAPTURE(subject.file, round);
            std::string bytes = original;
            for (int count = round % 4 == 0 ? 3 : 1; count > 0; --count) mutate(bytes, subject.header_bytes, random);
            write_file(subject.file, bytes);
            const Result<Checkpoint> model = open_checkpoint(subject.model);
            const Result<ModelSummary> summary = summarise_model(subject.model);
            REQUIRE(model.has_value() == (summary && !summary->obstacle));
            if (model) {
                // Decoding reads every byte, so a view that leaves its file faults here.
                for (const Tensor& tensor : checked_tensors(*model)) values_of(tensor);
                ++opened;
            } else {
                require_clear(model.error(), subject);
                ++refused;
            }
        }
    });
    CHECK(opened > 100);
    CHECK(refused > 100);
}

}  // namespace
}  // namespace lanewise::llm
