#include "llm/checkpoint/random_model.hpp"

#include "llm/checkpoint/tiny_models.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace lanewise::llm {
namespace {

using namespace test;
using enum formats::ElementType;

constexpr std::array every_type{f32, f16, bf16, q8_0, q4_0, q6_k};

TEST_CASE("random blocks have a mean of 0 and a standard deviation of 0.02") {
    for (const formats::ElementType type : every_type) {
        const formats::ElementLayout& layout = formats::layout_of(type);
        CAPTURE(layout.name);
        constexpr std::uint32_t count = 256 * 401;
        std::vector<std::byte> blocks(count / layout.block_values * layout.block_bytes);
        fill_random_blocks(type, blocks, 5);
        double sum = 0;
        double squares = 0;
        for (const double value : values_of({"", type, 1, count, blocks})) {
            sum += value;
            squares += value * value;
        }
        CHECK(std::abs(sum / count) < 5e-4);
        CHECK(std::abs(std::sqrt(squares / count) - 0.02) < 0.002);
    }
}

TEST_CASE("a random model is the same in a file as in memory, and no two of its rows are alike") {
    const TemporaryFolder folder;
    for (const formats::ElementType type : every_type) {
        CAPTURE(formats::layout_of(type).name);
        const RandomModel shape{"tiny", 2, 256, 512, 4, 2, 300, 16, type, q6_k};
        must(write_random_gguf(shape, folder / "a.gguf", 3));
        const Checkpoint from_file = must(open_checkpoint(folder / "a.gguf"));
        const Checkpoint in_memory = must(random_checkpoint(shape, 3));
        CHECK(from_file.layers[1].feed_forwards[0].down.weight.type == type);
        CHECK(from_file.output.value().type == q6_k);
        CHECK(rope_of(from_file.config) == rope_of(in_memory.config));
        CHECK(std::ranges::equal(
            checked_tensors(from_file), checked_tensors(in_memory),
            [](const Tensor& left, const Tensor& right) { return std::ranges::equal(left.bytes, right.bytes); }));

        std::set<std::string> rows;
        std::size_t row_count = 0;
        for (const Checkpoint& model : {in_memory, must(random_checkpoint(shape, 4))}) {
            for (const Tensor& tensor : checked_tensors(model)) {
                for (std::uint32_t row = 0; row < tensor.rows; ++row, ++row_count)
                    rows.insert(characters_of(tensor.row(row)));
            }
        }
        CHECK(rows.size() == row_count);
    }
}

TEST_CASE("an impossible random model is refused") {
    const TemporaryFolder folder;
    check_refused(random_checkpoint({"odd", 1, 64, 64, 0, 0, 8, 8, f32, f32}, 1), {"odd", "number of heads is 0"});
    check_refused(write_random_gguf({"odd", 1, 64, 64, 2, 2, 8, 8, f32, q6_k}, folder / "a.gguf", 1),
                  {"Q6_K's blocks of 256"});
    CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace lanewise::llm
