// Reading the signatures of PTX and cubins.

#include "runtime/cuda/raw/code.hpp"

#include "exported_code.hpp"
#include "ptx_module.hpp"
#include "runtime/expect_error.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <random>

namespace lanewise::test {
namespace {

using cuda::Code;
using cuda::Entry;

Result<Code> read(std::string_view bytes) { return cuda::read_code(bytes, "k.ptx"); }

/// "add(p8 i4)": each parameter's kind and size.
std::string outline(const Code& code, bool with_kinds = true) {
    std::string all;
    for (const Entry& entry : code.entries) {
        all += entry.symbol + "(";
        for (const cuda::Parameter& parameter : entry.parameters) {
            if (all.back() != '(') all += ' ';
            if (with_kinds) all += "pifb"[std::to_underlying(parameter.kind)];
            all += std::to_string(parameter.bytes);
        }
        all += ")";
    }
    return all;
}

std::string replaced(std::string letters, std::string_view from, std::string_view to) {
    for (std::size_t at = letters.find(from); at != std::string::npos; at = letters.find(from, at + to.size())) {
        letters.replace(at, from.size(), to);
    }
    return letters;
}

const std::string awkward = "// .entry in_a_comment(.param .u32 x) {\n" + ptx_module(R"(
.file 1 "/a {folder} // .entry quoted( /*.cu"
.global .align 4 .b8 table[4] = {1, 2, 3, 4};
.extern .func (.param .b32 result) vprintf(.param .b64 a, .param .b64 b);
.extern .entry elsewhere(.param .u32 x);
.visible .func (.param .f32 result) helper(.param .f32 x) { { ret; } }
.visible .entry nvcc(
    .param .u64 a, // the first }
    .param /* .u8, */ .f32 b,
    .param .align 16 .b8 c[0x30],
    .param .s8 d
)
.maxntid 128, 1, 1
.pragma "nounroll";
{ { mov.b64 {%r1, %r2}, %rd1; } ret; }
.entry triton(.param.u64.ptr.global.align 16 $x,.param .b32 %y,.param .f16 z[2][010]).reqntid 64,2{ret;}
.weak .entry bare { ret; }
.entry none() { ret; }
.section .debug_info { .b8 1 }
)");
constexpr std::string_view awkward_outline = "nvcc(i8 f4 b48 i1)triton(p8 b4 b32)bare()none()";

TEST_CASE("entries are read past comments, strings, functions and declarations") {
    const Code code = must(read(awkward));
    CHECK(outline(code) == awkward_outline);
    CHECK(code.ptx_version == 78);
    CHECK(code.architecture == "sm_75");
    CHECK(code.image == awkward);
    CHECK(!code.entries[0].required_block);
    const cuda::Dim3 block = code.entries[1].required_block.value();
    CHECK(std::array{block.x, block.y, block.z} == std::array{64U, 2U, 1U});
    CHECK(code.entries[1].parameters[0].pointee_alignment == 16);
}

TEST_CASE("PTX reads the same however it was saved, and the driver gets ASCII with the same lines") {
    const auto utf16 = [](bool big_endian) {
        std::string wide = big_endian ? "\xFE\xFF" : "\xFF\xFE";
        for (const char letter : awkward) wide += big_endian ? std::string{0, letter} : std::string{letter, 0};
        return wide;
    };
    const std::string saved = GENERATE_REF(replaced(awkward, "\n", "\r\n"), replaced(awkward, "\n", "\r"),
                                           replaced(awkward, " ", "\t"), "\xEF\xBB\xBF" + awkward, awkward + '\0',
                                           replaced(awkward, "first", "premi\xC3\xA8re"), utf16(false), utf16(true));
    const Code code = must(read(saved));
    CHECK(outline(code) == awkward_outline);
    CHECK(std::ranges::count(code.image, '\n') == std::ranges::count(awkward, '\n'));
    CHECK(std::ranges::all_of(code.image, [](char letter) { return letter > 0 && letter != '\r'; }));
}

TEST_CASE("PTX that is cut short is refused, or has fewer entries, and never a wrong one") {
    for (std::size_t length = 0; length < awkward.size(); ++length) {
        CAPTURE(length);
        const Result<Code> code = read(awkward.substr(0, length));
        CHECK((code ? awkward_outline.starts_with(outline(*code)) : code.error().kind() == ErrorKind::bad_data));
    }
    const Result<Code> cut = read(ptx_module(".entry f(\n.param .u64 a,\n"));
    expect_error(cut, ErrorKind::bad_data, {"k.ptx:6: expected .param", "cut short"});
    CHECK(cut.error().location().value().line == 6);
}

TEST_CASE("what is not PTX or a cubin is refused by name") {
    expect_error(read(""), ErrorKind::bad_data, {"k.ptx:1", "starts with .version"});
    expect_error(read("#include <x>\n__global__ void f() {}"), ErrorKind::bad_data, {"k.ptx:2", "'__global__'"});
    expect_error(read("\x50\xED\x55\xBA rest"), ErrorKind::unsupported, {"fat binary", "nvcc -ptx"});
    expect_error(read(ptx_module("", "x.y")), ErrorKind::bad_data, {"a version such as"});
    expect_error(read(ptx_module(".entry f(.param .b64 x[4294967295]) {}")), ErrorKind::bad_data, {"32764 bytes"});
    expect_error(read(ptx_module(".entry f(.param x) {}")), ErrorKind::bad_data, {"a parameter's type"});
    expect_error(read(ptx_module(std::string("\0.entry f {}", 12))), ErrorKind::bad_data, {"zero byte"});
    std::string host(exported_kernels_cubin);
    host[18] = 62;  // EM_X86_64.
    expect_error(read(host), ErrorKind::bad_data, {"not a 64-bit cubin"});
}

TEST_CASE("exported kernels have their C++ parameters and no others") {
    CHECK(outline(must(read(exported_add_ptx))) == "add(p8 p8 p8 i4)");
    CHECK(outline(must(read(exported_kernels_ptx))) ==
          "place(p8)echo(p8 i1 i1 i2 i4 i8 f4 f8 b24)reverse_i32(p8)reverse_f64(p8)sines(b16)pick(p8 i8 i4 p8)nothing()"
          "last_of(b5000 p8)");
}

TEST_CASE("a cubin's signatures are those of the PTX that it was assembled from") {
    Code cubin = must(read(exported_kernels_cubin));
    Code ptx = must(read(exported_kernels_ptx));
    for (Code* code : {&cubin, &ptx}) std::ranges::sort(code->entries, {}, &Entry::symbol);
    CHECK(outline(cubin, false) == outline(ptx, false));
    CHECK(cubin.architecture == "sm_90");
    CHECK(cubin.image == exported_kernels_cubin);
    for (const Entry& entry : cubin.entries) CHECK(entry.refusal.empty());
}

TEST_CASE("a cubin that is cut short is refused, and a damaged one is read within its bounds") {
    for (std::size_t length = 4; length < exported_kernels_cubin.size(); length += 61) {
        expect_error(read(exported_kernels_cubin.substr(0, length)), ErrorKind::bad_data, {"truncated"});
    }
    std::mt19937 random(1);
    int refused = 0;
    for (int trial = 0; trial < 500; ++trial) {
        std::string damaged(exported_kernels_cubin);
        for (int change = 0; change < 20; ++change)
            damaged[4 + random() % (damaged.size() - 4)] = static_cast<char>(random());
        refused += read(damaged) ? 0 : 1;
    }
    CHECK(refused > 0);
}

TEST_CASE("an entry is found by as much of its name as tells it apart") {
    const Code code = must(read(ptx_module(R"(
.entry plain {} .entry _Z3addPKfS0_Pfi {} .entry _ZN2ns3addEPf {} .entry _ZN2ns4onlyEv {}
.entry _ZN2ns4fillIfEEvPT_ {} .entry _ZN2ns4fillIiEEvPT_ {} .entry _Z5scalePf {} .entry _Z5scalePd {}
.entry _ZN12_GLOBAL__N_16hiddenEv {} .entry _Z4tileILi4ELi8EEvv {})")));
    const auto find = [&](std::string_view name) { return cuda::find_entry(code, name, "k.ptx"); };
    const auto [name, symbol] = GENERATE(table<std::string, std::string>({
        {"plain", "plain"},
        {"_Z5scalePf", "_Z5scalePf"},
        {"add", "_Z3addPKfS0_Pfi"},
        {"ns::add", "_ZN2ns3addEPf"},
        {"only", "_ZN2ns4onlyEv"},
        {"fill<int>", "_ZN2ns4fillIiEEvPT_"},
        {"scale(double *)", "_Z5scalePd"},
        {"hidden", "_ZN12_GLOBAL__N_16hiddenEv"},
        {"tile", "_Z4tileILi4ELi8EEvv"},
        {"tile<4,8>", "_Z4tileILi4ELi8EEvv"},
    }));
    CHECK(must(find(name))->symbol == symbol);
    expect_error(find("fill"), ErrorKind::invalid_argument,
                 {"several", "ns::fill<float>(float*)", "ns::fill<int>(int*)"});
    expect_error(find("dd"), ErrorKind::not_found, {"no kernel 'dd'", "plain", "scale(float*)"});
}

}  // namespace
}  // namespace lanewise::test
