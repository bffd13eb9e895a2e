#include "exported_code.hpp"

// clang-tidy may come here before the build has made the files.
#if __has_embed("add.ptx") && __has_embed("kernels.cubin")

namespace lanewise::test {
namespace {

constexpr unsigned char add_ptx[] = {
#embed "add.ptx" suffix(, 0)
};
constexpr unsigned char kernels_ptx[] = {
#embed "kernels.ptx" suffix(, 0)
};
constexpr unsigned char kernels_cubin[] = {
#embed "kernels.cubin"
};

}  // namespace

const std::string_view exported_add_ptx(reinterpret_cast<const char*>(add_ptx));
const std::string_view exported_kernels_ptx(reinterpret_cast<const char*>(kernels_ptx));
const std::string_view exported_kernels_cubin(reinterpret_cast<const char*>(kernels_cubin), sizeof kernels_cubin);

}  // namespace lanewise::test

#endif
