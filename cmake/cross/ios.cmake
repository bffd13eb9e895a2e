include(${CMAKE_CURRENT_LIST_DIR}/xcode_sdk.cmake)
use_xcode_sdk(iphoneos "")
use_mobile_defaults(ios-aarch64)
