#include "digits.hpp"

#include "download.hpp"

#include <algorithm>
#include <cstdio>

namespace nn = lanewise::nn;

namespace {

constexpr std::int64_t side = 28;
constexpr std::int64_t pixels = side * side;
constexpr std::int64_t classes = 10;

lanewise::Result<Digits> read_digits(const std::filesystem::path& folder, const std::string& set) {
    const auto path_of = [&](const char* kind) {
        const std::string plain = folder / (set + kind);
        std::error_code unseen;
        return std::filesystem::is_regular_file(plain, unseen) ? plain : plain + ".gz";
    };
    const auto refuse = [](const std::string& file, const std::string& why) {
        return std::unexpected(lanewise::Error(lanewise::ErrorKind::bad_data, file + ": " + why));
    };
    const std::string images = path_of("-images-idx3-ubyte");
    const std::string labels = path_of("-labels-idx1-ubyte");
    Digits digits{LW_TRY(nn::read_idx(images)), LW_TRY(nn::read_idx(labels))};
    const auto count = std::ssize(digits.images.values) / pixels;
    if (count == 0 || digits.images.shape != nn::Shape{count, side, side})
        return refuse(images, "it must hold images of 28 by 28");
    if (digits.labels.shape != nn::Shape{count})
        return refuse(labels, "it must hold a label for each of " + std::to_string(count) + " images");
    const std::vector<std::uint8_t>& values = digits.labels.values;
    if (const auto bad = std::ranges::find_if(values, [](std::uint8_t label) { return label >= classes; });
        bad != values.end()) {
        return refuse(labels, "label " + std::to_string(bad - values.begin()) + " is " + std::to_string(*bad) +
                                  ", and must be from 0 to 9");
    }
    digits.images.shape = {count, pixels};
    return digits;
}

/// Takes the last sixth away.
nn::Idx hold_out(nn::Idx& all) {
    nn::Idx part{all.shape, {}};
    part.shape[0] = (all.shape[0] + 5) / 6;
    const auto cut = all.values.end() - std::ssize(all.values) / all.shape[0] * part.shape[0];
    part.values.assign(cut, all.values.end());
    all.values.erase(cut, all.values.end());
    all.shape[0] -= part.shape[0];
    return part;
}

}  // namespace

lanewise::Result<Mnist> load_mnist(const Flags& flags) {
    const std::filesystem::path folder =
        flags.data.empty() ? LW_TRY(download_mnist(flags.mirror)) : std::filesystem::path(flags.data);
    Mnist data{LW_TRY(read_digits(folder, "train")), {}};
    data.test = flags.validates ? Digits{hold_out(data.training.images), hold_out(data.training.labels)}
                                : LW_TRY(read_digits(folder, "t10k"));
    return data;
}

lanewise::Result<void> report(const nn::Graph& graph, Network network, const Digits& test, const Flags& flags) {
    if (graph.ranks().rank() != 0) return {};
    constexpr std::int64_t batch = 200;
    const nn::Tensor images = graph.input({batch, pixels}, nn::Type::u8);
    const nn::Program program = LW_TRY(nn::Program::compile({network(images)}));
    const std::int64_t count = test.labels.shape[0];
    std::int64_t right = 0;
    for (std::int64_t first = 0; first < count; first += batch) {
        const std::int64_t taken = std::min(batch, count - first);
        std::vector<std::uint8_t> some(batch * pixels);
        std::copy_n(&test.images.values[first * pixels], taken * pixels, some.begin());
        LW_TRY(images.write(some));
        LW_TRY(program.run());
        const std::vector<float> logits = LW_TRY(program.outputs()[0].read());
        for (std::int64_t i = 0; i < taken; ++i) {
            const float* const row = &logits[i * classes];
            right += std::max_element(row, row + classes) - row == test.labels.values[first + i] ? 1 : 0;
        }
    }
    if (!flags.out.empty()) LW_TRY(nn::save_weights(graph, flags.out));
    std::printf("%s accuracy: %.2f%% on %s\n", flags.validates ? "validation" : "test",
                100.0 * static_cast<double>(right) / static_cast<double>(count),
                graph.ranks().device().info().name.c_str());
    return {};
}
