#pragma once

#include "message/message.hpp"

#include <new>
#include <stdexcept>

namespace lanewise::formats {

/// What `work` returns, or an error if an allocation in it throws.
template <class Work>
auto catch_out_of_memory(std::string_view file, const Work& work) -> decltype(work()) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return failure(ErrorKind::out_of_memory, "{}: there is not enough memory for it", file);
    } catch (const std::length_error&) {
        return failure(ErrorKind::bad_data, "{}: declares more data than memory could hold", file);
    }
}

}  // namespace lanewise::formats
