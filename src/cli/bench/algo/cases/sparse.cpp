#include "cli/bench/algo/case.hpp"
#include "cli/bench/algo/inputs.hpp"
#include "cli/bench/algo/sparse_matrices.hpp"
#include "message/message.hpp"

#include <lanewise/algo/sparse.hpp>

namespace lanewise::cli::algo_bench {
namespace {

constexpr std::uint32_t dense_seed = 3;
constexpr std::uint32_t spmm_columns = 32;

GridPattern grid(const Setting& setting) { return {setting.choose(3162U, 700U, 19U)}; }
PowerLawPattern power_law(const Setting& setting) { return {setting.choose(22U, 18U, 9U)}; }

/// The work is the least that must move: the matrix and both dense operands, once each.
template <auto MakePattern, std::uint32_t Width>
Result<Trial> prepare_product(const Setting& setting) {
    const Stream& stream = setting.stream;
    const auto pattern = MakePattern(setting);
    const algo::CsrMatrix<> a = LW_TRY(square_matrix(stream, pattern));
    const BufferSlice<float> x = LW_TRY(random_buffer<float>(stream, std::size_t{a.columns} * Width, dense_seed));
    const BufferSlice<float> y = LW_TRY(stream.alloc<float>(std::size_t{a.rows} * Width));
    const algo::Matrix<float> b = LW_TRY(algo::matrix(x, Extent{a.columns, Width}));
    const algo::Matrix<float> c = LW_TRY(algo::matrix(y, Extent{a.rows, Width}));
    return Trial{
        .size = text("{} entries{}", a.values.size(), Width == 1 ? "" : text(" by {}", Width)),
        .work = 4.0 * (2 * a.values.size() + a.row_offsets.size() + x.size() + y.size()),
        .call = [=] { return Width == 1 ? algo::spmv(stream, a, x, y) : algo::spmm(stream, a, b, c); },
        .is_right = [=] { return is_sparse_product(pattern, a, y, Width, dense_seed); },
    };
}

const Registration registration{
    {"spmv-grid", Unit::bytes, prepare_product<grid, 1>},
    {"spmv-power-law", Unit::bytes, prepare_product<power_law, 1>},
    {"spmm-grid", Unit::bytes, prepare_product<grid, spmm_columns>},
    {"spmm-power-law", Unit::bytes, prepare_product<power_law, spmm_columns>},
};

}  // namespace
}  // namespace lanewise::cli::algo_bench
