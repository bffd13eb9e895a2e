include(${CMAKE_CURRENT_LIST_DIR}/xcode_sdk.cmake)
use_xcode_sdk(iphonesimulator -simulator)
use_mobile_defaults(ios-aarch64-simulator)
