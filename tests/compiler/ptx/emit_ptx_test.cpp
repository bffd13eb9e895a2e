// What emit_ptx says about an image, and how it fails.

#include "compiler/kernel.hpp"
#include "compiler/lower/parsed_ir.hpp"
#include "message/message.hpp"
#include "support/outcome.hpp"

namespace lanewise::test {
namespace {

using compiler::Image;

Result<Image> emit(const std::string& source, std::string_view name = "sm_75",
                   const char* libdevice = LANEWISE_LIBDEVICE) {
    ParsedIr ir(source);
    llvm::Function* entry = &ir.function();
    const compiler::Target target{name, detail::ImageKind::ptx,
                                  static_cast<std::uint32_t>(std::stoi(std::string(name.substr(3)))), 0};
    return compiler::emit_ptx({std::move(ir.module), entry, 64, 16, 32}, target, libdevice);
}

/// A kernel that turns `%x`, of `type`, into `%y`.
std::string computing(std::string_view type, std::string_view steps, std::string_view globals = "") {
    return text(R"({2}
        define void @f(ptr %block) {{
        %slot = getelementptr i8, ptr %block, i64 16
        %view = call ptr @lanewise_view(ptr %slot, i32 1)
        %x = load {0}, ptr %view
        {1}
        store {0} %y, ptr %view
        ret void }})",
                type, steps, globals);
}

TEST_CASE("an image declares the lowest PTX version of its architecture", "[ptx]") {
    const std::string source = computing("i32", "call void @lanewise_wait_for_previous_launch()\n%y = add i32 %x, 1");
    struct Expected {
        const char* target;
        std::uint32_t version, flags;
    };
    for (const auto [target, version, flags] :
         {Expected{"sm_75", 63, 0}, Expected{"sm_80", 70, 0}, Expected{"sm_90", 78, detail::image_overlaps_previous},
          Expected{"sm_90a", 80, detail::image_overlaps_previous | detail::image_exact_architecture}}) {
        const Image image = must(emit(source, target));
        CHECK(image.ptx_version == version);
        CHECK(image.ptx.contains(text(".version {}.{}\n.target {}\n", version / 10, version % 10, target)));
        CHECK(image.flags == flags);
        CHECK(image.ptx.contains("griddepcontrol.wait") == (flags != 0));
        CHECK(image.threads_per_group == 32);
    }
}

TEST_CASE("shared memory is static to 48 KiB, dynamic to 227 KiB, and then refused", "[ptx]") {
    const auto with_shared = [](std::uint32_t bytes) {
        return emit(
            computing("i32", "%at = getelementptr i8, ptr @array, i32 %x\n%y = load i32, ptr %at",
                      text(R"(@array = external global [{} x i8], section "lanewise.shared", align 16)", bytes)));
    };
    CHECK(must(with_shared(48 * 1024)).memory_bytes == 0);
    CHECK(must(with_shared(48 * 1024 + 1)).memory_bytes == 48 * 1024 + 1);
    CHECK(must(with_shared(227 * 1024)).memory_bytes == 227 * 1024);
    const Error error = error_of(with_shared(227 * 1024 + 1));
    CHECK(error.kind() == ErrorKind::unsupported);
    CHECK(error.message().contains("232449 bytes"));
}

TEST_CASE("libdevice is read only for a kernel that needs it", "[ptx]") {
    const auto calling = [](std::string_view name) {
        return computing("float", text("%y = call float @llvm.{}.f32(float %x)", name));
    };
    CHECK(must(emit(calling("sqrt"), "sm_75", "absent.bc")).ptx.contains("sqrt.rn.f32"));
    CHECK(error_of(emit(calling("exp"), "sm_75", "absent.bc")).message().starts_with("absent.bc: cannot read"));
}

TEST_CASE("maths on vectors and halves, and with two results, needs no call", "[ptx]") {
    for (const std::string& source : {
             computing("<2 x float>", "%y = call <2 x float> @llvm.exp2.v2f32(<2 x float> %x)"),
             computing("half", "%y = frem half 0xH4400, %x"),
             computing("double",
                       "%both = call { double, i32 } @llvm.frexp.f64.i32(double %x)\n"
                       "%y = extractvalue { double, i32 } %both, 0"),
         }) {
        const std::string ptx = must(emit(source)).ptx;
        CAPTURE(ptx);
        CHECK(ptx.contains("st.global"));
        CHECK_FALSE(ptx.contains("call"));
        CHECK_FALSE(ptx.contains(".local"));
    }
}

TEST_CASE("what LLVM cannot compile is an error that names the kernel, and the next kernel still builds", "[ptx]") {
    const Error error = error_of(emit(computing("i32", "%y = call i32 @llvm.x86.bmi.pdep.32(i32 %x, i32 %x)")));
    CHECK(error.kind() == ErrorKind::unsupported);
    CHECK(error.message().contains("the kernel f for sm_75"));
    CHECK(error.message().contains("pdep"));
    CHECK(must(emit(computing("i32", "%y = mul i32 %x, %x"))).ptx.contains("mul.lo.s32"));
}

}  // namespace
}  // namespace lanewise::test
