#include "nn/tensors.hpp"
#include "support/temporary_folder.hpp"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

/// A run with everything that a checkpoint must restore.
struct Course {
    explicit Course(const Device& device, const nn::Optimiser& optimiser = nn::Adam{0.1F}, std::uint64_t seed = 7,
                    std::int64_t width = 3)
        : graph(device, seed), trainer([&] {
              const Tensor examples = graph.constant(random_values<float>(10 * 2), {10, 2});
              const nn::Batch batch = shuffled(examples, examples, 3);
              const Tensor hidden = dropout(nn::layer::linear("a \"ü\"", batch.examples, width), 0.25F);
              const Tensor loss = mean_squared_error(nn::layer::linear("b", hidden, 2), batch.labels);
              return must(nn::Trainer::create(backward(loss), optimiser, {{nn::Decay::linear, 12}}));
          }()) {}

    [[nodiscard]] Floats weights() const {
        Floats all;
        for (const nn::Parameter& parameter : graph.parameters())
            std::ranges::copy(must(must(parameter.tensor.array()).read()), std::back_inserter(all));
        return all;
    }

    nn::Graph graph;
    nn::Trainer trainer;
};

TEST_CASE("a run that resumes from a checkpoint ends with the same bits", "[files]") {
    const Device device = GENERATE(every_device());
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "run.safetensors";
    for (const nn::Optimiser optimiser : {nn::Optimiser(nn::AdamW{0.1F}), nn::Optimiser(nn::Sgd{0.1F, 0.9F})}) {
        for (const std::uint32_t before : {0, 5}) {
            const Course whole(device, optimiser), resumed(device, optimiser);
            must(whole.trainer.run(before));
            must(whole.trainer.save(file));
            must(whole.trainer.run(10 - before));
            must(resumed.trainer.run(2));
            must(resumed.trainer.load(file));
            must(resumed.trainer.run(10 - before));
            CHECK(resumed.weights() == whole.weights());
            CHECK(std::ranges::equal(resumed.trainer.losses(), whole.trainer.losses()));
        }
    }
}

TEST_CASE("a checkpoint of version 1 still resumes as it did", "[files]") {
    const Course course(GENERATE(every_device()));
    constexpr unsigned char stored[] = {
#embed "checkpoint-1.safetensors"
    };
    const TemporaryFolder folder;
    must(course.trainer.load(folder.write("stored", {reinterpret_cast<const char*>(stored), sizeof stored})));
    REQUIRE(course.trainer.losses().size() == 5);
    must(course.trainer.run(5));
    CHECK(difference({course.trainer.losses().begin(), course.trainer.losses().end()},
                     {0.50411F, 0.259034F, 0.227718F, 0.0538505F, 0.125623F, 0.0801685F, 0.239912F, 0.0807089F,
                      0.165019F, 0.12289F}) < 1e-4);
}

TEST_CASE("a file that does not suit is refused, and changes nothing", "[files]") {
    const Device device = GENERATE(every_device());
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "file";
    const Course course(device);
    must(course.trainer.run(2));
    const Floats before = course.weights();
    const auto refused = [&] { return error_of(course.trainer.load(file)).message(); };

    must(Course(device, nn::Sgd{}).trainer.save(file));
    CHECK(refused().contains("its optimiser is 'sgd', and this run's is 'adam'"));
    must(Course(device, nn::Adam{}, 8).trainer.save(file));
    CHECK(refused().contains("its seed is '8'"));
    must(Course(device, nn::Adam{}, 7, 4).trainer.save(file));
    CHECK(refused().contains("is [4], and the parameter is [3]"));
    CHECK_FALSE(nn::load_weights(course.graph, file));
    must(nn::save_weights(nn::Graph(device), file));
    CHECK(refused().contains("is no checkpoint"));
    CHECK(error_of(nn::load_weights(course.graph, file)).message().contains("has no tensor"));

    must(Course(device).trainer.save(file));
    std::string bytes = read_file(file);
    for (std::size_t size = 0; size < bytes.size(); size += 97) {
        write_file(file, bytes.substr(0, size));
        CHECK(refused().contains(file.string()));
    }
    bytes[bytes.find("checkpoint\":\"1") + 13] = '2';
    write_file(file, bytes);
    CHECK(refused().contains("version 2"));
    CHECK(course.weights() == before);
    CHECK(course.trainer.losses().size() == 2);
}

TEST_CASE("spoilt weights replace no checkpoint", "[files]") {
    const Course course(GENERATE(every_device()));
    const TemporaryFolder folder;
    must(course.trainer.save(folder / "run"));
    const std::string sound = read_file(folder / "run");
    must(course.graph.parameter("b.bias", {2}).write(Floats{0, NAN}));
    CHECK(error_of(course.trainer.save(folder / "run")).message().contains("'b.bias' holds a NaN"));
    CHECK(read_file(folder / "run") == sound);
}

TEST_CASE("an IDX file is read whole or refused by name", "[files]") {
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "digits";
    const auto read = [&](const std::string& bytes) {
        write_file(file, bytes);
        return nn::read_idx(file);
    };
    const std::string sound = "\0\0\x08\x02\0\0\0\x02\0\0\0\x01\x07\xFF"s;
    CHECK(must(read(sound)).shape == Shape{2, 1});
    CHECK(must(read(sound)).values == std::vector<std::uint8_t>{7, 255});
    for (std::size_t size = 0; size < sound.size(); ++size)
        CHECK(error_of(read(sound.substr(0, size))).message().starts_with(file.string()));
    CHECK(error_of(read(sound + "x")).message().contains("goes on"));
    CHECK(error_of(read("\0\0\x0D\x01\0\0\0\0"s)).message().contains("unsigned bytes"));
    CHECK(error_of(read("\0\0\x08\x01\xFF\xFF\xFF\xFF"s)).message().contains("with 0 of its 4294967295"));
    CHECK(error_of(read("\0\0\x08\x02\xFF\xFF\xFF\xFF\0\0\0\x02"s)).message().contains("2^32"));
    CHECK(error_of(nn::read_idx(folder.path() / "absent")).kind() == ErrorKind::not_found);
}

TEST_CASE("a loss curve has a point for each step, or for each stretch of many", "[files]") {
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "curve.svg";
    must(nn::save_loss_curve(Floats{2, 1}, file));
    CHECK(read_file(file).contains(R"(points="380.0,20.0 690.0,200.0 ")"));
    must(nn::save_loss_curve(Floats(100'000), file));
    CHECK(std::ranges::count(read_file(file), ',') == 500);
    CHECK_FALSE(nn::save_loss_curve(Floats{NAN}, file));
}

}  // namespace
}  // namespace lanewise::test
