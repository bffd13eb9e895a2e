#include "window/late_wakeups.hpp"

#include "runtime/host/system.hpp"

namespace lanewise::windowing {
namespace {

/// Xlib's XErrorEvent. Its headers are not needed to build.
struct XlibError {
    int type;
    void* display;
    unsigned long resource, serial;
    unsigned char code, request, minor_request;
};
using XlibErrorHandler = int (*)(void* display, XlibError* error);

XlibErrorHandler earlier_handler = nullptr;

int pass_late_wakeup(void* display, XlibError* error) {
    constexpr unsigned char bad_window = 3;
    constexpr unsigned char send_event = 25;
    return error->code == bad_window && error->request == send_event ? 0 : earlier_handler(display, error);
}

}  // namespace

void tolerate_late_wakeups() {
    if (earlier_handler != nullptr) return;
    // Never closed, so that the handler outlasts SDL's own hold on the library.
    const Result<void*> xlib = host::open_library("libX11.so.6");
    if (!xlib) return;
    const auto set =
        reinterpret_cast<XlibErrorHandler (*)(XlibErrorHandler)>(host::find_symbol(*xlib, "XSetErrorHandler"));
    if (set != nullptr) earlier_handler = set(pass_late_wakeup);
}

}  // namespace lanewise::windowing
