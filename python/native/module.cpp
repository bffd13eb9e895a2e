// lanewise._native, which the package's Python files wrap. It is no part of the public interface, but it trusts none of
// its arguments with memory.

#include "native/binding.hpp"

namespace lanewise::python {
namespace {

const char* class_for(ErrorKind kind) {
    switch (kind) {
        case ErrorKind::invalid_argument: return "InvalidArgumentError";
        case ErrorKind::not_found: return "NotFoundError";
        case ErrorKind::unsupported: return "UnsupportedError";
        case ErrorKind::out_of_memory: return "OutOfMemoryError";
        case ErrorKind::bad_data: return "BadDataError";
        case ErrorKind::io: return "InputOutputError";
        case ErrorKind::kernel_fault: return "KernelFaultError";
        case ErrorKind::device_lost: return "DeviceLostError";
        case ErrorKind::driver: return "DriverError";
    }
    return "Error";
}

/// A message may quote a file's bytes, which need not be UTF-8.
nb::object decoded(const std::string& words) {
    return nb::steal(PyUnicode_DecodeUTF8(words.data(), static_cast<Py_ssize_t>(words.size()), "backslashreplace"));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Failure& failure) {
        const Error& error = failure.error;
        const nb::object type = nb::module_::import_("lanewise.errors")
                                    .attr(failure.name != nullptr ? failure.name : class_for(error.kind()));
        const nb::object exception = type(decoded(error.message()));
        if (const auto& place = error.location()) {
            exception.attr("file") = decoded(place->file);
            exception.attr("line") = place->line;
            exception.attr("column") = place->column;
        }
        PyErr_SetObject(type.ptr(), exception.ptr());
    }
}

}  // namespace
}  // namespace lanewise::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): the macro's.
    using namespace lanewise::python;
    // Devices and their default streams last until the process ends.
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate);
    module.attr("version") = LANEWISE_VERSION;
    bind_devices(module);
    bind_arrays(module);
    bind_interchange(module);
    bind_operations(module);
    bind_network_operations(module);
    bind_launches(module);
    bind_raw_kernels(module);
    bind_language_models(module);
    bind_graphs(module);
    bind_scenes(module);
}
