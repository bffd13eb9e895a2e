#pragma once

namespace lanewise::windowing {

/// SDL wakes its own wait by sending the window an event over a second X11 connection. A busy server may take that up
/// after the window is destroyed, and Xlib's default answer to the error is to end the process.
/// This lets that one error pass, and hands every other to the handler before it. Call it before SDL connects.
void tolerate_late_wakeups();

}  // namespace lanewise::windowing
