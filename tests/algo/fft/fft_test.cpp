#include <lanewise/algo/fft.hpp>

#include "algo/fft/real.hpp"
#include "algo/fft/reference.hpp"
#include "algo/fft/transform.hpp"
#include "algo/values.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/algo/random.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace lanewise::test {
namespace {

using algo::FftNorm;
using algo::SignalShape;
using Complex = std::complex<float>;
using Sizes = std::vector<std::uint64_t>;
namespace fourier = algo::fourier;

constexpr float poison = std::numeric_limits<float>::quiet_NaN();

std::uint64_t points_of(std::span<const std::uint64_t> sizes) {
    return std::reduce(sizes.begin(), sizes.end(), std::uint64_t{1}, std::multiplies{});
}

/// Of the error's norm, relative to the result's: a float's epsilon is 1.2e-7.
double tolerance(std::span<const std::uint64_t> sizes) {
    return std::ranges::all_of(sizes, [](auto size) { return fourier::is_smooth(size); }) ? 3e-7 : 5e-7;
}

std::vector<Complex> random_signals(std::size_t count) {
    std::vector<Complex> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = {random_value<float>(i, 1), random_value<float>(i, 2)};
    return values;
}

template <class T>
Exact exact_fft_of(const std::vector<T>& signals, std::span<const std::uint64_t> sizes) {
    return exact_fft(Exact(signals.begin(), signals.end()), sizes);
}

/// Of each row of `length` frequencies, those that `rfft` keeps.
Exact first_halves(const Exact& spectra, std::size_t length) {
    Exact kept;
    for (std::size_t i = 0; i < spectra.size(); ++i) {
        if (i % length <= length / 2) kept.push_back(spectra[i]);
    }
    return kept;
}

/// A poisoned output, which lies between two elements that must stay so.
template <class T>
class Output {
public:
    Output(const Device& device, std::size_t count, std::size_t lead = 2)
        : all_(must(device.upload(std::vector<T>(lead + count + 1, T{poison})))), lead_(lead) {}

    [[nodiscard]] BufferSlice<T> slice() const { return must(all_.slice(lead_, all_.size() - lead_ - 1)); }
    [[nodiscard]] std::vector<T> read() const {
        const std::vector<T> values = must(all_.read());
        CHECK((std::isnan(std::real(values[lead_ - 1])) && std::isnan(std::real(values.back()))));
        return {values.begin() + lead_, values.end() - 1};
    }

private:
    BufferSlice<T> all_;
    std::size_t lead_;
};

/// Forward into another buffer, and back in place.
void check_complex(const Device& device, SignalShape shape, std::size_t batch) {
    const Sizes sizes(shape.sizes().begin(), shape.sizes().end());
    CAPTURE(sizes, batch);
    const std::vector<Complex> signals = random_signals(points_of(sizes) * batch);
    const Buffer<Complex> in = must(device.upload(signals));
    const Output<Complex> out(device, signals.size(), 1);
    must(algo::fft(device.stream(), in, out.slice(), shape));
    CHECK(relative_error(out.read(), exact_fft_of(signals, sizes)) < tolerance(sizes));
    CHECK(must(in.read()) == signals);
    must(algo::ifft(device.stream(), out.slice(), out.slice(), shape));
    CHECK(relative_error(out.read(), signals) < 1.5 * tolerance(sizes));
}

/// `lead` floats come before the real signals in their buffer.
void check_real(const Device& device, SignalShape shape, std::size_t batch, std::size_t lead = 2) {
    const Sizes sizes(shape.sizes().begin(), shape.sizes().end());
    CAPTURE(sizes, batch, lead);
    const std::vector<float> signals = random_values<float>(points_of(sizes) * batch);
    const Exact expected = first_halves(exact_fft_of(signals, sizes), sizes.back());
    const Output<float> in(device, signals.size(), lead);
    must(device.stream().write(in.slice(), signals));
    const Output<Complex> spectra(device, expected.size());
    must(algo::rfft(device.stream(), in.slice(), spectra.slice(), shape));
    const std::vector<Complex> found = spectra.read();
    CHECK(relative_error(found, expected) < tolerance(sizes));

    const Output<float> back(device, signals.size(), lead);
    must(algo::irfft(device.stream(), spectra.slice(), back.slice(), shape));
    CHECK(relative_error(back.read(), signals) < 1.5 * tolerance(sizes));
    CHECK(spectra.read() == found);
}

}  // namespace

TEST_CASE("the reference transform matches the definition", "[algo][fft]") {
    const Sizes sizes{60};
    const std::vector<Complex> signal = random_signals(60);
    Exact expected(60);
    for (std::size_t k = 0; k < 60; ++k) {
        for (std::size_t n = 0; n < 60; ++n) expected[k] += std::complex<double>(signal[n]) * exact_root(n * k, 60);
    }
    CHECK(relative_error(exact_fft_of(signal, sizes), expected) < 1e-14);
}

TEST_CASE("fft and ifft match the reference at every short length", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    for (std::uint64_t length = 1; length <= (is_checker(device) ? 20 : 130); ++length)
        check_complex(device, length, 9);
}

TEST_CASE("fft and ifft match the reference at powers of two", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    const std::uint64_t longest = is_checker(device) ? 1 << 15 : device.info().is_software ? 1 << 17 : 1 << 20;
    for (std::uint64_t length = 16; length <= longest; length *= 2) check_complex(device, length, 4096 / length + 1);
}

TEST_CASE("fft and ifft match the reference at longer lengths", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    for (const int length : {143, 257, 768, 1000, 1021, 1025, 1331, 1920}) check_complex(device, length, 3);
    for (const int length : {2047, 2049, 4095, 4097, 6561, 8190, 8232}) check_complex(device, length, 1);
    if (is_checker(device)) return;
    for (const int length : {8191, 8193, 16383, 16385, 44100, 100'000}) check_complex(device, length, 1);
}

TEST_CASE("fft fills a batch of any size", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    for (const int batch : {1, 7, 8, 9, 15, 16, 17, 25, 26}) {
        check_complex(device, 100, batch);
        check_complex(device, 256, batch);
    }
}

TEST_CASE("fft and ifft match the reference in two and three dimensions", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    for (const Extent<2> size : {Extent{1, 1}, {1, 9}, {9, 1}, {32, 64}, {30, 50}, {19, 23}, {512, 3}, {2048, 2}}) {
        check_complex(device, size, 2);
    }
    check_complex(device, Extent{6, 17, 16}, 2);
    if (is_checker(device)) return;
    for (const Extent<2> size : {Extent{256, 256}, {1080, 21}, {8192, 5}, {3000, 7}, {2053, 3}}) {
        check_complex(device, size, 1);
    }
}

TEST_CASE("rfft and irfft match the reference", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    for (std::uint64_t length = 1; length <= 12; ++length) check_real(device, length, 5);
    for (const int length : {17, 32, 34, 64, 128, 256, 512, 1000, 1021, 1024}) check_real(device, length, 5);
    for (const int length : {4096, 8192, 16384, 32768}) check_real(device, length, 1);
    for (const Extent<2> size : {Extent{1, 2}, {32, 64}, {15, 21}, {17, 10}}) check_real(device, size, 2);
    check_real(device, Extent{4, 5, 6}, 3);
    if (is_checker(device)) return;
    for (const int length : {44100, 65536}) check_real(device, length, 2);
    check_real(device, Extent{256, 256}, 1);
}

TEST_CASE("irfft ignores the imaginary parts that a real signal cannot have", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    for (const std::size_t length : {7, 12, 64}) {
        CAPTURE(length);
        const auto signal_of = [&](const std::vector<Complex>& spectrum) {
            const Output<float> out(device, length);
            must(algo::irfft(device.stream(), must(device.upload(spectrum)), out.slice(), length));
            return out.read();
        };
        const std::vector<Complex> any = random_signals(length / 2 + 1);
        std::vector<Complex> proper = any;
        proper.front().imag(0);
        if (length % 2 == 0) proper.back().imag(0);
        CHECK(signal_of(any) == signal_of(proper));
    }
}

TEST_CASE("small tiles and little scratch give the same transforms, in more passes and parts", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    fourier::Context context{stream, device.info()};
    context.tuning.largest_tile = context.tuning.smallest_tile;
    context.tuning.largest_mixed_tile = 1024;
    context.tuning.fewest_columns = context.tuning.wanted_columns = 64;
    context.tuning.scratch = 3000;
    for (const Sizes& sizes : {Sizes{4096}, {1080}, {1031}, {2048, 3}, {60, 9}}) {
        CAPTURE(sizes);
        const std::vector<Complex> signals = random_signals(3 * points_of(sizes));
        const Buffer<Complex> data = must(device.upload(signals));
        const fourier::Signals points = must(data.as<fourier::Complex>());
        must(fourier::transform_complex(context, sizes, points, points, {}));
        CHECK(relative_error(must(data.read()), exact_fft_of(signals, sizes)) < tolerance(sizes));

        const std::vector<float> reals = random_values<float>(signals.size());
        const Exact expected = first_halves(exact_fft_of(reals, sizes), sizes.back());
        const fourier::Signals spectra = must(points.slice(0, expected.size()));
        must(fourier::transform_real(context, sizes, must(device.upload(reals)), spectra, 1));
        CHECK(relative_error(must(must(spectra.as<Complex>()).read()), expected) < tolerance(sizes));
        const Output<float> back(device, reals.size());
        must(fourier::transform_to_real(context, sizes, spectra, back.slice(), 1.F / points_of(sizes)));
        CHECK(relative_error(back.read(), reals) < 1.5 * tolerance(sizes));
    }
}

TEST_CASE("each normalisation scales as NumPy's does", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    struct Case {
        FftNorm norm;
        float forward;  ///< Of the sum of 64 ones.
        float inverse;
    };
    const Extent shape{2, 32};
    for (const auto [norm, forward, inverse] :
         {Case{FftNorm::backward, 64, 1}, {FftNorm::ortho, 8, 8}, {FftNorm::forward, 1, 64}, {FftNorm::none, 64, 64}}) {
        const Buffer<Complex> ones = must(device.upload(std::vector<Complex>(64, 1)));
        const Buffer<float> reals = must(device.upload(std::vector<float>(64, 1)));
        const Buffer<Complex> out = must(device.alloc<Complex>(64));
        must(algo::fft(stream, ones, out, shape, norm));
        CHECK(must(out.read())[0] == forward);
        must(algo::ifft(stream, ones, out, shape, norm));
        CHECK(must(out.read())[0] == inverse);
        must(algo::rfft(stream, reals, must(out.slice(0, 34)), shape, norm));
        CHECK(must(out.read())[0] == forward);
        must(algo::irfft(stream, must(ones.slice(0, 34)), reals, shape, norm));
        CHECK(std::abs(must(reals.read())[0] - inverse) < 1e-6F * inverse);
    }
}

TEST_CASE("transforms take slices that start at any float", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    check_real(device, 64, 3, 1);
    check_real(device, Extent{6, 10}, 2, 3);

    const std::vector<Complex> signals = random_signals(128);
    const Output<float> floats(device, 256, 1);
    const BufferSlice<Complex> shifted = must(floats.slice().as<Complex>());
    must(device.stream().write(shifted, signals));
    must(algo::fft(device.stream(), shifted, shifted, 64));
    CHECK(relative_error(must(shifted.read()), exact_fft_of(signals, Sizes{64})) < 3e-7);
    CHECK(floats.read().size() == 256);
}

TEST_CASE("a recorded transform replays on new data, with the same bits as a direct one", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const Extent shape{17, 64};
    const Buffer<float> in = must(device.alloc<float>(17 * 64));
    const Output<Complex> direct(device, 17 * 33);
    const Output<Complex> replayed(device, 17 * 33);
    const Output<float> back(device, in.size());
    const Recording recording = must(stream.record([&]() -> Result<void> {
        LW_TRY(algo::rfft(stream, in, replayed.slice(), shape));
        return algo::irfft(stream, replayed.slice(), back.slice(), shape);
    }));
    for (const std::uint64_t seed : {1, 2}) {
        const std::vector<float> signal = random_values<float>(in.size(), seed);
        must(stream.write(in, signal));
        must(recording.replay());
        must(algo::rfft(stream, in, direct.slice(), shape));
        CHECK(replayed.read() == direct.read());
        CHECK(relative_error(back.read(), signal) < 5e-7);
    }
}

TEST_CASE("a NaN stays within its own signal", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    for (const std::size_t length : {19, 60, 64}) {
        std::vector<Complex> signals = random_signals(3 * length);
        signals[length + 1] = poison;
        const Buffer<Complex> data = must(device.upload(signals));
        must(algo::fft(device.stream(), data, data, length));
        const std::vector<Complex> found = must(data.read());
        const auto is_finite = [](Complex x) { return std::isfinite(std::abs(x)); };
        CHECK(std::all_of(found.begin(), found.begin() + length, is_finite));
        CHECK(std::all_of(found.end() - length, found.end(), is_finite));
    }
}

TEST_CASE("transforms do nothing with empty buffers, and refuse wrong sizes", "[algo][fft]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const Buffer<Complex> data = must(device.alloc<Complex>(100));
    const BufferSlice<float> floats = must(data.as<float>());
    const auto part = [&](std::size_t first, std::size_t count) { return must(data.slice(first, count)); };
    for (const int length : {0, 8}) {
        must(algo::fft(stream, part(0, 0), part(0, 0), length));
        must(algo::rfft(stream, must(floats.slice(0, 0)), part(0, 0), length));
        must(algo::irfft(stream, part(0, 0), must(floats.slice(0, 0)), length));
    }

    CHECK(error_of(algo::fft(stream, data, data, Extent{3, 7})).message() ==
          "fft: in has 100 elements and a signal is 3x7, but in must hold a whole number of signals, of 21 each");
    CHECK(error_of(algo::ifft(stream, part(0, 20), part(50, 30), 10)).message() ==
          "ifft: in has 20 elements and out has 30 elements, but out must have 20: 10 for every 10 of in");
    CHECK(error_of(algo::rfft(stream, must(floats.slice(0, 20)), part(50, 20), 10)).message() ==
          "rfft: in has 20 elements and out has 20 elements, but out must have 12: 6 for every 10 of in");
    CHECK(error_of(algo::irfft(stream, part(50, 10), must(floats.slice(0, 10)), 10)).message().contains("of 6 each"));
    CHECK(error_of(algo::fft(stream, data, data, 0)).kind() == ErrorKind::invalid_argument);
    CHECK(error_of(algo::fft(stream, data, data, Extent{1ULL << 32, 1ULL << 32})).message().contains("at most 2^30"));
    CHECK(error_of(algo::fft(stream, part(0, 20), part(10, 20), 10)).message().contains("out overlaps in"));
    CHECK(error_of(algo::rfft(stream, must(floats.slice(0, 10)), part(0, 6), 10)).message().contains("overlaps"));
    CHECK(error_of(algo::fft(Stream{}, data, data, 10)).kind() == ErrorKind::invalid_argument);
}

TEST_CASE("very long transforms turn an impulse into its roots of unity", "[algo][fft][huge]") {
    const Device device = GENERATE(every_device());
    if (!holds_huge_buffers(device, std::size_t{4} << 30)) SKIP("the device cannot hold 4 GiB in a view");
    for (const std::uint64_t length : {1U << 27, 100'000'000U, 16'777'259U}) {
        CAPTURE(length);
        const std::uint64_t place = length / 3 + 12'345;
        const Buffer<Complex> data = must(device.alloc<Complex>(length));
        must(device.stream().write(must(data.slice(place, 1)), std::array{Complex{1}}));
        must(algo::fft(device.stream(), data, data, length));
        for (std::uint64_t sample = 0; sample < 100; ++sample) {
            const std::uint64_t k = random_bits(sample, 1) % length;
            const std::complex<double> found = must(must(data.slice(k, 1)).read())[0];
            CHECK(std::abs(found - exact_root(place * k, length)) < 2e-6);
        }
    }
}

TEST_CASE("fft transforms a batch beyond 4 GiB", "[algo][fft][huge]") {
    const Device device = GENERATE(every_device());
    constexpr std::size_t count = 4096 * 140'000;
    if (!holds_huge_buffers(device, count * sizeof(Complex))) SKIP("the device cannot hold 4 GiB in a view");
    const Buffer<Complex> data = must(device.alloc<Complex>(count));
    algo::Philox generator;
    must(algo::random_uniform(device.stream(), generator, must(data.as<float>()), -1, 1));
    for (const std::size_t length : {4096, 1000}) {
        const BufferSlice<Complex> last = must(data.slice(count - length, length));
        const std::vector<Complex> signal = must(last.read());
        must(algo::fft(device.stream(), data, data, length));
        CHECK(relative_error(must(last.read()), exact_fft_of(signal, Sizes{length})) < 3e-7);
    }
}

}  // namespace lanewise::test
