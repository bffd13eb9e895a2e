#include "runtime/cuda/raw/code.hpp"

#include "message/message.hpp"

namespace lanewise::cuda {

Result<Code> read_code(std::string_view bytes, const std::string& name) {
    if (bytes.size() > most_code_bytes) {
        return failure(ErrorKind::bad_data, "{}: is larger than the {} GiB that a module may have", name,
                       most_code_bytes >> 30);
    }
    if (bytes.starts_with("\x50\xED\x55\xBA")) {
        return failure(ErrorKind::unsupported,
                       "{}: is a fat binary; build with `nvcc -ptx` or `nvcc -cubin`, or unpack it with cuobjdump",
                       name);
    }
    return bytes.starts_with("\177ELF") ? read_cubin(bytes, name) : read_ptx(bytes, name);
}

}  // namespace lanewise::cuda
